// How good a model is, and what it goes by.

import { h, link } from "../parts/dom.js";
import { count, counted, fixed, percent, percentRange } from "../parts/format.js";
import { card, meter, stat } from "../parts/layout.js";
import { warnings } from "../parts/states.js";
import { column, figure, table } from "../parts/tables.js";
import { confusion } from "./confusion.js";
import { marginsCard } from "./margins.js";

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
    headline(model, on),
    h(
      "div.halves",
      model.job
        ? marginsCard(sources)
        : card("Margins", { note: "An imported model has no training rows to show." }),
      importanceCard(model),
      card(
        "Confusion matrix",
        { note: `Counts of ${on} rows.` },
        confusion(model.classes, metrics.confusion_matrix),
      ),
      card("Classes", { note: `On ${on} rows, against the labels as given.` }, classTable(metrics.by_class)),
    ),
  ];
}

function headline(model, on) {
  const { metrics, estimated_noise: noise, noise_range: range } = model;
  const beside = (name, format) =>
    on === "validation" ? `${format(metrics.training[name])} on training rows` : "Trained without folds";
  return h(
    "dl.stats",
    stat(
      on === "validation" ? "Validation error" : "Training error",
      percent(metrics[on].error),
      beside("error", percent),
    ),
    stat("AUC", fixed(metrics[on].auc), beside("auc", fixed)),
    stat("Log loss", fixed(metrics[on].log_loss), beside("log_loss", fixed)),
    stat(
      "Labels that look wrong",
      percent(range && noise),
      range
        ? [`From ${percentRange(range)}. `, reviewLink(model)]
        : model.folds
          ? "Train again for an estimate"
          : "Trained without folds",
    ),
  );
}

function reviewLink({ model, job, estimated_noise: noise, rows }) {
  const wrong = counted(Math.round(noise * rows), "row");
  return job ? link(["models", model, "suspects"], `Review ${wrong}`) : wrong;
}

function importanceCard({ importance, ignored }) {
  const most = Math.max(...importance.map((feature) => feature.importance)) || 1;
  const columns = [
    column("Feature", ({ name }) => name, "wrapped"),
    column("Share", ({ importance }) => meter(importance / most, percent(importance)), "wide"),
  ];
  const leftOut = ignored.map(({ name, reason }) => `${name} (${reason})`).join(", ");
  return card(
    "Feature importance",
    { note: leftOut ? `Left out: ${leftOut}.` : "Every column is used." },
    h("div.short", table(columns, importance)),
  );
}

function classTable(classes) {
  const columns = [
    column("Class", ({ label }) => String(label), "wrapped"),
    figure("Rows", ({ rows }) => count(rows)),
    figure("Precision", ({ precision }) => percent(precision)),
    figure("Recall", ({ recall }) => percent(recall)),
    figure("F1", ({ f1 }) => fixed(f1)),
  ];
  return h("div.short", table(columns, classes));
}
