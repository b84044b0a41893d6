"""A table whose columns are typed and ready to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value
from pyid3.data.raw import Conventions, Nest, RawTable
from pyid3.data.schema import Attribute, Kind, Schema, held_number, typed_number
from pyid3.errors import MAX_CLASSES, DataError, amount, count_of, listing
from pyid3.terms import UNKNOWN, Term, Written, cts, format_term

_SUMMARY_KINDS = {
    "numeric": ["continuous"],
    "dates": ["date", "datetime"],
    "times": ["time", "duration"],
    "ordered": ["ordered"],
    "nominal": ["discrete", "binary"],
    "text": ["string"],
    "related": ["rows"],
}


@dataclass(frozen=True)
class Column:
    """Floats with NaN for unknown, or positions in `levels` with -1 for unknown.

    A column of related rows has each row's group in `nest`, whose table is typed as `fields`.
    `bounds` has the text of each cell such as >100, which `data` holds as a number beside it.
    """

    attribute: Attribute
    data: NDArray[Any]
    levels: tuple[Value, ...] = ()
    nest: Nest | None = None
    fields: tuple["Column", ...] = ()
    bounds: NDArray[np.object_] | None = None

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.data) if self.attribute.numeric else self.data >= 0

    @property
    def is_unread(self) -> bool:
        """Whether it only holds the place of a column that a model does not need."""
        return self.data.strides == (0,)

    def take(self, rows: Any) -> Self:
        bounds = None if self.bounds is None else self.bounds[rows]
        return replace(self, data=self.data[rows], bounds=bounds)

    def cells(self) -> list[Any]:
        """Plain Python values: numbers, dates and labels, with None for unknown.

        Related rows are a list of dicts.
        """
        if self.nest:
            rows, ends = self.nest.rows_of(self.data)
            fields = {each.attribute.name: each.take(rows).cells() for each in self.fields}
            records = [{name: fields[name][row] for name in fields} for row in range(len(rows))]
            return [records[start:end] for start, end in pairwise([0, *ends.tolist()])]
        if not self.attribute.numeric:
            levels = (*self.levels, None)
            return [levels[code] for code in self.data.tolist()]
        kind = self.attribute.kind
        return [None if x != x else typed_number(x, kind) for x in self.data.tolist()]

    def terms(self) -> list[Any]:
        """The values as an example holds them."""
        if self.nest:
            return list(map(Written, self._texts()))
        if self.attribute.numeric:
            return [cts(held_number(x)) if x == x else UNKNOWN for x in self.data.tolist()]
        return [UNKNOWN if cell is None else cell for cell in self.cells()]

    def _texts(self) -> list[str]:
        """`terms`, written out. A million rows as objects would take minutes and gigabytes."""
        distinct, positions = np.unique(self.data, return_inverse=True)
        if self.nest:
            rows, ends = self.nest.rows_of(distinct)
            fields = [each.take(rows)._texts() for each in self.fields] or [[""] * len(rows)]
            lists = [f"[{','.join(cells)}]" for cells in zip(*fields, strict=True)]
            texts = [f"[{','.join(lists[a:b])}]" for a, b in pairwise([0, *ends.tolist()])]
        else:
            texts = list(map(format_term, replace(self, data=distinct).terms()))
        return [texts[each] for each in positions.tolist()]


@dataclass(frozen=True)
class Table:
    """Typed columns and a target, as `read_table` gives them.

    `notes` say what was inferred, ignored or dropped on the way. `groups` is a column that is not
    learned from, but says which rows belong in one fold, or in which order they came.
    """

    columns: tuple[Column, ...]
    target: Column
    weights: NDArray[np.float64] | None = None
    conventions: Conventions = field(default_factory=Conventions)
    notes: tuple[str, ...] = ()
    groups: Column | None = None

    def __len__(self) -> int:
        return len(self.target.data)

    def __repr__(self) -> str:
        names = ", ".join(self.schema.names)
        return f"<Table of {len(self)} rows: {names} -> {self.target.attribute.name}>"

    @property
    def schema(self) -> Schema:
        return Schema(tuple(column.attribute for column in self.columns), self.target.attribute)

    @property
    def counted(self) -> NDArray[np.bool_]:
        """Which rows have a target and some weight, and so count in learning and in testing."""
        return self.target.known if self.weights is None else self.target.known & (self.weights > 0)

    def exposed(self, name: object) -> Self:
        """With no target where both it and the exposure `name` are 0, as any model would say."""
        if not (self.target.attribute.numeric and name in self.schema.names):
            return self
        exposures, counts = self.columns[self.schema.names.index(name)].data, self.target.data
        counts = np.where((exposures == 0) & (counts == 0), np.nan, counts)
        return replace(self, target=replace(self.target, data=counts))

    def summary(self) -> str:
        """One line on how the table was understood."""
        parts = [count_of(len(self), "row"), f"target {self.target.attribute.name!r}"]
        if self.weights is not None:
            parts[0] += f" weighing {amount(self.weights.sum())}"
        if self.target.levels:
            parts[-1] += f" with {count_of(len(self.target.levels), 'class', 'classes')}"
        if self.target.attribute.numeric:
            parts[-1] += ", taken as a number and not as classes"
        for label, kinds in _SUMMARY_KINDS.items():
            if names := [each.name for each in self.schema.attributes if each.kind in kinds]:
                parts.append(f"{label}: {listing(names, 4)}")
        if unknown := sum(int((~column.known).sum()) for column in self.columns):
            parts.append(count_of(unknown, "unknown cell"))
        return "; ".join(parts)

    def take(self, rows: Any) -> Self:
        """The table of these rows: a slice, positions or a boolean mask."""
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            target=self.target.take(rows),
            weights=None if self.weights is None else self.weights[rows],
            groups=self.groups and self.groups.take(rows),
        )

    def with_kinds(self, **kinds: Kind) -> Self:
        """With each column of a kind that is named taken as another, which holds the same data."""

        def changed(column: Column) -> Column:
            kind = kinds.get(column.attribute.kind, column.attribute.kind)
            return replace(column, attribute=replace(column.attribute, kind=kind))

        return replace(self, columns=tuple(map(changed, self.columns)))

    def shuffled_rows(self, seed: int) -> NDArray[np.intp]:
        """The rows that count, drawn in an order that does not depend on their own."""
        keys = [column.data for column in (*self.columns, self.target)]
        ordered = np.lexsort(keys if self.weights is None else [self.weights, *keys])
        # The legacy generator, because NumPy promises that its stream will never change.
        return np.random.RandomState(seed % 2**32).permutation(ordered[self.counted[ordered]])

    def to_dict(self) -> dict[str, list[Any]]:
        """Each column's values by name, target last, as pandas and Polars accept them."""
        return {each.attribute.name: each.cells() for each in (*self.columns, self.target)}

    def term(self) -> Term:
        """The table as Prolog's `induce/3` takes it. The examples are already written out."""
        ends = self.target._texts()
        if self.weights is not None:  # Prolog would take a bare fraction for a relative weight
            counts = (Term("cases", each) if each % 1 else each for each in self.weights.tolist())
            ends = list(map("{}, {}".format, ends, map(format_term, counts)))
        rows = zip(ends, *(each._texts() for each in self.columns), strict=True)
        written = ", ".join(f"example([{', '.join(cells)}], {end})" for end, *cells in rows)
        return Term("data", self.schema.term(), Written(f"[{written}]"))


def check_targets(raw: RawTable, target: Column) -> None:
    name = repr(target.attribute.name)
    if len(target.levels) > MAX_CLASSES:
        raise DataError(
            f"{raw.source}: pyid3 is limited to {MAX_CLASSES:,} classes, and the target {name} "
            f"has {len(target.levels):,}; choose the right column with --target"
        )
    if target.attribute.numeric and (wrong := abs(target.data) >= 1e100).any():
        row = int(wrong.argmax())
        raise DataError(
            f"{raw.place(row)}: the target {name} is {target.data[row]}, and no mean can be taken "
            "of that; it must be a number within 1e100, or unknown"
        )


def examples(columns: Sequence[Column], count: int) -> list[list[Any]]:
    """The `count` rows of `columns`, each as a list of terms."""
    cells = [column.terms() for column in columns]
    return [[column[row] for column in cells] for row in range(count)]
