// The service's public API. Paths are relative, so the dashboard also works under a proxy's prefix.

const KEY = "softmargin-key";

/** Kept for this tab only. */
export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

/** A template tag that escapes each value: path`models/${name}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** A query string of the values that are given. */
export const searchOf = (values) =>
  String(new URLSearchParams(Object.entries(values).filter(([, value]) => value != null)));

/** The reply, if it is a success. Otherwise throws an error with the reply's `status`, or with none. */
export async function request(
  method,
  url,
  { query = {}, json, body, accept = "application/json", signal } = {},
) {
  const headers = new Headers({ accept });
  if (key.get()) headers.set("authorization", `Bearer ${key.get()}`);
  if (json) headers.set("content-type", "application/json");
  const search = searchOf(query);
  const options = { method, headers, signal, body: json ? JSON.stringify(json) : body };
  const reply = await fetch(search ? `${url}?${search}` : url, options).catch(() => {
    throw new Error("The service does not answer. Check that it is running.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The service answered ${reply.status}.`), {
    status: reply.status,
  });
}

export async function call(method, url, options) {
  const reply = await request(method, url, options);
  return JSON.parse(await reply.text(), keepLongIntegers);
}

export const get = (url, query) => call("GET", url, { query });

/** An id of 17 digits would be rounded as a number, and would then name another row. */
function keepLongIntegers(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

/** Saves a file under the name that the service gives it. A plain link could not carry the key. */
export async function download(url, query) {
  const reply = await request("GET", url, { query });
  await save(reply, reply.headers.get("content-disposition").match(/filename="(.*)"/)[1]);
}

export async function save(reply, filename) {
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
