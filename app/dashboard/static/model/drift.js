// Whether the rows that a model is asked about are still like those that it was trained on.

import { call, get, path } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { tableChooser } from "../parts/files.js";
import { brief, count, counted, fixed, percent } from "../parts/format.js";
import { addressedSelect } from "../parts/forms.js";
import { badge, card, meter, stat } from "../parts/layout.js";
import { remembered } from "../parts/memory.js";
import { empty, loaded, warnings } from "../parts/states.js";
import { column, figure, minor, shortTable } from "../parts/tables.js";
import { histogramChart } from "./margins.js";

const PERIODS = [
  ["1", "Served in the last hour"],
  ["24", "Served in the last day"],
  ["168", "Served in the last week"],
];

export function driftTab(model) {
  const url = path`models/${model.model}/drift`;
  const last = remembered("drift", model.model);
  const source = addressedSelect("rows", [...PERIODS, ["table", "In a table"]], "24", () => content.reload());
  source.ariaLabel = "Rows";

  const ofTable = h("div.stack", last.get() && report(model, last.get()));
  const chooser = tableChooser("Drop a table here", async (file, query) => {
    fill(ofTable);
    const found = { ...(await call("POST", url, { body: file, query })), file: file.name };
    last.set(found);
    fill(ofTable, report(model, found));
    return { warnings: found.warnings };
  });
  const content = loaded(async () => {
    if (source.value === "table") return [card("A table", { note: "It needs no labels." }, chooser), ofTable];
    const found = await get(url, { hours: source.value });
    return found.rows
      ? [warnings(found.warnings), report(model, found)]
      : empty("No rows were served in that time", "Choose a longer time, or check a table.");
  });
  return [
    h("div.heading", h("p.note", "Are these rows like those that the model was trained on?"), source),
    content,
  ];
}

function report(model, found) {
  const drifted = found.features.filter((feature) => feature.drifted).length;
  return [
    h(
      "dl.stats",
      stat(
        "Drift",
        found.drifted ? "Found" : "None found",
        `${count(drifted)} of ${counted(found.features.length, "feature")} drifted`,
      ),
      stat("Rows", count(found.rows), found.file),
      stat("Expected error", percent(found.expected_error), "If the same values still mean the same label"),
      stat("Validation error", percent(found.validation_error), "For comparison"),
    ),
    h("div.halves", featuresCard(found.features), votesCard(model, found)),
  ];
}

function featuresCard(features) {
  const columns = [
    column("Feature", ({ name, drifted }) => [name, " ", drifted && badge("drifted", "bad")], "wrapped"),
    column("Distance", ({ distance }) => meter(distance, fixed(distance, 2)), "wide"),
    minor(
      figure(
        "Missing or new",
        ({ missing, training_missing: before }) => `${percent(missing, 0)}, was ${percent(before, 0)}`,
      ),
    ),
  ];
  const note = "The distance from training: 0 is alike, and 1 has nothing in common.";
  return card("Features", { note }, shortTable(columns, features));
}

function votesCard({ classes }, { votes, validation_votes: validation }) {
  const reports = [
    votes && { ...votes, name: "these rows" },
    validation && { ...validation, name: "validation rows" },
  ];
  const note =
    classes.length === 2
      ? `The model's vote for ${classes[1]}.`
      : "How far the winning class leads the next.";
  return card("Votes", { note }, histogramChart(reports.filter(Boolean), { title: "vote", format: brief }));
}
