// The second step of training: the target, and whatever else the user wants to say.

import { call, get, path } from "../api.js";
import { query } from "../parts/address.js";
import { LABELS } from "../parts/advice.js";
import { forcible } from "../parts/dialog.js";
import { h } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { checkedForm, field, select } from "../parts/forms.js";
import { card, heading } from "../parts/layout.js";
import { remembered } from "../parts/memory.js";
import { warnings } from "../parts/states.js";
import { columnsCard } from "../train/columns.js";
import { follow } from "../train/jobs.js";
import { nameField, nameFrom } from "../train/name.js";
import { moreOptions } from "../train/options.js";

const COLUMN_FIELDS = ["target", "id_column", "labeller", "weight", "group", "time"];

/** The form starts as it was left, or else as the request of the version in `from`, or of the `job`. */
export async function trainPage({ id }) {
  const [from, job] = [query.get("from"), query.get("job")];
  const [dataset, earlier] = await Promise.all([
    get(path`datasets/${id}`),
    from ? get(path`models/${from}`) : job && get(path`jobs/${job}`),
  ]);
  const draft = remembered("train", id, from, job);
  const proposal = earlier?.name ?? nameFrom(dataset.name ?? "", id.slice(0, 4));
  const given = draft.get() ?? { name: proposal, ...earlier?.request };

  const names = dataset.columns.map((found) => found.name);
  const target = select(
    { name: "target", required: true, "data-first": true },
    [["", "Choose a column"], ...names],
    given.target,
  );
  const [name, options, outlet] = [nameField(given.name), moreOptions(names, given), h("div")];
  const entries = () => Object.fromEntries(new FormData(form));

  async function train() {
    const fields = {
      name: name.control.value,
      target: target.value,
      ...options.values(),
      ...columns.values(),
    };
    const queued = await forcible((force) =>
      // Retraining takes the reviews along, and there null restores a default.
      from && target.value === earlier.target
        ? call("POST", path`models/${from}/retrain`, { json: { ...fields, force } })
        : call("POST", "train", { json: { dataset: id, ...withoutNulls(fields), force } }),
    );
    if (earlier) draft.set(null); // or this would pass for the earlier request next time
    follow(queued);
  }
  const form = checkedForm(
    "form.thirds",
    outlet,
    train,
    card(
      "Model",
      {},
      field("Target", target, "The column of labels."),
      name.element,
      options.element,
      outlet,
      h("button.primary", "Train"),
    ),
  );
  const useOf = (column) => LABELS[COLUMN_FIELDS.find((role) => form.elements[role].value === column)];
  const columns = columnsCard(dataset, given, useOf);
  form.append(columns.element);
  form.addEventListener("input", () => draft.set({ ...entries(), ...columns.values() }));
  form.addEventListener("change", (event) => event.target.matches("select") && columns.redraw());

  const size = `${counted(dataset.rows, "row")}, ${counted(names.length, "column")}`;
  const note = [dataset.name, size, from && `as ${from}, with its reviews`].filter(Boolean).join(" · ");
  return [heading("Train a model", { note }), warnings(dataset.warnings), form];
}

const withoutNulls = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
