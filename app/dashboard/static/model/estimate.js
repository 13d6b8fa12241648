// The estimate of wrong labels. It is never shown without its range.

import { h } from "../parts/dom.js";
import { percent, percentRange } from "../parts/format.js";
import { empty } from "../parts/states.js";

/** The score from which a row is a suspect: its label is more likely wrong than right. */
export const SUSPECT_SCORE = 0.5;

export const CANNOT_TELL =
  "This model is hardly better than chance, so it cannot tell which labels are wrong.";

/** Of a model, or of the totals of its reviews. */
export function estimateOf({ near_chance: nearChance, estimated_noise: noise, noise_range: range }) {
  if (nearChance) return "Cannot tell";
  return range ? [percent(noise), " ", h("span.note", `(${percentRange(range)})`)] : percent(null);
}

/** What to show in place of a model's training rows, if it has no ranking of them. */
export function withoutRanking(title, { request, folds }) {
  if (!request) return empty(title, "An imported model does not bring its training rows with it.");
  if (!folds) return empty(title, "Wrong labels are found by cross-validation, and this model had no folds.");
  return null;
}
