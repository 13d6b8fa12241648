// Every model, by name.

import { get } from "../api.js";
import { VERSION_COLUMNS } from "../model/versions.js";
import { h, link } from "../parts/dom.js";
import { aliasBadge, heading } from "../parts/layout.js";
import { column, figure, minor, paged, table } from "../parts/tables.js";
import { uploader } from "./upload.js";

const COLUMNS = [
  column("Model", ({ name }) => link(["models", name], h("strong", name)), "wrapped"),
  column("Aliases", ({ aliases }) =>
    Object.entries(aliases).map(([alias, version]) => aliasBadge(alias, `${alias} → ${version}`)),
  ),
  minor(column("Newest", ({ latest }) => link(["models", latest.model], `version ${latest.version}`))),
  ...VERSION_COLUMNS.map((shared) => ({ ...shared, cell: ({ latest }) => shared.cell(latest) })),
];

export async function modelsPage({ signal }) {
  const { total } = await get("models", { limit: 1 });
  if (!total) return welcome(signal);
  const list = paged(50, async (page) => {
    const { items, total } = await get("models", page);
    return { total, content: table(COLUMNS, items) };
  });
  const actions = link(["train"], "Train a model", { class: "button primary" });
  return [
    heading("Models", { note: "The figures are those of each newest version.", actions }),
    h("div.card", list),
  ];
}

function welcome(signal) {
  const note =
    "Start with a table that has a column of labels. You get a classifier, and the labels that look wrong.";
  return [heading("Train your first model", { note }), uploader(signal)];
}
