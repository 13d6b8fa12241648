// A name's aliases: moving and removing them, and the history of their moves.

import { call, get, path, request } from "../api.js";
import { link, refresh } from "../parts/address.js";
import { confirmed, forcible } from "../parts/dialog.js";
import { h } from "../parts/dom.js";
import { moment } from "../parts/format.js";
import { aliasInput, checkedForm, field, select } from "../parts/forms.js";
import { aliasBadge, card } from "../parts/layout.js";
import { actionButton, success, warnings } from "../parts/states.js";
import { column, figure, paged, table } from "../parts/tables.js";

export const PRODUCTION = "production";

const aliasPath = (name, alias) => path`models/${name}/aliases/${alias}`;

async function moveAlias(name, alias, version, verb) {
  const model = `${name}@${version}`;
  const consequence =
    alias === PRODUCTION
      ? `Requests for “${name}” will get ${model} at once.`
      : `Requests for “${name}@${alias}” will get ${model}. Only ${PRODUCTION} changes what “${name}” serves.`;
  if (!(await confirmed(`Point ${alias} at ${model}?`, consequence, verb))) return;
  const moved = await forcible((force) => call("PUT", aliasPath(name, alias), { json: { version, force } }));
  refresh(success(`${alias} now points at ${model}.`), warnings(moved.warnings));
}

async function removeAlias(name, alias, newest) {
  const more =
    alias === PRODUCTION
      ? ` Requests for “${name}” will get the newest version: ${newest} now, and then each one as soon as it is trained.`
      : "";
  if (!(await confirmed(`Remove ${alias}?`, `Requests for “${name}@${alias}” will fail.${more}`, "Remove")))
    return;
  await forcible((force) => request("DELETE", aliasPath(name, alias), { query: { force } }));
  refresh(success(`${alias} was removed.`));
}

export const promoteButton = ({ name, version, aliases }, outlet) =>
  !aliases.includes(PRODUCTION) &&
  actionButton("Promote", outlet, () => moveAlias(name, PRODUCTION, version, "Promote"));

/** `versions` come newest first. */
export function aliasesCard({ name, version: current }, versions) {
  const outlet = h("div");
  const aliases = versions.flatMap(({ aliases, model }) => aliases.map((alias) => ({ alias, model })));
  const entry = aliasInput(PRODUCTION);
  const version = select(
    {},
    versions.map((one) => [one.version, one.model]),
    current,
  );
  function move() {
    // To the service `Production` is another alias, and would promote nothing.
    const known = [PRODUCTION, entry.value, ...aliases.map(({ alias }) => alias)];
    const alias = known.find((one) => one.toLowerCase() === entry.value.toLowerCase());
    return moveAlias(name, alias, Number(version.value), "Move");
  }
  const columns = [
    column("Alias", ({ alias }) => aliasBadge(alias), "wrapped"),
    column("Points at", ({ model }) => model, "wrapped"),
    figure("", ({ alias }) =>
      actionButton("Remove", outlet, () => removeAlias(name, alias, versions[0].model), {
        class: "quiet",
        "aria-label": `Remove ${alias}`,
      }),
    ),
  ];
  return card(
    "Aliases",
    { note: `A request for “${name}” gets ${PRODUCTION} if that alias exists, and else the newest version.` },
    aliases.length > 0 && table(columns, aliases),
    checkedForm(
      "form.fields.three",
      outlet,
      move,
      field("Alias", entry),
      field("Version", version),
      h("button.primary", "Move alias"),
    ),
    outlet,
  );
}

export function promotionsCard({ name }, versions) {
  const outlet = h("div");
  const find = (number) => versions.find(({ version }) => version === number);
  const versionLink = (number) =>
    find(number) ? link(["models", `${name}@${number}`], `@${number}`) : number ? `@${number}` : "none";
  const rollBack = ({ alias, previous }) =>
    find(previous)?.aliases.includes(alias) === false &&
    actionButton(`Roll back to @${previous}`, outlet, () => moveAlias(name, alias, previous, "Roll back"), {
      class: "quiet",
    });
  const columns = [
    column("Alias", ({ alias }) => aliasBadge(alias), "wrapped"),
    column("Move", ({ previous, version }) => h("span", versionLink(previous), " → ", versionLink(version))),
    column("When", ({ at }) => moment(at)),
    figure("", rollBack),
  ];
  const list = paged(10, async (page) => {
    const { items, total } = await get(path`models/${name}/promotions`, page);
    return {
      total,
      content: total ? table(columns, items, { stacked: true }) : h("p.note", "No alias has moved yet."),
    };
  });
  return card("Promotions", { note: "Each move of an alias, the newest first." }, outlet, list);
}
