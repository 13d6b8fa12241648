// Which classes a model takes for which.

import { h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { column, figure, scrolling, table } from "../parts/tables.js";

const MOST_CLASSES = 30; // more cannot be read as a grid
const MOST_MISTAKES = 50;
const LONGEST_HEADING = 12;

/** `matrix` has a row for each given label, and a column for each predicted one. */
export function confusion(classes, matrix) {
  const labels = classes.map(String);
  return labels.length > MOST_CLASSES ? commonestMistakes(labels, matrix) : grid(labels, matrix);
}

function grid(labels, matrix) {
  // A column has no room for a long name, and a cut one could be another class's too.
  const isNumbered = labels.some((label) => label.length > LONGEST_HEADING);
  const across = (label, at) => h("th", { scope: "col", title: label }, isNumbered ? at + 1 : label);
  const down = (at) => h("th", { scope: "row" }, isNumbered && h("b", `${at + 1} `), labels[at]);
  const row = (counts, given) => {
    const total = counts.reduce((sum, rows) => sum + rows) || 1;
    const cell = (rows, predicted) =>
      h(given === predicted ? "td.right" : "td.wrong", { "--share": rows / total }, rows ? count(rows) : "·");
    return h("tr", down(given), counts.map(cell));
  };
  return scrolling(
    h(
      labels.length > 5 ? "table.confusion.dense" : "table.confusion",
      h("caption.note", "Given label down, prediction across"),
      h("thead", h("tr", h("td"), labels.map(across))),
      h("tbody", matrix.map(row)),
    ),
  );
}

function commonestMistakes(labels, matrix) {
  const mistakes = matrix
    .flatMap((counts, given) => counts.map((rows, predicted) => ({ given, predicted, rows })))
    .filter(({ given, predicted, rows }) => rows && given !== predicted)
    .sort((a, b) => b.rows - a.rows);
  const columns = [
    column("Given label", ({ given }) => labels[given], "wrapped"),
    column("Mistaken for", ({ predicted }) => labels[predicted], "wrapped"),
    figure("Rows", ({ rows }) => count(rows)),
  ];
  return h("div.short", table(columns, mistakes.slice(0, MOST_MISTAKES)));
}
