"""Telling from its cells whether a column holds numbers, dates or times."""

import math
import re
from datetime import time, timedelta

import numpy as np

from pyid3.data import meaning
from pyid3.data.cells import SAMPLE, Cells, plural
from pyid3.data.meaning import DAY, as_value, is_period, readings, span_seconds, unit_of
from pyid3.data.raw import Note, WarningNote
from pyid3.data.schema import Floats, Kind
from pyid3.errors import listing

# Words in a numeric column are strays if they are this rare and of this few kinds.
_STRAY_SHARE, _STRAY_KINDS = 0.2, 5
_SCALE_STEPS = 10  # so few different cells may be the answers to a survey's question
MOST_CLASSES = 20  # more different whole numbers in a target are amounts


def numeric_kind(cells: Cells, notes: list[Note], *, units: bool, any_dates: bool) -> Kind | None:
    """The numeric kind that the cells have, if any. Doubts are added to `notes`.

    Text that was stored as text on purpose is numeric only if it could not have been stored
    otherwise, as with bounds and `units`, or if it is ISO dates or, with `any_dates`, others.
    """
    is_text = cells.raw.literal and cells.distinct
    if kind := _kind_of_text(cells, notes, units, any_dates) if is_text else _kind(cells, notes):
        cells.check(kind, ", or give --numeric or --nominal" * (kind == "continuous"))
        _check_one_unit(cells)
    return kind


def holds_amounts(cells: Cells) -> bool:
    """Whether a target is mostly numbers, and those are no classes."""
    exact = cells.readable("continuous") & ~cells.are_bounds
    if not cells.mostly(exact) or _sign_of_codes(cells):
        return False
    numbers = np.fmax.reduce(cells.readings("continuous")[exact], axis=1)
    return are_amounts(np.repeat(numbers, cells.counts[exact]))


def are_amounts(numbers: Floats) -> bool:
    """A small table may have few numbers, yet seldom repeat one. But classes are often numbered."""
    distinct = np.unique(numbers)
    if len(distinct) > MOST_CLASSES or (distinct != np.floor(distinct)).any():
        return True
    seldom_repeat = len(distinct) >= 4 and 2 * len(distinct) > len(numbers)
    return bool(seldom_repeat and np.ptp(distinct) >= len(distinct))


def _kind(cells: Cells, notes: list[Note]) -> Kind | None:
    if sign := _sign_of_codes(cells):
        advice = f"if they are amounts, give --numeric {cells.raw.name}"
        notes.append(Note(f"{cells.raw.name!r} has {sign}, so it is taken as codes; {advice}"))
        return None
    has_durations = any(issubclass(each, timedelta) for each in set(map(type, cells.distinct)))
    if not has_durations and _mostly(cells, "continuous", notes):
        return "continuous"
    if _holds_dates(cells, notes):
        return "datetime"
    spans = has_durations or np.isnan([*map(span_seconds, cells.distinct[:SAMPLE])]).mean() < 0.5
    return _span_kind(cells) if spans and _mostly(cells, "duration", notes) else None


def _kind_of_text(cells: Cells, notes: list[Note], units: bool, any_dates: bool) -> Kind | None:
    if not re.search("[0-9]", cells.joined):
        return None
    had_to_be_text = units and (unit_of(cells.joined) or cells.are_bounds.any())
    if had_to_be_text and _mostly(cells, "continuous", notes):
        return "continuous"
    if (any_dates or _has_only_iso_dates(cells)) and _holds_dates(cells, notes):
        return "datetime"
    stores, as_text = f"{cells.raw.name!r} stores", "as text, so they are not ordered"
    if _all_dates(cells):
        notes.append(WarningNote(f"{stores} dates {as_text}; convert them, or give --date-order"))
    elif not any(math.isnan(span_seconds(text)) for text in cells.texts):
        return _span_kind(cells)
    elif len(cells.known) > 10 and all(map(meaning.is_plain, cells.texts)):
        notes.append(WarningNote(f"{stores} numbers {as_text}; see --numeric"))
    return None


