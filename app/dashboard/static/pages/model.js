// One version of a model: its heading, and one of its tabs.

import { get, path, request, save } from "../api.js";
import { historyTab } from "../model/history.js";
import { overviewTab } from "../model/overview.js";
import { predictTab } from "../model/predict.js";
import { suspectsTab } from "../model/suspects.js";
import { versionsTab } from "../model/versions.js";
import { h, link } from "../parts/dom.js";
import { counted, moment } from "../parts/format.js";
import { aliasBadge, heading } from "../parts/layout.js";
import { action } from "../parts/states.js";

const TABS = [
  { id: "overview", title: "Overview", content: overviewTab },
  { id: "suspects", title: "Suspects", content: suspectsTab },
  { id: "training", title: "Training", content: historyTab },
  { id: "versions", title: "Versions", content: versionsTab },
  { id: "predict", title: "Predict", content: predictTab },
];

export async function modelPage({ id, tab }) {
  const model = await get(path`models/${id}`);
  const current = TABS.find((one) => one.id === tab) ?? TABS[0];
  const tabLink = (one) =>
    link(["models", model.model, one.id], one.title, { "aria-current": one === current && "page" });
  const outlet = h("div");
  const download = action(outlet, async () => {
    await save(
      await request("GET", path`models/${model.model}/export`),
      `${model.name}-${model.version}.safetensors`,
    );
  });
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
        model.dataset && link(["train", model.dataset, model.name], "Train again", { class: "button" }),
        h("button", { onclick: download }, "Export"),
      ],
    }),
    outlet,
    h("nav.tabs", { "aria-label": "Model" }, TABS.map(tabLink)),
    current.content(model),
  ];
}
