// Keys that press buttons. A button names its key in `aria-keyshortcuts`.

import { h, singly } from "../parts/dom.js";

export const keyedButton = (key, content, press, attributes) =>
  h(
    "button",
    { "aria-keyshortcuts": key, onclick: singly(press), ...attributes },
    h("kbd", { "aria-hidden": "true" }, key),
    h("span", content),
  );

/** Until `signal` aborts, a key presses its button in `root`, or moves to its field. */
export function listenForKeys(root, signal) {
  function onKey(event) {
    const key = keyOf(event);
    // A key that is held down must not answer rows unseen.
    if (
      event.repeat &&
      root.contains(event.target) &&
      event.target.matches("button") &&
      event.key === "Enter"
    )
      event.preventDefault();
    if (event.repeat || event.target.closest("dialog, input:not([type=file]), select, textarea")) return;
    const control = [...root.querySelectorAll("[aria-keyshortcuts]")].find(
      (one) => one.getAttribute("aria-keyshortcuts") === key,
    );
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  }
  document.addEventListener("keydown", onKey, { signal });
}

function keyOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // On a keyboard for another script, a letter's place counts.
  const name = /^[ -~]+$/.test(key) ? key.toUpperCase() : code.replace(/^(Key|Digit)/, "");
  if (ctrlKey || metaKey) return name === "Z" && !shiftKey ? "U" : null;
  return altKey ? null : name;
}
