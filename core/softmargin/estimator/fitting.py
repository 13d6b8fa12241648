"""Fitting: the keywords become a training request, and X and y a table."""

import os
from typing import Any, Self

import joblib
import numpy as np

from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError
from softmargin.estimator.fitted import FittedState, warn
from softmargin.estimator.inputs import check_column, check_rows, has_names, unused_name
from softmargin.features.roles import Roles
from softmargin.fields import validate
from softmargin.kernel_cache import compile_once
from softmargin.limits import ANY_SIZE
from softmargin.plain import plain
from softmargin.progress import ProgressDisplay
from softmargin.tables.cells import quote
from softmargin.tables.frames import is_pandas, split_columns
from softmargin.tables.names import numbered_name
from softmargin.tables.reading import read_frame
from softmargin.tables.table import Table
from softmargin.threads import MOST_THREADS
from softmargin.training.description import Trained
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from softmargin.warm_up import warm_training

COMPILING = "compiling the numerical code, which only the first use has to do"


class Fitting(FittedState):
    n_jobs: int | None
    verbose: bool | None
    weight: str | int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains a model.

        Parameters
        ----------
        X : pandas or polars frame, array or list of rows, of shape (rows, columns)
            Numbers, categories, dates and text. Cells may be missing.
        y : array or series of shape (rows,), or the name of a column of X
            The labels. A row whose label is missing is left out.
        sample_weight : array of shape (rows,), optional
            A weight of 2 counts a row twice, and one of 0 leaves it out.

        Returns
        -------
        self
        """
        rows = check_rows(X)
        header, columns = split_columns(rows)
        roles, beside = self._place_beside(header or [], y, sample_weight)
        table = read_frame(rows, ANY_SIZE, beside=beside)
        if not isinstance(y, str) and getattr(y, "name", None) in (header or []):
            _refuse_labels_among_features(table, table.names[(header or []).index(y.name)], roles["target"])

        trained = self._train(table, self._request(roles, header))
        names = [name for name in table.names[: len(columns)] if name != trained.model.target]
        self._adopt(trained.model, names, named=has_names(rows))
        self._remember(table, trained)
        self._gives_pandas = is_pandas(X, "DataFrame")
        given = [*columns, *beside.values()][table.names.index(trained.model.target)]
        self.classes_ = _classes_as_given(given, trained)
        return self

    def _place_beside(self, header: list[str], y: Any, sample_weight: Any) -> tuple[dict, dict]:
        """The request's `target` and `weight`, and the columns to add to X under those names."""
        roles, beside = {"target": y}, {}
        if not isinstance(y, str):
            name = getattr(y, "name", None)
            wanted = name.strip() if isinstance(name, str) else ""
            roles["target"] = unused_name(wanted or "y", header)
            beside[roles["target"]] = check_column(y, "y")
        if sample_weight is not None:
            if self.weight is not None:
                raise InvalidInputError("Give the weights as `sample_weight` or as `weight`, and not both.")
            roles["weight"] = unused_name("sample_weight", [*header, *beside])
            beside[roles["weight"]] = check_column(sample_weight, "sample_weight")
        return roles, beside

    def _request(self, roles: dict[str, Any], header: list[str] | None) -> TrainRequest:
        """Every keyword that is a field of a request goes into it, so a new field needs no line here."""
        fields = {
            name: _with_names(plain(value), header) if name in Roles.model_fields else plain(value)
            for name, value in self.get_params(deep=False).items()
            if name in TrainRequest.model_fields and value is not None
        }
        for name, value in fields.items():
            if TrainRequest.model_fields[name].annotation == list[str] and isinstance(value, str):
                fields[name] = [value]
        return validate(TrainRequest, fields | roles)

    def _train(self, table: Table, request: TrainRequest) -> Trained:
        threads = _count_threads(self.n_jobs)
        with ProgressDisplay("softmargin", self.verbose) as progress, one_blas_thread():
            progress.show(None, COMPILING)
            compile_once(warm_training)  # before the trainer starts its clock
            progress.show(None, "preparing the table")
            trained = Trainer(table, request, ANY_SIZE, threads).train(progress.show)
        warn(trained.warnings)
        return trained

    def _remember(self, table: Table, trained: Trained) -> None:
        id_column = trained.model.id_column
        self._table, self._report = table, trained.report
        self._ids = table.values(id_column) if id_column else None


def _with_names(value: Any, header: list[str] | None) -> Any:
    """An integer stands for the column with that label or, failing that, at that position."""
    if isinstance(value, list):
        return [_with_names(item, header) for item in value]
    if type(value) is not int:
        return value
    if header is None:
        return numbered_name(value)
    return header[value] if str(value) not in header and 0 <= value < len(header) else str(value)


def _refuse_labels_among_features(table: Table, name: str, target: str) -> None:
    if table.cells(name).equals(table.cells(target)):
        raise InvalidInputError(
            f"X still holds the labels, in column {quote(name)}. Drop it, or pass its name as y."
        )


def _classes_as_given(labels: Any, trained: Trained) -> Any:
    """Each class as y holds it, with its type, so that predictions compare equal to y."""
    report = trained.report
    firsts = report.rows[np.unique(report.labels, return_index=True)[1]]
    if isinstance(labels, list | tuple):
        return np.array([labels[row] for row in firsts])
    chosen = labels.iloc[firsts] if is_pandas(labels, "Series") else labels[firsts]
    classes = np.asarray(chosen)
    is_numbers = classes.dtype == object and all(isinstance(label, int | float) for label in classes)
    return np.array(classes.tolist()) if is_numbers else classes


def _count_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        # joblib sets this variable in its processes, so that those of a parallel search share the cores.
        allowed = os.environ.get("OMP_NUM_THREADS", "")
        return min(MOST_THREADS, max(1, int(allowed)) if allowed.isdecimal() else joblib.cpu_count())
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise InvalidInputError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for every core.")
    return int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))
