// The second step of training: the target, and whatever else the user wants to say.

import { call, get, path } from "../api.js";
import { go, h } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { field, filledIn, input, select } from "../parts/forms.js";
import { badge, card, heading } from "../parts/layout.js";
import { action, warnings } from "../parts/states.js";
import { column, figure, minor, table } from "../parts/tables.js";

const ROLES = [
  ["", "Automatic"],
  ["ignore", "Leave out"],
  ["keep", "Always use"],
  ["categorical", "Categories"],
  ["id_column", "Row id"],
  ["weight", "Row weight"],
];
const ALGORITHMS = [
  ["", "Automatic"],
  ["adaboost", "AdaBoost"],
  ["adaboost_reg", "AdaBoost_Reg"],
  ["lp_reg", "LP-Reg"],
  ["qp_reg", "QP-Reg"],
];
const LEARNERS = [
  ["", "Automatic"],
  ["tree", "Trees"],
  ["rbf", "RBF networks"],
  ["svm", "SVMs"],
];

/** The last part of the address proposes the model's name. */
export async function trainPage({ id, tab: name }) {
  const dataset = await get(path`datasets/${id}`);
  const names = dataset.columns.map((found) => found.name);
  const roles = new Map(names.map((name) => [name, select({ "aria-label": `Role of ${name}` }, ROLES)]));
  const outlet = h("div");
  const onsubmit = action(outlet, async () => {
    const job = await call("POST", "train", { json: { dataset: id, ...fieldsOf(form), ...rolesOf(roles) } });
    go(["jobs", job.id]);
  });
  const target = select({ name: "target", required: true, "data-first": true }, [
    ["", "Choose a column"],
    ...names,
  ]);
  const form = h(
    "form.halves.uneven",
    { onsubmit },
    card(
      "Model",
      {},
      field("Target", target, "The column of labels."),
      field(
        "Name",
        input({ name: "name", value: name, required: true }),
        "A name in use gets a new version.",
      ),
      methodOptions(),
      outlet,
      h("button.primary", "Train"),
    ),
    card("Columns", {}, columnTable(dataset.columns, roles)),
  );
  const note = `${counted(dataset.rows, "row")}, ${counted(names.length, "column")}`;
  return [heading("Train a model", { note }), warnings(dataset.warnings), form];
}

function columnTable(columns, roles) {
  return table(
    [
      column("Name", ({ name }) => name, "wrapped"),
      column("Type", ({ type }) => badge(type)),
      minor(figure("Missing", ({ missing }) => count(missing))),
      figure("Role", ({ name }) => roles.get(name)),
    ],
    columns,
  );
}

function methodOptions() {
  const number = (name, placeholder, step = 1) => input({ name, placeholder, step, type: "number", min: 0 });
  return h(
    "details",
    h("summary", "More options"),
    h(
      "div.fields",
      field("Algorithm", select({ name: "algorithm" }, ALGORITHMS)),
      field("Learner", select({ name: "learner" }, LEARNERS)),
      field(
        "Class weights",
        select({ name: "class_weight" }, [
          ["", "None"],
          ["balanced", "Balanced"],
        ]),
      ),
      field("Folds", number("folds", "By size")),
      field("Time limit in seconds", number("time_limit", "None", "any")),
      field("Seed", number("seed", "0")),
    ),
    field(
      "Parameters",
      input({ name: "params", placeholder: '{"depth": [3, 6]}' }),
      "As JSON. A list is searched.",
    ),
  );
}

function fieldsOf(form) {
  const fields = filledIn(form);
  for (const name of ["folds", "time_limit", "seed"]) if (name in fields) fields[name] = Number(fields[name]);
  try {
    return { ...fields, params: JSON.parse(fields.params ?? "{}") };
  } catch {
    throw new Error('The parameters must be JSON, such as {"depth": [3, 6], "rounds": 100}.');
  }
}

function rolesOf(roles) {
  const having = (role) => [...roles.keys()].filter((name) => roles.get(name).value === role);
  const single = (role, what) => {
    if (having(role).length > 1) throw new Error(`Only one column can be the ${what}.`);
    return having(role)[0];
  };
  return {
    ignore: having("ignore"),
    keep: having("keep"),
    categorical: having("categorical"),
    id_column: single("id_column", "row id"),
    weight: single("weight", "row weight"),
  };
}
