"""Arrow's columns as raw columns. Data frames, Parquet files and large CSV files arrive so."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pyid3.data.meaning import plain, tidied
from pyid3.data.raw import Declared, RawColumn, object_column, unsupported_cells, with_stored_types
from pyid3.data.times import DAY


def arrow_column(name: str, array: Any, declares_values: bool = False) -> RawColumn:
    """With `declares_values`, even unordered categories are as their dictionary lists them."""
    if isinstance(array, pa.ChunkedArray):
        array = _whole(array)
    kind = array.type
    if pa.types.is_dictionary(kind):
        levels = arrow_column(name, array.dictionary).cells()
        declared = categories(levels, kind.ordered) if kind.ordered or declares_values else None
        column = RawColumn(name, _codes(array), levels, declared or Declared("discrete"))
        return column.map_levels(plain).take(slice(None))
    if pa.types.is_floating(kind):
        return RawColumn(name, decimal_floats(array.to_numpy(zero_copy_only=False)))
    if pa.types.is_integer(kind):
        numbers = array.fill_null(0).to_numpy()
        nulls = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
        return RawColumn(name, numbers if nulls is None else np.ma.masked_array(numbers, nulls))
    if pa.types.is_duration(kind):
        return RawColumn(name, array.to_numpy(zero_copy_only=False))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        times = _in_calendar(array.to_numpy(zero_copy_only=False))
        return RawColumn(name, times, zoned=bool(getattr(kind, "tz", None)))
    if pa.types.is_interval(kind):
        return interval_column(name, array.to_pylist())
    if pa.types.is_run_end_encoded(kind):
        return arrow_column(name, pa.array(array.to_pylist(), kind.value_type))
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs, or pandas's periods and intervals
        is_pandas = kind.extension_name.startswith("pandas.")
        return object_column(name, array.to_pandas() if is_pandas else array.to_pylist())
    if pa.types.is_nested(kind):
        raise unsupported_cells(name)
    return _encoded_column(name, array)


def _in_calendar(times: NDArray[Any]) -> NDArray[Any]:
    """Databases have infinite dates, which become the first and the last that Python has."""
    if times.dtype != "datetime64[ns]":
        times = np.clip(times, *np.array([datetime.min, datetime.max], times.dtype))
    return times.astype("datetime64[us]")


def interval_column(name: str, intervals: Iterable[Sequence[int] | None]) -> RawColumn:
    """From months, days and nanoseconds. Databases compare them by months of 30 days."""
    spans = [
        each and (30 * each[0] + each[1]) * DAY * 10**6 + each[2] // 1000 for each in intervals
    ]
    return RawColumn(name, np.array(spans, "timedelta64[us]"))


def _whole(chunks: Any) -> Any:
    if pa.types.is_string(chunks.type) and chunks.num_chunks > 1:  # together they may pass 2 GB
        chunks = chunks.cast(pa.large_string())
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def _encoded_column(name: str, array: Any) -> RawColumn:
    if pa.types.is_time(array.type):
        array = array.cast(pa.time64("us"), safe=False)
    elif pa.types.is_decimal(array.type) and array.type.bit_width < 128:
        array = array.cast(pa.decimal128(array.type.precision, array.type.scale))
    elif pa.types.is_null(array.type):
        array = array.cast(pa.string())
    column = with_stored_types(dictionary_column(name, array.dictionary_encode()))
    return column if column.literal else column.map_levels(plain)


def dictionary_column(name: str, encoded: Any) -> RawColumn:
    """Its dictionary must hold no value twice."""
    return RawColumn(name, _codes(encoded), encoded.dictionary.to_pylist())


def _codes(encoded: Any) -> NDArray[Any]:
    indices = encoded.indices.cast(pa.int32())
    # By DLPack, since to_numpy would import pandas just to look for its types.
    return np.from_dlpack(indices.fill_null(-1) if indices.null_count else indices)


def categories(levels: list[Any], ordered: bool) -> Declared:
    values = (each for each in map(tidied, levels) if each != "")
    return Declared.of(values, "ordered" if ordered else "discrete")


def decimal_floats(floats: NDArray[Any]) -> NDArray[np.float64]:
    """Each narrow float as the decimal that it prints as: `meaning.plain`, a column at once."""
    if floats.dtype.itemsize >= 8:
        return floats.astype(np.float64, copy=False)
    if floats.dtype.itemsize == 2:
        return floats.astype(str).astype(np.float64)
    texts = pa.array(floats.astype(np.float32)).cast(pa.string())
    decimals: NDArray[np.float64] = texts.cast(pa.float64()).to_numpy()
    return decimals
