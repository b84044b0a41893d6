"""Arrow's tables and columns as raw ones. Frames, Parquet, DuckDB and large CSV files arrive so."""

import os
import re
import struct
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pyid3.data.formats.grid import Top
from pyid3.data.formats.rows import numbered
from pyid3.data.meaning import DAY, plain, tidied, unknown_words
from pyid3.data.raw import Declared, Note, RawColumn, RawTable, object_column, unsupported_cells
from pyid3.data.schema import EXACT, Array, Floats
from pyid3.errors import DataError, check_shape


def read_parquet(data: bytes, source: str, *, keep_all: bool) -> RawTable:
    """To `keep_all`, columns that cannot be tested are given as text."""
    from pyarrow import parquet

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
    for index in indexes if keep_all else ():
        if isinstance(index, dict) and index["name"]:  # a range is only described
            numbers = np.arange(index["start"], index["stop"], index["step"])
            columns += [RawColumn(str(index["name"]), numbers)] * (len(numbers) == len(table))
    for name, cells in sorted(named, key=lambda pair: pair[0] not in indexes):
        if name.startswith("__index_level_") and not keep_all:
            continue
        if name in intervals:
            columns.append(_interval_column(name, map(_interval, cells.to_pylist())))
        elif keep_all and _outdoes_floats(cells):
            columns.append(RawColumn.of(name, list(map(_text, cells.to_pylist()))))
        elif not (pa.types.is_nested(cells.type) or "binary" in str(cells.type)):
            columns.append(arrow_column(name, cells, table.schema.pandas_metadata is not None))
        elif keep_all:
            columns.append(RawColumn.of(name, list(map(_text, cells.to_pylist()))))
        else:
            columns.append(RawColumn(name, np.full(len(table), -1), [], Declared("ignored")))
            notes.append(Note(f"left out {name!r}, which holds {cells.type}"))
    notes += numbered(columns, source)
    return RawTable(source, columns, len(table), blanks=(), notes=notes)


def _outdoes_floats(cells: Any) -> bool:
    if not pa.types.is_decimal(cells.type) or cells.type.precision <= 15:
        return False
    return any(each and Decimal(repr(float(each))) != each for each in cells.unique().to_pylist())


def _interval(cell: bytes | None) -> tuple[int, int, int] | None:
    if cell is None:
        return None
    months, days, milliseconds = struct.unpack("<iiI", cell)
    return months, days, milliseconds * 10**6


def _text(cell: object) -> str | None:
    return None if cell is None else cell.hex() if isinstance(cell, bytes) else str(cell)


def arrow_column(name: str, array: Any, declares_values: bool = False) -> RawColumn:
    """With `declares_values`, even unordered categories are as their dictionary lists them."""
    if isinstance(array, pa.ChunkedArray):
        if pa.types.is_string(array.type) and array.num_chunks > 1:  # together they may pass 2 GB
            array = array.cast(pa.large_string())
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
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
        return _interval_column(name, array.to_pylist())
    if pa.types.is_run_end_encoded(kind):
        return arrow_column(name, pa.array(array.to_pylist(), kind.value_type))
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs, or pandas's periods and intervals
        is_pandas = kind.extension_name.startswith("pandas.")
        return object_column(name, array.to_pandas() if is_pandas else array.to_pylist())
    if pa.types.is_nested(kind):
        raise unsupported_cells(name)
    return _encoded_column(name, array)


def _in_calendar(times: Array) -> Array:
    """Databases have infinite dates, which become the first and the last that Python has."""
    if times.dtype != "datetime64[ns]":
        times = np.clip(times, *np.array([datetime.min, datetime.max], times.dtype))
    return times.astype("datetime64[us]")


def _interval_column(name: str, intervals: Iterable[Sequence[int] | None]) -> RawColumn:
    """From months, days and nanoseconds. Databases compare them by months of 30 days."""
    spans = [
        each and (30 * each[0] + each[1]) * DAY * 10**6 + each[2] // 1000 for each in intervals
    ]
    return RawColumn(name, np.array(spans, "timedelta64[us]"))


def _encoded_column(name: str, array: Any) -> RawColumn:
    if pa.types.is_time(array.type):
        array = array.cast(pa.time64("us"), safe=False)
    elif pa.types.is_decimal(array.type) and array.type.bit_width < 128:
        array = array.cast(pa.decimal128(array.type.precision, array.type.scale))
    elif pa.types.is_null(array.type):
        array = array.cast(pa.string())
    column = _dictionary_column(name, array.dictionary_encode()).with_stored_types()
    return column if column.literal else column.map_levels(plain)


def _dictionary_column(name: str, encoded: Any) -> RawColumn:
    """Its dictionary must hold no value twice."""
    return RawColumn(name, _codes(encoded), encoded.dictionary.to_pylist())


def _codes(encoded: Any) -> Array:
    indices = encoded.indices.cast(pa.int32())
    # By DLPack, since to_numpy would import pandas just to look for its types.
    return np.from_dlpack(indices.fill_null(-1) if indices.null_count else indices)


def categories(levels: list[Any], ordered: bool) -> Declared:
    values = (each for each in map(tidied, levels) if each != "")
    return Declared.of(values, "ordered" if ordered else "discrete")


