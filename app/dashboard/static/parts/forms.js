// Form controls.

import { query } from "./address.js";
import { fill, h } from "./dom.js";
import { action } from "./states.js";

let serial = 0;

export function field(label, control, hint) {
  control.id = `field-${++serial}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("p.note", { id: `${control.id}-hint` }, hint),
  );
}

/** A choice is a value, or [value, text]. */
export function select(attributes, choices, chosen) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  return h(
    "select",
    attributes,
    pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

export const input = (attributes) => h("input", { autocomplete: "off", spellcheck: "false", ...attributes });

/** A form that shows why it was not sent, even if the control at fault is folded away. */
export function checkedForm(selector, outlet, submit, ...content) {
  function onsubmit(event) {
    event.preventDefault();
    for (const control of form.querySelectorAll("input[pattern]")) control.value = control.value.trim();
    const faulty = form.querySelector("input:invalid, select:invalid");
    if (!faulty) return action(outlet, submit)(event);
    faulty.closest("details")?.setAttribute("open", "");
    faulty.focus();
    const reason = faulty.validity.patternMismatch ? faulty.title : faulty.validationMessage;
    fill(outlet, h("p.notice.bad", { role: "alert" }, `${faulty.labels[0].textContent}: ${reason}`));
  }
  const form = h(selector, { novalidate: true, onsubmit }, content);
  return form;
}

const NAME_RULE = "Use up to 64 of the letters A to Z, digits, “_”, “-” and “.”";

export const nameInput = (attributes) =>
  input({ required: true, pattern: "[\\w.\\-]{1,64}", title: `${NAME_RULE}.`, ...attributes });

export const aliasInput = (value) =>
  nameInput({ value, pattern: "[A-Za-z][\\w.\\-]{0,63}", title: `${NAME_RULE}, and start with a letter.` });

/** A list whose choice is part of the address. `choices` are as for `select`. */
export function addressedSelect(name, choices, initial, onchange) {
  const control = select({}, choices, query.get(name) ?? initial);
  control.addEventListener("change", () => {
    query.set({ [name]: control.value });
    onchange();
  });
  return control;
}
