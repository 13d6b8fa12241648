// Trying a model on one row, or on a file.

import { call, get, path, request, save } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { tableChooser } from "../parts/files.js";
import { field, input } from "../parts/forms.js";
import { card } from "../parts/layout.js";
import { remembered } from "../parts/memory.js";
import { actionButton, failure, spinner, success } from "../parts/states.js";
import { prediction } from "./prediction.js";

export async function predictTab(model) {
  const categories = new Map(Object.entries(await get(path`models/${model.model}/categories`)));
  const result = h("div.stack", { "aria-live": "polite" });
  return h(
    "div.halves.uneven",
    card("One row", { note: "An empty field is a missing value." }, rowForm(model, categories, result)),
    h("div.stack", card("Prediction", {}, result), fileCard(model)),
  );
}

function rowForm(model, categories, result) {
  const { features } = model;
  const draft = remembered("row", model.model);
  const { texts = [], isAnswered } = draft.get() ?? {};
  const controls = features.map(({ name, type }, at) => {
    const control =
      type === "text"
        ? h("textarea", { rows: 4 })
        : input({ placeholder: type, list: categories.has(name) && `categories-${at}` });
    return Object.assign(control, { value: texts[at] ?? "" });
  });
  const keep = (isAnswered) => draft.set({ texts: controls.map(({ value }) => value), isAnswered });
  let latest = 0;

  function clear() {
    latest += 1; // an answer that is on its way is for the old values too
    keep(false);
    fill(result, h("p.note", "Fill in a row, and press Predict."));
  }
  async function predict() {
    const turn = ++latest;
    keep(true);
    fill(result, spinner("Scoring…"));
    const row = features.map(({ type }, at) => valueOf(controls[at].value, type));
    const json = { model: model.model, columns: features.map(({ name }) => name), rows: [row], scores: true };
    const content = await explained(json).then((answer) => prediction(answer, features, row), failure);
    if (turn === latest) fill(result, content);
  }
  async function fillIn() {
    const offset = Math.floor(Math.random() * (await get(suspects, { limit: 0 })).total);
    const [found] = (await get(suspects, { limit: 1, offset, values: true })).suspects;
    features.forEach(({ name }, at) => (controls[at].value = found?.values[name] ?? ""));
    clear();
  }
  async function onsubmit(event) {
    event.preventDefault();
    await predict();
    result.scrollIntoView({ block: "nearest" });
  }

  if (isAnswered) predict();
  else clear();
  const [suspects, outlet] = [path`models/${model.model}/suspects`, h("div")];
  const choices = ({ name }, at) =>
    categories.has(name) &&
    h(
      "datalist",
      { id: `categories-${at}` },
      categories.get(name).map((value) => h("option", { value })),
    );
  return h(
    "form.stack",
    { onsubmit, oninput: clear },
    h(
      "div.fields.many",
      features.map(({ name }, at) => field(name, controls[at])),
    ),
    features.map(choices),
    h(
      "div.row",
      h("button.primary", "Predict"),
      model.dataset && model.folds > 0 && actionButton("Fill in a training row", outlet, fillIn),
    ),
    outlet,
  );
}

/** A model of an earlier release cannot give reasons, but still answers. */
const explained = (json) =>
  call("POST", "predict", { json: { ...json, explain: true } }).catch((error) => {
    if (error.status !== 409) throw error;
    return call("POST", "predict", { json });
  });

/** Text that is no plain number goes as it is: the service reads it as it read the table, or says why not. */
function valueOf(text, type) {
  if (!text.trim()) return null;
  return type === "number" && Number.isFinite(Number(text)) ? Number(text) : text;
}

function fileCard({ model, name, version }) {
  const reasons = h("input", { type: "checkbox" });
  const chooser = tableChooser("Drop a table here", async (file, options) => {
    const query = { model, explain: reasons.checked || null, ...options };
    const reply = await request("POST", "predict", { query, body: file, accept: "text/csv" });
    const filename = `${name}-${version}-predictions.csv`;
    await save(reply, filename);
    return {
      content: success(`Saved as ${filename}.`),
      warnings: JSON.parse(reply.headers.get("softmargin-warnings") ?? "[]"),
    };
  });
  const note = "You get a CSV with a prediction for each row, in order.";
  return card("A whole file", { note }, h("label.row", reasons, "Add each row's reasons"), chooser);
}
