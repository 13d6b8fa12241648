// The stored tables, and the models that use them.

import { get, path, request } from "../api.js";
import { link } from "../parts/address.js";
import { confirmed } from "../parts/dialog.js";
import { h } from "../parts/dom.js";
import { count, moment, some } from "../parts/format.js";
import { heading } from "../parts/layout.js";
import { actionButton, empty } from "../parts/states.js";
import { column, figure, paged, table } from "../parts/tables.js";

const MOST_MODELS = 6;

const titleOf = ({ name, columns }) =>
  name ??
  `Unnamed: ${some(
    columns.map((found) => found.name),
    4,
  )}`;

export async function tablesPage() {
  const { total } = await get("datasets", { limit: 1 });
  if (!total) return [heading("Tables"), empty("No tables yet", link(["train"], "Train a model"))];
  const outlet = h("div");
  async function remove(dataset) {
    if (!(await confirmed(`Delete ${titleOf(dataset)}?`, consequence(dataset), "Delete"))) return;
    await request("DELETE", path`datasets/${dataset.id}`);
    await list.reload();
  }
  const columns = [
    column("Table", (dataset) => link(["train", dataset.id], h("strong", titleOf(dataset))), "wrapped long"),
    figure("Rows", ({ rows }) => count(rows)),
    figure("Columns", ({ columns }) => count(columns.length)),
    column("Models", modelLinks, "wrapped long"),
    figure("Uploaded", ({ created_at }) => moment(created_at)),
    figure("", (dataset) =>
      actionButton("Delete", outlet, () => remove(dataset), {
        class: "quiet",
        "aria-label": `Delete ${titleOf(dataset)}`,
      }),
    ),
  ];
  const list = paged(25, async (page) => {
    const { items, total } = await get("datasets", page);
    return { total, content: table(columns, items, { stacked: true }) };
  });
  return [heading("Tables", { note: "Choose one to train on it." }), outlet, h("div.card", list)];
}

function modelLinks({ models }) {
  if (!models.length) return h("span.note", "none");
  const links = models.slice(0, MOST_MODELS).map((model) => link(["models", model], model));
  return h(
    "span.row",
    links,
    models.length > MOST_MODELS && `and ${count(models.length - MOST_MODELS)} more`,
  );
}

function consequence({ models }) {
  if (!models.length) return "No model uses it.";
  const loss = "Its reviews are deleted with it, and its rows can no longer be shown or trained on.";
  return `It is used by ${some(models, MOST_MODELS)}, which will go on predicting. ${loss}`;
}
