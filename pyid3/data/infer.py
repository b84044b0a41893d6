"""Giving each column of a raw table its type, to learn from it."""

import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyid3.data import meaning
from pyid3.data.cells import CellReader, Cells
from pyid3.data.detect import are_amounts, holds_amounts, numeric_kind
from pyid3.data.meaning import DAY, USUAL_MISSING, Value, composed, spelling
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
from pyid3.errors import DataError, count_of, listing

# Whole numbers under the first of these names are never amounts. Under the second they may be
# codes, such as a store_id, so they count as identifiers only if they seldom repeat.
_INDEX = re.compile(
    r"(?i)id|index|row[._ ]?(names|id)|unnamed: 0|\.\.\.1|level_0|__index_level_0__|column_1|"
)
KEY_NAME = re.compile(r"(?i:(.*[_ .])?(id|key)|row|obs|no\.?|nr\.?|#)|.*[a-z](Id|ID)")
_NAMES_OF_CLASSES = ("class", "label", "target")
_CODE = re.compile("[A-Z]{2,5}")

Predicts = Literal["number", "anything"] | None


@dataclass(kw_only=True)
class Roles:
    """What a user says of a table's columns. The `keys` are kept although they are ignored.

    The `target` is the last unless named. It `predicts` a "number", "anything" that a column may
    hold, or by default classes or a number as its cells suggest.
    """

    target: str | None = None
    ignore: Collection[str] = ()
    keys: Collection[str] = ()
    nominal: Collection[str] = ()
    numeric: Collection[str] = ()
    conventions: Conventions = field(default_factory=Conventions)
    predicts: Predicts = None


def infer_table(raw: RawTable, **roles: Any) -> Table:
    table = (typer := Typer(raw, **roles)).table()
    return replace(table, notes=(*table.notes, *unmet_words(typer.conventions, typer.reader)))


