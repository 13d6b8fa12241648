// Trying a model on one row, or on a file.

import { call, get, path, request, save } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { fixed, percent } from "../parts/format.js";
import { dropZone, field, input, readingOptions } from "../parts/forms.js";
import { card, meter } from "../parts/layout.js";
import { action, failure, loaded, spinner, warnings } from "../parts/states.js";
import { column, table } from "../parts/tables.js";

const SAMPLE_ROWS = 100;

export function predictTab(model) {
  const result = h("div.stack", { "aria-live": "polite" }, h("p.note", "Fill in a row, and press Predict."));
  const form = loaded(async () => rowForm(model, await sampleRows(model), result));
  return h(
    "div.halves.uneven",
    card("One row", { note: "An empty field is a missing value." }, form),
    h("div.stack", card("Prediction", {}, result), fileCard(model)),
  );
}

/** Some training rows, if they are still stored, to suggest values from. */
async function sampleRows({ model, dataset, folds, rows }) {
  if (!dataset || !folds) return [];
  const offset = Math.max(0, Math.floor((rows - SAMPLE_ROWS) / 2));
  const { suspects } = await get(path`models/${model}/suspects`, {
    limit: SAMPLE_ROWS,
    offset,
    values: true,
  });
  return suspects.map(({ values }) => values);
}

function rowForm({ model, features }, samples, result) {
  const inputs = features.map(({ type }, at) =>
    input({ placeholder: type, list: type === "category" && `seen-${at}` }),
  );
  const seen = ({ name, type }, at) => {
    const values = type === "category" ? new Set(samples.map((row) => String(row[name] ?? ""))) : [];
    return h(
      "datalist",
      { id: `seen-${at}` },
      [...values].sort().map((value) => h("option", { value })),
    );
  };
  const onsubmit = action(result, async () => {
    const columns = features.map(({ name }) => name);
    const row = features.map(({ type }, at) => valueOf(inputs[at].value, type));
    const answer = await call("POST", "predict", { json: { model, columns, rows: [row], scores: true } });
    result.scrollIntoView({ block: "nearest" });
    return prediction(answer);
  });
  function fillIn() {
    const row = samples[Math.floor(Math.random() * samples.length)];
    features.forEach(({ name }, at) => (inputs[at].value = row[name] ?? ""));
  }
  return h(
    "form.stack",
    { onsubmit },
    h(
      "div.fields",
      features.map(({ name }, at) => field(name, inputs[at])),
    ),
    features.map(seen),
    h(
      "div.row",
      h("button.primary", "Predict"),
      samples.length > 0 && h("button", { type: "button", onclick: fillIn }, "Fill in a training row"),
    ),
  );
}

/** Text that is no plain number goes as it is: the service reads it as it read the table, or says why not. */
function valueOf(text, type) {
  if (!text.trim()) return null;
  return type === "number" && Number.isFinite(Number(text)) ? Number(text) : text;
}

function prediction({ classes, labels, probabilities, scores, warnings: texts }) {
  const figures = (probabilities ?? scores)[0];
  const ranked = classes
    .map((label, at) => ({ label, value: figures[at] }))
    .sort((a, b) => b.value - a.value);
  const strength = probabilities
    ? column("Probability", ({ value }) => meter(value, percent(value)), "wide")
    : column("Vote", ({ value }) => meter((value + 1) / 2, fixed(value, 2)), "wide");
  return [
    h("p.verdict", String(labels[0])),
    h("div.short", table([column("Class", ({ label }) => String(label), "wrapped"), strength], ranked)),
    warnings(texts),
  ];
}

function fileCard({ model, name, version }) {
  const outlet = h("div.stack");
  const options = readingOptions();
  async function predict(file) {
    fill(outlet, spinner(`Scoring ${file.name}…`));
    try {
      const query = { model, ...options.values() };
      const reply = await request("POST", "predict", { query, body: file, accept: "text/csv" });
      const filename = `${name}-${version}-predictions.csv`;
      await save(reply, filename);
      const texts = JSON.parse(reply.headers.get("softmargin-warnings") ?? "[]");
      fill(outlet, h("p.notice.good", { role: "status" }, `Saved as ${filename}.`), warnings(texts));
    } catch (error) {
      fill(outlet, failure(error));
    }
  }
  const note = "You get a CSV with a prediction for each row, in order.";
  return card("A whole file", { note }, dropZone("Drop a table here", predict), outlet, options.element);
}
