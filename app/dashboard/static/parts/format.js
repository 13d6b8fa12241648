// Figures as text.

const NONE = "–";

export const count = (value) => value.toLocaleString("en");

export const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

export const percent = (share, digits = 1) => (share == null ? NONE : `${(100 * share).toFixed(digits)}%`);

export const percentRange = ([low, high]) => `${percent(low)} to ${percent(high)}`;

/** A difference between two shares. */
export const points = (share) => `${share > 0 ? "+" : ""}${fixed(100 * share, 1)}`;

export const fixed = (value, digits = 3) => (value == null ? NONE : value.toFixed(digits).replace("-", "−"));

/** Without trailing zeros, or the noise of binary fractions. */
export const brief = (value) => String(Number(value.toPrecision(4))).replace(/^-/, "−");

export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  return seconds < 60
    ? `${seconds.toFixed(1)} s`
    : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function parameters(params) {
  const pairs = Object.entries(params);
  return pairs
    .map(([name, value]) => `${name}=${typeof value === "number" ? brief(value) : value}`)
    .join("  ");
}

/** The first of a list, and how many more there are. */
export const some = (texts, most) =>
  texts.slice(0, most).join(", ") + (texts.length > most ? ` and ${count(texts.length - most)} more` : "");
