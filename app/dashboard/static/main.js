// Shows the page that the address names. A page is an async function that returns its content.

import { key } from "./api.js";
import { jobPage, jobsPage } from "./pages/jobs.js";
import { keyPage } from "./pages/key.js";
import { modelPage } from "./pages/model.js";
import { modelsPage } from "./pages/models.js";
import { trainPage } from "./pages/train.js";
import { uploadPage } from "./pages/upload.js";
import { fill, h, link } from "./parts/dom.js";
import { empty, failure, spinner } from "./parts/states.js";

const SECTIONS = new Map([
  ["models", { index: modelsPage, item: modelPage }],
  ["train", { index: uploadPage, item: trainPage }],
  ["jobs", { index: jobsPage, item: jobPage }],
]);

const main = document.querySelector("main");
const forgetKey = document.querySelector("#forget-key");
let visit = new AbortController();

/** `signal` aborts when the user leaves the page. */
async function contentOf(signal) {
  const [section, id, tab] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const name = section || "models";
  for (const item of document.querySelectorAll(".top nav a")) {
    item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  }
  const pages = SECTIONS.get(name);
  if (!pages) return empty("There is no such page", link(["models"], "See the models"));
  return id ? pages.item({ id, tab, signal }) : pages.index({ signal });
}

async function show() {
  const byKeyboard = document.querySelector(".tabs :focus-visible") !== null;
  visit.abort();
  const { signal } = (visit = new AbortController());
  const slow = setTimeout(() => signal.aborted || fill(main, spinner()), 250);
  const content = await contentOf(signal).catch((error) =>
    [401, 403].includes(error.status)
      ? keyPage(error)
      : [h("h1", "This page cannot be shown"), failure(error, show)],
  );
  clearTimeout(slow);
  if (signal.aborted) return;

  fill(main, content);
  forgetKey.hidden = !key.get();
  document.title = [main.querySelector("h1")?.textContent, "softmargin"].filter(Boolean).join(" · ");
  // What had the focus is gone, so say where the keyboard goes on from.
  const tab = byKeyboard ? main.querySelector(".tabs [aria-current]") : null;
  (main.querySelector("[data-first]") ?? tab ?? main).focus({ preventScroll: true });
}

forgetKey.addEventListener("click", () => {
  key.forget();
  show();
});
addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("refresh", show);
// A file dropped beside a drop zone would replace the dashboard.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
