"""Giving each column of a raw table its type, to learn from it."""

import math
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import time, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from pyid3.data import remarks
from pyid3.data.cells import CellReader, Cells, plural
from pyid3.data.meaning import Value, as_value, composed, readings, spelling, unknown_numbers
from pyid3.data.numbers import has_figures, is_bare, is_plain, unit_of
from pyid3.data.raw import Conventions, Declared, Note, RawColumn, RawTable, WarningNote
from pyid3.data.schema import (
    DATE_KINDS,
    NOMINAL_KINDS,
    NUMERIC_KINDS,
    Attribute,
    Kind,
    held_number,
    ranked,
)
from pyid3.data.table import Column, Table
from pyid3.data.times import DAY, is_iso_date, is_period, is_standard_time, span_seconds
from pyid3.errors import MAX_CLASSES, DataError, listing

# Words in a numeric column are strays if they are this rare and of this few kinds.
_STRAY_SHARE, _STRAY_KINDS = 0.2, 5
_SCALE_STEPS = 10  # so few different cells may be the answers to a survey's question
_SAMPLE = 24
_EXACT = 2**53

# Whole numbers under the first of these names are never amounts. Under the second they may be
# codes, such as a store_id, so they count as identifiers only if they seldom repeat.
_INDEX = re.compile(
    r"(?i)id|index|row[._ ]?(names|id)|unnamed: 0|\.\.\.1|level_0|__index_level_0__|column_1|"
)
_KEY = re.compile(r"(?i:(.*[_ .])?(id|key)|row|obs|no\.?|nr\.?|#)|.*[a-z](Id|ID)")
_CODE = re.compile("[A-Z]{2,5}")


class UnmetWord(WarningNote):
    """A word for unknown that no cell of the table has."""


def infer_table(
    raw: RawTable,
    *,
    target: str | None = None,
    ignore: Collection[str] = (),
    keys: Collection[str] = (),
    nominal: Collection[str] = (),
    numeric: Collection[str] = (),
    conventions: Conventions | None = None,
    any_target: bool = False,
    browsing: bool = False,
) -> Table:
    """Obey the types that `raw` declares, and infer the others.

    The target is the last column unless named. With `any_target` it need not hold classes.
    The `keys` are kept although they are ignored. For `browsing`, where the user sees and
    picks the columns, numbers are numeric under any name, and what would be refused stays text.
    """
    ignore, nominal, numeric = (
        [raw.column(name).name for name in names] for names in (ignore, nominal, numeric)
    )
    if not raw.length or not raw.columns:
        raise DataError(f"{raw.source}: there are no examples to learn from")
    raw.check_named(conventions := conventions or Conventions())
    typist = _Typist(raw, conventions, browsing)
    if target is None and raw.target is None:
        typist.notes += remarks.overlooked_class([n for n in raw.names if n not in ignore] or [""])
    target = raw.target if target is None else target
    target_column = raw.columns[-1] if target is None else raw.column(target)
    if target_column.name in ignore:
        raise DataError(
            f"{raw.source}: {target_column.name!r} is the target and cannot be ignored; "
            "name another with --target"
        )
    try:
        labels = typist.target(target_column, target_column.name in nominal)
    except DataError:
        if not any_target:
            raise
        labels = typist.column(target_column)
    others = [column for column in raw.columns if column is not target_column]
    columns, used = typist.columns(others, ignore, keys, nominal, numeric)
    notes = (*raw.notes, *typist.notes, *unmet_words(conventions, typist.reader))
    return Table(columns, labels, raw.weights, used, notes)


def unmet_words(conventions: Conventions, *readers: CellReader) -> Iterator[Note]:
    columns = [(reader, raw) for reader in readers for raw in reader.table.columns]
    for entry in (*(conventions.missing or ()), *(conventions.column_missing or ())):
        is_general, own = entry in (conventions.missing or ()), Conventions(column_missing=(entry,))
        if entry not in ("", "?") and not any(
            _has_word(reader, raw, word)
            for reader, raw in columns
            for word in ([entry] if is_general else own.own_words(reader.prefix + raw.name))
        ):
            yield UnmetWord(f"--missing {entry!r} matches no cell")


