"""Parquet files, whose columns are typed as those of a data frame are."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from pyid3.data.arrow import arrow_column
from pyid3.data.raw import Declared, Note, RawColumn, RawTable
from pyid3.errors import DataError
from pyid3.limits import check_shape


def read_parquet(data: bytes, source: str) -> RawTable:
    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, len(file.schema_arrow), source)
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{source}: cannot read this as Parquet ({error})") from None
    # pandas writes its index last, where it would be taken for the class.
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = zip(table.column_names, table.columns, strict=True)
    columns, notes = [], []
    for name, cells in sorted(named, key=lambda pair: pair[0] not in indexes):
        if name.startswith("__index_level_"):
            continue
        if _is_testable(cells.type):
            columns.append(arrow_column(name, cells, table.schema.pandas_metadata is not None))
        else:
            columns.append(RawColumn(name, np.full(len(table), -1), [], Declared("ignored")))
            notes.append(Note(f"left out {name!r}, which holds {cells.type}"))
    return RawTable(source, columns, len(table), blanks=(), notes=notes)


def _is_testable(kind: Any) -> bool:
    return not (pa.types.is_nested(kind) or "binary" in str(kind))
