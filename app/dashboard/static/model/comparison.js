// Two models' errors on the same rows and labels, and whether the difference is more than chance.

import { h } from "../parts/dom.js";
import { percent, points } from "../parts/format.js";
import { badge, card, meter } from "../parts/layout.js";
import { column, table } from "../parts/tables.js";

const VERDICTS = {
  better: { tone: "good", words: "is better than" },
  worse: { tone: "bad", words: "is worse than" },
  unclear: { tone: "plain", words: "cannot be told apart from" },
};

export const verdictBadge = (verdict) => badge(verdict, VERDICTS[verdict].tone);

export const differenceText = ({ difference, range: [low, high] }) =>
  `${points(difference)} points (${points(low)} to ${points(high)})`;

/** `own` and `other` are each { model, error }. */
export function comparisonCard(own, other, comparison, { note, actions }) {
  const { tone, words } = VERDICTS[comparison.verdict];
  const most = Math.max(own.error, other.error) || 1;
  const columns = [
    column("Version", ({ model }) => model, "wrapped"),
    column("Error", ({ error }) => meter(error / most, percent(error)), "wide"),
  ];
  return card(
    "Comparison",
    { note, actions },
    h(
      `p.notice.${tone}`,
      h("strong", `${own.model} ${words} ${other.model}.`),
      ` Its error differs by ${differenceText(comparison)}.`,
    ),
    table(columns, [own, other]),
  );
}