def _has_word(reader: CellReader, raw: RawColumn, word: str) -> bool:
    numbers = unknown_numbers([word])
    if (raw := reader.settled(raw)).levels is None:
        return bool(np.isin(raw.numbers(), numbers).any())
    cells = reader.cells(raw)
    if not {composed(word), *numbers}.isdisjoint(map(composed, cells.levels)):
        return True
    return bool(numbers and np.isin(cells.readings("continuous"), numbers).any())


def infer_columns(
    raw: RawTable, nominal: Collection[str], numeric: Collection[str], conventions: Conventions
) -> tuple[tuple[Column, ...], Conventions, list[Note]]:
    """As `infer_table`, for a table that has no target."""
    typist = _Typist(raw, conventions)
    return *typist.columns(raw.columns, (), (), nominal, numeric), [*raw.notes, *typist.notes]


class _Typist:
    def __init__(self, raw: RawTable, conventions: Conventions, browsing: bool = False) -> None:
        self.raw, self.browsing = raw, browsing
        self.reader = CellReader(raw, conventions, Conventions())
        self.notes: list[Note] = []
        self.zoned: list[str] = []
        self.dressed: list[str] = []
        self.forced: list[str] = []
        self.bounds: list[tuple[str, str]] = []

    def columns(
        self,
        raws: list[RawColumn],
        ignore: Collection[str],
        keys: Collection[str],
        nominal: Collection[str],
        numeric: Collection[str],
    ) -> tuple[tuple[Column, ...], Conventions]:
        """The columns that are kept, and the conventions by which they were read."""
        overrides = dict.fromkeys(numeric, self.forced_numeric)
        overrides |= dict.fromkeys(nominal, self.discrete) | dict.fromkeys(keys, self.key)
        left_out = set(ignore) - set(keys)
        ignored = [c.name for c in raws if c.name in left_out or c.declared == Declared("ignored")]
        columns = [overrides.get(c.name, self.feature)(c) for c in raws if c.name not in ignored]
        self.notes += remarks.empty_columns(columns)
        return tuple(columns), replace(
            self.reader.used,
            zoned=tuple(self.zoned) or None,
            dressed=tuple(self.dressed) or None,
            ignored=tuple(ignored) or None,
            forced=tuple(self.forced) or None,
            bounds=tuple(self.bounds) or None,
        )

    def target(self, raw: RawColumn, is_nominal: bool) -> Column:
        column = self.discrete(raw)
        name, source = repr(raw.name), self.raw.source
        unlabelled = int((~column.known).sum())
        if unlabelled == self.raw.length:
            raise DataError(f"{source}: the target {name} has no known value; try --target")
        if not is_nominal and not (raw.declared and raw.declared.kind in NOMINAL_KINDS):
            self._check_not_continuous(raw)
        if len(column.levels) > MAX_CLASSES:
            raise DataError(
                f"{source}: pyid3 is limited to {MAX_CLASSES:,} classes, and the target {name} "
                f"has {len(column.levels):,}; choose the right column with --target"
            )
        if unlabelled:
            self.notes += remarks.unlabelled(self.reader.cells(raw, column.levels), unlabelled)
        return column

    def _check_not_continuous(self, raw: RawColumn) -> None:
        cells = self.reader.cells(raw)
        distinct, rows = len(cells.known), int(cells.counts.sum())
        if distinct < 4 or not cells.readable("continuous").all() or cells.are_bounds.any():
            return
        numbers = np.fmax.reduce(cells.readings("continuous"), axis=1)
        fractional = bool((numbers != np.floor(numbers)).any())
        problem = f"the target {raw.name!r} looks continuous, with {distinct:,} different numbers"
        if fractional and (distinct > 20 or 2 * distinct > rows):
            raise DataError(
                f"{self.raw.source}: {problem}, but a tree predicts classes; choose another with "
                f"--target, group the numbers into bands, or insist with --nominal {raw.name}"
            )
        if fractional or distinct > 20 or 2 * distinct > rows:
            numbered = not fractional and np.ptp(numbers) == distinct - 1  # as classes often are
            text = f"{problem}; each is taken as a class, so group amounts into bands"
            self.notes.append(Note(text) if numbered else WarningNote(text))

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
        self.notes[said:] = [
            Note(
                f"{raw.name!r} looks like an identifier, so its values are not tested; "
                f"if they are amounts, give --numeric {shlex.quote(raw.name)}"
            )
        ]
        return self.discrete(raw, "string")

    def _numbers_rows(self, column: Column) -> bool:
        name = column.attribute.name.strip()
        has_no_header = name == "column_1" and all(n.startswith("column_") for n in self.raw.names)
        is_index = _INDEX.fullmatch(name) and not has_no_header
        if column.attribute.kind != "continuous" or not (is_index or _KEY.fullmatch(name)):
            return False
        known = column.data[column.known]
        is_whole = len(known) and (known == np.floor(known)).all()
        return bool(is_whole and (is_index or len(np.unique(known)) > 0.9 * len(known)))

    def column(self, raw: RawColumn) -> Column:
        declared = raw.declared.kind if raw.declared else None
        if declared in ("discrete", "binary", "ordered", "string"):
            return self.discrete(raw, declared)
        if (raw := self.reader.settled(raw, declared or "continuous")).levels is None:
            if raw.data.dtype.kind not in "iu" or not (abs(raw.numbers()) >= _EXACT).any():
                return self.numeric(raw, raw.stored_kind)
            raw = raw.as_text()
        cells = self.reader.cells(raw)
        if declared in NUMERIC_KINDS:
            self._check_all_readable(cells, declared)
            return self.numeric(raw, declared)
        if (
            kind := self._kind_of_text(cells)
            if raw.literal and cells.distinct
            else self._kind(cells)
        ):
            advice = ", or give --numeric or --nominal" * (kind == "continuous")
            self.reader.check(cells, kind, advice)
            self._check_one_unit(cells)
            return self.numeric(raw, kind)
        distinct = len(cells.known)
        if distinct >= 19 and 20 <= cells.counts.sum() < 10 * distinct / 9:
            self.notes.append(
                Note(f"{raw.name!r} looks like an identifier, so its values are not tested")
            )
            return self.discrete(raw, "string")
        self.notes += remarks.never_repeated(cells)
        return self.discrete(raw)

    def key(self, raw: RawColumn) -> Column:
        """Text is held as a string, since new rows will have keys that these do not."""
        notes, column = list(self.notes), self.column(raw)
        column = column if column.attribute.numeric else self.discrete(raw, "string")
        self.notes = [*notes, Note(f"{raw.name!r} is read by the background, and never tested")]
        return column

    def _kind(self, cells: Cells) -> Kind | None:
        """The numeric kind that the cells of a column have, if any."""
        if sign := _sign_of_codes(cells):
            self.notes.append(
                Note(
                    f"{cells.raw.name!r} has {sign}, so it is taken as codes; "
                    f"if they are amounts, give --numeric {cells.raw.name}"
                )
            )
            return None
        has_durations = any(issubclass(each, timedelta) for each in set(map(type, cells.distinct)))
        if not has_durations and self._mostly(cells, "continuous"):
            return "continuous"
        if self._holds_dates(cells):
            return "datetime"
        spans = has_durations or _mostly_spans(cells)
        return _span_kind(cells) if spans and self._mostly(cells, "duration") else None

    def _holds_dates(self, cells: Cells) -> bool:
        # Among other text, 2010-11 is more likely a season than a month.
        has_periods = any(map(is_period, cells.distinct[:_SAMPLE]))
        return _all_are(cells, "datetime") if has_periods else self._mostly(cells, "datetime")

    def _kind_of_text(self, cells: Cells) -> Kind | None:
        """As `_kind`, for text that was stored as text on purpose."""
        name = cells.raw.name
        if not re.search("[0-9]", together := "".join(cells.texts)):
            return None
        had_to_be_text = not self.browsing and (unit_of(together) or cells.are_bounds.any())
        if had_to_be_text and self._mostly(cells, "continuous"):
            return "continuous"
        if (self.reader.given.date_order or _has_only_iso_dates(cells)) and self._holds_dates(
            cells
        ):
            return "datetime"
        if _all_are(cells, "datetime"):
            self.notes.append(
                WarningNote(
                    f"{name!r} stores dates as text, so they are not ordered; "
                    "convert them, or give --date-order"
                )
            )
        elif not any(math.isnan(span_seconds(text)) for text in cells.texts):
            return _span_kind(cells)
        elif len(cells.known) > 10 and all(map(is_plain, cells.texts)):
            self.notes.append(
                WarningNote(
                    f"{name!r} stores numbers as text, so they are not ordered; see --numeric"
                )
            )
        return None

    def forced_numeric(self, raw: RawColumn) -> Column:
        if raw.levels is not None:
            cells = self.reader.cells(raw)
            if words := cells.chosen(~cells.readable("continuous")):
                self.notes.append(
                    WarningNote(f"column {raw.name!r}: took {listing(words)} as unknown")
                )
            self.forced += [raw.name] * any(map(has_figures, words))
        return self.numeric(raw, "continuous")

    def _check_one_unit(self, cells: Cells) -> None:
        """Beside 5%, a bare 0.07 is a share too, but a bare 7 may be either."""
        if not unit_of("".join(cells.texts)):
            return
        sizes = np.abs(np.fmin.reduce(cells.readings("continuous"), axis=1))
        units = {unit_of(str(cells.distinct[n])): n for n in np.flatnonzero(sizes > 0).tolist()}
        large = np.flatnonzero(sizes > 1).tolist() if "%" in units else []
        bare = [n for n in large if not unit_of(str(cells.distinct[n]))]
        if len(unlike := [*(n for unit, n in units.items() if unit), *bare]) > 1:
            raise self.reader.refusal(
                cells,
                unlike[1],
                f"is in another unit than {cells.distinct[unlike[0]]!r}; convert them to one, "
                "or give --nominal, or --numeric to take the numbers as they are",
            )

    def _check_all_readable(self, cells: Cells, kind: str) -> None:
        unreadable = ~cells.readable(kind)
        if unreadable.any():
            raise DataError(
                f"{self.reader.place(cells, int(unreadable.argmax()))}: column {cells.raw.name!r} "
                f"is declared {kind}, but holds {cells.chosen(unreadable)[0]!r}; ? means unknown"
            )

    def _mostly(self, cells: Cells, kind: str) -> bool:
        """Whether the cells are of this kind apart from a few strays, which are named."""
        sample = [readings(cell, kind) for cell in cells.distinct[:_SAMPLE]]
        if sample and np.isnan(sample).all():
            return False
        strays = ~cells.readable(kind)
        exact = ~strays & ~cells.are_bounds if kind == "continuous" else ~strays
        if not strays.any():
            return bool(exact.any() or not sample)  # bounds alone, as in <30 and >30, name bands
        if exact.sum() <= 3:  # such as 1, 2, 3 and "more"
            return False
        if kind == "continuous" and len(cells.known) <= _SCALE_STEPS:
            has_bounds = exact.sum() < (~strays).sum()
            if has_bounds or any(map(has_figures, cells.chosen(strays))):  # never, 1, 2, 3-5, 6+
                return False
        share = cells.counts[strays].sum() / cells.counts.sum()
        if share >= 0.5:
            return False
        where = self.reader.place(cells, int(strays.argmax()))
        found = (
            f"{where}: column {cells.raw.name!r} is mostly {plural(kind)}, "
            f"but also has {listing(cells.chosen(strays))}"
        )
        if share <= _STRAY_SHARE and strays.sum() <= _STRAY_KINDS:
            self.notes.append(
                WarningNote(f"{found}, taken as unknown; --nominal keeps all as text")
            )
            return True
        remedy = "--numeric" if kind == "continuous" else "--missing"
        self.notes.append(WarningNote(f"{found}, so all is taken as text; see {remedy}"))
        return False

    def numeric(self, raw: RawColumn, kind: Any) -> Column:
        if kind == "continuous" and raw.levels is not None:
            self._place_bounds(raw)
        numbers = self.reader.numbers(raw, kind)
        if kind == "datetime" and not (numbers % DAY > 0).any():
            kind, numbers = "date", numbers / DAY
        dressed = [] if raw.levels is None else _dressed(self.reader.cells(raw), kind)
        if kind == "continuous":
            self.notes += remarks.row_counter(raw.name, numbers)
        elif kind in DATE_KINDS:
            self.notes += remarks.short_years(raw.name, dressed, self.reader.given.last_year)
        self.zoned += [raw.name] * raw.zoned
        self.dressed += [raw.name] * bool(dressed)
        return Column(Attribute(raw.name, kind), numbers)

    def _place_bounds(self, raw: RawColumn) -> None:
        if bounds := self.reader.learn_bounds(self.reader.cells(raw)):
            self.bounds += [(raw.name, each) for each in bounds]
            cells = self.reader.cells(raw)
            index = int(cells.are_bounds.argmax())
            place = held_number(self.reader.decided(cells, "continuous")[index])
            self.notes.append(
                Note(f"{raw.name!r} has bounds; {cells.distinct[index]!r} is ranked as {place}")
            )

    def discrete(self, raw: RawColumn, kind: Kind | None = None) -> Column:
        declared = raw.declared.values if raw.declared else None
        if kind is None:
            kind = "binary" if raw.declared and raw.declared.kind == "binary" else "discrete"
        codes_kept = ("NA",) if kind != "string" and self._has_code_na(raw) else ()
        cells = self.reader.cells(raw, declared or codes_kept)
        self.dressed += [raw.name] * (not cells.is_composed)
        if declared is None:
            levels, codes = ranked(cells.values)
            if kind != "string":
                self.notes += remarks.case_variants(raw.name, levels)
        else:
            missing = self.reader.missing(raw, declared) or ()
            levels = tuple(dict.fromkeys(composed(v) for v in declared if str(v) not in missing))
            codes = np.array(self._places(cells, levels))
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
        def does(cells: Cells) -> bool:
            kinds = ("duration", "datetime") if "NA" in cells.levels and cells.distinct else ()
            return any(
                2 * cells.counts[cells.readable(k)].sum() > cells.counts.sum() for k in kinds
            )

        texts = (c for c in self.raw.columns if c.levels or (c.texts and np.isnan(c.data).any()))
        return any(does(self.reader.cells(raw)) for raw in texts)

    def _places(self, cells: Cells, declared: tuple[Value, ...]) -> list[int]:
        positions = {value: index for index, value in enumerate(declared)}
        codes = [positions.get(value, -1) for value in cells.values]
        if -1 in codes:
            spelt = {spelling(value): index for value, index in reversed(positions.items())}
            codes = [positions.get(v, spelt.get(spelling(v), -1)) for v in cells.values]
        if -1 in codes:
            stray = codes.index(-1)
            raise DataError(
                f"{self.reader.place(cells, stray)}: {cells.values[stray]!r} is not among the "
                f"values declared for {cells.raw.name!r}: {listing(declared, 8)}"
            )
        return codes


