// Line charts in SVG, drawn again at each new width so that their text keeps its size.

import { fill, h, svg } from "./dom.js";

const HEIGHT = 250;
const PAD = { top: 10, right: 16, bottom: 42, left: 48 };

/**
 * A series is { name, points: [[x, y]] } in ascending x, and may be `filled`. An axis is
 * { title, format }; the x axis may be `whole`, may `shadeNegative` values, and may have a `mark`.
 * The pointer or the arrow keys move a cursor, and the legend gives each series' value there.
 */
export function lineChart({ x, y, series }) {
  const plot = svg("svg", {
    height: HEIGHT,
    role: "img",
    tabindex: 0,
    "aria-label": `${y.title} by ${x.title}`,
  });
  const legend = h("figcaption", { "aria-live": "polite" });
  const stops = [...new Set(series.flatMap(({ points }) => points.map(([at]) => at)))].sort((a, b) => a - b);
  const upright = { y1: PAD.top, y2: HEIGHT - PAD.bottom };
  const cursor = svg("line.cursor", { ...upright, visibility: "hidden" });
  let across;
  let stop = null;

  function draw(width) {
    const heights = series.flatMap(({ points }) => points.map(([, value]) => value));
    const yTicks = ticksAround(Math.min(0, ...heights), Math.max(0, ...heights), 4);
    const xTicks = ticksAround(stops[0], stops.at(-1), Math.max(2, width / 90)).filter(
      (tick) => tick >= stops[0] && tick <= stops.at(-1) && (!x.whole || Number.isInteger(tick)),
    );
    across = scale(stops[0], stops.at(-1), PAD.left, width - PAD.right);
    const up = scale(yTicks[0], yTicks.at(-1), HEIGHT - PAD.bottom, PAD.top);
    fill(
      plot,
      x.shadeNegative && stops[0] < 0 ? shade(across(Math.min(0, stops.at(-1)))) : null,
      yTicks.map((tick) => [
        svg("line.grid", { x1: PAD.left, x2: width - PAD.right, y1: up(tick), y2: up(tick) }),
        svg("text.end", { x: PAD.left - 8, y: up(tick) + 4 }, y.format(tick)),
      ]),
      xTicks.map((tick) => svg("text", { x: across(tick), y: HEIGHT - PAD.bottom + 17 }, x.format(tick))),
      svg("text", { x: (PAD.left + width - PAD.right) / 2, y: HEIGHT - 4 }, x.title),
      x.mark != null && svg("line.mark", { ...upright, x1: across(x.mark), x2: across(x.mark) }),
      series.map((one, index) => curve(one, index, across, up)).reverse(), // the first is on top
      cursor,
    );
  }

  function moveTo(index) {
    stop = index === null ? null : Math.max(0, Math.min(stops.length - 1, index));
    const at = stops[stop];
    cursor.setAttribute("visibility", stop === null ? "hidden" : "visible");
    if (stop !== null) for (const end of ["x1", "x2"]) cursor.setAttribute(end, across(at));
    const entry = ({ name, points }, index) =>
      h(`span.key.series-${index}`, name, stop !== null && h("b", y.format(valueAt(points, at))));
    fill(legend, series.map(entry), stop !== null && h("span.note", `at ${x.format(at)}`));
  }

  plot.addEventListener("pointermove", ({ clientX }) => {
    const distances = stops.map((at) => Math.abs(across(at) - clientX + plot.getBoundingClientRect().left));
    moveTo(distances.indexOf(Math.min(...distances)));
  });
  plot.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) moveTo(stop === null ? stops.length >> 1 : stop + step);
  });
  for (const type of ["pointerleave", "blur"]) plot.addEventListener(type, () => moveTo(null));

  const chart = h("figure.chart", plot, legend);
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(chart);
  moveTo(null);
  return chart;
}

export const shareAxis = (title) => ({ title, format: (share) => `${Number((100 * share).toFixed(1))}%` });

function curve({ points, filled }, index, across, up) {
  const line = points.map(([x, y]) => `${across(x).toFixed(1)},${up(y).toFixed(1)}`).join(" ");
  const floor = ([x]) => `${across(x)},${up(0)}`;
  return svg(
    `g.series-${index}`,
    filled && svg("polygon", { points: `${floor(points[0])} ${line} ${floor(points.at(-1))}` }),
    svg("polyline", { points: line }),
  );
}

function shade(right) {
  return [
    svg("rect.shade", {
      x: PAD.left,
      y: PAD.top,
      width: right - PAD.left,
      height: HEIGHT - PAD.top - PAD.bottom,
    }),
    right - PAD.left > 90 && svg("text.start", { x: PAD.left + 8, y: PAD.top + 16 }, "outvoted"),
  ];
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

const valueAt = (points, at) => (points.findLast(([x]) => x <= at) ?? points[0])[1];

/** About `wanted` round steps, from at or below `low` to at or above `high`. */
function ticksAround(low, high, wanted) {
  const rough = (high - low || 1) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
  return Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}
