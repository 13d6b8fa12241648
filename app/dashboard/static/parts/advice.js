// The service's messages name the fields of a request, as in "Set `sheet`". On a page those are controls.

/** The label of each field's control. */
export const LABELS = {
  header: "Header row",
  separator: "Separator",
  decimal: "Decimal mark",
  day_first: "Day first",
  encoding: "Encoding",
  sheet: "Sheet",
  target: "Target",
  ignore: "Leave out",
  keep: "Always use",
  categorical: "Categories",
  id_column: "Row id",
  weight: "Row weight",
  labeller: "Labeller",
  group: "Entity",
  time: "Time",
  split: "Split",
  algorithm: "Algorithm",
  learner: "Learner",
  class_weight: "Class weights",
  threshold: "Threshold",
  folds: "Folds",
  time_limit: "Time limit in seconds",
  seed: "Seed",
  params: "Parameters",
  force: "Do it anyway",
};

// Text in single quotes is the user's own, and stays as it is.
const QUOTED_OR_FIELD = /(?<!\w)'(.*?)'(?!\w)|`(\w+)(: [^`]+)?`/g;

export const quotedIn = (message) =>
  [...message.matchAll(QUOTED_OR_FIELD)].map(([, quoted]) => quoted).filter(Boolean);

export const fieldsNamedIn = (message) =>
  [...message.matchAll(QUOTED_OR_FIELD)].map(([, , name]) => name).filter(Boolean);

export const inPageWords = (message) =>
  message.replace(QUOTED_OR_FIELD, (text, _, name, value = "") =>
    Object.hasOwn(LABELS, name) ? `“${LABELS[name]}${value}”` : text,
  );
