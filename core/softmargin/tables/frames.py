"""Frames and arrays in memory. pandas is used only through the objects given, so it stays optional."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.cells import count_of, quote
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.names import numbered_name, unique_names
from softmargin.tables.row_lists import check_arrays, check_objects
from softmargin.tables.series import describe_mix, series_of
from softmargin.tables.typed_columns import describe_nesting, plain_cells

_FEW_ROWS = 200


def frame_grid(data: Any, limits: Limits, expected: Sequence[str] | None, beside: Mapping[str, Any]) -> Grid:
    header, columns = split_columns(data)
    by_position = header is None
    if header is None:
        header = positional_names(len(columns), expected)
    header, columns = [*header, *beside], [*columns, *beside.values()]
    limits.check_shape(len(columns[0]) if columns else 0, len(columns))
    names, warnings = unique_names(header)
    series, mixed = {}, {}
    for name, values in zip(names, columns, strict=True):
        series[name], mix = _read_column(values, name)
        if mix:
            mixed[name] = mix
        if len(series[name]) != len(columns[0]):
            raise InvalidInputError(
                f"Column {quote(name)} has {count_of(len(series[name]), 'row')}, "
                f"but {quote(names[0])} has {len(columns[0]):,}."
            )
    declared = {name for name, values in zip(names, columns, strict=True) if _is_categorical(values)}
    frame = strip_cells(pl.DataFrame(series))
    return Grid(frame, warnings, typed=True, mixed=mixed, by_position=by_position, categorical=declared)


def is_pandas(value: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def column_names(data: Any) -> list[str] | None:
    """The names of a frame's columns. None for an array, and for the 0, 1, 2 that pandas gives one."""
    if isinstance(data, pl.DataFrame):
        return data.columns
    if not is_pandas(data, "DataFrame"):
        return None
    labels = data.columns.tolist()
    if labels == list(range(len(labels))):
        return None
    return [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels]


def positional_names(width: int, expected: Sequence[str] | None) -> list[str]:
    if expected is None:
        return list(map(numbered_name, range(width)))
    if width != len(expected):
        raise InvalidInputError(
            f"The rows have {count_of(width, 'value')} with no names, but the model needs {len(expected):,}."
        )
    return list(expected)


def as_array(data: Any, numbers: bool) -> NDArray[Any] | None:
    """The table as an array, if that is cheap: of numbers where they are wanted, or else of a few rows."""
    is_polars = isinstance(data, pl.DataFrame)
    if not (is_polars or is_pandas(data, "DataFrame") or (type(data) is np.ndarray and data.ndim == 2)):
        return None
    is_small = 0 < len(data) <= _FEW_ROWS
    if is_polars:
        if numbers and data.width and all(dtype.is_float() or dtype.is_integer() for dtype in data.dtypes):
            array = data.to_numpy()
            return array if array.dtype.kind in "iuf" else None
        is_plain = is_small and not any(dtype.is_nested() for dtype in data.dtypes)
        return np.array(data.rows(), object) if is_plain else None
    is_array = isinstance(data, np.ndarray)
    if numbers and (is_array or is_small or all(dtype.kind in "iuf" for dtype in data.dtypes)):
        array = data if is_array else data.to_numpy()
        if array.dtype.kind in "biuf":
            return array
    if not is_small or (is_array and data.dtype.kind in "mM"):
        return None
    return data.astype(object) if is_array else data.to_numpy(object)


def split_columns(data: Any) -> tuple[list[str] | None, list[Any]]:
    """The names, if there are any, and each column in the container that it came in."""
    if is_pandas(data, "DataFrame"):
        return column_names(data), [column for _, column in data.items()]
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):
        data = pl.DataFrame(data)
    if isinstance(data, pl.DataFrame):
        return data.columns, data.get_columns()
    if isinstance(data, Mapping) and all(map(_is_column, data.values())):
        return list(map(str, data)), list(data.values())
    if isinstance(data, list | tuple):
        return _split_rows(data)
    array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    if array.dtype.names and array.ndim == 1:
        return list(array.dtype.names), [array[name] for name in array.dtype.names]
    if array.ndim != 2:
        shape = f" of shape {array.shape}" if array.ndim else ""
        raise InvalidInputError(
            f"A table is a frame, a dense 2-D array or a list of rows, not a {type(data).__name__}{shape}."
        )
    return None, list(array.T)


