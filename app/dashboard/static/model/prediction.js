// The answer for one row, and its reasons.

import { h } from "../parts/dom.js";
import { counted, fixed, percent } from "../parts/format.js";
import { classBadge, meter } from "../parts/layout.js";
import { warnings } from "../parts/states.js";
import { column, shortTable, table } from "../parts/tables.js";
import { cell } from "../parts/values.js";

const MOST_REASONS = 8;

const signed = (value) => (value > 0 ? "+" : "") + fixed(value);

/** `row` holds the value of each of the `features`. */
export function prediction(answer, features, row) {
  const { classes, labels, probabilities, scores, explanations } = answer;
  const figures = (probabilities ?? scores)[0];
  const ranked = classes
    .map((label, at) => ({ label, value: figures[at] }))
    .sort((a, b) => b.value - a.value);
  const strength = probabilities
    ? column("Probability", ({ value }) => meter(value, percent(value)), "wide")
    : column("Vote", ({ value }) => meter((value + 1) / 2, fixed(value, 2)), "wide");
  return [
    h("p.verdict", String(labels[0])),
    warnings(answer.warnings),
    shortTable([column("Class", ({ label }) => String(label), "wrapped"), strength], ranked),
    explanations
      ? reasons(explanations[0], features, row)
      : h("p.note", "Train this model again to see its reasons."),
  ];
}

function reasons({ label, baseline, contributions, words }, features, row) {
  const all = features
    .map(({ name, type }, at) => ({
      name,
      amount: contributions[name],
      detail: type === "text" && row[at] ? wordList(words[name]) : cell(row[at]),
    }))
    .sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount));
  const [shown, rest] = [all.slice(0, MOST_REASONS), all.slice(MOST_REASONS)];
  const sum = (list) => list.reduce((total, { amount }) => total + amount, 0);
  if (rest.length) shown.push({ name: counted(rest.length, "other feature"), amount: sum(rest) });

  const most = Math.max(...shown.map(({ amount }) => Math.abs(amount))) || 1;
  const pull = ({ amount }) =>
    h(amount < 0 ? "div.bad" : "div.good", meter(Math.abs(amount) / most, signed(amount)));
  const columns = [
    column(
      "Feature",
      ({ name, detail }) => [h("strong", name), detail && h("div.excerpt", detail)],
      "wrapped",
    ),
    column("For or against", pull, "wide"),
  ];
  const total = ` from the usual ${fixed(baseline)} to ${fixed(baseline + sum(all))}.`;
  return h(
    "section.stack",
    { "aria-label": "Reasons" },
    h("div", h("h2", "Reasons"), h("p.note", "How each value moved the vote for ", classBadge(label), total)),
    table(columns, shown),
  );
}

const wordList = (words) =>
  words.map(({ word, weight }) => [
    h(`span.label.${weight < 0 ? "bad" : "good"}`, `${weight < 0 ? "−" : "+"} ${word}`),
    " ",
  ]);
