"""What a model remembers of its training columns: their spread, and which encode one category."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any, Self

import numpy as np

from pyid3.data.meaning import Value, spelling
from pyid3.data.schema import Mask, held_number
from pyid3.data.table import Column, Table
from pyid3.errors import DataError
from pyid3.terms import Term, pair

_FEWEST_ROWS = 50  # with fewer, no change of spread could be told from chance
_MOST_CATEGORIES = 20
_FEWEST_IN_A_BIN = 5
_AFTER_STEM = re.compile("(?i)(?<!^is)(?<!^has)(?<!^num)[_=]")


@dataclass(frozen=True)
class Spread:
    """`counts` has the rows in each bin, then those in none, and last the unknown ones.

    For numbers, `bins` are the upper edges. For categories they are the commonest values. Neither
    gives a row's value away, since the edges are rounded and rare values have no bin.
    """

    name: str
    bins: tuple[Any, ...]
    counts: tuple[int, ...]

    @classmethod
    def of(cls, column: Column) -> Self:
        bins: Sequence[Value | float] = []
        if column.attribute.numeric:
            rising = np.sort(column.data)[: int(column.known.sum())]
            if len(rising):
                deciles = rising[(np.arange(1, 10) / 10 * (len(rising) - 1)).astype(np.intp)]
                bins = _round_edges(np.unique(deciles[np.isfinite(deciles)]).tolist())
        else:
            counts = np.bincount(column.data + 1)[1:]
            commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
            bins = [column.levels[code] for code in commonest if counts[code] >= _FEWEST_IN_A_BIN]
        return cls(column.attribute.name, tuple(bins), binned(column, bins))

    def term(self) -> Term:
        return Term("spread", self.name, list(self.bins), list(self.counts))

    @classmethod
    def from_term(cls, term: object, source: str) -> Self:
        match term:
            case Term("spread", (str(name), list(bins), list(counts))):
                are_counts = all(isinstance(count, int) and count >= 0 for count in counts)
                if are_counts and len(counts) == len(bins) + 2:
                    return cls(name, tuple(bins), tuple(counts))
        raise DataError(f"{source}: expected spread(Name, Bins, Counts), found {term!r}")


def _round_edges(deciles: list[float]) -> list[float]:
    """Each is rounded up, to a power of ten that is no more than the way to the next."""
    exact = [Decimal(repr(each)) for each in deciles]
    gaps = [after - before for before, after in pairwise(exact)]
    gaps += gaps[-1:] or [abs(each) or Decimal(1) for each in exact]
    steps = (Decimal(10) ** gap.adjusted() for gap in gaps)
    edges = (math.ceil(each / step) * step for each, step in zip(exact, steps, strict=True))
    return sorted({held_number(float(each)) for each in edges})


def binned(column: Column, bins: Sequence[Any], weights: Any = None) -> tuple[int, ...]:
    if column.attribute.numeric:
        places = np.where(column.known, np.searchsorted(bins, column.data), len(bins) + 1)
    else:
        place = {value: index for index, value in enumerate(bins)}
        by_code = [*(place.get(each, len(bins)) for each in column.levels), len(bins) + 1]
        places = np.take(by_code, column.data)
    return tuple(map(round, np.bincount(places, weights, len(bins) + 2).tolist()))


def spreads(table: Table, names: Collection[str]) -> Iterator[Spread]:
    """With weights a column has two, since new rows may be like its rows or like their copies."""
    for column in table.columns if len(table) >= _FEWEST_ROWS else ():
        if column.attribute.name in names and not column.nest:
            yield (spread := Spread.of(column))
            if table.weights is not None and np.ptp(table.weights) > 0:
                yield replace(spread, counts=binned(column, spread.bins, table.weights))


def lone_values(
    columns: Sequence[Column], names: Collection[str], above: tuple[int, ...] = (), prefix: str = ""
) -> Iterator[Term]:
    """Path-Values for each of the named columns with categories that only one row has."""
    for number, column in enumerate(columns, 1):
        path, name = (*above, number), prefix + column.attribute.name
        if column.nest:
            yield from lone_values(column.fields, names, path, f"{name}.")
        elif name in names and column.attribute.kind == "discrete":
            counts = np.bincount(column.data + 1, minlength=len(column.levels) + 1)[1:]
            if lone := [column.levels[code] for code in np.flatnonzero(counts == 1)]:
                yield pair(list(path), lone)


def flag_names(table: Table, names: Collection[str]) -> Iterator[str]:
    """Those that hold just 0 and 1, which another program may write as false and true."""
    for each in table.columns:
        is_read = each.attribute.name in names and each.attribute.kind == "continuous"
        if is_read and ((each.data == 0) | (each.data == 1) | ~each.known).all():
            yield each.attribute.name


def one_hot_groups(table: Table) -> Iterator[list[str] | Term]:
    """Runs of neighbouring columns of which each row has exactly one set.

    If a level was dropped, a row may have none set. That happens by chance among rare flags too,
    so such a run must also share a name, as `job_cook` and `job_nurse` do.
    """
    flags, names, start = [_flags(each) for each in table.columns], table.schema.names, 0
    while start < len(flags):
        total, end = np.zeros(len(table), dtype=np.int8), start
        while end < len(flags) and (more := flags[end]) is not None and not (total & more).any():
            total, end = total | more, end + 1
        if end - start > 1 and total.all() and len(table) >= 2 * (end - start):
            yield names[start:end]
        else:
            end = next(n for n in range(end, start - 1, -1) if n == start or _akin(names[start:n]))
            if end > start:
                yield Term("at_most_one", names[start:end])
        start = max(end, start + 1)


def likely_groups(names: Sequence[str], flags: Collection[str]) -> Iterator[Term]:
    """With no rows to go by, names can only hint at a group. Each has one of the `flags`."""
    for _, run in groupby(names, lambda name: _AFTER_STEM.split(name)[0]):
        if len(group := list(run)) > 1 and {*group} & {*flags}:
            yield Term("perhaps", group)


def _akin(names: list[str]) -> bool:
    stems = {re.sub("[_=][^_=]*$", "", name) for name in names}
    return len(names) > 1 and len(stems) == 1 and stems.pop().lower() not in ("is", "has", *names)


def _flags(column: Column) -> Mask | None:
    """Which rows have a 1, if the column holds both 0 and 1 and nothing else."""
    if column.attribute.kind == "continuous":
        if not set(column.data[:8].tolist()) <= {0, 1}:  # which spares most columns a pass
            return None
        on, off = column.data == 1, column.data == 0
    elif column.attribute.nominal and len(column.levels) == 2:
        spelt = [spelling(each) for each in column.levels]
        if set(spelt) not in ({0, 1}, {"false", "true"}):
            return None
        on_code = int(spelt[1] in (1, "true"))
        on, off = column.data == on_code, column.data == 1 - on_code
    else:
        return None
    return np.asarray(on) if on.any() and off.any() and (on | off).all() else None
