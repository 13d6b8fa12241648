// Questions and details that are shown over the page.

import { fieldsNamedIn, inPageWords, LABELS } from "./advice.js";
import { h, singly } from "./dom.js";

/** Resolves when it closes: to true if that was by the button `verb`. */
export function dialog(title, content, verb) {
  const closing = (answer) => singly(() => element.close(answer));
  const element = h(
    "dialog.card",
    { "aria-label": title },
    h("h2", title),
    content,
    h(
      "div.row.end",
      h("button", { onclick: closing(""), autofocus: true }, verb ? "Cancel" : "Close"),
      verb && h("button.primary", { onclick: closing("yes") }, verb),
    ),
  );
  const left = new AbortController();
  addEventListener("hashchange", () => element.close(), { signal: left.signal });
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) =>
    element.addEventListener("close", () => {
      left.abort();
      element.remove();
      resolve(element.returnValue === "yes");
    }),
  );
}

export const confirmed = (question, consequence, verb) => dialog(question, h("p", consequence), verb);

/** What `send(force)` gives. If the service refuses unless it is forced, the user decides. */
export async function forcible(send) {
  try {
    return await send(false);
  } catch (error) {
    if (error.status !== 409 || !fieldsNamedIn(error.message).includes("force")) throw error;
    if (!(await confirmed("Change what callers get?", inPageWords(error.message), LABELS.force))) throw error;
    return send(true);
  }
}