def _all_are(cells: Cells, kind: str) -> bool:
    return not np.isnan(readings(cells.distinct[0], kind)).all() and bool(
        cells.readable(kind).all()
    )


def _has_only_iso_dates(cells: Cells) -> bool:
    """Whether there are dates, and none of them leaves the order of day and month in doubt."""

    def is_iso(text: str) -> bool:
        return is_iso_date(text) or is_period(text)

    if not any(map(is_iso, cells.texts[:_SAMPLE])):
        return False
    return all(map(is_iso, cells.chosen(cells.readable("datetime"))))


def _sign_of_codes(cells: Cells) -> str | None:
    if code := _padded_code(cells):
        return f"leading zeros, as in {code}"
    long = [cell for cell in cells.distinct if len(str(cell)) > 15]
    if not long or not all(isinstance(value, int) for value in cells.values):
        return None
    rounded = (value for value in map(as_value, long) if readings(value, "continuous")[0] != value)
    return next((f"more digits than a number keeps, as in {each}" for each in rounded), None)


def _padded_code(cells: Cells) -> str | None:
    """A cell such as 007. Two digits such as 07 may be a month, unless there is a 7 as well."""
    if not all(text.isascii() and text.isdigit() for text in cells.texts):
        return None
    short = {str(cell) for cell in cells.distinct if len(str(cell)) == 1}
    padded = (text for text in cells.texts if text[0] == "0" and text != "0")
    return next((text for text in padded if len(text) > 2 or text[1] in short), None)


def _mostly_spans(cells: Cells) -> bool:
    sample = np.array([span_seconds(cell) for cell in cells.distinct[:_SAMPLE]])
    return bool(np.isnan(sample).mean() < 0.5)


def _span_kind(cells: Cells) -> Kind:
    """Clock times within one day are times of day, and anything else is a duration."""
    known = cells.chosen(cells.readable("duration"))
    clocks = all(isinstance(c, time) or (isinstance(c, str) and "day" not in c) for c in known)
    seconds = cells.readings("duration")
    return "time" if clocks and not ((seconds < 0) | (seconds >= DAY)).any() else "duration"


def _dressed(cells: Cells, kind: str) -> list[str]:
    """The text that is read as a value of `kind`, but is not in the form that databases read."""
    is_standard = is_bare if kind == "continuous" else is_standard_time
    read = cells.chosen(cells.readable("datetime" if kind == "date" else kind))
    return [cell for cell in read if isinstance(cell, str) and not is_standard(cell)]
