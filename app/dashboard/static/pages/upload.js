// The first step of training: a new table, or a stored one.

import { call, get, path, request } from "../api.js";
import { fill, go, h, link, refresh } from "../parts/dom.js";
import { count, moment } from "../parts/format.js";
import { dropZone, readingOptions } from "../parts/forms.js";
import { card, heading } from "../parts/layout.js";
import { action, failure, spinner } from "../parts/states.js";
import { column, figure, minor, paged, table } from "../parts/tables.js";

export async function uploadPage({ signal }) {
  const { total } = await get("datasets", { limit: 1 });
  const note = "Start with a table that has a column of labels. Some of them may be wrong.";
  return [heading("Train a model", { note }), uploader(signal), total > 0 && storedTables()];
}

export function uploader(signal) {
  const outlet = h("div");
  const options = readingOptions();
  async function upload(file) {
    fill(outlet, spinner(`Reading ${file.name}…`));
    try {
      const dataset = await call("POST", "datasets", { body: file, query: options.values(), signal });
      go(["train", dataset.id, nameFrom(file.name)]);
    } catch (error) {
      fill(outlet, failure(error));
    }
  }
  return h("div.card", dropZone("Drop a table here", upload), outlet, options.element);
}

const nameFrom = (filename) =>
  filename
    .split(".")[0]
    .replace(/[^\w-]+/g, "-")
    .slice(0, 64);

function storedTables() {
  const outlet = h("div");
  const remove = ({ id }) =>
    action(outlet, async () => {
      if (!confirm("Delete this table? Its models go on predicting, but lose the values of their suspects."))
        return;
      await request("DELETE", path`datasets/${id}`);
      refresh();
    });
  const columns = [
    column(
      "Columns",
      ({ id, columns }) => link(["train", id], columns.map(({ name }) => name).join(", ")),
      "clipped",
    ),
    figure("Rows", ({ rows }) => count(rows)),
    minor(figure("Uploaded", ({ created_at }) => moment(created_at))),
    figure("", (dataset) => h("button.quiet", { onclick: remove(dataset) }, "Delete")),
  ];
  const list = paged(10, async (page) => {
    const { items, total } = await get("datasets", page);
    return { total, content: table(columns, items) };
  });
  return card("Stored tables", { note: "Choose one to train on it again." }, outlet, list);
}
