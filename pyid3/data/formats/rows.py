"""What the formats share: rows of cells, gathered into raw columns within the limits on size."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, TypeVar

from pyid3.data.raw import Declared, Note, RawColumn, RawTable
from pyid3.errors import MAX_CELLS, DataError, check_shape, count_of

T = TypeVar("T")
Line = tuple[int, Sequence[Any]]
LineOf = Callable[[int], int]


@dataclass(frozen=True)
class Layout:
    """Where in a file the table is, and how its bytes are to be read.

    With `header` None one is looked for, except in a `.data` file with a `.names` file beside it.
    A model's column `names` show which line is the header. Its `exact` texts are read as they are,
    although they are padded or look guarded against a spreadsheet. Someone who predicts will
    `keep_all` the rows and columns, even those that seem no part of the table.
    """

    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    table: str | None = None
    query: str | None = None
    exact: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    keep_all: bool = False

    def __post_init__(self) -> None:
        if self.table is not None and self.query is not None:
            raise DataError("give --table or --query, not both")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without their endings, or the Ctrl-Z with which DOS ended a file."""
    lines = re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text.removesuffix("\x1a"))
    return enumerate((line[1] for line in lines), start=1)


def limited(rows: Iterable[T], width: int, source: str) -> Iterator[T]:
    """`rows`, cut short by a refusal as soon as they pass the limits."""
    check_shape(0, width, source)
    remaining = iter(rows)
    yield from islice(remaining, MAX_CELLS // max(width, 1))
    if next(remaining, None):
        check_shape(MAX_CELLS + 1, 1, source)


def check_text_size(text: str, separator: str, width: int, source: str) -> None:
    """Refuse too large a table by counting characters, which is far quicker than reading it.

    Empty lines make the first count too high, and separators within quotes the second.
    """
    if len(text) > MAX_CELLS:
        lines = max(text.count("\n"), text.count("\r"))
        by_separators = text.count(separator) // (width - 1) if width > 1 else lines
        check_shape(min(lines, by_separators) - 1, width, source)


def gathered(lines: Iterable[Line], width: int, source: str) -> tuple[list[RawColumn], LineOf]:
    """The first `width` columns, yet to be named, and what gives a row's line in the file."""
    numbers, rows = [], []
    for number, cells in limited(lines, width, source):
        numbers.append(number)
        rows.append(cells)
    columns = [RawColumn.of("", [row[index] for row in rows]) for index in range(width)]
    return columns, numbers.__getitem__


def numbered(columns: Sequence[RawColumn], where: str) -> list[Note]:
    """Rename the columns that repeat a heading: note, note_2, note_3."""
    taken, seen, notes = {column.name for column in columns}, set(), []
    for column in columns:
        if (name := column.name) in seen:
            column.name = next(new for n in count(2) if (new := f"{name}_{n}") not in taken)
            taken.add(column.name)
            notes.append(Note(f"{where}: {name!r} heads another column, now {column.name!r}"))
        seen.add(name)
    return notes[:3]


def declared_table(
    lines: Iterable[Line], declarations: Sequence[tuple[str, Declared]], source: str
) -> RawTable:
    """The table of a format that declares its columns ahead of the rows."""

    def checked(line: Line) -> Line:
        number, cells = line
        if len(cells) != len(declarations):
            raise DataError(
                f"{source}:{number}: this row has {count_of(len(cells), 'value')}, but "
                f"{len(declarations)} columns are declared; write ? for an unknown value"
            )
        return line

    columns, line_of = gathered(map(checked, lines), len(declarations), source)
    for column, (name, declared) in zip(columns, declarations, strict=True):
        column.name, column.declared = name, declared
    return RawTable(source, columns, len(columns[0].data) if columns else 0, line_of, blanks=())
