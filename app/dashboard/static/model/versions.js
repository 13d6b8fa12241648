// A name's versions, judged on the same labels.

import { get, path } from "../api.js";
import { link } from "../parts/address.js";
import { h } from "../parts/dom.js";
import { count, moment, percent } from "../parts/format.js";
import { aliasBadge, badge, card } from "../parts/layout.js";
import { actionButton, loaded } from "../parts/states.js";
import { column, figure, table } from "../parts/tables.js";
import { aliasesCard, PRODUCTION, promotionsCard } from "./aliases.js";
import { differenceText, verdictBadge } from "./comparison.js";
import { deleteModel, deleteVersion } from "./deletion.js";
import { twoMarginsCard } from "./margins.js";

const MOST_VERSIONS = 1000; // one page of the API

export const versionsOf = ({ name }) => get(path`models/${name}/versions`, { limit: MOST_VERSIONS });

const inProduction = (versions) => versions.find(({ aliases }) => aliases.includes(PRODUCTION));

/** Among the other versions, the one to compare with: that in production, or else the one before. */
export const rivalOf = (model, others) =>
  inProduction(others) ?? others.find(({ version }) => version < model.version) ?? others[0];

export async function versionsTab(model) {
  const { items: versions, total } = await versionsOf(model);
  const outlet = h("div");
  const note = total > versions.length && `The newest ${count(versions.length)} of ${count(total)}.`;
  const actions = actionButton("Delete all", outlet, () => deleteModel(model, total));
  const list = loaded(async () => {
    const judged = model.dataset ? await get(path`models/${model.model}/comparison`) : { versions: [] };
    return [versionTable(model, versions, judged, outlet), h("p.note", howJudged(model, versions, judged))];
  });
  return [
    card("Versions", { note, actions }, outlet, list),
    h(
      "div.halves.uneven",
      h("div.stack", aliasesCard(model, versions), promotionsCard(model, versions)),
      twoMarginsCard(model, versions),
    ),
  ];
}

function versionTable(model, versions, judged, outlet) {
  const served = inProduction(versions) ?? versions[0];
  const found = (version) => judged.versions.find((one) => one.model === version.model);
  function error(version) {
    if (found(version)) return percent(found(version).error);
    return h(
      "span.note",
      version.metrics.validation
        ? `${percent(version.metrics.validation.error)} on its own labels`
        : "not validated",
    );
  }
  const difference = (one) =>
    one && one.model !== judged.labels_of && h("span", verdictBadge(one.verdict), " ", differenceText(one));
  const remove = (version) => () => deleteVersion(version, { versions, served, shown: model });
  const columns = [
    column("Version", (version) => link(["models", version.model], h("strong", version.model)), "wrapped"),
    column(
      "Aliases",
      (version) => [version.aliases.map((alias) => aliasBadge(alias)), version === served && badge("served")],
      "wrapped",
    ),
    figure("Rows", ({ rows }) => count(rows)),
    figure("Error on the same labels", error),
    ...(judged.versions.length > 1
      ? [column(`Against ${judged.labels_of}`, (version) => difference(found(version)), "long")]
      : []),
    figure("Created", ({ created_at }) => moment(created_at)),
    figure("", (version) =>
      actionButton("Delete", outlet, remove(version), {
        class: "quiet",
        "aria-label": `Delete ${version.model}`,
      }),
    ),
  ];
  return h("div.tall", table(columns, versions, { stacked: true }));
}

function howJudged(model, versions, { labels_of: first, rows, versions: judged }) {
  return [
    first &&
      `Errors are on ${count(rows)} held-out rows, against the labels that ${first} was trained on. Wrong labels among those raise every error, so go by the differences. `,
    judged.length < versions.length && "An error on a version's own labels cannot be compared with another. ",
    "The surest test is to ",
    link(["models", model.model, "evaluate"], "compare two versions on a fresh table"),
    ".",
  ];
}
