// The first step of training: a table.

import { call, path, request } from "../api.js";
import { go, link, linkButton } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { asksHowToRead, tableChooser } from "../parts/files.js";
import { counted } from "../parts/format.js";
import { heading } from "../parts/layout.js";

export async function uploadPage({ signal }) {
  const note = [
    "Start with a table that has a column of labels. Some of them may be wrong. Or choose ",
    link(["tables"], "a stored table"),
    ".",
  ];
  return [heading("Train a model", { note }), uploader(signal)];
}

export function uploader(signal) {
  let doubtful = null; // a file that was stored, although it might be read in another way
  async function upload(file, options) {
    const query = { name: file.name, ...options };
    const { id, rows, columns, warnings } = await call("POST", "datasets", { body: file, query, signal });
    if (doubtful?.file === file) await request("DELETE", path`datasets/${doubtful.id}`);
    doubtful = warnings.some(asksHowToRead) ? { file, id } : null;
    if (!doubtful) go(["train", id]);
    const size = h("span", `${counted(rows, "row")} and ${counted(columns.length, "column")} were read.`);
    return {
      warnings,
      content: doubtful && h("div.row", size, linkButton(["train", id], "Go on with these")),
    };
  }
  return h("div.card", tableChooser("Drop a table here", upload));
}
