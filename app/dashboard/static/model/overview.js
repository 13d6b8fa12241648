// How good a model is, how that was measured, and what it goes by.

import { get, path } from "../api.js";
import { link, linkButton } from "../parts/address.js";
import { inPageWords } from "../parts/advice.js";
import { fill, h } from "../parts/dom.js";
import { count, counted, percent, percentRange, some } from "../parts/format.js";
import { card, meter, stat } from "../parts/layout.js";
import { warnings } from "../parts/states.js";
import { column, shortTable } from "../parts/tables.js";
import { comparisonCard } from "./comparison.js";
import { SUSPECT_SCORE } from "./estimate.js";
import { marginsCard } from "./margins.js";
import { aucStat, baselineStat, classCards, errorStat } from "./scores.js";

const MOST_LEFT_OUT = 12;

export function overviewTab(model) {
  const on = model.metrics.validation ? "validation" : "training";
  const metrics = model.metrics[on];
  const sources = (on === "validation" ? ["training", "validation"] : ["training"]).map((rows) => ({
    name: `${rows} rows`,
    model: model.model,
    on: rows,
  }));
  return [
    warnings(model.warnings),
    model.comparison && retrainingCard(model),
    h(
      "dl.stats",
      errorStat(on === "validation" ? "Validation error" : "Training error", metrics),
      baselineStat(metrics),
      aucStat(metrics),
      noiseStat(model),
    ),
    h("p.note", howValidated(model)),
    h(
      "div.halves",
      model.request
        ? marginsCard(sources)
        : card("Margins", { note: "An imported model has no training rows to show." }),
      importanceCard(model),
      classCards(model.classes, metrics, `${on} rows`),
    ),
  ];
}

function howValidated({ folds, split, metrics, reviews }) {
  if (!folds) return "This model was not validated, so expect a higher error on new rows.";
  const how = {
    random: `in ${folds} random folds: each row was scored by models that had not seen it`,
    group: `in ${folds} folds by ${split?.column}: each row was scored by models that had seen none with its ${split?.column}`,
    time: `in order of ${split?.column}: later rows were scored by models of earlier ones`,
  }[split?.by ?? "random"];
  const labels = reviews
    ? "the labels as reviewed, so compare versions under Versions"
    : "the labels as given, wrong ones included";
  return `Validated ${how}. The error counts against ${labels}. On its own training rows it is ${percent(metrics.training.error)}.`;
}

function retrainingCard({ model, comparison, reviews }) {
  const other = { model: comparison.model ?? "the version before", error: comparison.earlier_error };
  const rows =
    comparison.on === "reviewed_rows"
      ? `${count(comparison.rows)} reviewed rows, weighted to stand for the whole table`
      : `${count(comparison.rows)} rows of the mended table`;
  const note = `Retrained with ${counted(reviews.reviewed, "review")}. Both versions are judged on the same ${rows}.`;
  const actions = linkButton(
    ["models", model, "evaluate", { against: comparison.model }],
    "Compare on a table",
  );
  return comparisonCard({ model, error: comparison.error }, other, comparison, { note, actions });
}

function noiseStat(model) {
  const name = "Labels that look wrong";
  if (model.near_chance) return stat(name, "Cannot tell", "The model is hardly better than chance");
  if (!model.noise_range)
    return stat(name, percent(null), model.folds ? "Train again for an estimate" : "Trained without folds");
  return stat(name, percent(model.estimated_noise), [
    `From ${percentRange(model.noise_range)}. `,
    model.request && waysOn(model),
  ]);
}

/** The count is that of the list which it links to, so it falls as rows are reviewed. */
function waysOn({ model, dataset }) {
  const suspects = link(["models", model, "suspects"], "See the suspects");
  get(path`models/${model}/suspects`, { limit: 0, min_score: SUSPECT_SCORE }).then(
    ({ total }) => fill(suspects, `See ${counted(total, "suspect")}`),
    () => {}, // the link works without its count
  );
  return h("span.row", dataset && link(["models", model, "review"], h("strong", "Review labels")), suspects);
}

function importanceCard({ importance, ignored }) {
  const most = importance[0]?.importance || 1;
  const columns = [
    column("Feature", ({ name }) => name, "wrapped"),
    column("Share", ({ importance }) => meter(importance / most, percent(importance)), "wide"),
  ];
  const leftOut = some(
    ignored.map(({ name, reason }) => `${name} (${inPageWords(reason)})`),
    MOST_LEFT_OUT,
  );
  return card(
    "Feature importance",
    { note: leftOut ? `Left out: ${leftOut}.` : "Every column is used." },
    shortTable(columns, importance),
  );
}
