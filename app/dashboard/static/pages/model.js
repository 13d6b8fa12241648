// One version of a model: its heading, and one of its tabs.

import { get, path } from "../api.js";
import { promoteButton } from "../model/aliases.js";
import { driftTab } from "../model/drift.js";
import { evaluateTab } from "../model/evaluate.js";
import { historyTab } from "../model/history.js";
import { overviewTab } from "../model/overview.js";
import { predictTab } from "../model/predict.js";
import { suspectsTab } from "../model/suspects.js";
import { thresholdTab } from "../model/threshold.js";
import { versionsTab } from "../model/versions.js";
import { link, linkButton } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { counted, moment } from "../parts/format.js";
import { aliasBadge, heading } from "../parts/layout.js";
import { downloadButton } from "../parts/states.js";
import { reviewTab } from "../review/tab.js";

const TABS = [
  { id: "overview", title: "Overview", content: overviewTab },
  { id: "review", title: "Review", content: reviewTab },
  { id: "suspects", title: "Suspects", content: suspectsTab },
  { id: "evaluate", title: "Evaluate", content: evaluateTab },
  { id: "threshold", title: "Threshold", content: thresholdTab },
  { id: "predict", title: "Predict", content: predictTab },
  { id: "drift", title: "Drift", content: driftTab },
  { id: "versions", title: "Versions", content: versionsTab },
  { id: "training", title: "Training", content: historyTab },
];

export async function modelPage({ id, tab, signal }) {
  const model = await get(path`models/${id}`);
  const current = TABS.find((one) => one.id === tab) ?? TABS[0];
  const tabLink = (one) =>
    link(["models", model.model, one.id], one.title, { "aria-current": one === current && "page" });
  const outlet = h("div");
  const size = `${counted(model.rows, "row")} · ${counted(model.features.length, "feature")}`;
  return [
    heading(model.model, {
      badges: model.aliases.map((alias) => aliasBadge(alias)),
      note: [
        "Predicts ",
        h("strong", model.target),
        ` · ${size}`,
        h("span.minor", ` · ${moment(model.created_at)}`),
      ],
      actions: [
        promoteButton(model, outlet),
        model.dataset && linkButton(["train", model.dataset, { from: model.model }], "Train again"),
        downloadButton("Export", outlet, path`models/${model.model}/export`),
      ],
    }),
    outlet,
    h("nav.tabs", { "aria-label": "Model" }, TABS.map(tabLink)),
    await current.content(model, signal),
  ];
}
