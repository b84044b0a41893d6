"""The rows of a large delimited file, which Arrow reads a block at a time.

A column of many different plain numbers goes straight to floats. Its text is read again only if
something asks for it.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from pyid3.data.arrow import dictionary_column
from pyid3.data.formats.grid import Top
from pyid3.data.meaning import unknown_words
from pyid3.data.raw import RawColumn
from pyid3.data.schema import EXACT
from pyid3.errors import DataError, check_shape

_BLOCK_BYTES = 2**20
_MANY = 1_000  # different cells in the first block
_UNKNOWN_WORDS = pa.array(sorted(unknown_words(None)))


@dataclass(frozen=True)
class Rows:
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
        numbers: dict[int, list[NDArray[np.float64]]] = {}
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
        column = dictionary_column("", pa.chunked_array(blocks).combine_chunks())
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


def _floats(cells: Any) -> NDArray[np.float64] | None:
    """None unless each cell is unknown or a plain number that is exact, and is no code like 007."""
    if (numbers := _cast(cells)) is None:
        numbers = _cast(cells := pc.ascii_trim_whitespace(cells))
    if numbers is None:
        return None
    floats: NDArray[np.float64] = numbers.to_numpy(zero_copy_only=False)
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
