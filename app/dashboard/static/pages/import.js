// Making an exported file a version of a model.

import { call } from "../api.js";
import { go } from "../parts/address.js";
import { forcible } from "../parts/dialog.js";
import { h } from "../parts/dom.js";
import { checkedForm, field } from "../parts/forms.js";
import { heading } from "../parts/layout.js";
import { nameField, nameFrom } from "../train/name.js";

export async function importPage() {
  const outlet = h("div");
  const name = nameField("");
  const file = h("input", { type: "file", required: true, "data-first": true });
  file.addEventListener("change", () => {
    // An export is saved as NAME-VERSION.safetensors.
    if (file.files.length && !name.control.value) name.set(nameFrom(file.files[0].name).replace(/-\d+$/, ""));
  });
  async function send() {
    const [body] = file.files;
    if (!body.size) throw new Error("The file is empty.");
    const { model } = await forcible((force) =>
      call("POST", "models/import", { body, query: { name: name.control.value, force } }),
    );
    go(["models", model]);
  }
  const hint = "One that was exported here, or saved by the Python library.";
  return [
    heading("Import a model"),
    checkedForm(
      "form.card.slim",
      outlet,
      send,
      field("Model file", file, hint),
      name.element,
      outlet,
      h("button.primary", "Import"),
    ),
  ];
}
