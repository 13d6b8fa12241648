// Choosing one of many classes by typing a part of its name.

import { fill, h } from "../parts/dom.js";
import { input } from "../parts/forms.js";

/** Calls `choose(label)`, or `leave()` on Escape. */
export function classFinder(classes, { choose, leave }) {
  const list = h("ul.matches", {
    id: "class-matches",
    role: "listbox",
    "aria-label": "Classes",
    tabindex: -1,
    hidden: true,
  });
  let [matches, active] = [[], 0];

  function search() {
    const typed = entry.value.trim().toLowerCase();
    const nameOf = (label) => String(label).toLowerCase();
    const rank = (label) => (nameOf(label) === typed) + nameOf(label).startsWith(typed);
    const words = typed.split(/\s+/);
    matches = classes
      .filter((label) => words.every((word) => nameOf(label).includes(word)))
      .sort((a, b) => rank(b) - rank(a));
    show(0);
  }
  function show(index) {
    active = Math.max(0, Math.min(index, matches.length - 1));
    const option = (label, at) =>
      h(
        "li",
        {
          id: `class-${at}`,
          role: "option",
          "aria-selected": String(at === active),
          onclick: () => finish(label),
        },
        String(label),
      );
    fill(list, matches.length ? matches.map(option) : h("li.note", "No class has that in its name."));
    setOpen(true);
    entry.setAttribute("aria-activedescendant", `class-${active}`);
    list.children[active].scrollIntoView({ block: "nearest" });
  }
  function setOpen(isOpen) {
    [list.hidden, entry.ariaExpanded] = [!isOpen, isOpen];
    if (!isOpen) entry.value = "";
  }
  function finish(label) {
    leave();
    choose(label);
  }
  function onkeydown(event) {
    const press = {
      ArrowDown: () => show(active + 1),
      ArrowUp: () => show(active - 1),
      Enter: () => matches.length && finish(matches[active]),
      Escape: leave,
    }[event.key];
    if (!press || event.isComposing) return;
    event.preventDefault();
    press();
  }

  const entry = input({
    role: "combobox",
    placeholder: "Another class: type to find it",
    "aria-label": "Another class",
    "aria-controls": list.id,
    "aria-expanded": "false",
    "aria-keyshortcuts": "/",
    onfocus: search,
    oninput: search,
    onblur: () => setOpen(false),
    onkeydown,
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the field would lose the focus, and close it
  return h("div.finder", h("kbd", { "aria-hidden": "true" }, "/"), entry, list);
}
