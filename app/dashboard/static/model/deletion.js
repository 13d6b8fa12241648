// Deleting a version, or a name with all its versions.

import { path, request } from "../api.js";
import { go, refresh } from "../parts/address.js";
import { confirmed } from "../parts/dialog.js";
import { counted } from "../parts/format.js";
import { success } from "../parts/states.js";

/** `versions` come newest first. The bare name gets `served`, and the page is that of `shown`. */
export async function deleteVersion({ model, name, aliases }, { versions, served, shown }) {
  if (aliases.length) throw new Error(`${aliases[0]} points at ${model}. Move or remove that alias first.`);
  const [heir] = versions.filter((other) => other.model !== model);
  const effect =
    model === served.model ? `Requests for “${name}” will ${heir ? `get ${heir.model}` : "fail"}. ` : "";
  if (!(await confirmed(`Delete ${model}?`, `${effect}This cannot be undone.`, "Delete"))) return;
  await request("DELETE", path`models/${model}`);
  if (model === shown.model) go(heir ? ["models", heir.model, "versions"] : ["models"]);
  else refresh(success(`${model} was deleted.`));
}

export async function deleteModel({ name }, total) {
  const consequence = `Requests for “${name}” will fail. Its tables remain. This cannot be undone.`;
  if (!(await confirmed(`Delete ${name}, with its ${counted(total, "version")}?`, consequence, "Delete")))
    return;
  await request("DELETE", path`models/${name}`, { query: { all: true } });
  go(["models"]);
}
