// Margin distributions, one over the other. A source is { name, model, on }.

import { get, path } from "../api.js";
import { lineChart } from "../parts/chart.js";
import { brief } from "../parts/format.js";
import { select } from "../parts/forms.js";
import { card } from "../parts/layout.js";
import { loaded } from "../parts/states.js";

const X = { title: "margin", format: brief, shadeNegative: true };
const asPercent = (share) => `${Number((100 * share).toFixed(1))}%`;

export function marginsCard(sources) {
  const view = select({ "aria-label": "View", onchange: () => chart.reload() }, ["Cumulative", "Histogram"]);
  const chart = loaded(async () => {
    const reports = await loadMargins(sources);
    return view.value === "Histogram" ? histogramChart(reports) : cumulativeChart(reports);
  });
  return card("Margins", { note: "How firmly the vote backs each row's label.", actions: view }, chart);
}

export function loadMargins(sources) {
  return Promise.all(
    sources.map(async ({ name, model, on }) => ({
      ...(await get(path`models/${model}/margins`, { on })),
      name,
    })),
  );
}

export function cumulativeChart(reports) {
  // Each report has a grid that just covers its own margins. Beyond it the curve is flat.
  const reach = Math.max(...reports.map(({ cdf }) => cdf.at(-1).margin));
  const pointsOf = (cdf) => [[-reach, 0], ...cdf.map(({ margin, share }) => [margin, share]), [reach, 1]];
  const series = reports.map(({ name, cdf }) => ({ name, points: pointsOf(cdf), filled: true }));
  return lineChart({ x: X, y: { title: "Share of rows at or below", format: asPercent }, series });
}

function histogramChart(reports) {
  const steps = ({ low, high, share }) => [
    [low, share],
    [high, share],
  ];
  const series = reports.map(({ name, histogram }) => ({
    name,
    points: histogram.flatMap(steps),
    filled: true,
  }));
  return lineChart({ x: X, y: { title: "Share of rows", format: asPercent }, series });
}
