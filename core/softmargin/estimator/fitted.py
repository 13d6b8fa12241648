"""What a fitted classifier holds, and the steps that its methods share."""

import inspect
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from softmargin.arrays import Label
from softmargin.encoded import Encoded
from softmargin.errors import ConflictError, InvalidInputError, SoftmarginWarning
from softmargin.estimator.inputs import check_column, check_rows, has_names, unused_name, width_of
from softmargin.limits import ANY_SIZE
from softmargin.model.file import dump_model, load_model
from softmargin.model.model import Model
from softmargin.reports.report import Report
from softmargin.reviews.record import Review
from softmargin.tables.frames import split_columns
from softmargin.tables.names import named_apart
from softmargin.tables.reading import read_frame
from softmargin.tables.table import Table


class FittedState(BaseEstimator):
    n_jobs: int | None
    verbose: bool | None

    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    _model: Model
    _columns: list[str]  # the names of an array's columns, in their order
    _report: Report | None  # None after `load`
    _table: Table | None  # the training table; None after `load` or pickling
    _ids: list[Any] | None  # each training row's value in the id column
    _reviews: dict[int, Review]  # by their rows
    _gives_pandas: bool

    @property
    def model_(self) -> Model:
        """The trained model, as the service would hold it."""
        self._check_fitted()
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __getstate__(self) -> dict[str, Any]:
        """The model travels as its file, and the training table stays behind."""
        state = dict(super().__getstate__())
        return state | {"_model": dump_model(self._model), "_table": None} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_model": load_model(state["_model"])} if "_model" in state else state)

    def _adopt(self, model: Model, columns: list[str], header: list[str] | None) -> None:
        """Takes a model, and forgets the one before. `header` is the columns as X spelled them, if it did."""
        self._model, self._columns = model, columns
        self._report = self._table = self._ids = None
        self._reviews, self._gives_pandas = {}, False
        self.classes_, self.n_features_in_ = np.array(model.classes), len(columns)
        self.__dict__.pop("feature_names_in_", None)
        if header:
            self.feature_names_in_ = np.array(header, object)

    def _encode(self, data: Any) -> Encoded:
        rows, by_position = self._align(data)
        encoded, notes = self._model.encoder.encode_frame(rows, self._columns if by_position else None)
        warn(notes)
        return encoded

    def _read(self, data: Any, beside: Mapping[str, Any] | None = None) -> Table:
        rows, by_position = self._align(data)
        if by_position:
            rows = dict(zip(self._columns, split_columns(rows)[1], strict=True))
        return read_frame(rows, ANY_SIZE, self._model.encoder.names, beside)

    def _align(self, data: Any) -> tuple[Any, bool]:
        """New rows, and whether their columns go by position, as they do where either side has no names."""
        self._check_fitted()
        rows = check_rows(data)
        if not has_names(rows):
            width = width_of(rows)
        elif hasattr(self, "feature_names_in_"):
            return rows, False
        else:
            header, columns = split_columns(rows)
            if set(self._model.encoder.names) <= set(header or ()):
                return rows, False
            width = len(columns)
        if width != len(self._columns):
            raise InvalidInputError(
                f"X has {width} features, but Classifier is expecting {len(self._columns)} features as input."
            )
        return rows, True

    def _read_labelled(self, data: Any, labels: Any = None) -> tuple[Table, str]:
        """The table, and the name of its labels. `labels` is values, a column, or None for the target."""
        if labels is None or isinstance(labels, str):
            return self._read(data), labels or self.model_.target
        name = unused_name("y", {*self._columns, *getattr(data, "columns", ())})
        return self._read(data, {name: check_column(labels, "y")}), name

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This Classifier is not fitted yet. Call `fit`, or use `softmargin.load`.")

    def _training_report(self) -> Report:
        self._check_fitted()
        if self._report is None:
            raise ConflictError("A model file keeps nothing about its training rows. Fit the model again.")
        return self._report

    def _training_table(self) -> Table:
        self._check_fitted()
        if self._table is None:
            raise ConflictError("A model file or a pickle keeps no training table. Fit the model again.")
        return self._table

    def _spelt(self, labels: Iterable[Label | None]) -> list[Any]:
        """Classes as y held them."""
        spellings: dict[Any, Any] = dict(zip(self._model.classes, self.classes_.tolist(), strict=True))
        return [spellings.get(label, label) for label in labels]

    def _row_frame(self, columns: dict[str, list[Any]], *, values: bool) -> Any:
        """Training rows with their ids, and with their own columns if `values` are wanted."""
        rows = columns["row"]
        if self._ids is not None:
            columns = {"row": rows, "id": [self._ids[row] for row in rows]} | columns
        if values:
            table = self._training_table()
            for name, shown in zip(self._columns, named_apart(self._columns, columns), strict=True):
                columns[shown] = table.values(name, rows)
        return self._frame(columns)

    def _frame(self, columns: Mapping[str, Any]) -> Any:
        """A pandas frame if the model was fitted on one, and else a polars frame."""
        if not self._gives_pandas:
            return pl.DataFrame(dict(columns), strict=False)
        import pandas

        return pandas.DataFrame(columns)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, SoftmarginWarning, stacklevel=_frames_in_library())


def _frames_in_library() -> int:
    """So that a warning points at the user's own line."""
    frame, count = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith("softmargin."):
        frame, count = frame.f_back, count + 1
    return count
