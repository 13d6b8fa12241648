// The blocks that pages are made of.

import { h } from "./dom.js";

export function heading(title, { badges, note, actions } = {}) {
  return h(
    "header.heading",
    h("div", h("div.row", h("h1", title), badges), note && h("p.note", note)),
    actions && h("div.row", actions),
  );
}

export function card(title, { note, actions }, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h(
      "header.heading",
      h("div", h("h2", title), note && h("p.note", note)),
      actions && h("div.row", actions),
    ),
    content,
  );
}

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, String(text));

/** A class, which is never cut short: two may differ only at their ends. */
export const classBadge = (label, tone = "plain") => h(`span.label.${tone}`, String(label));

export const areLong = (classes) => classes.some((label) => String(label).length > 24);

export const aliasBadge = (alias, text = alias) => badge(text, alias === "production" ? "good" : "accent");

export const stat = (name, value, note) =>
  h("div.stat", h("dt", name), h("dd.value", value), h("dd.note", note));

/** Rows of [name, value]; those without a value are left out. */
export function facts(rows) {
  return h(
    "dl.facts",
    rows.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

/** A share from 0 to 1 as a bar, with its text beside it. */
export const meter = (share, text) => h("span.meter", h("span.track", { "--share": share }), h("span", text));

/** A range within a track that ends at `most`, with a mark at `value`. */
export const rangeBar = (value, [low, high], most) =>
  h("span.range", { "--low": low / most, "--value": value / most, "--high": high / most });
