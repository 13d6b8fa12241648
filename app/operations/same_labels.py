"""The versions of a name that were trained on the same rows, judged on the same labels."""

from functools import cache

import numpy as np

from app.operations.allowance import CELL_MICROSECONDS
from app.operations.context import Context
from app.operations.served import Served
from app.operations.training_rows import review_scope
from softmargin.arrays import Ints
from softmargin.reports.report import load_report
from softmargin.reports.same_labels import Entrant, SameLabels, judge_on_first_labels, match_rows
from softmargin.tables.storage import load_table
from softmargin.tables.table import Table
from store.datasets import get_dataset, read_dataset
from store.models import list_versions, read_report

_OLDEST = _NEWEST = 10  # versions of a long history, since each costs a read of its rows
_LEAST_SHARED = 0.5  # of the rows, for a table to count as a copy of another


def judge_versions(context: Context, served: Served) -> SameLabels:
    database, target = context.database, served.model.target
    own = get_dataset(database, review_scope(database, served).dataset)
    versions = [
        version
        for version in reversed(list_versions(database, served.name, limit=2**31 - 1).items)
        if version.dataset and version.summary["target"] == target
    ]
    kept = {served.version, *(version.version for version in versions[:_OLDEST] + versions[-_NEWEST:])}
    context.allowance.check_time(len(kept) * own.rows * len(own.columns) * CELL_MICROSECONDS)

    @cache
    def own_table() -> Table:
        return load_table(read_dataset(database, own.id))

    @cache
    def rows_of(dataset: str) -> Ints:
        other = get_dataset(database, dataset)
        if other.table_id == own.table_id:
            return np.arange(own.rows)
        context.allowance.check_time(len(kept) * other.rows * len(other.columns) * CELL_MICROSECONDS)
        return match_rows(load_table(read_dataset(database, dataset)), own_table(), target)

    entrants = []
    for version in versions:
        assert version.dataset
        if version.version in kept and np.sum(rows_of(version.dataset) >= 0) > _LEAST_SHARED * own.rows:
            report = load_report(read_report(database, version.name, version.version))
            if report.answers is not None:
                model, classes = f"{version.name}@{version.version}", version.summary["classes"]
                entrants.append(Entrant(model, classes, report, rows_of(version.dataset)[report.rows]))
    return judge_on_first_labels(entrants, own.rows)
