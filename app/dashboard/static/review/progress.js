// How far the review has come, how many labels are still wrong, and the button that retrains.

import { estimateOf } from "../model/estimate.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { rangeBar } from "../parts/layout.js";
import { actionButton, failure } from "../parts/states.js";
import { retrain } from "../train/jobs.js";

const FEWEST_SPOT_CHECKS = 20; // for an estimate that a model near chance adds nothing to

export function progressCard(model, outbox, signal) {
  const [counts, estimates, outlet] = [h("div.counts"), h("div.estimates"), h("div")];

  function show() {
    const { totals, pending } = outbox;
    const details = `${count(totals.corrected)} corrected · ${count(totals.dropped)} dropped`;
    fill(
      counts,
      h("p", h("strong", count(totals.reviewed)), " reviewed"),
      h("p.note", pending.length ? `Saving ${count(pending.length)}…` : details),
    );
    const now = { ...totals, near_chance: model.near_chance && totals.spot_checks < FEWEST_SPOT_CHECKS };
    const most = Math.max(model.noise_range[1], now.noise_range[1]) || 1;
    const line = (name, figures) => [
      h("span.note", name),
      figures.near_chance ? h("span") : rangeBar(figures.estimated_noise, figures.noise_range, most),
      h("span", estimateOf(figures)),
    ];
    fill(estimates, line("Wrong when trained", model), line("Still wrong", now));
  }

  async function retrainWithAll() {
    await outbox.flush();
    if (outbox.error) throw outbox.error;
    await retrain(model);
  }

  outbox.addEventListener("change", show, { signal });
  show();
  const button = actionButton("Retrain", outlet, retrainWithAll, { class: "primary" });
  return [h("section.card.progress", { "aria-label": "Progress" }, counts, estimates, button), outlet];
}

/** Says so while answers cannot be stored. The next answer tries again, and so does its button. */
export function outageNotice(outbox, signal) {
  const element = h("div.outage");
  const show = () => {
    const message = `Answers not yet saved: ${count(outbox.pending.length)}. ${outbox.error?.message}`;
    fill(element, outbox.error && failure({ status: outbox.error.status, message }, () => outbox.flush()));
  };
  outbox.addEventListener("change", show, { signal });
  show();
  return element;
}