@dataclass
class Typer(Roles):
    """Obeys the types that `raw` declares, infers the others, and gathers what a model remembers.

    For `browsing`, where the user sees and picks the columns, numbers are numeric under any name,
    and what would be refused stays text.
    """

    raw: RawTable
    browsing: bool = False
    is_related: bool = False

    def __post_init__(self) -> None:
        self.reader, self.notes = CellReader(self.raw, self.conventions), list(self.raw.notes)
        self.found: defaultdict[str, Any] = defaultdict(tuple)  # by the fields of `Conventions`

    @property
    def used(self) -> Conventions:
        return replace(self.reader.used, **self.found)

    def table(self) -> Table:
        raw = self.raw
        self.ignore, self.nominal, self.numeric = (
            [raw.column(name).name for name in names]
            for names in (self.ignore, self.nominal, self.numeric)
        )
        if not raw.length or not raw.columns:
            raise DataError(f"{raw.source}: there are no examples to learn from")
        raw.check_named(self.conventions)
        target = self._chosen_target()
        try:
            labels = self._labels(target)
        except DataError:
            if self.predicts != "anything":
                raise
            labels = self.column(target)
        columns = self.features([each for each in raw.columns if each is not target])
        return Table(columns, labels, raw.weights, self.used, tuple(self.notes))

    def _chosen_target(self) -> RawColumn:
        name = self.raw.target if self.target is None else self.target
        target = self.raw.columns[-1] if name is None else self.raw.column(name)
        if target.name in self.ignore:
            raise DataError(
                f"{self.raw.source}: {target.name!r} is the target and cannot be ignored; "
                "name another with --target"
            )
        kept = (each for each in self.raw.names if each not in self.ignore)
        likely = [each for each in kept if each.strip().lower() in _NAMES_OF_CLASSES]
        if name is None and likely and target.name not in likely:
            doubt = f"if that is in {likely[0]!r}, give --target {likely[0]}"
            self._warn(f"took the last column, {target.name!r}, as the target; {doubt}")
        return target

    def _warn(self, text: str) -> None:
        self.notes.append(WarningNote(text))

    def _labels(self, raw: RawColumn) -> Column:
        is_number = self.predicts == "number"
        if raw.name in self.numeric:
            column = self._forced_numeric(raw)
        elif raw.name not in self.nominal and (is_number or self._holds_amounts(raw)):
            column = self._amounts(raw)
        else:
            column = self._discrete(raw)
        if not column.known.any():
            what = "plain number" if raw.name in self.numeric else "known value"
            raise DataError(
                f"{self.raw.source}: the target {raw.name!r} has no {what}; try --target"
            )
        check_targets(self.raw, column)
        if (unlabelled := int((~column.known).sum())) and self.predicts != "anything":
            cells = self.reader.cells(raw, column.levels)
            text = f"left out {count_of(unlabelled, 'row')} with no {raw.name!r}"
            words = sorted({*USUAL_MISSING}.intersection(cells.levels).difference(cells.distinct))
            if words and column.levels:
                text += f"; {listing(words)} meant unknown, and would be a class with --missing '?'"
            self.notes.append(Note(text))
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

    def _amounts(self, raw: RawColumn) -> Column:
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
        return self._numeric(raw, "continuous", is_target=True)

    def features(self, raws: list[RawColumn]) -> tuple[Column, ...]:
        ways = dict.fromkeys(self.numeric, self._forced_numeric)
        ways |= dict.fromkeys(self.nominal, self._discrete) | dict.fromkeys(self.keys, self._key)
        columns, left_out = [], {*self.ignore} - {*self.keys}
        for raw in raws:
            if raw.declared == Declared("ignored") or raw.name in left_out:
                self.found["ignored"] += (raw.name,)
            else:
                columns.append(ways.get(raw.name, self._feature)(raw))
                if raw.name in self.nominal:
                    self.found["nominal"] += (raw.name,)
        if empty := [each.attribute.name for each in columns if not each.known.any()]:
            self.notes.append(LearningNote(f"no row has a value for {listing(empty)}"))
        return tuple(columns)

    def _feature(self, raw: RawColumn) -> Column:
        """A row's number says where it stood in the file, which is often sorted by class."""
        said = len(self.notes)
        try:
            column = self.column(raw)
        except DataError as refusal:
            if not self.browsing:
                raise
            self.notes[said:] = [WarningNote(f"{refusal}; until then the column is text")]
            return self._discrete(raw, "string")
        if self.browsing or raw.declared or not self._numbers_rows(column):
            return column
        del self.notes[said:]
        advice = f"; if they are amounts, give --numeric {shlex.quote(raw.name)}"
        return self._identifier(raw, advice)

    def _identifier(self, raw: RawColumn, advice: str = "") -> Column:
        text = f"{raw.name!r} looks like an identifier, so its values are not tested"
        self.notes.append(Note(text + advice))
        return self._discrete(raw, "string")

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
            return self._discrete(raw, declared)
        if (raw := self.reader.settled(raw, declared or "continuous")).levels is None:
            if raw.data.dtype.kind not in "iu" or not (abs(raw.numbers()) >= EXACT).any():
                return self._numeric(raw, raw.stored_kind)
            raw = raw.as_text()
        cells = self.reader.cells(raw)
        if declared in NUMERIC_KINDS:
            if (unreadable := ~cells.readable(declared)).any():
                raise DataError(
                    f"{cells.place(unreadable.argmax())}: column {raw.name!r} is declared "
                    f"{declared}, but holds {cells.chosen(unreadable)[0]!r}; ? means unknown"
                )
            return self._numeric(raw, declared)
        any_dates = self.conventions.date_order is not None
        if kind := numeric_kind(cells, self.notes, units=not self.browsing, any_dates=any_dates):
            return self._numeric(raw, kind)
        distinct = len(cells.known)
        if distinct >= 19 and 20 <= cells.counts.sum() < 10 * distinct / 9:
            return self._identifier(raw)
        # A small table can only suggest that. New rows do share the rows of a related one.
        if distinct >= 6 and cells.counts.max() == 1 and not self.is_related:
            self._warn(
                f"{raw.name!r} has a different value in every row, so a test on it says nothing of "
                f"new rows; if it is an identifier, leave it out with --ignore {raw.name}"
            )
        return self._discrete(raw)

    def _key(self, raw: RawColumn) -> Column:
        """Text is held as a string, since new rows will have keys that these do not."""
        notes, column = list(self.notes), self.column(raw)
        column = column if column.attribute.numeric else self._discrete(raw, "string")
        self.notes = [*notes, Note(f"{raw.name!r} is read by the background, and never tested")]
        return column

    def _forced_numeric(self, raw: RawColumn) -> Column:
        if raw.levels is not None:
            cells = self.reader.cells(raw)
            if words := cells.chosen(~cells.readable("continuous")):
                self._warn(f"column {raw.name!r}: took {listing(words)} as unknown")
            if any(map(meaning.has_figures, words)):
                self.found["forced"] += (raw.name,)
        return self._numeric(raw, "continuous")

    def _numeric(self, raw: RawColumn, kind: Any, is_target: bool = False) -> Column:
        name, cells = raw.name, None if raw.levels is None else self.reader.cells(raw)
        bounds = self._bounds(cells) if cells and kind == "continuous" else None
        numbers = self.reader.numbers(raw, kind)
        formatted = _formatted(cells, kind) if cells else []
        if cells:
            self._note_overruled(cells, kind)
        if kind == "datetime" and not (numbers % DAY > 0).any():
            kind, numbers = "date", numbers / DAY
        if kind == "continuous" and not is_target and counts_rows(numbers):
            text = f"{name!r} just counts the rows; leave it out with --ignore {name}"
            self.notes.append(LearningNote(text))
        elif kind in DATE_KINDS:
            self._note_short_years(name, formatted)
        if raw.zoned:
            self.found["zoned"] += (name,)
        if formatted:
            self.found["dressed"] += (name,)
        return Column(Attribute(name, kind), numbers, bounds=bounds)

    def _note_overruled(self, cells: Cells, kind: str) -> None:
        """Some cells can be read, but not by the decimal mark or the date order that was given."""
        if (lost := cells.readable(kind) & np.isnan(self.reader.decided(cells, kind))).any():
            flag = "--date-order" if kind in DATE_KINDS else "--decimal"
            found = f"column {cells.raw.name!r} has {listing(cells.chosen(lost))}"
            self._warn(f"{cells.place(lost.argmax())}: {found}, taken as unknown under {flag}")

    def _note_short_years(self, name: str, texts: list[str]) -> None:
        short = (each for each in set(map(meaning.short_year, texts)) if each is not None)
        if years := {meaning.full_year(each, self.conventions.last_year) for each in short}:
            span = " to ".join(map(str, sorted({min(years), max(years)})))
            self.notes += [Note(f"took the two-digit years of {name!r} as {span}; see --last-year")]

    def _bounds(self, cells: Cells) -> NDArray[np.object_] | None:
        if bounds := cells.learn_bounds():
            self.found["bounds"] += tuple((cells.raw.name, each) for each in bounds)
            index = int(cells.are_bounds.argmax())
            place = held_number(self.reader.decided(cells, "continuous")[index])
            text = f"{cells.raw.name!r} has bounds; {cells.distinct[index]!r} is ranked as {place}"
            self.notes.append(Note(text))
        return self.reader.bounds(cells)

    def _discrete(self, raw: RawColumn, kind: Kind | None = None) -> Column:
        declared = raw.declared.values if raw.declared else None
        kind = kind or ("binary" if raw.declared and raw.declared.kind == "binary" else "discrete")
        codes_kept = ("NA",) if kind != "string" and self._has_code_na(raw) else ()
        cells = self.reader.cells(raw, declared or codes_kept)
        if not cells.is_composed:
            self.found["dressed"] += (raw.name,)
        if declared is None:
            levels, codes = ranked(cells.values)
            if kind != "string":
                self.notes += _case_variants(raw.name, levels)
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
    is_standard = meaning.is_bare if kind == "continuous" else meaning.is_standard_time
    read = cells.chosen(cells.readable(kind))
    return [cell for cell in read if isinstance(cell, str) and not is_standard(cell)]


def _case_variants(name: str, values: Iterable[object]) -> Iterator[Note]:
    alike = defaultdict(list)
    for value in values:
        alike[" ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())].append(value)
    if variants := [value for group in alike.values() if len(group) > 1 for value in group]:
        yield WarningNote(
            f"column {name!r} has values that differ only in letter case or spaces, "
            f"and are kept apart: {listing(variants, 6)}"
        )


def counts_rows(numbers: Any) -> bool:
    if len(numbers) < 10 or not abs(numbers[0]) < EXACT or numbers[1] != numbers[0] + 1:
        return False
    return bool((numbers[1:] == numbers[:-1] + 1).all())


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
    numbers = meaning.unknown_numbers([word])
    if (raw := reader.settled(raw)).levels is None:
        return bool(np.isin(raw.numbers(), numbers).any())
    cells = reader.cells(raw)
    if not {composed(word), *numbers}.isdisjoint(map(composed, cells.levels)):
        return True
    return bool(numbers and np.isin(cells.readings("continuous"), numbers).any())
