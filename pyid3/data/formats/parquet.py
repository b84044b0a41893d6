"""Parquet files, whose columns are typed as those of a data frame are."""

import struct
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from pyid3.data.arrow import arrow_column, interval_column
from pyid3.data.formats.rows import numbered
from pyid3.data.raw import Declared, Note, RawColumn, RawTable
from pyid3.errors import DataError, check_shape


def read_parquet(data: bytes, source: str, *, keep_all: bool) -> RawTable:
    """To `keep_all`, columns that cannot be tested are given as text."""
    try:
        # In nanoseconds, the times that Spark and Hive write would wrap round after 2262.
        file = parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        check_shape(file.metadata.num_rows, len(file.schema_arrow), source)
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{source}: cannot read this as Parquet ({error})") from None
    intervals = [each.path for each in file.schema if each.converted_type == "INTERVAL"]
    return arrow_table(table, source, keep_all, intervals)


def arrow_table(
    table: Any, source: str, keep_all: bool, intervals: Collection[str] = ()
) -> RawTable:
    """`intervals` names the columns whose bytes are Parquet's intervals."""
    # pandas writes its index last, where it would be taken for the class.
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = zip(table.column_names, table.columns, strict=True)
    columns, notes = [], []
    for name, cells in sorted(named, key=lambda pair: pair[0] not in indexes):
        if name.startswith("__index_level_") and not keep_all:
            continue
        if name in intervals:
            columns.append(interval_column(name, map(_interval, cells.to_pylist())))
        elif _is_testable(cells.type):
            columns.append(arrow_column(name, cells, table.schema.pandas_metadata is not None))
        elif keep_all:
            columns.append(RawColumn.of(name, list(map(_text, cells.to_pylist()))))
        else:
            columns.append(RawColumn(name, np.full(len(table), -1), [], Declared("ignored")))
            notes.append(Note(f"left out {name!r}, which holds {cells.type}"))
    notes += numbered(columns, source)
    return RawTable(source, columns, len(table), blanks=(), notes=notes)


def _interval(cell: bytes | None) -> tuple[int, int, int] | None:
    if cell is None:
        return None
    months, days, milliseconds = struct.unpack("<iiI", cell)
    return months, days, milliseconds * 10**6


def _text(cell: object) -> str | None:
    return None if cell is None else cell.hex() if isinstance(cell, bytes) else str(cell)


def _is_testable(kind: Any) -> bool:
    return not (pa.types.is_nested(kind) or "binary" in str(kind))