def _split_rows(rows: Sequence[Any]) -> tuple[list[str] | None, list[Any]]:
    if not rows or isinstance(rows[0], dict):
        check_objects(rows)
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return list(map(str, keys)), [[row.get(key) for row in rows] for key in keys]
    rows = [list(row) if isinstance(row, np.ndarray) and row.ndim else row for row in rows]
    check_arrays(rows, positional_names(len(rows[0]) if isinstance(rows[0], list | tuple) else 0, None))
    return None, list(zip(*rows, strict=True))


def _is_column(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str | bytes)


def _is_categorical(values: Any) -> bool:
    dtype = getattr(values, "dtype", None)
    return is_pandas(dtype, "CategoricalDtype") or isinstance(dtype, pl.Categorical | pl.Enum)


def _read_column(values: Any, name: str) -> tuple[pl.Series, str | None]:
    """The cells, and a description of their types if no one type holds them."""
    if is_pandas(getattr(values, "array", values), "Categorical"):
        coded = getattr(values, "array", values)
        categories, mix = _read_column(coded.categories, name)
        return categories.gather(pl.Series(coded.codes).replace(-1, None)), mix
    if is_pandas(values, "Series") or is_pandas(values, "Index"):
        values = _from_pandas(values)
    if hasattr(values, "__array__") and not isinstance(values, pl.Series):
        values = _from_numpy(np.asanyarray(values), name)
    if isinstance(values, pl.Series) and values.dtype != pl.Object:
        return plain_cells(values), describe_nesting(values.dtype)
    cells = list(values)
    if not {str, int, bool, type(None)}.issuperset(map(type, cells)):
        cells = list(map(_python_value, cells))
    return series_of(cells), describe_mix(cells)


def _from_pandas(column: Any) -> NDArray[Any] | pl.Series:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return column.to_numpy()
    if is_pandas(dtype, "ArrowDtype") or getattr(dtype, "storage", None) == "pyarrow":
        return pl.Series(column.array.__arrow_array__())
    if is_pandas(dtype, "DatetimeTZDtype"):
        return column.array.tz_convert(None).to_numpy()
    if is_pandas(dtype, "PeriodDtype"):
        return column.array.to_timestamp().to_numpy()
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):  # nullable
        return np.ma.MaskedArray(column.to_numpy(dtype.numpy_dtype, na_value=0), np.asarray(column.isna()))
    return column.to_numpy(object, na_value=None)


def _from_numpy(values: NDArray[Any], name: str) -> pl.Series | list[Any]:
    kind = values.dtype.kind
    if values.ndim != 1 or kind == "c":
        found = "complex numbers" if kind == "c" else f"an array of shape {values.shape}"
        raise InvalidInputError(f"Column {quote(name)} holds {found}, where each row needs one plain value.")
    if kind not in "biufmM":
        return values.tolist()
    unit = f"{kind}8[us]" if kind in "mM" else values.dtype.newbyteorder("=")
    cells = pl.Series(np.ma.getdata(values).astype(unit, copy=False), nan_to_null=True)
    return cells.set(pl.Series(np.ma.getmaskarray(values)), None) if np.ma.is_masked(values) else cells


def _python_value(cell: Any) -> Any:
    """A cell of an object column as the plain value that it stands for."""
    if isinstance(cell, np.datetime64 | np.timedelta64):
        cell = cell.astype(f"{cell.dtype.kind}8[us]")
    if isinstance(cell, np.generic | np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    is_absent = type(cell).__name__ in ("NAType", "NaTType") or (isinstance(cell, float) and cell != cell)
    return None if is_absent else cell
