// A table's columns before training: what they hold, and whether they will be used.

import { get, path } from "../api.js";
import { inPageWords, LABELS } from "../parts/advice.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { input, select } from "../parts/forms.js";
import { badge, card } from "../parts/layout.js";
import { failure } from "../parts/states.js";
import { column, paged, table } from "../parts/tables.js";

const ROLES = ["keep", "categorical", "ignore"]; // of two that a column has, the later counts
const CHOICES = [["", "Automatic"], ...ROLES.map((role) => [role, LABELS[role]])];
const PAGE = 50;

/** `given` holds the fields of a request. `useOf(name)` says what the rest of the form makes of a column. */
export function columnsCard(dataset, given, useOf) {
  const roles = new Map(ROLES.flatMap((role) => (given[role] ?? []).map((name) => [name, role])));
  const outlet = h("div");
  let previews = new Map();

  function roleControl({ name }) {
    const oninput = () => roles.set(name, control.value);
    const control = select({ "aria-label": `Role of ${name}`, oninput }, CHOICES, roles.get(name));
    return control;
  }
  function status({ name }) {
    if (useOf(name)) return badge(useOf(name), "accent");
    if (roles.get(name)) return roles.get(name) === "ignore" && badge("Left out", "warning");
    const reason = previews.get(name)?.left_out;
    return reason && badge(`Left out: ${inPageWords(reason)}`, "warning");
  }
  const about = ({ type, missing }) => h("div.note", missing ? `${type}, ${count(missing)} missing` : type);
  const samples = ({ name }) => previews.get(name)?.values.map((value) => h("span.sample", String(value)));
  const columns = [
    column("Column", (found) => [h("strong", found.name), about(found), status(found)], "wrapped"),
    column("Values", samples, "wrapped"),
    column("Role", roleControl),
  ];

  const search = input({
    type: "search",
    placeholder: "Find a column",
    "aria-label": "Find a column",
    oninput: () => list.restart(),
  });
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const list = paged(PAGE, async ({ limit, offset }) => {
    const found = dataset.columns.filter(({ name }) =>
      name.toLowerCase().includes(search.value.toLowerCase()),
    );
    return {
      total: found.length,
      content: table(columns, found.slice(offset, offset + limit), { stacked: true }),
    };
  });

  const note = h("span", "Looking at the values…");
  get(path`datasets/${dataset.id}/preview`).then(
    (preview) => {
      previews = new Map(preview.columns.map((found) => [found.name, found]));
      fill(note, "Each is used unless it is marked. Leave out any that is not known when you predict.");
      list.reload();
    },
    (error) => fill(outlet, failure(error)) && fill(note),
  );

  const having = (role) => [...roles.keys()].filter((name) => roles.get(name) === role);
  return {
    element: card("Columns", { note, actions: dataset.columns.length > PAGE && search }, outlet, list),
    values: () => Object.fromEntries(ROLES.map((role) => [role, having(role)])),
    redraw: list.reload,
  };
}
