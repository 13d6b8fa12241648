// A model's figures on a labelled table, beside those of another version.

import { call, get, path } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { asksHowToRead, tableChooser } from "../parts/files.js";
import { count } from "../parts/format.js";
import { addressedSelect, field, input } from "../parts/forms.js";
import { card, stat } from "../parts/layout.js";
import { remembered } from "../parts/memory.js";
import { warnings } from "../parts/states.js";
import { comparisonCard } from "./comparison.js";
import { aucStat, baselineStat, classCards, errorStat } from "./scores.js";
import { rivalOf, versionsOf } from "./versions.js";

export async function evaluateTab(model) {
  const others = (await versionsOf(model)).items.filter(({ version }) => version !== model.version);
  const choices = [["", "No other version"], ...others.map((other) => other.model)];
  const against = addressedSelect("against", choices, rivalOf(model, others)?.model, () => {
    showLast();
    chooser.resend();
  });
  const target = input({ placeholder: model.target, onchange: () => chooser.resend() });
  const result = h("div.stack");
  const last = (other) => remembered("evaluation", model.model, other);
  const show = (found) => fill(result, found && report(model, found));
  const showLast = () => show(last(against.value).get());

  const chooser = tableChooser("Drop a labelled table here", async (file, options) => {
    const other = against.value;
    const query = { against: other || null, target: target.value.trim() || null, ...options };
    show(null);
    const reply = await call("POST", path`models/${model.model}/evaluate`, { body: file, query });
    const found = { ...reply, file: file.name };
    last(other).set(found);
    if (other === against.value) show(found).scrollIntoView({ block: "nearest" });
    return { warnings: reply.warnings.filter(asksHowToRead) };
  });
  showLast();
  const note = "Use rows that no version was trained on, with labels that you trust.";
  return [
    card(
      "Evaluate on a table",
      { note },
      h("div.fields.roomy", field("Compare with", against), field("Column of labels", target)),
      chooser,
    ),
    result,
  ];
}

function report(model, found) {
  const note = `Both are judged on the ${count(found.rows)} labelled rows of ${found.file}.`;
  return [
    warnings(found.warnings.filter((text) => !asksHowToRead(text))),
    found.comparison && comparisonCard(found, found.comparison, found.comparison, { note }),
    h(
      "dl.stats",
      errorStat("Error", found),
      baselineStat(found),
      aucStat(found),
      stat("Rows", count(found.rows), found.file),
    ),
    h("div.halves", classCards(model.classes, found, "the table's rows")),
  ];
}
