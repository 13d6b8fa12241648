"""Fitting: the keywords become a training request, and X and y a table."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from softmargin.errors import InvalidInputError
from softmargin.estimator.fitted import FittedState, warn
from softmargin.estimator.inputs import check_column, check_rows, unused_name
from softmargin.estimator.running import compiled, count_threads, interruptibly
from softmargin.features.classes import places_among
from softmargin.features.labels import read_labels
from softmargin.features.roles import Roles
from softmargin.fields import validate
from softmargin.limits import ANY_SIZE
from softmargin.model.model import Model
from softmargin.plain import plain
from softmargin.reviews.freezing import FrozenReviews
from softmargin.reviews.retrainer import trainer_for
from softmargin.tables.cells import quote
from softmargin.tables.frames import is_pandas, split_columns
from softmargin.tables.reading import read_frame
from softmargin.tables.table import Table
from softmargin.training.description import Trained
from softmargin.training.request import TrainRequest
from softmargin.warm_up import warm_training

Freeze = Callable[[TrainRequest, Table], FrozenReviews]


class Layout(NamedTuple):
    """How X and y became a table."""

    roles: dict[str, Any]  # the request's `target` and `weight`
    names: list[str]  # of X's columns in the table
    header: list[str] | None  # as X spelled them, if it did
    is_pandas: bool


class Fitting(FittedState):
    weight: str | int | None

    _layout: Layout
    _last_request: TrainRequest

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
        return self._fit(X, y, sample_weight)

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, freeze: Freeze | None = None, target: str | None = None
    ) -> Self:
        """`target` names the labels, unless y is a column's name."""
        rows = check_rows(X)
        header, columns = split_columns(rows)
        roles, beside = self._place_beside(header or [], y, sample_weight, target)
        table = read_frame(rows, ANY_SIZE, beside=beside)
        names = table.names[: len(columns)]
        if header and getattr(y, "name", None) in header:
            _refuse_labels_among_features(table, names[header.index(y.name)], roles["target"])

        self._fit_table(table, Layout(roles, names, header, is_pandas(X, "DataFrame")), freeze)
        given = [*columns, *beside.values()][table.names.index(self._model.target)]
        self.classes_ = _classes_as_given(given, table, self._model)
        return self

    def _fit_table(self, table: Table, layout: Layout, freeze: Freeze | None) -> None:
        roles, names, header, gives_pandas = layout
        request = self._request(roles, names)
        frozen = freeze(request, table) if freeze else None
        trained = self._train(table, request, frozen)
        others = [at for at, name in enumerate(names) if name != trained.model.target]
        self._adopt(trained.model, [names[at] for at in others], header and [header[at] for at in others])
        id_column = trained.model.id_column
        self._table, self._report, self._gives_pandas = table, trained.report, gives_pandas
        self._ids = table.ids(id_column) if id_column else None
        self._layout, self._last_request = layout, request
        self._reviews = {review.row: review for review in frozen.reviews} if frozen else {}

    def _place_beside(
        self, header: list[str], y: Any, sample_weight: Any, target: str | None
    ) -> tuple[dict, dict]:
        """The request's `target` and `weight`, and the columns to add to X under those names."""
        roles, beside = {"target": y}, {}
        if not isinstance(y, str):
            name = target or getattr(y, "name", None)
            wanted = name.strip() if isinstance(name, str) else ""
            roles["target"] = unused_name(wanted or "y", header)
            beside[roles["target"]] = check_column(y, "y")
        if sample_weight is not None:
            if self.weight is not None:
                raise InvalidInputError("Give the weights as `sample_weight` or as `weight`, and not both.")
            roles["weight"] = unused_name("sample_weight", [*header, *beside])
            beside[roles["weight"]] = check_column(sample_weight, "sample_weight")
        return roles, beside

    def _request(self, roles: dict[str, Any], names: list[str]) -> TrainRequest:
        """Every keyword that is a field of a request goes into it, so a new field needs no line here."""
        fields = {
            name: _with_names(plain(value), names) if name in Roles.model_fields else plain(value)
            for name, value in self.get_params(deep=False).items()
            if name in TrainRequest.model_fields and value is not None
        }
        for name, value in fields.items():
            if TrainRequest.model_fields[name].annotation == list[str] and isinstance(value, str):
                fields[name] = [value]
        return validate(TrainRequest, fields | roles)

    def _train(self, table: Table, request: TrainRequest, frozen: FrozenReviews | None) -> Trained:
        threads = count_threads(self.n_jobs)
        with compiled(warm_training, self.verbose) as display:
            display.show(None, "preparing the table")
            trained = interruptibly(trainer_for(table, request, ANY_SIZE, threads, frozen).train, display)
        warn(trained.warnings)
        return trained


def _with_names(value: Any, names: list[str]) -> Any:
    """An integer stands for the column with that label or, failing that, at that position."""
    if isinstance(value, list):
        return [_with_names(item, names) for item in value]
    if type(value) is not int:
        return value
    return names[value] if str(value) not in names and -len(names) <= value < len(names) else str(value)


def _refuse_labels_among_features(table: Table, name: str, target: str) -> None:
    if table.cells(name).equals(table.cells(target)):
        raise InvalidInputError(
            f"X still holds the labels, in column {quote(name)}. Drop it, or pass its name as y."
        )


def _classes_as_given(labels: Any, table: Table, model: Model) -> Any:
    """Each class as y holds it, with its type, so that predictions compare equal to y."""
    given = read_labels(table, model.target, ANY_SIZE)[0]
    firsts = given.first_rows()[places_among(model.classes, given.classes)]
    if isinstance(labels, list | tuple):
        return np.array([labels[row] for row in firsts])
    chosen = labels.iloc[firsts] if is_pandas(labels, "Series") else labels[firsts]
    classes = np.asarray(chosen)
    is_numbers = classes.dtype == object and all(isinstance(label, int | float) for label in classes)
    return np.array(classes.tolist()) if is_numbers else classes
