// The buttons that answer for a row. Every row has the same ones, so that the focus keeps its meaning.

import { h } from "../parts/dom.js";
import { areLong, classBadge } from "../parts/layout.js";
import { classFinder } from "./finder.js";
import { keyedButton } from "./keys.js";

const MOST_DIGITS = 9;

/** A function from a row to its buttons, which call `give(answer)`. `leave()` takes the focus from a field. */
export function answerButtons(classes, { give, leave }) {
  const isLong = areLong(classes); // such names are not said twice, or a phone would have no room for the row
  const button = (key, content, answer, attributes) =>
    keyedButton(key, content, () => give(answer), attributes);
  const anyClass =
    classes.length > MOST_DIGITS || isLong
      ? classFinder(classes, { choose: (label) => give({ label }), leave })
      : h(
          "div.classes",
          classes.map((label, at) => button(String(at + 1), String(label), { label })),
        );

  function change({ label, suggested }) {
    // With two classes there is only one correction, whatever the model suggests.
    const other = classes.length === 2 ? classes.find((one) => one !== label) : suggested;
    if (other === label)
      return keyedButton("A", "No other suggestion", () => {}, { class: "major", "aria-disabled": "true" });
    const text =
      isLong && other === suggested ? "Take the suggestion" : ["Change to ", classBadge(other, "accent")];
    return button("A", text, { label: other }, { class: "major" });
  }

  return (item) => [
    button(
      "C",
      ["Confirm ", isLong ? "the label" : classBadge(item.label)],
      { label: item.label },
      { class: "major" },
    ),
    change(item),
    classes.length > 2 && anyClass,
    h("div.row", button("D", "Drop the row", { drop: true }), button("S", "Skip", { skip: true })),
  ];
}
