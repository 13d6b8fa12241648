// Shows the page that the address names. A page is an async function that returns its content.

import { key } from "./api.js";
import { importPage } from "./pages/import.js";
import { jobPage, jobsPage } from "./pages/jobs.js";
import { keyPage } from "./pages/key.js";
import { modelPage } from "./pages/model.js";
import { modelsPage } from "./pages/models.js";
import { tablesPage } from "./pages/tables.js";
import { trainPage } from "./pages/train.js";
import { uploadPage } from "./pages/upload.js";
import { link, segments } from "./parts/address.js";
import { fill, h } from "./parts/dom.js";
import { empty, failure, spinner } from "./parts/states.js";

const SECTIONS = new Map([
  ["models", { index: modelsPage, item: modelPage, wayBack: "See the models" }],
  ["train", { index: uploadPage, item: trainPage, wayBack: "Choose a table" }],
  ["tables", { index: tablesPage }],
  ["jobs", { index: jobsPage, item: jobPage, wayBack: "See the jobs" }],
  ["import", { index: importPage }],
]);

const main = document.querySelector("main");
const forgetKey = document.querySelector("#forget-key");
let visit = new AbortController();

/** `signal` aborts when the user leaves the page. */
async function contentOf(signal) {
  const [section, id, tab] = segments();
  const name = section || "models";
  for (const item of document.querySelectorAll("body > header nav a")) {
    item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  }
  const pages = SECTIONS.get(name);
  const page = id ? pages?.item : pages?.index;
  if (!page) return empty("There is no such page", link(["models"], "See the models"));
  return page({ id, tab, signal }).catch((error) => refusal(error, id && link([name], pages.wayBack)));
}

function refusal(error, wayBack) {
  if ([401, 403].includes(error.status)) return keyPage(error);
  return [h("h1", "This page cannot be shown"), failure(error, () => show()), wayBack && h("p", wayBack)];
}

async function show(notices = []) {
  const byKeyboard = document.querySelector(".tabs :focus-visible") !== null;
  visit.abort();
  const { signal } = (visit = new AbortController());
  const slow = setTimeout(() => signal.aborted || fill(main, spinner()), 250);
  const content = await contentOf(signal).catch(refusal);
  clearTimeout(slow);
  if (signal.aborted) return;

  fill(main, notices, content);
  forgetKey.hidden = !key.get();
  document.title = [main.querySelector("h1")?.textContent, "softmargin"].filter(Boolean).join(" · ");
  // What had the focus is gone, so say where the keyboard goes on from.
  const tab = byKeyboard ? main.querySelector(".tabs [aria-current]") : null;
  (main.querySelector("[data-first]") ?? tab ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

forgetKey.addEventListener("click", () => {
  key.forget();
  show();
});
addEventListener("hashchange", () => show());
addEventListener("refresh", ({ detail }) => show(detail));
// A file dropped beside a drop zone would replace the dashboard.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
