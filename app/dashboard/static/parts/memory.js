// What must outlive a reload but has no place in an address, such as a typed row. It goes with the browser's tab.

export function remembered(...names) {
  const key = JSON.stringify(names);
  return {
    get: () => JSON.parse(sessionStorage.getItem(key)),
    set(value) {
      try {
        sessionStorage.setItem(key, JSON.stringify(value));
      } catch {
        sessionStorage.removeItem(key); // there is no room, and an older value would mislead
      }
    },
  };
}
