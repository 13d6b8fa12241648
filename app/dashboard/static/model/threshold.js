// Choosing the probability from which the model answers with a class.

import { get, path } from "../api.js";
import { query } from "../parts/address.js";
import { lineChart, shareAxis } from "../parts/chart.js";
import { fill, h } from "../parts/dom.js";
import { brief, percent } from "../parts/format.js";
import { addressedSelect, field } from "../parts/forms.js";
import { card, classBadge, stat } from "../parts/layout.js";
import { actionButton, loaded } from "../parts/states.js";
import { retrain } from "../train/jobs.js";

export function thresholdTab(model) {
  const rarest = model.metrics.training.by_class.reduce((rarer, one) =>
    one.rows <= rarer.rows ? one : rarer,
  );
  const initial = Object.keys(model.threshold ?? {})[0] ?? String(rarest.label);
  const label = addressedSelect("label", model.classes.map(String), initial, () => content.reload());
  const content = loaded(async () => {
    const { thresholds } = await get(path`models/${model.model}/thresholds`, { label: label.value });
    return picker(model, label.value, thresholds);
  });
  const note =
    "Answer with a class whenever its probability reaches a threshold. The figures are from validation.";
  return card("Threshold", { note }, h("div.fields.roomy", field("Class", label)), content);
}

function picker(model, label, rows) {
  const own = new Map(Object.entries(model.threshold ?? {})).get(label);
  const wanted = Number(query.get("at") ?? own ?? 0.5);
  const slider = h("input", { type: "range", min: 0, max: rows.length - 1, oninput: show });
  slider.value = rows.findLastIndex(({ threshold }) => threshold <= wanted);
  slider.addEventListener("change", () => query.set({ at: chosen().threshold }));
  const [figures, outlet] = [h("div.stack"), h("div")];
  const chosen = () => rows[slider.value];
  const setting = () => ({ threshold: { [label]: chosen().threshold } });
  const curve = (name) => ({ name, points: rows.map((row) => [row.threshold, row[name]]) });

  function show() {
    const { threshold, precision, recall, flagged } = chosen();
    slider.ariaValueText = `${brief(threshold)}: precision ${percent(precision)}, recall ${percent(recall)}`;
    fill(
      figures,
      h(
        "dl.stats",
        stat("Threshold", brief(threshold), [
          "For ",
          classBadge(label),
          threshold === own && " (this version's default)",
        ]),
        stat("Precision", percent(precision), "Of the flagged rows, those that have the class"),
        stat("Recall", percent(recall), "Of the class's rows, those that are flagged"),
        stat("Flagged", percent(flagged), "Of all rows"),
      ),
      lineChart({
        x: { title: "threshold", format: brief, mark: threshold },
        y: shareAxis("Precision and recall"),
        series: [curve("precision"), curve("recall")],
      }),
      h(
        "p.note",
        "To use it, add this to a prediction request: ",
        h("code", JSON.stringify(setting()).slice(1, -1)),
      ),
    );
  }
  show();
  const makeDefault =
    model.dataset && actionButton("Retrain with it as the default", outlet, () => retrain(model, setting()));
  return [field("Move the threshold", slider), figures, h("div.row", makeDefault), outlet];
}
