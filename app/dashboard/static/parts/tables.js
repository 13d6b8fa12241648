// Tables, and lists that come a page at a time.

import { query } from "./address.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { loaded } from "./states.js";

/**
 * A column is { title, cell(item), kind }, where the optional kind is a class such as "figure".
 * On a narrow screen each row of a `stacked` table is a block, with a title beside each of its cells.
 */
export function table(columns, items, { stacked } = {}) {
  const head = columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title));
  const row = (item) =>
    h(
      "tr",
      columns.map(({ title, cell, kind }) =>
        h("td", { class: kind, "data-title": stacked && title }, cell(item)),
      ),
    );
  return scrolling(
    h("table", { class: stacked && "stacked" }, h("thead", h("tr", head)), h("tbody", items.map(row))),
  );
}

export const shortTable = (columns, items) => h("div.short", table(columns, items));

export const column = (title, cell, kind) => ({ title, cell, kind });

export const figure = (title, cell) => column(title, cell, "figure");

/** The column, but left out on a narrow screen. */
export const minor = (shown) => ({ ...shown, kind: `${shown.kind ?? ""} minor` });

export const scrolling = (content) => h("div.scrolling", content);

/**
 * `load({ limit, offset })` gives { total, content }. The offset is part of the address.
 * `reload()` loads the same page again, and `restart()` the first.
 */
export function paged(limit, load) {
  let offset = Math.max(0, parseInt(query.get("offset")) || 0);
  function turnTo(start) {
    offset = Math.max(0, start);
    query.set({ offset: offset || null });
    return page.reload();
  }
  const turn = (step) => async (event) => {
    if (event.currentTarget.ariaDisabled) return;
    await turnTo(offset + step);
    if (page.getBoundingClientRect().top < 0) page.scrollIntoView();
  };
  const previous = h("button", { type: "button", onclick: turn(-limit) }, "Previous");
  const next = h("button", { type: "button", onclick: turn(limit) }, "Next");
  const position = h("span.note", { role: "status" });
  const pager = h("div.pager", { hidden: true }, position, previous, next);

  async function loadPage() {
    const { total, content } = await load({ limit, offset });
    if (offset && offset >= total) {
      offset = Math.max(0, Math.ceil(total / limit) - 1) * limit; // the list has shrunk
      return loadPage();
    }
    pager.hidden = total <= limit && !offset;
    previous.ariaDisabled = offset ? null : "true";
    next.ariaDisabled = offset + limit < total ? null : "true";
    fill(position, `${count(offset + 1)}–${count(Math.min(offset + limit, total))} of ${count(total)}`);
    return content;
  }
  const page = loaded(loadPage);
  return Object.assign(h("div.stack", page, pager), { reload: page.reload, restart: () => turnTo(0) });
}
