// The figures of a model on some labelled rows, whether from validation or from a table.

import { count, fixed, percent } from "../parts/format.js";
import { card, stat } from "../parts/layout.js";
import { column, figure, shortTable } from "../parts/tables.js";
import { confusion } from "./confusion.js";

export const errorStat = (name, { error, error_range: range }) =>
  stat(name, percent(error), range && `Between ${percent(range[0])} and ${percent(range[1])} on new rows`);

export const baselineStat = ({ baseline_error: error }) =>
  stat("Error with no model", percent(error), "Always choosing the commonest class");

export const aucStat = ({ auc, log_loss: loss }) => stat("AUC", fixed(auc), `Log loss ${fixed(loss)}`);

export function classCards(classes, metrics, rows) {
  const columns = [
    column("Class", ({ label }) => String(label), "wrapped"),
    figure("Rows", ({ rows }) => count(rows)),
    figure("Precision", ({ precision }) => percent(precision)),
    figure("Recall", ({ recall }) => percent(recall)),
    figure("F1", ({ f1 }) => fixed(f1)),
  ];
  return [
    card("Confusion matrix", { note: `Counts of ${rows}.` }, confusion(classes, metrics.confusion_matrix)),
    card("Classes", { note: `On ${rows}, against their labels.` }, shortTable(columns, metrics.by_class)),
  ];
}
