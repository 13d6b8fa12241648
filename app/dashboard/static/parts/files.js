// Taking a table from the user, and settling how to read it.

import { fieldsNamedIn, LABELS, quotedIn } from "./advice.js";
import { fill, h } from "./dom.js";
import { field, input, select } from "./forms.js";
import { failure, spinner, warnings } from "./states.js";

const DETECT = ["", "Detect"];
const READING_OPTIONS = {
  header: () => select({}, [DETECT, ["true", "True: it names the columns"], ["false", "False: it is data"]]),
  separator: () =>
    select({}, [DETECT, [",", "Comma"], [";", "Semicolon"], ["\t", "Tab"], ["|", "Bar"], [" ", "Space"]]),
  decimal: () => select({}, [DETECT, [".", "Point: 1,234.5"], [",", "Comma: 1.234,5"]]),
  day_first: () => select({}, [DETECT, ["true", "True: 31/12/2024"], ["false", "False: 12/31/2024"]]),
  encoding: () => input({ placeholder: "Detect" }),
  sheet: () => input({ placeholder: "Name or number", list: "sheets" }),
};

export const asksHowToRead = (message) => fieldsNamedIn(message).some((name) => name in READING_OPTIONS);

/**
 * `send(file, options)` gives { content, warnings }. Where a refusal or a warning names a reading option, its
 * control is offered beside the message, and the same file is sent again. So it is at each `resend()`.
 */
export function tableChooser(title, send) {
  const options = Object.entries(READING_OPTIONS).map(([name, make]) => {
    const control = make();
    return { name, control, element: field(LABELS[name], control) };
  });
  const [outlet, others, sheets] = [h("div.stack"), h("div.fields"), h("datalist", { id: "sheets" })];
  const question = h("form.fields.roomy", { onsubmit: (event) => (event.preventDefault(), resend()) });
  let [file, asked, latest] = [null, [], 0];

  function ask(chosen) {
    asked = chosen;
    const elements = (list) => list.map(({ element }) => element);
    fill(others, elements(options.filter((option) => !asked.includes(option))));
    fill(question, elements(asked), h("button.primary", "Read the file again"));
    question.hidden = !asked.length;
    asked.at(-1)?.control.focus();
  }

  async function resend() {
    if (!file) return;
    const turn = ++latest;
    fill(outlet, spinner(`Reading ${file.name}…`));
    const values = options.map(({ name, control }) => [
      name,
      control.value === " " ? " " : control.value.trim() || null,
    ]);
    const { content, messages } = await outcome(file, () => send(file, Object.fromEntries(values)));
    if (turn !== latest) return;
    fill(outlet, content);
    const named = messages.flatMap(fieldsNamedIn);
    const sheetNames = messages.filter((text) => fieldsNamedIn(text).includes("sheet")).flatMap(quotedIn);
    if (sheetNames.length)
      fill(
        sheets,
        [...new Set(sheetNames)].map((value) => h("option", { value })),
      );
    ask([...new Set([...asked, ...options.filter(({ name }) => named.includes(name))])]);
  }

  function take(chosen) {
    for (const { control } of asked) control.value = ""; // those answers were about another file
    ask([]);
    file = chosen;
    resend();
  }

  ask([]);
  const zone = dropZone(title, "CSV, TSV, Excel, Parquet, JSON or JSON Lines", take);
  const more = h("details", h("summary", "Reading options"), others);
  return Object.assign(h("div.stack", zone, outlet, question, more, sheets), { resend });
}

async function outcome(file, send) {
  try {
    if (!file.size) throw new Error("The file is empty.");
    const { content, warnings: messages = [] } = await send();
    return { content: [warnings(messages), content], messages };
  } catch (error) {
    return { content: failure(error), messages: [error.message] };
  }
}

/** Calls `take(file)` with a file that is dropped on it or chosen. */
function dropZone(title, formats, take) {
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
    h("span.note", formats),
    h("span.button", "Choose a file"),
    chooser,
  );
  return zone;
}