def _mostly(cells: Cells, kind: str, notes: list[Note]) -> bool:
    """Whether the cells are of this kind apart from a few strays, which are named."""
    sample = [readings(cell, kind) for cell in cells.distinct[:SAMPLE]]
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
        if has_bounds or any(
            map(meaning.has_figures, cells.chosen(strays))
        ):  # never, 1, 2, 3-5, 6+
            return False
    share = cells.counts[strays].sum() / cells.counts.sum()
    if share >= 0.5:
        return False
    found = (
        f"{cells.place(strays.argmax())}: column {cells.raw.name!r} is mostly {plural(kind)}, "
        f"but also has {listing(cells.chosen(strays))}"
    )
    if share <= _STRAY_SHARE and strays.sum() <= _STRAY_KINDS:
        notes.append(WarningNote(f"{found}, taken as unknown; --nominal keeps all as text"))
        return True
    remedy = "--numeric" if kind == "continuous" else "--missing"
    notes.append(WarningNote(f"{found}, so all is taken as text; see {remedy}"))
    return False


def _holds_dates(cells: Cells, notes: list[Note]) -> bool:
    """Among other text, 2010-11 is more likely a season than a month."""
    has_periods = any(map(is_period, cells.distinct[:SAMPLE]))
    return _all_dates(cells) if has_periods else _mostly(cells, "datetime", notes)


def _all_dates(cells: Cells) -> bool:
    starts_with_one = not np.isnan(readings(cells.distinct[0], "datetime")).all()
    return starts_with_one and bool(cells.readable("datetime").all())


def _has_only_iso_dates(cells: Cells) -> bool:
    """Whether there are dates, and none of them leaves the order of day and month in doubt."""
    has_one = any(map(_is_iso, cells.texts[:SAMPLE]))
    return has_one and all(map(_is_iso, cells.chosen(cells.readable("datetime"))))


def _is_iso(text: str) -> bool:
    return meaning.is_iso_date(text) or is_period(text)


def _sign_of_codes(cells: Cells) -> str | None:
    """Two digits such as 07 may be a month, unless there is a 7 as well."""
    if all(text.isascii() and text.isdigit() for text in cells.texts):
        short = {str(cell) for cell in cells.distinct if len(str(cell)) == 1}
        for text in cells.texts:
            if text[0] == "0" and (len(text) > 2 or text[1:] in short):
                return f"leading zeros, as in {text}"
    if all(isinstance(as_value(cell), int) for cell in cells.distinct):
        for value in (as_value(cell) for cell in cells.distinct if len(str(cell)) > 15):
            if readings(value, "continuous")[0] != value:
                return f"more digits than a number keeps, as in {value}"
    return None


def _span_kind(cells: Cells) -> Kind:
    """Clock times within one day are times of day, and anything else is a duration."""
    known = cells.chosen(cells.readable("duration"))
    clocks = all(isinstance(c, time) or (isinstance(c, str) and "day" not in c) for c in known)
    seconds = cells.readings("duration")
    return "time" if clocks and not ((seconds < 0) | (seconds >= DAY)).any() else "duration"


def _check_one_unit(cells: Cells) -> None:
    """Beside 5%, a bare 0.07 is a share too, but a bare 7 may be either."""
    if not unit_of(cells.joined):
        return
    sizes = np.abs(np.fmin.reduce(cells.readings("continuous"), axis=1))
    units = {unit_of(str(cells.distinct[n])): n for n in np.flatnonzero(sizes > 0).tolist()}
    large = np.flatnonzero(sizes > 1).tolist() if "%" in units else []
    bare = [n for n in large if not unit_of(str(cells.distinct[n]))]
    if len(unlike := [*(n for unit, n in units.items() if unit), *bare]) > 1:
        raise cells.refusal(
            unlike[1],
            f"is in another unit than {cells.distinct[unlike[0]]!r}; convert them to one, "
            "or give --nominal, or --numeric to take the numbers as they are",
        )
