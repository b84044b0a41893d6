"""Things worth saying about a column that has been given its type."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyid3.data.cells import Cells
from pyid3.data.numbers import unit_of
from pyid3.data.raw import Caution, Note, RawColumn, Tip
from pyid3.data.schema import Attribute
from pyid3.data.table import Column
from pyid3.errors import listing

_SORTABLE_TIME = re.compile(r"(\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+Z?)?|\d\d:[\d:.]+)")
_NAMES_OF_CLASSES = ("class", "label", "target")
_EXACT = 2.0**53


def overlooked_class(names: list[str]) -> Iterator[Note]:
    """The last column has been taken as the target, for want of one that is named."""
    likely = [name for name in names if name.strip().lower() in _NAMES_OF_CLASSES]
    if likely and names[-1] not in likely:
        yield Caution(
            f"took the last column, {names[-1]!r}, as the class; if that is in {likely[0]!r}, "
            f"give --target {likely[0]}"
        )


def empty_columns(columns: Iterable[Column]) -> Iterator[Note]:
    def is_empty(column: Column) -> bool:
        return not column.take(slice(1)).known.any() and not column.known.any()

    if names := [each.attribute.name for each in columns if is_empty(each)]:
        yield Tip(f"no row has a value for {listing(names)}")


def case_variants(name: str, values: Iterable[object]) -> Iterator[Note]:
    alike = defaultdict(list)
    for value in values:
        alike[" ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())].append(value)
    if variants := [value for group in alike.values() if len(group) > 1 for value in group]:
        yield Caution(
            f"column {name!r} has values that differ only in letter case or spaces, "
            f"and are kept apart: {listing(variants, 6)}"
        )


def never_repeated(cells: Cells) -> Iterator[Note]:
    """A small table cannot show that a column is an identifier, only that it may be."""
    if len(cells.known) >= 6 and cells.counts.max() == 1:
        name = cells.raw.name
        yield Caution(
            f"{name!r} has a different value in every row, so a test on it says nothing of new "
            f"rows; if it is an identifier, leave it out with --ignore {name}"
        )


def counts_rows(numbers: Any) -> bool:
    if len(numbers) < 10 or not abs(numbers[0]) < _EXACT or numbers[1] != numbers[0] + 1:
        return False
    return bool((numbers[1:] == numbers[:-1] + 1).all())


def row_counter(name: str, numbers: Any) -> Iterator[Note]:
    if counts_rows(numbers):
        yield Tip(f"{name!r} just counts the rows; leave it out with --ignore {name}")


def lost_digits(raw: RawColumn, numbers: Any) -> Iterator[Note]:
    if raw.data.dtype.kind == "f" or not (abs(numbers) >= _EXACT).any():
        return
    cells = (str(cell).strip() for cell in raw.factored()[0])
    whole = (int(cell) for cell in cells if re.fullmatch("-?[0-9]{16,300}", cell))
    if rounded := next((each for each in whole if float(each) != each), None):
        yield Caution(
            f"column {raw.name!r} has numbers with too many digits to keep, such as "
            f"{rounded}; if they are codes, use --nominal or --ignore"
        )


def mixed_units(name: str, texts: Iterable[str]) -> Iterator[Note]:
    examples = {unit_of(text): text for text in texts}
    if len(units := [text for unit, text in examples.items() if unit]) > 1:
        yield Caution(
            f"column {name!r} mixes units, as in {listing(units)}, and only the numbers are kept; "
            f"convert them to one unit, or use --nominal {name}"
        )


def misread_by_sql(cells: Cells, attribute: Attribute) -> Iterator[Note]:
    """Standard SQL takes a database's cells as they are stored."""
    known = set(cells.known.tolist())

    def suits(index: int, text: str) -> bool:
        if index not in known or attribute.kind in ("continuous", "duration"):
            return False
        return not attribute.numeric or _SORTABLE_TIME.fullmatch(text) is not None

    texts = ((index, cell) for index, cell in enumerate(cells.levels) if isinstance(cell, str))
    if unsuitable := [text for index, text in texts if not suits(index, text)]:
        yield Tip(
            f"column {attribute.name!r} stores the text {unsuitable[0]!r}; exported SQL needs "
            "real NULLs, real numbers and ISO times in UTC, unless it has --dialect sqlite"
        )
