// The fields of a training request that most users leave alone. A control holds its field as text.

import { LABELS } from "../parts/advice.js";
import { h } from "../parts/dom.js";
import { field, input, select } from "../parts/forms.js";

const AUTOMATIC = ["", "Automatic"];
const ALGORITHMS = [
  AUTOMATIC,
  ["adaboost", "AdaBoost"],
  ["adaboost_reg", "AdaBoost_Reg"],
  ["lp_reg", "LP-Reg"],
  ["qp_reg", "QP-Reg"],
];
const LEARNERS = [AUTOMATIC, ["tree", "Trees"], ["rbf", "RBF networks"], ["svm", "SVMs"]];

const choice = (choices, hint) => ({ make: () => select({}, choices), read: String, hint });
const column = (unset, hint) => ({
  make: (names) => select({}, [["", unset], ...names]),
  read: String,
  hint,
});
const number = (placeholder, step) => ({
  make: () => input({ type: "number", min: 0, placeholder, step }),
  read: Number,
});
const json = (placeholder, hint) => ({
  make: () => input({ placeholder }),
  read: (text) => (text === "balanced" ? text : JSON.parse(text)),
  hint,
});

const OPTIONS = Object.entries({
  id_column: column("Automatic", "Names each row."),
  labeller: column("Automatic", "Who gave each label."),
  weight: column("None", "How much each row counts."),
  group: column("Automatic", "Its rows are validated together."),
  time: column("Automatic", "Later rows test earlier ones."),
  split: choice([AUTOMATIC, ["random", "At random"]], "How validation holds rows out."),
  algorithm: choice(ALGORITHMS),
  learner: choice(LEARNERS),
  folds: number("By size", 1),
  time_limit: number("None", "any"),
  seed: number("0", 1),
  class_weight: json("balanced", 'Or JSON, as in {"yes": 5}.'),
  threshold: json('{"yes": 0.2}', "As JSON, for one class."),
  params: json('{"depth": [3, 6]}', "As JSON. A list is searched."),
});

function asText(value) {
  if (typeof value !== "object") return String(value ?? "");
  return Object.keys(value ?? {}).length ? JSON.stringify(value) : "";
}

/** `given` holds the fields of a request, or the texts that were typed for them. */
export function moreOptions(columnNames, given) {
  const controls = new Map();
  const fields = OPTIONS.map(([name, { make, hint }]) => {
    const control = Object.assign(make(columnNames), { name, value: asText(given[name]) });
    if (control.selectedIndex === -1) control.value = ""; // such as "auto"
    controls.set(name, control);
    return field(LABELS[name], control, hint);
  });

  function read([name, option]) {
    const text = controls.get(name).value;
    try {
      return [name, text.trim() ? option.read(option.read === String ? text : text.trim()) : null];
    } catch {
      throw new Error(`${LABELS[name]}: this is not valid JSON.`);
    }
  }
  const open = [...controls.values()].some(({ value }) => value);
  return {
    element: h("details", { open }, h("summary", "More options"), h("div.fields.roomy.top", fields)),
    values: () => Object.fromEntries(OPTIONS.map(read)),
  };
}
