// What stands in for content that is loading, absent or failed.

import { download } from "../api.js";
import { refresh } from "./address.js";
import { inPageWords } from "./advice.js";
import { fill, h, redraw, singly } from "./dom.js";

export const spinner = (text = "Loading…") => h("p.loading", { role: "status" }, text);

export const empty = (title, ...more) => h("div.empty", h("h2", title), more);

export const success = (text) => h("p.notice.good", { role: "status" }, text);

export function failure(error, retry) {
  if (error.status === 401) refresh(); // the key was withdrawn: the page will ask for another
  const mayPass = !error.status || error.status >= 429;
  return h(
    "div.notice.bad",
    { role: "alert" },
    h("p", inPageWords(error.message)),
    retry && mayPass ? h("button", { type: "button", onclick: retry }, "Try again") : null,
  );
}

export function warnings(texts) {
  const items = texts.map((text) => h("li", inPageWords(text)));
  return items.length ? h("ul.notice.warning", { "aria-label": "Warnings" }, items) : null;
}

/** An element that fills itself with what `load` gives, and again at each `reload()`. */
export function loaded(load) {
  const element = h("div.stack", spinner());
  let latest = 0;
  element.reload = async () => {
    const turn = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => failure(error, element.reload));
    if (turn !== latest) return;
    element.ariaBusy = null;
    redraw(element, content);
  };
  element.reload();
  return element;
}

/** A handler for a button or a form. It runs `work` once at a time, and puts its result or failure in `outlet`. */
export function action(outlet, work) {
  return singly(async (event) => {
    const button = event.submitter ?? event.currentTarget;
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(outlet, await work().catch(failure));
    button.ariaBusy = null;
  });
}

export const actionButton = (text, outlet, work, attributes) =>
  h("button", { type: "button", onclick: action(outlet, work), ...attributes }, text);

export const downloadButton = (text, outlet, url, query) =>
  actionButton(text, outlet, () => download(url, query));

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
