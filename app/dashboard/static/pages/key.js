// Asks for a key, in place of a page that the service refused.

import { key } from "../api.js";
import { h, refresh } from "../parts/dom.js";
import { field, input } from "../parts/forms.js";

export function keyPage(refusal) {
  const entry = input({ type: "password", required: true, "data-first": true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(entry.value.trim());
    refresh();
  };
  const complaint =
    refusal.status === 403 ? refusal.message : key.get() && "The service does not know that key.";
  return h(
    "form.card.narrow",
    { onsubmit },
    h("h1", "This service needs a key"),
    field("API key", entry, "One of SOFTMARGIN_API_KEYS. It is kept until you close this tab."),
    complaint && h("p.notice.bad", { role: "alert" }, complaint),
    h("button.primary", "Continue"),
  );
}
