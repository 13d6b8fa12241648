"""X, y and sample weights as scikit-learn's users pass them, checked and read as a table.

Some messages include scikit-learn's own phrase for the fault, which its tools and its users look for.
"""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse
from sklearn.exceptions import DataConversionWarning

from softmargin.errors import InvalidInputError
from softmargin.tables.frames import column_names, is_pandas


def check_rows(data: Any) -> Any:
    """A frame or a list of rows as it is, and anything else as a 2-D array."""
    if isinstance(data, pl.LazyFrame):
        return data.collect()
    if not isinstance(data, np.ndarray):
        if scipy.sparse.issparse(data):
            raise InvalidInputError("X is sparse, and only dense data is taken. Pass X.toarray().")
        if hasattr(data, "columns") or isinstance(data, Mapping) or _is_list_of_rows(data):
            return data
        if isinstance(data, str | bytes):
            raise InvalidInputError("X must be a frame or an array. Read a file with pandas or polars first.")
    array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    if array.ndim != 2:
        raise InvalidInputError(
            f"X has shape {array.shape}, and must have rows and columns. Reshape your data: "
            "X.reshape(1, -1) is one row, and X.reshape(-1, 1) one column."
        )
    if array.dtype.kind == "c":
        raise InvalidInputError("Complex data not supported: X holds complex numbers.")
    if not array.shape[1]:
        raise InvalidInputError(f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required.")
    return array


def has_names(rows: Any) -> bool:
    if isinstance(rows, list | tuple):
        return isinstance(rows[0], dict)
    return not isinstance(rows, np.ndarray) and (not is_pandas(rows, "DataFrame") or bool(column_names(rows)))


def width_of(rows: Any) -> int:
    return len(rows[0]) if isinstance(rows, list | tuple) else rows.shape[1]


def check_column(values: Any, argument: str) -> Any:
    """One value for each row, in a container that keeps their type."""
    if values is None:
        raise InvalidInputError("Classifier requires y to be passed, but the target y is None.")
    if isinstance(values, pl.Series) or is_pandas(values, "Series"):
        return values
    # NumPy would turn the 1 in [1, "a"] into text, and so hide the mix.
    is_mixed = isinstance(values, list | tuple) and len({isinstance(value, str) for value in values}) > 1
    array = np.asanyarray(values, dtype=object if is_mixed else None)
    if array.ndim == 2 and array.shape[1] == 1:
        message = f"A column-vector {argument} was passed when a 1d array was expected. It is read as one."
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        return np.asarray(array)[:, 0]
    if array.ndim != 1:
        raise InvalidInputError(f"{argument} has shape {array.shape}, and must have one value for each row.")
    return array


def unused_name(wanted: str, taken: Collection[str]) -> str:
    while wanted in taken:
        wanted += "_"
    return wanted


def _is_list_of_rows(data: Any) -> bool:
    return (
        isinstance(data, list | tuple)
        and bool(data)
        and isinstance(data[0], dict | list | tuple | np.ndarray)
    )
