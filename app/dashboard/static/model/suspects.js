// The training rows whose labels are most probably wrong.

import { get, path, request, save } from "../api.js";
import { h } from "../parts/dom.js";
import { count, fixed, percent, percentRange } from "../parts/format.js";
import { badge, card, meter } from "../parts/layout.js";
import { action, empty } from "../parts/states.js";
import { column, figure, paged, table } from "../parts/tables.js";

export function suspectsTab(model) {
  if (!model.job) return empty("No suspects", "An imported model does not bring its training rows with it.");
  if (!model.folds)
    return empty("No suspects", "They are found by cross-validation, and this model had no folds.");

  const url = path`models/${model.model}/suspects`;
  const values = model.dataset !== null;
  const list = paged(25, async (page) => {
    const { suspects, total } = await get(url, { ...page, values });
    return {
      total,
      content: table([...rankColumns(model), ...(values ? valueColumns(model) : [])], suspects),
    };
  });
  const outlet = h("div");
  const download = action(outlet, async () => {
    const reply = await request("GET", url, { query: { format: "csv", limit: model.rows, values } });
    await save(reply, `${model.name}-${model.version}-suspects.csv`);
  });
  const wrong = Math.round(model.estimated_noise * model.rows);
  const note = [
    model.noise_range &&
      `About ${count(wrong)} of ${count(model.rows)} labels look wrong (${percentRange(model.noise_range)}). `,
    "The most doubtful come first; rows count from 0.",
    !values && " The table was deleted, so their values are gone.",
  ];
  return card(
    "Suspects",
    { note, actions: h("button", { onclick: download }, "Download CSV") },
    outlet,
    list,
  );
}

function rankColumns({ id_column: idColumn, dataset }) {
  return [
    figure("Row", ({ row }) => String(row)),
    ...(idColumn && dataset ? [column(idColumn, ({ id }) => cell(id))] : []),
    column("Label", ({ label, score }) => badge(label, score > 0.5 ? "bad" : "plain")),
    column("Suggested", ({ suggested, score }) => badge(suggested, score > 0.5 ? "good" : "plain")),
    column("Doubt", ({ score }) => meter(score, percent(score))),
    figure("Margin", ({ margin }) => fixed(margin, 2)),
  ];
}

/** The features by importance, and then the columns that the model left out. */
function valueColumns({ importance, features, ignored, id_column: idColumn }) {
  const names = new Set([...importance, ...features, ...ignored].map(({ name }) => name));
  const numbers = new Set(features.filter(({ type }) => type === "number").map(({ name }) => name));
  names.delete(idColumn);
  return [...names].map((name) =>
    column(name, ({ values }) => cell(values[name]), numbers.has(name) ? "value figure" : "value"),
  );
}

const cell = (value) =>
  value == null ? h("span.note", "missing") : h("span.cell", { title: String(value) }, String(value));
