// Form controls.

import { h } from "./dom.js";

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

/** The named controls that were not left empty. */
export const filledIn = (form) =>
  Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));

/** Calls `take(file)` with a file that is dropped on it or chosen. */
export function dropZone(title, take) {
  const chooser = h("input", {
    type: "file",
    onchange: () => {
      const [file] = chooser.files;
      chooser.value = ""; // so that the same file, once mended, can be chosen again
      if (file) take(file);
    },
  });
  const zone = h(
    "label.drop-zone",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: ({ dataTransfer: { files } }) => {
        zone.classList.remove("over");
        if (files.length) take(files[0]);
      },
    },
    h("strong", title),
    h("span.note", "CSV, TSV, Excel, Parquet, JSON or JSON Lines"),
    h("span.button", "Choose a file"),
    chooser,
  );
  return zone;
}

/** A form for what a file's content may not settle. */
export function readingOptions() {
  const found = ["", "Detect"];
  const separators = [
    [",", "Comma"],
    [";", "Semicolon"],
    ["\t", "Tab"],
    ["|", "Bar"],
    [" ", "Space"],
  ];
  const form = h(
    "form.fields",
    field("Header row", select({ name: "header" }, [found, ["true", "Yes"], ["false", "No"]])),
    field("Separator", select({ name: "separator" }, [found, ...separators])),
    field("Decimal mark", select({ name: "decimal" }, [found, [".", "Point"], [",", "Comma"]])),
    field("Dates", select({ name: "day_first" }, [found, ["true", "Day first"], ["false", "Month first"]])),
    field("Encoding", input({ name: "encoding", placeholder: "Detect" })),
    field("Sheet", input({ name: "sheet", placeholder: "Name or number" })),
  );
  return { element: h("details", h("summary", "Reading options"), form), values: () => filledIn(form) };
}