def decimal_floats(floats: Array) -> Floats:
    """Each narrow float as the decimal that it prints as: `meaning.plain`, a column at once."""
    if floats.dtype.itemsize >= 8:
        return floats.astype(np.float64, copy=False)
    if floats.dtype.itemsize == 2:
        return floats.astype(str).astype(np.float64)
    texts = pa.array(floats.astype(np.float32)).cast(pa.string())
    decimals: Floats = texts.cast(pa.float64()).to_numpy()
    return decimals


# The rows of a large delimited file, a block at a time. A column of many different plain numbers
# goes straight to floats. Its text is read again only if something asks for it.

_BLOCK_BYTES = 2**20
_MANY = 1_000  # different cells in the first block
_UNKNOWN_WORDS = pa.array(sorted(unknown_words(None)))


@dataclass(frozen=True)
class DelimitedRows:
    """`whole` is the file, in UTF-8. Its cells may have `line_breaks` or not."""

    whole: Path | bytes
    separator: str
    top: Top
    tidy: Callable[[str], str]
    line_breaks: bool

    def columns(self) -> list[RawColumn] | None:
        """None if Arrow would read the rows otherwise than the `csv` module, or cannot at all."""
        try:
            return list(self._read(range(len(self.top.cells)), _has_many_numbers).values())
        except pa.ArrowInvalid:
            return None

    def _read(
        self, wanted: Sequence[int], is_numeric: Callable[[Any], bool]
    ) -> dict[int, RawColumn]:
        """A column is held as floats if its first block `is_numeric`, and the others are too."""
        texts: dict[int, list[Any]] = {}
        numbers: dict[int, list[Floats]] = {}
        count = 0
        for block in self._blocks(wanted):
            for n, cells in zip(wanted, block, strict=True):
                if not count:
                    (numbers if is_numeric(cells) else texts)[n] = []
                if n in texts:
                    texts[n].append(cells.dictionary_encode())
                elif n in numbers and (floats := _floats(cells)) is not None:
                    numbers[n].append(floats)
                else:
                    numbers.pop(n, None)
            check_shape(count := count + len(block), len(wanted), self.top.source)
        if not count:
            raise pa.ArrowInvalid("there are no rows")
        found = {n: self._text_column(texts.pop(n)) for n in list(texts)}
        for n in list(numbers):
            again = cache(partial(self._again, n, count))
            found[n] = RawColumn("", np.concatenate(numbers.pop(n)), texts=again)
        if failed := [n for n in wanted if n not in found]:
            found |= self._read(failed, lambda _: False)
        return {n: found[n] for n in wanted}

    def _blocks(self, wanted: Sequence[int]) -> Iterator[Any]:
        names = list(map(str, range(len(self.top.cells))))
        # Arrow reads many blocks ahead, so they are only as large as the width needs.
        size = _BLOCK_BYTES * min(16, 1 + len(names) // 32)
        reading = csv.ReadOptions(
            use_threads=False, block_size=size, skip_rows=self.top.first_row - 1, column_names=names
        )
        parsing = csv.ParseOptions(delimiter=self.separator, newlines_in_values=True)
        converting = csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), include_columns=list(map(str, wanted))
        )
        is_file = isinstance(whole := self.whole, Path)
        with pa.OSFile(os.fsencode(whole)) if is_file else pa.BufferReader(whole) as file:
            yield from csv.open_csv(file, reading, parsing, converting, pa.system_memory_pool())

    def _text_column(self, blocks: list[Any]) -> RawColumn:
        column = _dictionary_column("", pa.chunked_array(blocks).combine_chunks())
        together = "\0".join(["", *(column.levels or ()), ""])
        if re.search('\0 +"|\x1a\0', together) or (
            not self.line_breaks and ("\n" in together or "\r" in together)
        ):
            raise pa.ArrowInvalid("a cell needs a closer look")
        return column.map_levels(self.tidy)

    def _again(self, index: int, count: int) -> RawColumn:
        with suppress(pa.ArrowInvalid, OSError):
            if len((column := self._read([index], lambda _: False)[index]).data) == count:
                return column
        raise DataError(f"{self.top.source} changed while it was being read; try again")


def _has_many_numbers(cells: Any) -> bool:
    many = min(_MANY, len(cells) // 2)
    return _floats(cells) is not None and pc.count_distinct(cells).as_py() > many


def _floats(cells: Any) -> Floats | None:
    """None unless each cell is unknown or a plain number that is exact, and is no code like 007."""
    if (numbers := _cast(cells)) is None:
        numbers = _cast(cells := pc.ascii_trim_whitespace(cells))
    if numbers is None:
        return None
    floats: Floats = numbers.to_numpy(zero_copy_only=False)
    if (abs(floats) < EXACT).sum() + numbers.null_count < len(floats):
        return None
    may_be_codes = not (floats % 1 > 0).any()
    return None if may_be_codes and pc.any(pc.match_like(cells, "0_%")).as_py() else floats


def _cast(cells: Any) -> Any:
    if pc.any(is_unknown := pc.is_in(cells, _UNKNOWN_WORDS)).as_py():
        cells = pc.if_else(is_unknown, None, cells)
    try:
        cells[:20].cast(pa.float64())  # since a cast is slow to fail
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
