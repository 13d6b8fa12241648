// The cells of a training row.

import { h } from "./dom.js";

export const cell = (value) => (value == null ? h("span.note", "missing") : h("span.cell", String(value)));

/** A model's columns in the order that helps to judge a label: text, other features by importance, the rest. */
export function columnsToJudgeBy({ features, importance, ignored, id_column: idColumn }) {
  const types = new Map(features.map(({ name, type }) => [name, type]));
  const texts = importance.filter(({ name }) => types.get(name) === "text");
  const names = new Set([...texts, ...importance, ...features, ...ignored].map(({ name }) => name));
  names.delete(idColumn);
  return [...names].map((name) => ({ name, type: types.get(name) }));
}

export function valueList(columns, values) {
  const entry = ({ name, type }) => h("div", { class: type }, h("dt", name), h("dd", cell(values[name])));
  return h("dl.values", columns.map(entry));
}

export const rowTitle = ({ row, line, id }, idColumn) =>
  [`Row ${row}`, line && `line ${line}`, id != null && `${idColumn} ${id}`].filter(Boolean).join(" · ");
