// The training rows whose labels are most probably wrong.

import { download, get, path } from "../api.js";
import { address, linkButton } from "../parts/address.js";
import { dialog } from "../parts/dialog.js";
import { fill, h } from "../parts/dom.js";
import { counted, percent } from "../parts/format.js";
import { addressedSelect, field } from "../parts/forms.js";
import { areLong, card, classBadge, meter } from "../parts/layout.js";
import { actionButton, empty } from "../parts/states.js";
import { column, figure, paged, table } from "../parts/tables.js";
import { cell, columnsToJudgeBy, rowTitle, valueList } from "../parts/values.js";
import { CANNOT_TELL, estimateOf, SUSPECT_SCORE, withoutRanking } from "./estimate.js";
import { mistakeCards } from "./mistakes.js";

const MOST_COLUMNS = 10;
const CUT_OFFS = [
  ["0.9", "90% or more"],
  [String(SUSPECT_SCORE), `${percent(SUSPECT_SCORE, 0)} or more`],
  ["0.2", "20% or more"],
  ["0", "Any: every row"],
];

export function suspectsTab(model) {
  const obstacle =
    withoutRanking("No suspects", model) ?? (model.near_chance && empty("No suspects", CANNOT_TELL));
  if (obstacle) return obstacle;

  const [url, values] = [path`models/${model.model}/suspects`, model.dataset !== null];
  const cutOff = addressedSelect("min_score", CUT_OFFS, String(SUSPECT_SCORE), () => list.restart());
  const label = addressedSelect("label", [["", "Any"], ...model.classes.map(String)], "", () =>
    list.restart(),
  );
  const filters = () => ({ min_score: cutOff.value, label: label.value || null });
  const [note, outlet, mistakes] = [h("span"), h("div"), h("div.halves")];
  const review = values && model.noise_range && linkButton([], "Review these");
  const columns = columnsOf(model);

  const list = paged(25, async (page) => {
    const found = await get(url, { ...page, ...filters(), values });
    fill(note, summary(found, values));
    fill(mistakes, mistakeCards(model, found));
    if (review) review.href = address(["models", model.model, "review", filters()]);
    const content = found.total
      ? table(columns, found.suspects, { stacked: true })
      : h("p.note", "No row that is still to be reviewed passes these filters.");
    return { total: found.total, content };
  });
  const save = () => download(url, { format: "csv", limit: model.rows, ...filters(), values });
  return [
    card(
      "Suspects",
      { note, actions: [review, actionButton("Download CSV", outlet, save)] },
      h("div.fields", field("Chance it is wrong", cutOff), field("Label", label)),
      outlet,
      list,
    ),
    mistakes,
  ];
}

function summary(found, hasValues) {
  return [
    found.noise_range && ["Of all the labels, about ", estimateOf(found), " are wrong. "],
    `The list has ${counted(found.total, "row")}, the most doubtful first. Rows count from 0.`,
    hasValues ? " A row's number opens all its values." : " The table was deleted, so their values are gone.",
  ];
}

/** The first few values, cut short. The row's number opens them all in full. */
function columnsOf(model) {
  const { id_column: idColumn, dataset, classes } = model;
  const all = dataset ? columnsToJudgeBy(model) : [];
  function opener(suspect) {
    const values = () => h("div.scrolling", { tabindex: 0 }, valueList(all, suspect.values));
    const onclick = () => dialog(rowTitle(suspect, idColumn), values());
    return h("button.plain", { onclick, "aria-label": `Show row ${suspect.row}` }, String(suspect.row));
  }
  const kind = areLong(classes) ? "wrapped long" : "wrapped";
  const classColumn = (title, name, tone) =>
    column(
      title,
      (suspect) => classBadge(suspect[name], suspect.label === suspect.suggested ? "plain" : tone),
      kind,
    );
  return [
    figure("Row", dataset ? opener : ({ row }) => String(row)),
    ...(idColumn && dataset ? [column(idColumn, ({ id }) => cell(id))] : []),
    column("Wrong", ({ score }) => meter(score, percent(score))),
    classColumn("Label", "label", "bad"),
    classColumn("Suggested", "suggested", "good"),
    ...all
      .slice(0, MOST_COLUMNS)
      .map(({ name, type }) => column(name, ({ values }) => cell(values[name]), `value ${type ?? ""}`)),
  ];
}
