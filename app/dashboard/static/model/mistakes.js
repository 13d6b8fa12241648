// What the wrong labels have in common: the classes that are confused, and who labelled them.

import { link } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { card, classBadge, meter } from "../parts/layout.js";
import { column, figure, shortTable } from "../parts/tables.js";
import { estimateOf } from "./estimate.js";

/** `found` is a reply of /suspects. */
export const mistakeCards = (model, found) => [
  found.confusions?.length > 0 && confusionsCard(model, found),
  found.labellers?.length > 0 && labellersCard(model, found),
];

function confusionsCard({ model }, { confusions }) {
  const suspectsWith = (label) => ["models", model, "suspects", { label }];
  const columns = [
    column("Labelled", ({ label }) => link(suspectsWith(label), classBadge(label, "bad")), "wrapped"),
    column("Probably", ({ suggested }) => classBadge(suggested, "good"), "wrapped"),
    figure("Rows", ({ rows }) => count(rows)),
  ];
  return card(
    "Confusions",
    { note: "The commonest mistakes among rows still to be reviewed." },
    shortTable(columns, confusions),
  );
}

/** A labeller's own share has no range, so it is given only in proportion to the table's. */
function labellersCard({ labeller }, found) {
  const [most, usual] = [found.labellers[0].estimated_noise || 1, found.estimated_noise || 1];
  const columns = [
    column(labeller, ({ name }) => (name === null ? h("span.note", "unnamed") : String(name)), "wrapped"),
    figure("Rows", ({ rows }) => count(rows)),
    column(
      "Wrong labels",
      ({ estimated_noise: share }) => meter(share / most, `${(share / usual).toFixed(1)}×`),
      "wide",
    ),
  ];
  const note = ["Each one's rate of wrong labels, as a multiple of the table's ", estimateOf(found), "."];
  return card("Labellers", { note }, shortTable(columns, found.labellers));
}
