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
  minor(column("Newest", ({ latest }) => link(["models", latest.model], `version ${latest.version}`))),
  minor(column("Target", ({ latest }) => latest.target, "wrapped")),
  minor(figure("Rows", ({ latest }) => count(latest.rows))),
  figure("Validation error", ({ latest }) => percent(latest.metrics.validation?.error)),
  minor(figure("Wrong labels", ({ latest }) => estimateOf(latest))),
  minor(figure("Created", ({ latest }) => moment(latest.created_at))),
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
    heading("Models", { note: "The figures are those of each newest version.", actions }),
    h("div.card", list),
  ];
}
