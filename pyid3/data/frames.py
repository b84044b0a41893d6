"""Data frames and arrays as raw tables. None of their libraries is imported here."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyid3.data.raw import Declared, RawColumn, RawTable
from pyid3.data.schema import as_value
from pyid3.errors import DataError
from pyid3.limits import check_shape
from pyid3.terms import UNKNOWN

_BOOLEAN = Declared("discrete")


def frame_table(data: Any, source: str = "X") -> RawTable:
    """A pandas or Polars frame, a mapping of columns, a list of records, or a 2-D array.

    Columns without names are called x0, x1 and so on. `data` is never altered.
    """
    named = _named_columns(data)
    length = len(named[0][1]) if named else len(data)
    check_shape(length, len(named), source)
    if any(len(cells) != length for _, cells in named):
        raise DataError(f"{source}: the columns differ in length")
    # A frame has real nulls, so a word such as NA is just a word.
    return RawTable(source, [series_column(*each) for each in named], length, blanks=())


def has_names(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], Mapping)
    names = data if isinstance(data, Mapping) else getattr(data, "columns", [None])
    return any(isinstance(name, str) for name in names)


def _is(data: object, library: str, kind: str) -> bool:
    return library in sys.modules and isinstance(data, getattr(sys.modules[library], kind))


def _named_columns(data: Any) -> list[tuple[str, Any]]:
    if _is(data, "polars", "DataFrame"):
        return [(series.name, series) for series in data.get_columns()]
    if _is(data, "pandas", "DataFrame") or isinstance(data, Mapping):
        named = has_names(data)
        return [
            (str(name) if named else f"x{index}", cells)
            for index, (name, cells) in enumerate(data.items())
        ]
    if has_names(data):
        names = dict.fromkeys(name for record in data for name in record)
        return [(str(name), [record.get(name) for record in data]) for name in names]
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim != 2:
        raise DataError(
            f"expected a 2D array with rows of one length, got a {array.ndim}D array. Reshape "
            "your data, with reshape(-1, 1) for one column or reshape(1, -1) for one row"
        )
    return [(f"x{index}", array[:, index]) for index in range(array.shape[1])]


def series_column(name: str, cells: Any) -> RawColumn:
    if _is(cells, "pandas", "Series"):
        return _pandas_column(name, cells)
    if _is(cells, "polars", "Series"):
        return _polars_column(name, cells)
    return _array_column(name, cells if isinstance(cells, np.ndarray) else _objects(cells))


def _objects(cells: Any) -> Any:
    return np.fromiter(cells, dtype=object, count=len(cells))


def _pandas_column(name: str, series: Any) -> RawColumn:
    dtype = series.dtype
    if dtype.name == "category":
        return _categories(name, dtype.categories.tolist(), series.array.codes)
    if dtype.kind in "iuf":
        return RawColumn(name, series.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind in "cm" or (dtype.kind == "M" and dtype.name.startswith("datetime64")):
        return _array_column(name, np.asarray(series.values))  # in UTC, if it has a time zone
    try:
        codes, levels = series.array.factorize()
    except TypeError:
        return _array_column(name, series.to_numpy())
    return _levels(name, levels.tolist(), codes)


def _polars_column(name: str, series: Any) -> RawColumn:
    dtype, polars = series.dtype, sys.modules["polars"]
    if dtype.is_numeric():
        return RawColumn(name, series.cast(polars.Float64).to_numpy())
    if dtype in (polars.Date, polars.Datetime, polars.Duration):
        return _array_column(name, series.to_numpy())
    if dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return _categories(name, dtype.categories.to_list(), codes)
    column = _array_column(name, _objects(series.to_list()))
    if dtype == polars.Categorical:
        column.declared = Declared("discrete")
    return column


def _array_column(name: str, array: Any) -> RawColumn:
    kind = array.dtype.kind
    if kind == "c":
        raise DataError(f"Complex data not supported, in column {name!r}")
    if kind in "iuf":
        return RawColumn(name, array.astype(np.float64))
    if kind == "m":
        return RawColumn(name, array / np.timedelta64(1, "s"))
    if kind == "M":
        seconds = (array.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return RawColumn(name, seconds, declared=Declared("datetime"))
    if kind in "US":  # NumPy turns a mixed table into text, so its numbers are looked for
        return RawColumn.of(name, array.astype(str).tolist())
    try:
        column = RawColumn.of(name, map(_plain, array.tolist()))
    except TypeError:
        raise TypeError(
            f"column {name!r}: each argument must be a string, a date, a boolean or a number"
        ) from None
    return _levels(name, column.levels or [], column.data)


def _plain(cell: Any) -> Any:
    """`cell` as a built-in value, and None for every library's null."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, np.generic):
        cell = cell.astype("datetime64[us]").item() if cell.dtype.kind == "M" else cell.item()
    if cell is getattr(sys.modules.get("pandas"), "NA", None) or cell != cell:
        return None
    return cell


def _levels(name: str, levels: list[Any], codes: Any) -> RawColumn:
    types = set(map(type, levels))
    if types == {str}:
        return RawColumn(name, codes, levels, literal=True)
    levels = [_plain(level) for level in levels]
    return RawColumn(name, codes, levels, _BOOLEAN if types == {bool} else None)


def _categories(name: str, levels: list[Any], codes: Any) -> RawColumn:
    values = dict.fromkeys(value for value in map(as_value, levels) if value not in ("", UNKNOWN))
    return RawColumn(name, codes, levels, Declared("discrete", tuple(values)))
