"""Data frames, arrays and records as raw tables. Narwhals opens a frame of any library."""

import os
from collections.abc import Collection, Mapping, Sequence, Sized
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa

from pyid3.data.arrow import arrow_column, categories, decimal_floats
from pyid3.data.raw import RawColumn, RawTable, object_column
from pyid3.errors import DataError, check_shape


def frame_table(data: Any, source: str = "X") -> RawTable:
    """A data frame, a mapping of columns, a list of records, a lone record, or a 2-D array.

    Columns without names are called x0, x1 and so on. `data` is never altered.
    """
    length, found = _columns(data, source)
    check_shape(length, len(found), source)
    if any(len(cells) != length for _, cells in found):
        raise DataError(f"{source}: the columns differ in length")
    named = any(isinstance(name, str) for name, _ in found)
    columns = [
        series_column(str(name) if named else f"x{index}", cells)
        for index, (name, cells) in enumerate(found)
    ]
    # A frame has real nulls, so a word such as NA is just a word.
    return RawTable(source, columns, length, blanks=(), named=named)


def _columns(data: Any, source: str) -> tuple[int, list[tuple[object, Any]]]:
    """The number of rows, and the name and cells of each column."""
    if isinstance(data, str | os.PathLike):
        raise DataError(f"{source} must hold rows, and not name a file; open it with read_table")
    if nw.dependencies.is_pandas_series(data) and data.index.inferred_type == "string":
        data = dict(data)  # one row of a frame
    if isinstance(data, Mapping) and not any(map(_holds_cells, data.values())):
        data = [data]
    if isinstance(data, Mapping):
        if any(hasattr(cells, "columns") for cells in data.values()):
            raise DataError(f"{source} holds whole tables; join them with read_table(..., links=)")
        if lone := [name for name, cells in data.items() if not _holds_cells(cells)]:
            raise DataError(f"{source}: {lone[0]!r} has one value, where others have a column")
        return len(next(iter(data.values()))), list(data.items())
    if isinstance(data, list | tuple) and data:
        if all(hasattr(row, "keys") for row in data):
            records = list(map(dict, data))
            names = dict.fromkeys(name for record in records for name in record)
            return len(data), [(name, [record.get(name) for record in records]) for name in names]
        if all(map(_holds_cells, data)) and len(set(map(len, data))) == 1:
            fields = getattr(data[0], "_fields", range(len(data[0])))
            return len(data), list(zip(fields, zip(*data, strict=True), strict=True))
    if nw.dependencies.is_pandas_dataframe(data):
        return len(data), list(data.items())
    if (frame := _frame(data, source)) is not None:
        return len(frame), [(series.name, series) for series in frame.iter_columns()]
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.dtype.names:
        return array.size, [(name, array[name].ravel()) for name in array.dtype.names]
    if array.ndim != 2:
        raise DataError(
            f"expected a 2D array with rows of one length, got a {array.ndim}D array. Reshape "
            "your data, with reshape(-1, 1) for one column or reshape(1, -1) for one row"
        )
    return len(array), list(enumerate(array.T))


def _holds_cells(item: object) -> bool:
    is_lone = isinstance(item, str | bytes) or getattr(item, "shape", None) == ()
    return isinstance(item, Sized) and not is_lone


def _frame(data: Any, source: str) -> nw.DataFrame[Any] | None:
    if isinstance(data, pa.RecordBatch):
        data = pa.table(data)
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        names = list(getattr(data, "column_names", None) or data.columns)
        twice = next(name for name in names if names.count(name) > 1)
        raise DataError(f"{source}: two columns are named {twice!r}; rename one") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def series_column(name: str, cells: Any) -> RawColumn:
    """A series of any library, an array, or a sequence of values."""
    if isinstance(cells, np.ndarray):
        return _array_column(name, cells)
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        return arrow_column(name, cells)
    if (pandas := nw.dependencies.get_pandas()) and isinstance(cells, pandas.Series):
        # Narwhals would take longer to wrap such a series than it takes to convert it here.
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu":
            return _array_column(name, cells.to_numpy())
        if getattr(cells.dtype, "storage", None) == "pyarrow":
            return arrow_column(name, cells.array.__arrow_array__(), True)
    if nw.dependencies.is_pandas_index(cells) or hasattr(cells, "categories"):
        cells = nw.dependencies.get_pandas().Series(cells)
    series = nw.from_native(cells, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return _typed_column(name, series)
    return object_column(name, cells)


def _typed_column(name: str, series: nw.Series[Any]) -> RawColumn:
    if series.dtype in (nw.Object, nw.Unknown) and not series.implementation.is_pyarrow():
        return object_column(name, series.to_list())
    try:
        # Only pandas declares the values of unordered categories. Others list them as they come.
        return arrow_column(name, series.to_arrow(), series.implementation.is_pandas_like())
    except (pa.ArrowException, UnicodeError):  # Arrow has no type for values of mixed types
        column = object_column(name, series.to_list())
    if series.dtype in (nw.Categorical, nw.Enum):
        declared = series.cat.get_categories().to_list()
        column.declared = categories(declared, ordered=nw.is_ordered_categorical(series))
    return column


def _array_column(name: str, array: Any) -> RawColumn:
    kind = array.dtype.kind
    if kind == "f":
        return RawColumn(name, decimal_floats(np.ma.filled(array, np.nan)))
    if kind in "ium":
        return RawColumn(name, array)
    if kind == "M":
        return RawColumn(name, array.astype("datetime64[us]"))
    if kind in "US":  # NumPy turns a mixed table into text, so its numbers are looked for
        return RawColumn.of(name, array.astype(str).tolist())
    return object_column(name, array.tolist())


# A short cut for one row. It gives up on anything that would need a note or a message.


def lone_row(data: Any, names: Sequence[str], is_named: bool) -> Mapping[Any, Any] | None:
    """The cells by name, if `data` is one record, or a frame, a list or an array of one row."""
    if type(data) is list and len(data) == 1 and type(data[0]) in (list, tuple):
        return dict(zip(names, data[0], strict=True)) if len(data[0]) == len(names) else None
    if type(data) is list and len(data) == 1 and type(data[0]) is dict:
        data = data[0]
    if type(data) is dict:
        return data if is_named and _are_cells(data.values()) else None
    if type(data) is np.ndarray:
        fits = data.shape == (1, len(names)) and data.dtype.char in "dlO"
        return dict(zip(names, data.tolist()[0], strict=True)) if fits else None
    if not is_named or getattr(data, "shape", ())[:1] != (1,) or not hasattr(data, "columns"):
        return None
    # A narrow float would come out as a longer decimal than it means.
    if hasattr(data, "iter_rows"):
        narrow = any(str(each) == "Float32" for each in data.dtypes)
        return None if narrow else dict(next(data.iter_rows(named=True)))
    if not hasattr(data, "iloc") or not data.columns.is_unique:
        return None
    if any(each.kind == "f" and getattr(each, "itemsize", 0) < 8 for each in data.dtypes.tolist()):
        return None
    return dict(zip(data.columns.tolist(), data.to_numpy(object).tolist()[0], strict=True))


def _are_cells(values: Collection[Any]) -> bool:
    return all(type(each) is str or not hasattr(each, "__len__") for each in values)
