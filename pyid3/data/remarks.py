"""Things worth saying about a table once its columns have their types."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pyid3.data.cells import CellReader, Cells
from pyid3.data.meaning import USUAL_MISSING, composed, unknown_numbers
from pyid3.data.raw import Conventions, Note, RawColumn, WarningNote
from pyid3.data.schema import DATE_KINDS, EXACT
from pyid3.data.times import full_year, short_year
from pyid3.errors import count_of, listing

_NAMES_OF_CLASSES = ("class", "label", "target")


def overlooked_class(names: list[str]) -> Iterator[Note]:
    """The last column has been taken as the target, for want of one that is named."""
    likely = [name for name in names if name.strip().lower() in _NAMES_OF_CLASSES]
    if likely and names[-1] not in likely:
        yield WarningNote(
            f"took the last column, {names[-1]!r}, as the target; if that is in {likely[0]!r}, "
            f"give --target {likely[0]}"
        )


def unlabelled(cells: Cells, count: int, has_classes: bool) -> Iterator[Note]:
    """`count` rows have no target."""
    text = f"left out {count_of(count, 'row')} with no {cells.raw.name!r}"
    words = sorted({*USUAL_MISSING}.intersection(cells.levels).difference(cells.distinct))
    if words and has_classes:
        text += f"; {listing(words)} meant unknown, and would be a class with --missing '?'"
    yield Note(text)


def case_variants(name: str, values: Iterable[object]) -> Iterator[Note]:
    alike = defaultdict(list)
    for value in values:
        alike[" ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())].append(value)
    if variants := [value for group in alike.values() if len(group) > 1 for value in group]:
        yield WarningNote(
            f"column {name!r} has values that differ only in letter case or spaces, "
            f"and are kept apart: {listing(variants, 6)}"
        )


def never_repeated(cells: Cells) -> Iterator[Note]:
    """A small table cannot show that a column is an identifier, only that it may be."""
    if len(cells.known) >= 6 and cells.counts.max() == 1:
        name = cells.raw.name
        yield WarningNote(
            f"{name!r} has a different value in every row, so a test on it says nothing of new "
            f"rows; if it is an identifier, leave it out with --ignore {name}"
        )


def overruled(cells: Cells, kind: str, numbers: Any) -> Iterator[Note]:
    """Some cells could be read, but not by the decimal mark or the date order that was given."""
    if (lost := cells.readable(kind) & np.isnan(numbers)).any():
        flag = "--date-order" if kind in DATE_KINDS else "--decimal"
        found = f"column {cells.raw.name!r} has {listing(cells.chosen(lost))}"
        yield WarningNote(f"{cells.place(lost.argmax())}: {found}, taken as unknown under {flag}")


def counts_rows(numbers: Any) -> bool:
    if len(numbers) < 10 or not abs(numbers[0]) < EXACT or numbers[1] != numbers[0] + 1:
        return False
    return bool((numbers[1:] == numbers[:-1] + 1).all())


def short_years(name: str, texts: Iterable[str], last_year: int | None) -> Iterator[Note]:
    if years := {full_year(n, last_year) for n in set(map(short_year, texts)) if n is not None}:
        span = " to ".join(map(str, sorted({min(years), max(years)})))
        yield Note(f"took the two-digit years of {name!r} as {span}; see --last-year")


def unmet_words(conventions: Conventions, *readers: CellReader) -> Iterator[Note]:
    """The words for unknown that no cell has, in the tables of any of the `readers`."""
    columns = [(reader, raw) for reader in readers for raw in reader.table.columns]
    for entry in (*(conventions.missing or ()), *(conventions.column_missing or ())):
        is_general, own = entry in (conventions.missing or ()), Conventions(column_missing=(entry,))
        if entry not in ("", "?") and not any(
            _has_word(reader, raw, word)
            for reader, raw in columns
            for word in ([entry] if is_general else own.own_words(reader.prefix + raw.name))
        ):
            yield WarningNote(f"--missing {entry!r} matches no cell")


def _has_word(reader: CellReader, raw: RawColumn, word: str) -> bool:
    numbers = unknown_numbers([word])
    if (raw := reader.settled(raw)).levels is None:
        return bool(np.isin(raw.numbers(), numbers).any())
    cells = reader.cells(raw)
    if not {composed(word), *numbers}.isdisjoint(map(composed, cells.levels)):
        return True
    return bool(numbers and np.isin(cells.readings("continuous"), numbers).any())
