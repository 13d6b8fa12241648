// What stands in for content that is loading, absent or failed.

import { fill, h, refresh } from "./dom.js";

export const spinner = (text = "Loading…") => h("p.loading", { role: "status" }, text);

export const empty = (title, ...more) => h("div.empty", h("h2", title), more);

export function failure(error, retry) {
  if (error.status === 401) refresh(); // the key was withdrawn: the page will ask for another
  const mayPass = !error.status || error.status >= 429;
  return h(
    "div.notice.bad",
    { role: "alert" },
    h("p", error.message),
    retry && mayPass ? h("button", { type: "button", onclick: retry }, "Try again") : null,
  );
}

export function warnings(texts) {
  return texts.length
    ? h(
        "ul.notice.warning",
        { "aria-label": "Warnings" },
        texts.map((text) => h("li", text)),
      )
    : null;
}

/** An element that fills itself with what `load` gives. Its `reload(...values)` passes the values on. */
export function loaded(load) {
  const element = h("div.stack", spinner());
  let latest = 0;
  element.reload = async (...values) => {
    const turn = ++latest;
    element.ariaBusy = "true";
    const content = await load(...values).catch((error) => failure(error, () => element.reload(...values)));
    if (turn !== latest) return;
    element.ariaBusy = null;
    fill(element, content);
  };
  element.reload();
  return element;
}

/** A handler for a button or a form. It runs `work` once at a time, and puts its result or failure in `outlet`. */
export function action(outlet, work) {
  return async (event) => {
    event.preventDefault();
    const button = event.submitter ?? event.currentTarget;
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(outlet, await work(event).catch(failure));
    button.ariaBusy = null;
  };
}

/** Runs `step` again and again until it returns true or the user leaves. An outage does not end it. */
export async function poll({ signal, outlet, milliseconds }, step) {
  const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
  await pause(milliseconds);
  while (!signal.aborted) {
    try {
      const isOver = await step();
      fill(outlet);
      if (isOver) return;
      await pause(milliseconds);
    } catch (error) {
      if (!signal.aborted) fill(outlet, failure(error));
      await pause(2000);
    }
  }
}
