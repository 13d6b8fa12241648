// The reviews so far, and reviewing in a spreadsheet.

import { call, get, path } from "../api.js";
import { refresh } from "../parts/address.js";
import { h, singly } from "../parts/dom.js";
import { tableChooser } from "../parts/files.js";
import { counted, moment } from "../parts/format.js";
import { badge, card, classBadge } from "../parts/layout.js";
import { downloadButton, success } from "../parts/states.js";
import { column, figure, minor, paged, table } from "../parts/tables.js";

const ROWS_IN_A_FILE = 200;

function outcome({ label, was, drop }) {
  if (drop) return [classBadge(was), " ", badge("dropped", "warning")];
  return label === was
    ? [classBadge(was), " confirmed"]
    : [classBadge(was, "bad"), " → ", classBadge(label, "good")];
}

export function recordCard({ model }, queue, signal) {
  const undo = ({ row }) =>
    h("button.quiet", { onclick: singly(() => queue.undo(row)), "aria-label": `Undo row ${row}` }, "Undo");
  const columns = [
    column("Row", ({ row }) => String(row)),
    column("Review", (review) => h("span", outcome(review)), "wrapped"),
    minor(figure("When", ({ reviewed_at }) => moment(reviewed_at))),
    figure("", undo),
  ];
  const list = paged(10, async (page) => {
    const { items, total } = await get(path`models/${model}/reviews`, page);
    return { total, content: total ? table(columns, items) : h("p.note", "None yet.") };
  });
  queue.outbox.addEventListener("stored", list.reload, { signal });
  const outlet = h("div");
  const actions = downloadButton("Download the mended table", outlet, path`models/${model}/table`);
  return card("Reviews so far", { actions }, outlet, list);
}

export function spreadsheetCard({ model }) {
  const [url, outlet] = [path`models/${model}/reviews`, h("div")];
  const chooser = tableChooser("Drop the filled file here", async (file, query) => {
    const { stored } = await call("POST", url, { body: file, query });
    refresh(success(`Stored ${counted(stored, "review")}.`));
    return {};
  });
  const actions = downloadButton(`Download ${ROWS_IN_A_FILE} rows`, outlet, `${url}/next`, {
    format: "csv",
    limit: ROWS_IN_A_FILE,
  });
  const note = "Write the right labels under reviewed_label, and send the file back.";
  return card("Review in a spreadsheet", { note, actions }, outlet, chooser);
}
