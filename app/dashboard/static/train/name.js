// A model's name: proposing one, and saying what happens if it is in use.

import { get, path } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { field, nameInput } from "../parts/forms.js";

const EXTENSION = /(\.[a-z]\w*)?(\.gz)?$/i;
const PAUSE = 300; // milliseconds after the last key

/** Letters that a name cannot hold are what told this file from another, so `suffix` stands in for them. */
export function nameFrom(filename, suffix = "") {
  const stem = filename.replace(EXTENSION, "").normalize("NFKD").replace(/\p{M}/gu, "");
  const name = stem.replace(/[^\w.-]+/g, "-").replace(/^[.-]+|[.-]+$/g, "");
  const isWhole = name && name.length <= 64 && !/(?![a-z0-9])[\p{L}\p{N}]/iu.test(stem);
  return isWhole ? name : [name.slice(0, 56) || "model", suffix].filter(Boolean).join("-");
}

export function nameField(value) {
  const control = nameInput({ name: "name" });
  const notice = h("div", { role: "status" });
  let timer;

  async function lookUp() {
    const name = control.value.trim();
    const served = name && (await get(path`models/${name}`).catch(() => null));
    if (name === control.value.trim()) fill(notice, served?.name === name && inUse(served));
  }
  function set(text) {
    control.value = text;
    lookUp();
  }
  control.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(lookUp, PAUSE);
  });
  set(value);
  return { element: [field("Name", control), notice], control, set };
}

function inUse({ name, model, target, aliases }) {
  const effect = aliases.includes("production")
    ? `${model} stays in production.`
    : `No version is in production, so it will be served at once in place of ${model}.`;
  return h(
    "p.notice.warning",
    `${name} exists, and predicts ${target}. This becomes its next version. ${effect}`,
  );
}
