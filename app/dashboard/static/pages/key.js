// Asks for a key, in place of a page that the service refused.

import { key } from "../api.js";
import { refresh } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { checkedForm, field, input } from "../parts/forms.js";

export function keyPage(refusal) {
  const entry = input({
    type: "password",
    required: true,
    "data-first": true,
    pattern: "[ -~]+",
    title: "A key has only ASCII characters.",
  });
  async function enter() {
    key.set(entry.value);
    refresh();
  }
  const complaint =
    refusal.status === 403 ? refusal.message : key.get() && "The service does not know that key.";
  const outlet = h("div", complaint && h("p.notice.bad", { role: "alert" }, complaint));
  return checkedForm(
    "form.card.narrow",
    outlet,
    enter,
    h("h1", "This service needs a key"),
    field("API key", entry, "One of SOFTMARGIN_API_KEYS. It is kept until you close this tab."),
    outlet,
    h("button.primary", "Continue"),
  );
}
