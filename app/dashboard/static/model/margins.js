// Margin distributions, one over the other. A source is { name, model, on }.

import { get, path } from "../api.js";
import { lineChart, shareAxis } from "../parts/chart.js";
import { h } from "../parts/dom.js";
import { brief, fixed } from "../parts/format.js";
import { addressedSelect, field } from "../parts/forms.js";
import { card } from "../parts/layout.js";
import { loaded } from "../parts/states.js";
import { column, figure, table } from "../parts/tables.js";

const X = { title: "margin", format: brief, shadeNegative: true };
const BINS_A_SIDE = 25; // so many put every edge on the grid of every report

export function marginsCard(sources) {
  const view = addressedSelect("margins", ["Cumulative", "Histogram"], "Cumulative", () => chart.reload());
  view.ariaLabel = "View";
  const chart = loaded(async () => {
    const reports = await loadMargins(sources);
    return view.value === "Histogram" ? histogramChart(reports) : cumulativeChart(reports);
  });
  return card("Margins", { note: "How firmly the vote backs each row's label.", actions: view }, chart);
}

/** Of any two of a name's versions. */
export function twoMarginsCard(model, versions) {
  const trained = versions.filter(({ job, dataset }) => job ?? dataset).map((version) => version.model); // no import has margins
  if (trained.length < 2)
    return card("Compare margins", { note: "Train a second version to compare it with this one." });

  const choose = (name, choices, initial) =>
    addressedSelect(name, choices, initial, () => comparison.reload());
  const first = choose("this", trained, model.model);
  const second = choose(
    "against",
    trained,
    trained.find((other) => other !== first.value),
  );
  const rows = choose(
    "on",
    ["validation", "training"],
    versions.every(({ metrics }) => metrics.validation) ? "validation" : "training",
  );
  const columns = [
    column("Version", ({ name }) => name, "wrapped"),
    figure("Smallest", ({ min }) => fixed(min)),
    figure("Median", ({ quantiles }) => fixed(quantiles["0.5"])),
    figure("Mean", ({ mean }) => fixed(mean)),
  ];
  const comparison = loaded(async () => {
    const reports = await loadMargins(
      [first, second].map(({ value }) => ({ name: value, model: value, on: rows.value })),
    );
    return [cumulativeChart(reports), table(columns, reports)];
  });
  return card(
    "Compare margins",
    {
      note: "The share of rows at or below each margin. Each version goes by its own labels, so this does not say which is better.",
    },
    h("div.fields.three", field("This", first), field("Against", second), field("Rows", rows)),
    comparison,
  );
}

function loadMargins(sources) {
  return Promise.all(
    sources.map(async ({ name, model, on }) => ({
      ...(await get(path`models/${model}/margins`, { on })),
      name,
    })),
  );
}

/** Each report has a grid that just covers its own margins. Beyond it the curve is flat. */
const reachOf = (reports) => Math.max(...reports.map(({ cdf }) => cdf.at(-1).margin));

function cumulativeChart(reports) {
  const reach = reachOf(reports);
  const pointsOf = (cdf) => [[-reach, 0], ...cdf.map(({ margin, share }) => [margin, share]), [reach, 1]];
  const series = reports.map(({ name, cdf }) => ({ name, points: pointsOf(cdf), filled: true }));
  return lineChart({ x: X, y: shareAxis("Share of rows at or below"), series });
}

/** Reports are { name, cdf }. Their own bins may differ in width, so all are binned again on one grid. */
export function histogramChart(reports, x = X) {
  const width = reachOf(reports) / BINS_A_SIDE;
  const edges = Array.from({ length: 2 * BINS_A_SIDE + 1 }, (_, at) => (at - BINS_A_SIDE) * width);
  function steps(cdf) {
    const below = edges.map(
      (edge, at) => (at && cdf.findLast(({ margin }) => margin <= edge + 1e-9)?.share) || 0,
    );
    return edges
      .slice(1)
      .flatMap((high, at) => [edges[at], high].map((edge) => [edge, below[at + 1] - below[at]]));
  }
  const series = reports.map(({ name, cdf }) => ({ name, points: steps(cdf), filled: true }));
  return lineChart({ x, y: shareAxis("Share of rows"), series });
}
