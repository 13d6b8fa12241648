// Every model, by name.

import { get } from "../api.js";
import { estimateOf } from "../model/estimate.js";
import { link, linkButton } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { count, moment, percent } from "../parts/format.js";
import { aliasBadge, heading } from "../parts/layout.js";
import { column, figure, minor, paged, table } from "../parts/tables.js";
import { uploader } from "./upload.js";

const COLUMNS = [
  column("Model", ({ name }) => link(["models", name], h("strong", name)), "wrapped"),
  column(
    "Aliases",
    ({ aliases }) =>
      Object.entries(aliases).map(([alias, version]) => aliasBadge(alias, `${alias} → ${version}`)),
    "wrapped",
  ),
  minor(column("Served", ({ served }) => link(["models", served.model], `version ${served.version}`))),
  minor(column("Target", ({ served }) => served.target, "wrapped")),
  minor(figure("Rows", ({ served }) => count(served.rows))),
  figure("Validation error", ({ served }) => percent(served.metrics.validation?.error)),
  minor(figure("Wrong labels", ({ served }) => estimateOf(served))),
  minor(figure("Created", ({ served }) => moment(served.created_at))),
];

export async function modelsPage({ signal }) {
  const { total } = await get("models", { limit: 1 });
  const importing = linkButton(["import"], "Import");
  if (!total) {
    const note =
      "Start with a table that has a column of labels. You get a classifier, and the labels that look wrong.";
    return [heading("Train your first model", { note, actions: importing }), uploader(signal)];
  }
  const list = paged(50, async (page) => {
    const { items, total } = await get("models", page);
    return { total, content: table(COLUMNS, items) };
  });
  const actions = [importing, link(["train"], "Train a model", { class: "button primary" })];
  return [
    heading("Models", { note: "The figures are those of the version that each name serves.", actions }),
    h("div.card", list),
  ];
}
