// A name's versions: comparing two, and moving aliases.

import { call, get, path, request } from "../api.js";
import { h, link, refresh } from "../parts/dom.js";
import { count, fixed, moment, percent, percentRange } from "../parts/format.js";
import { field, input, select } from "../parts/forms.js";
import { aliasBadge, card } from "../parts/layout.js";
import { action, loaded } from "../parts/states.js";
import { column, figure, minor, table } from "../parts/tables.js";
import { cumulativeChart, loadMargins } from "./margins.js";

const MOST_VERSIONS = 1000; // one page of the API

export const VERSION_COLUMNS = [
  minor(column("Algorithm", ({ algorithm }) => algorithm)),
  minor(figure("Rows", ({ rows }) => count(rows))),
  figure("Validation error", ({ metrics }) => percent(metrics.validation?.error)),
  minor(
    figure("Look wrong", ({ estimated_noise: noise, noise_range: range }) =>
      range ? `${percent(noise)} (${percentRange(range)})` : percent(null),
    ),
  ),
  minor(figure("Created", ({ created_at }) => moment(created_at))),
];

export function versionsTab(model) {
  return loaded(async () => {
    const { items: versions, total } = await get(path`models/${model.name}/versions`, {
      limit: MOST_VERSIONS,
    });
    const columns = [
      column("Version", (version) => link(["models", version.model], h("strong", version.model))),
      column("Aliases", ({ aliases }) => aliases.map((alias) => aliasBadge(alias))),
      ...VERSION_COLUMNS,
    ];
    const note = total > versions.length && `The newest ${count(versions.length)} of ${count(total)}.`;
    return [
      card("Versions", { note }, h("div.short", table(columns, versions))),
      h("div.halves.uneven", comparisonCard(model, versions), aliasesCard(model, versions)),
    ];
  });
}

function comparisonCard(model, versions) {
  const trained = versions.filter(({ job }) => job).map((version) => version.model); // imports have no margins
  if (trained.length < 2)
    return card("Compare margins", { note: "Train a second version to compare it with this one." });

  const choose = (choices, chosen) => select({ onchange: () => comparison.reload() }, choices, chosen);
  const first = choose(trained, model.model);
  const second = choose(
    trained,
    trained.find((other) => other !== first.value),
  );
  const rows = choose(
    ["validation", "training"],
    versions.every(({ metrics }) => metrics.validation) ? "validation" : "training",
  );
  const columns = [
    column("Version", ({ name }) => name),
    figure("At or below 0", ({ error }) => percent(error)),
    figure("Smallest", ({ min }) => fixed(min)),
    figure("Median", ({ quantiles }) => fixed(quantiles["0.5"])),
    minor(figure("Mean", ({ mean }) => fixed(mean))),
  ];
  const comparison = loaded(async () => {
    const reports = await loadMargins(
      [first, second].map(({ value }) => ({ name: value, model: value, on: rows.value })),
    );
    return [cumulativeChart(reports), table(columns, reports)];
  });
  return card(
    "Compare margins",
    { note: "The share of rows at or below each margin." },
    h("div.fields.three", field("This", first), field("Against", second), field("Rows", rows)),
    comparison,
  );
}

function aliasesCard(model, versions) {
  const outlet = h("div");
  const aliasPath = (alias) => path`models/${model.name}/aliases/${alias}`;
  const alias = input({ value: "production", required: true });
  const version = select(
    {},
    versions.map((one) => [one.version, one.model]),
    model.version,
  );
  const move = action(outlet, async () => {
    await call("PUT", aliasPath(alias.value.trim()), { json: { version: Number(version.value) } });
    refresh();
  });
  const remove = (name) =>
    action(outlet, async () => {
      if (!confirm(`Remove the alias ${name}? Clients that ask for it will get an error.`)) return;
      await request("DELETE", aliasPath(name));
      refresh();
    });
  const aliases = versions.flatMap(({ aliases, model }) => aliases.map((name) => ({ name, model })));
  const columns = [
    column("Alias", ({ name }) => aliasBadge(name)),
    column("Points at", ({ model }) => model),
    figure("", ({ name }) =>
      h("button.quiet", { onclick: remove(name), "aria-label": `Remove ${name}` }, "Remove"),
    ),
  ];
  return card(
    "Aliases",
    {
      note: `A request for “${model.name}” gets production if that alias exists, and else the newest version.`,
    },
    aliases.length > 0 && table(columns, aliases),
    h(
      "form.fields.three",
      { onsubmit: move },
      field("Alias", alias),
      field("Version", version),
      h("button.primary", "Move alias"),
    ),
    outlet,
  );
}
