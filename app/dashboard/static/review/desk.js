// One row at a time: its values, its label, and the answers that can be given.

import { fill, h, redraw } from "../parts/dom.js";
import { counted, percent } from "../parts/format.js";
import { areLong, badge, classBadge } from "../parts/layout.js";
import { empty, failure, spinner } from "../parts/states.js";
import { columnsToJudgeBy, rowTitle, valueList } from "../parts/values.js";
import { answerButtons } from "./answers.js";
import { keyedButton, listenForKeys } from "./keys.js";

const REASONS = { suspect: "Looks wrong", uncertain: "The model is unsure", spot_check: "Random spot check" };

export function desk(model, classes, queue, signal) {
  const columns = columnsToJudgeBy(model);
  const [title, claim, answers, last] = [
    h("div.row.title"),
    h("div.claim", { class: areLong(classes) && "claim long" }),
    h("div.answers"),
    h("div.last"),
  ];
  const sheet = h("div.sheet", { tabindex: 0, role: "group", "aria-label": "Values", "data-first": true });
  const element = h(
    "section.card.desk",
    { "aria-label": "Row to review" },
    title,
    sheet,
    h("div.decision", claim, answers, last),
  );
  title.ariaLive = "polite";
  let shown = null;

  function act(change) {
    change();
    element.scrollIntoView({ block: "nearest" });
  }
  const give = (answer) => act(() => queue.answer(answer));
  const choices = answerButtons(classes, { give, leave: () => sheet.focus({ preventScroll: true }) });

  function show() {
    const item = queue.current;
    redraw(
      last,
      lastAnswer(queue.last, () => act(() => queue.undo())),
    );
    if (item && item === shown) return;
    shown = item;
    fill(
      title,
      item && [h("h2", rowTitle(item, model.id_column)), item.reason && badge(REASONS[item.reason])],
    );
    fill(sheet, item ? valueList(columns, item.values) : pause(queue)).scrollTo(0, 0);
    fill(claim, item && claimOf(model, item));
    redraw(answers, item && choices(item));
  }

  queue.addEventListener("change", show, { signal });
  listenForKeys(element, signal);
  return element;
}

function claimOf({ target, near_chance: nearChance }, { label, suggested, score }) {
  const opinion =
    suggested === label ? "The model agrees" : ["The model suggests ", classBadge(suggested, "accent")];
  return [
    h("p.note", `Label, in ${target}`),
    h("p.given", String(label)),
    !nearChance && [
      h("p.note", opinion),
      h("p.note", `Chance that the label is wrong: ${percent(score, 0)}`),
    ],
  ];
}

function lastAnswer(entry, undo) {
  if (!entry) return h("span.note", "Each answer is saved as you give it.");
  return [
    h("span.note", { role: "status" }, `Row ${entry.item.row} ${outcome(entry)}`),
    keyedButton("U", "Undo", undo),
  ];
}

function outcome({ item, answer }) {
  if (answer.skip) return "skipped";
  if (answer.drop) return "dropped";
  return answer.label === item.label ? "confirmed" : `changed to ${answer.label}`;
}

/** What stands in for a row when there is none. */
function pause(queue) {
  if (queue.error) return failure(queue.error, () => queue.fetch());
  if (queue.isLoading) return spinner("Choosing rows…");
  const { length } = queue.skipped;
  return empty(
    "No rows are left",
    "Retrain to learn from your reviews.",
    length > 0 &&
      h(
        "p",
        h("button", { onclick: () => queue.offerSkipped() }, `Go back to ${counted(length, "skipped row")}`),
      ),
  );
}
