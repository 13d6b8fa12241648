// The review screen: the product's main loop.

import { get, path } from "../api.js";
import { CANNOT_TELL, withoutRanking } from "../model/estimate.js";
import { link, query } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { percent } from "../parts/format.js";
import { classBadge } from "../parts/layout.js";
import { actionButton, empty, warnings } from "../parts/states.js";
import { retrain } from "../train/jobs.js";
import { desk } from "./desk.js";
import { outboxOf } from "./outbox.js";
import { outageNotice, progressCard } from "./progress.js";
import { Queue } from "./queue.js";
import { recordCard, spreadsheetCard } from "./record.js";

const NOTHING = "Nothing to review";

export async function reviewTab(model, signal) {
  const obstacle = obstacleOf(model);
  if (obstacle) return obstacle;

  const outbox = outboxOf(model.model);
  await outbox.flush();
  outbox.totals = await get(path`models/${model.model}/reviews/next`, { limit: 0 });
  const filters = query.get("min_score") && { min_score: query.get("min_score"), label: query.get("label") };
  const queue = new Queue(model, outbox, filters);
  const content = [
    model.near_chance && warnings([CANNOT_TELL]),
    filters && filterNote(model, filters),
    progressCard(model, outbox, signal),
    outageNotice(outbox, signal),
    desk(model, outbox.totals.classes, queue, signal),
    h("div.halves.uneven", recordCard(model, queue, signal), spreadsheetCard(model)),
  ];
  outbox.addEventListener("stored", () => queue.current ?? queue.fetch(), { signal }); // an undo may free a row
  queue.fetch();
  return content;
}

function obstacleOf(model) {
  const outlet = h("div");
  const obstacle = withoutRanking(NOTHING, model);
  if (obstacle) return obstacle;
  if (!model.dataset) return empty(NOTHING, "This version's table was deleted.");
  if (model.noise_range) return null;
  const button = actionButton("Retrain", outlet, () => retrain(model), { class: "primary" });
  return empty(
    NOTHING,
    "This version is from a release that had no reviews. Retrain it first.",
    h("p", button),
    outlet,
  );
}

function filterNote({ model }, { min_score: score, label }) {
  return h(
    "p.note",
    "Only rows ",
    label && ["labelled ", classBadge(label), " and "],
    `with a chance of ${percent(score, 0)} or more that the label is wrong. `,
    link(["models", model, "review"], "The usual queue"),
    " adds spot checks, which narrow the estimate.",
  );
}
