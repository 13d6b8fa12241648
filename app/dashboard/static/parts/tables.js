// Tables, and lists that come a page at a time.

import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { loaded } from "./states.js";

/** A column is { title, cell(item), kind }, where the optional kind is a class such as "figure". */
export function table(columns, items) {
  const head = columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title));
  const row = (item) =>
    h(
      "tr",
      columns.map(({ cell, kind }) => h("td", { class: kind }, cell(item))),
    );
  return scrolling(h("table", h("thead", h("tr", head)), h("tbody", items.map(row))));
}

export const column = (title, cell, kind) => ({ title, cell, kind });

export const figure = (title, cell) => column(title, cell, "figure");

/** The column, but left out on a narrow screen. */
export const minor = (shown) => ({ ...shown, kind: `${shown.kind ?? ""} minor` });

export const scrolling = (content) => h("div.scrolling", content);

/** `load({ limit, offset })` gives { total, content }. The buttons stay in place, and so keep the focus. */
export function paged(limit, load) {
  let offset = 0;
  const turn = (step) => (event) => event.currentTarget.ariaDisabled || page.reload(offset + step);
  const previous = h("button", { onclick: turn(-limit) }, "Previous");
  const next = h("button", { onclick: turn(limit) }, "Next");
  const position = h("span.note", { role: "status" });
  const pager = h("div.pager", { hidden: true }, position, previous, next);

  const page = loaded(async (from = offset) => {
    const { total, content } = await load({ limit, offset: from });
    offset = from;
    pager.hidden = total <= limit && !offset;
    previous.ariaDisabled = offset ? null : "true";
    next.ariaDisabled = offset + limit < total ? null : "true";
    fill(position, `${count(offset + 1)}–${count(Math.min(offset + limit, total))} of ${count(total)}`);
    return content;
  });
  return Object.assign(h("div.stack", page, pager), { reload: page.reload });
}
