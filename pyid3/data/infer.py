"""Giving each column of a raw table its type, to learn from it."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyid3.data import remarks
from pyid3.data.cells import CellReader, Cells
from pyid3.data.detect import are_amounts, holds_amounts, numeric_kind
from pyid3.data.meaning import Value, composed, spelling
from pyid3.data.numbers import has_figures, is_bare
from pyid3.data.raw import (
    Conventions,
    Declared,
    LearningNote,
    Note,
    RawColumn,
    RawTable,
    WarningNote,
)
from pyid3.data.schema import DATE_KINDS, EXACT, NUMERIC_KINDS, Attribute, Kind, held_number, ranked
from pyid3.data.table import Column, Table, check_targets
from pyid3.data.times import DAY, is_standard_time
from pyid3.errors import DataError, listing

# Whole numbers under the first of these names are never amounts. Under the second they may be
# codes, such as a store_id, so they count as identifiers only if they seldom repeat.
_INDEX = re.compile(
    r"(?i)id|index|row[._ ]?(names|id)|unnamed: 0|\.\.\.1|level_0|__index_level_0__|column_1|"
)
KEY_NAME = re.compile(r"(?i:(.*[_ .])?(id|key)|row|obs|no\.?|nr\.?|#)|.*[a-z](Id|ID)")
_CODE = re.compile("[A-Z]{2,5}")

Predicts = Literal["number", "anything"] | None


def infer_table(
    raw: RawTable,
    *,
    target: str | None = None,
    ignore: Collection[str] = (),
    keys: Collection[str] = (),
    nominal: Collection[str] = (),
    numeric: Collection[str] = (),
    conventions: Conventions | None = None,
    predicts: Predicts = None,
    browsing: bool = False,
    alone: bool = True,
) -> Table:
    """Obey the types that `raw` declares, and infer the others.

    The target is the last column unless named. It `predicts` a "number", "anything" that a column
    may hold, or by default classes or a number as its cells suggest.
    The `keys` are kept although they are ignored. For `browsing`, where the user sees and
    picks the columns, numbers are numeric under any name, and what would be refused stays text.
    Unless it is `alone`, the words for unknown may be meant for another table.
    """
    ignore, nominal, numeric = (
        [raw.column(name).name for name in names] for names in (ignore, nominal, numeric)
    )
    if not raw.length or not raw.columns:
        raise DataError(f"{raw.source}: there are no examples to learn from")
    raw.check_named(conventions := conventions or Conventions())
    typer = _Typer(raw, conventions, nominal, numeric, browsing)
    if (target := raw.target if target is None else target) is None:
        typer.notes += remarks.overlooked_class([n for n in raw.names if n not in ignore] or [""])
    target_column = raw.columns[-1] if target is None else raw.column(target)
    if target_column.name in ignore:
        raise DataError(
            f"{raw.source}: {target_column.name!r} is the target and cannot be ignored; "
            "name another with --target"
        )
    try:
        labels = typer.target(target_column, predicts == "number")
    except DataError:
        if predicts != "anything":
            raise
        labels = typer.column(target_column)
    columns = typer.features([c for c in raw.columns if c is not target_column], ignore, keys)
    if alone:
        typer.notes += remarks.unmet_words(conventions, typer.reader)
    return Table(columns, labels, raw.weights, typer.used, tuple(typer.notes))


def infer_columns(
    raw: RawTable, nominal: Collection[str], numeric: Collection[str], conventions: Conventions
) -> tuple[tuple[Column, ...], Conventions, list[Note]]:
    """As `infer_table`, for a table that has no target."""
    typer = _Typer(raw, conventions, nominal, numeric)
    return typer.features(raw.columns), typer.used, typer.notes


def order_column(raw: RawTable, name: str, conventions: Conventions) -> Column:
    """A column that puts the rows in order, and so is numeric even if it looks like a key."""
    return _Typer(raw, conventions).column(raw.column(name))


@dataclass
class _Typer:
    """Types the columns of one table, and gathers what a model must remember of them."""

    raw: RawTable
    conventions: Conventions
    as_nominal: Collection[str] = ()
    as_numeric: Collection[str] = ()
    browsing: bool = False

    def __post_init__(self) -> None:
        self.reader, self.notes = CellReader(self.raw, self.conventions), list(self.raw.notes)
        self.found: defaultdict[str, Any] = defaultdict(tuple)  # by the fields of `Conventions`

    @property
    def used(self) -> Conventions:
        return replace(self.reader.used, **self.found)

    def target(self, raw: RawColumn, is_number: bool) -> Column:
        if raw.name in self.as_numeric:
            column = self.forced_numeric(raw)
        elif raw.name not in self.as_nominal and (is_number or self._holds_amounts(raw)):
            column = self.amounts(raw)
        else:
            column = self.discrete(raw)
        if not column.known.any():
            raise DataError(
                f"{self.raw.source}: the target {raw.name!r} has no known value; try --target"
            )
        check_targets(self.raw, column)
        if unlabelled := int((~column.known).sum()):
            cells = self.reader.cells(raw, column.levels)
            self.notes += remarks.unlabelled(cells, unlabelled, bool(column.levels))
        return column

    def _holds_amounts(self, raw: RawColumn) -> bool:
        if raw.declared and raw.declared.kind in ("discrete", "binary", "ordered", "continuous"):
            return raw.declared.kind == "continuous"
        if (raw := self.reader.settled(raw)).levels is not None:
            return holds_amounts(self.reader.cells(raw))
        numbers = self.reader.numbers(raw, raw.stored_kind)
        are_codes = raw.data.dtype.kind in "iu" and (abs(numbers) >= EXACT).any()
        is_plain = raw.stored_kind == "continuous" and not are_codes
        return is_plain and are_amounts(numbers[~np.isnan(numbers)])

    def amounts(self, raw: RawColumn) -> Column:
        """A numeric target. To take a stray word for unknown would drop its row unasked."""
        if (raw := self.reader.settled(raw)).levels is not None:
            cells = self.reader.cells(raw)
            if (strays := ~cells.readable("continuous") | cells.are_bounds).any():
                word = shlex.quote(str(cells.chosen(strays)[0]))
                raise cells.refusal(
                    strays.argmax(),
                    f"is no number, and the target is numeric; correct it, leave such rows out "
                    f"with --missing {word}, or give --nominal {shlex.quote(raw.name)} for classes",
                )
        return self.numeric(raw, "continuous", is_target=True)

    def features(
        self, raws: list[RawColumn], ignore: Collection[str] = (), keys: Collection[str] = ()
    ) -> tuple[Column, ...]:
        ways = dict.fromkeys(self.as_numeric, self.forced_numeric)
        ways |= dict.fromkeys(self.as_nominal, self.discrete) | dict.fromkeys(keys, self.key)
        columns = []
        for raw in raws:
            if raw.declared == Declared("ignored") or (raw.name in ignore and raw.name not in keys):
                self.found["ignored"] += (raw.name,)
            else:
                columns.append(ways.get(raw.name, self.feature)(raw))
        if empty := [each.attribute.name for each in columns if not each.known.any()]:
            self.notes.append(LearningNote(f"no row has a value for {listing(empty)}"))
        return tuple(columns)

    def feature(self, raw: RawColumn) -> Column:
        """A row's number says where it stood in the file, which is often sorted by class."""
        said = len(self.notes)
        try:
            column = self.column(raw)
        except DataError as refusal:
            if not self.browsing:
                raise
            self.notes[said:] = [WarningNote(f"{refusal}; until then the column is text")]
            return self.discrete(raw, "string")
        if self.browsing or raw.declared or not self._numbers_rows(column):
            return column
        del self.notes[said:]
        advice = f"; if they are amounts, give --numeric {shlex.quote(raw.name)}"
        return self._identifier(raw, advice)

    def _identifier(self, raw: RawColumn, advice: str = "") -> Column:
        text = f"{raw.name!r} looks like an identifier, so its values are not tested"
        self.notes.append(Note(text + advice))
        return self.discrete(raw, "string")

    def _numbers_rows(self, column: Column) -> bool:
        name = column.attribute.name.strip()
        has_no_header = name == "column_1" and all(n.startswith("column_") for n in self.raw.names)
        is_index = _INDEX.fullmatch(name) and not has_no_header
        if column.attribute.kind != "continuous" or not (is_index or KEY_NAME.fullmatch(name)):
            return False
        known = column.data[column.known]
        is_whole = len(known) and (known == np.floor(known)).all()
        return bool(is_whole and (is_index or len(np.unique(known)) > 0.9 * len(known)))

    def column(self, raw: RawColumn) -> Column:
        declared = raw.declared.kind if raw.declared else None
        if declared in ("discrete", "binary", "ordered", "string"):
            return self.discrete(raw, declared)
        if (raw := self.reader.settled(raw, declared or "continuous")).levels is None:
            if raw.data.dtype.kind not in "iu" or not (abs(raw.numbers()) >= EXACT).any():
                return self.numeric(raw, raw.stored_kind)
            raw = raw.as_text()
        cells = self.reader.cells(raw)
        if declared in NUMERIC_KINDS:
            if (unreadable := ~cells.readable(declared)).any():
                raise DataError(
                    f"{cells.place(unreadable.argmax())}: column {raw.name!r} is declared "
                    f"{declared}, but holds {cells.chosen(unreadable)[0]!r}; ? means unknown"
                )
            return self.numeric(raw, declared)
        any_dates = self.conventions.date_order is not None
        if kind := numeric_kind(cells, self.notes, units=not self.browsing, any_dates=any_dates):
            return self.numeric(raw, kind)
        distinct = len(cells.known)
        if distinct >= 19 and 20 <= cells.counts.sum() < 10 * distinct / 9:
            return self._identifier(raw)
        self.notes += remarks.never_repeated(cells)
        return self.discrete(raw)

    def key(self, raw: RawColumn) -> Column:
        """Text is held as a string, since new rows will have keys that these do not."""
        notes, column = list(self.notes), self.column(raw)
        column = column if column.attribute.numeric else self.discrete(raw, "string")
        self.notes = [*notes, Note(f"{raw.name!r} is read by the background, and never tested")]
        return column

    def forced_numeric(self, raw: RawColumn) -> Column:
        if raw.levels is not None:
            cells = self.reader.cells(raw)
            if words := cells.chosen(~cells.readable("continuous")):
                text = f"column {raw.name!r}: took {listing(words)} as unknown"
                self.notes.append(WarningNote(text))
            if any(map(has_figures, words)):
                self.found["forced"] += (raw.name,)
        return self.numeric(raw, "continuous")

    def numeric(self, raw: RawColumn, kind: Any, is_target: bool = False) -> Column:
        name, cells = raw.name, None if raw.levels is None else self.reader.cells(raw)
        bounds = self._bounds(cells) if cells and kind == "continuous" else None
        numbers = self.reader.numbers(raw, kind)
        formatted = _formatted(cells, kind) if cells else []
        if cells:
            self.notes += remarks.overruled(cells, kind, self.reader.decided(cells, kind))
        if kind == "datetime" and not (numbers % DAY > 0).any():
            kind, numbers = "date", numbers / DAY
        if kind == "continuous" and not is_target and remarks.counts_rows(numbers):
            text = f"{name!r} just counts the rows; leave it out with --ignore {name}"
            self.notes.append(LearningNote(text))
        elif kind in DATE_KINDS:
            self.notes += remarks.short_years(name, formatted, self.conventions.last_year)
        if raw.zoned:
            self.found["zoned"] += (name,)
        if formatted:
            self.found["dressed"] += (name,)
        return Column(Attribute(name, kind), numbers, bounds=bounds)

    def _bounds(self, cells: Cells) -> NDArray[np.object_] | None:
        if bounds := cells.learn_bounds():
            self.found["bounds"] += tuple((cells.raw.name, each) for each in bounds)
            index = int(cells.are_bounds.argmax())
            place = held_number(self.reader.decided(cells, "continuous")[index])
            text = f"{cells.raw.name!r} has bounds; {cells.distinct[index]!r} is ranked as {place}"
            self.notes.append(Note(text))
        return self.reader.bounds(cells)

    def discrete(self, raw: RawColumn, kind: Kind | None = None) -> Column:
        declared = raw.declared.values if raw.declared else None
        kind = kind or ("binary" if raw.declared and raw.declared.kind == "binary" else "discrete")
        codes_kept = ("NA",) if kind != "string" and self._has_code_na(raw) else ()
        cells = self.reader.cells(raw, declared or codes_kept)
        if not cells.is_composed:
            self.found["dressed"] += (raw.name,)
        if declared is None:
            levels, codes = ranked(cells.values)
            if kind != "string":
                self.notes += remarks.case_variants(raw.name, levels)
        else:
            missing = self.reader.missing(raw, declared) or ()
            levels = tuple(dict.fromkeys(composed(v) for v in declared if str(v) not in missing))
            codes = np.array(_places(cells, levels))
        if kind == "binary" and len(levels) > 2:
            raise DataError(
                f"{self.raw.source}: {raw.name!r} is declared binary but has more than two "
                "values; declare it discrete"
            )
        attribute = Attribute(raw.name, kind, () if kind == "string" else levels)
        return Column(attribute, cells.by_row(codes, -1), levels)

    def _has_code_na(self, raw: RawColumn) -> bool:
        """Beside EU and APAC, NA is North America, unless the file has it for a missing number."""
        if raw.levels is None or (raw.declared and raw.declared.values):
            return False
        cells = self.reader.cells(raw)
        return (
            "NA" in cells.levels
            and 2 * sum(bool(_CODE.fullmatch(text)) for text in cells.texts) > len(cells.known)
            and not any({*cells.distinct} <= words for words in ({"YES", "NO"}, {"TRUE", "FALSE"}))
            and not self._writes_na_for_numbers
        )

    @cached_property
    def _writes_na_for_numbers(self) -> bool:
        texts = (c for c in self.raw.columns if c.levels or (c.texts and np.isnan(c.data).any()))
        return any(
            cells.mostly(cells.readable(kind))
            for cells in map(self.reader.cells, texts)
            if "NA" in cells.levels
            for kind in ("duration", "datetime")
        )


def _places(cells: Cells, declared: tuple[Value, ...]) -> list[int]:
    positions = {value: index for index, value in enumerate(declared)}
    codes = [positions.get(value, -1) for value in cells.values]
    if -1 in codes:
        spelt = {spelling(value): index for value, index in reversed(positions.items())}
        codes = [positions.get(v, spelt.get(spelling(v), -1)) for v in cells.values]
    if -1 in codes:
        stray = codes.index(-1)
        raise DataError(
            f"{cells.place(stray)}: {cells.values[stray]!r} is not among the "
            f"values declared for {cells.raw.name!r}: {listing(declared, 8)}"
        )
    return codes


def _formatted(cells: Cells, kind: str) -> list[str]:
    """The text that is read as a value of `kind`, but is not in the form that databases read."""
    is_standard = is_bare if kind == "continuous" else is_standard_time
    read = cells.chosen(cells.readable(kind))
    return [cell for cell in read if isinstance(cell, str) and not is_standard(cell)]
