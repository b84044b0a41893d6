"""Reading a raw table by the schema of a model, to classify it, and weighing its rows."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.cells import CellReader, Cells, plural
from pyid3.data.meaning import USUAL_MISSING, Categories, open_test, unknown_numbers
from pyid3.data.raw import Conventions, Note, RawColumn, RawTable, WarningNote
from pyid3.data.related.as_of import as_of_source, time_notes
from pyid3.data.schema import Attribute, Floats, Join, Schema
from pyid3.data.table import Column, Table, check_targets
from pyid3.errors import DataError, listing, suggestion


@dataclass
class SchemaReader:
    """Matches columns by name, in any order, and collects `notes` on what does not fit.

    `edges` says where the model, if there is one yet, cuts a column; see `open_test`.
    `prefix` is that of a related table.
    """

    raw: RawTable
    given: Conventions
    learned: Conventions
    edges: Callable[[str], Sequence[float] | None] | None = None
    prefix: str = ""

    def __post_init__(self) -> None:
        self.notes: list[Note] = list(self.raw.notes)
        table = replace(self.raw, blanks=USUAL_MISSING)
        self._reader = CellReader(table, self.given, self.learned, self.prefix)
        self._by_name = {column.name: column for column in table.columns}  # quicker than `find`

    def columns(self, attributes: Collection[Attribute], needed: Collection[str]) -> list[Column]:
        """An attribute that is not `needed` is left unread, and need not be there.

        A field of related rows is needed by its full name, such as "orders.amount".
        """
        as_of = next((each.join.as_of for each in attributes if each.join), None)
        if self.prefix or not as_of or as_of not in needed:
            return [self._read(each, needed) for each in attributes]
        own = self._by_name[as_of] = as_of_source(self.raw, as_of, self.learned.as_of, self.notes)
        columns = [self._read(each, needed) for each in attributes]
        self.notes += time_notes(self.raw, columns, as_of, own)
        return columns

    def table(
        self, schema: Schema, needed: Collection[str] | None = None, target: str | None = None
    ) -> Table:
        """A labelled table, whose discrete attributes also list any values that `schema` lacks."""
        columns = self.columns(schema.attributes, schema.full_names if needed is None else needed)
        labels = self.column(replace(schema.target, name=target or schema.target.name))
        if not labels.known.any():
            raise DataError(f"{self.raw.source}: no row has a known {labels.attribute.name!r}")
        if labels.attribute.numeric:
            check_targets(self.raw, labels)
        widened = tuple(map(_widened, columns))
        return Table(widened, _widened(labels), self.raw.weights, notes=tuple(self.notes))

    def column(self, attribute: Attribute) -> Column:
        raw = self._by_name.get(attribute.name) or self.raw.find(attribute.name)
        if raw is None:
            hint = suggestion(attribute.name, self.raw.names)
            raise DataError(
                f"{self.raw.source}: the model needs a column {attribute.name!r}; "
                + hint.replace("choose from", "the columns are")
            )
        raw = replace(raw, name=attribute.name)
        read = self._numeric if attribute.numeric else self._discrete
        return read(raw, attribute)

    def _read(self, attribute: Attribute, needed: Collection[str]) -> Column:
        if attribute.name not in needed:
            unknown = np.nan if attribute.numeric else -1
            return Column(attribute, np.broadcast_to(unknown, self.raw.length), attribute.values)
        if attribute.join:
            return self._related(attribute, attribute.join, needed)
        return self.column(attribute)

    def _related(self, attribute: Attribute, join: Join, needed: Collection[str]) -> Column:
        from pyid3.data.related.joins import joined, new_link_notes

        raw = self._by_name.get(attribute.name)
        if raw is None or raw.nest is None:
            raw = joined(self.raw, attribute.name, join, exactly=self.learned.version == 1)
            self.notes += new_link_notes(self.raw, join, raw)
        assert raw.nest
        edges, prefix = self.edges and (lambda _: None), f"{attribute.name}."
        inner = SchemaReader(raw.nest.table, self.given, self.learned, edges, f"{join.end.name}.")
        own = {name.removeprefix(prefix) for name in needed if name.startswith(prefix)}
        fields = tuple(inner.columns(attribute.fields, own))
        self.notes += [note for note in inner.notes if note not in self.notes]
        return Column(attribute, raw.data, nest=raw.nest, fields=fields)

    def _numeric(self, raw: RawColumn, attribute: Attribute) -> Column:
        raw = self._reader.settled(raw, attribute.kind)
        numbers = self._reader.numbers(raw, attribute.kind)
        if raw.levels is None:
            return Column(attribute, numbers)
        cells = self._reader.cells(raw)
        cells.check(attribute.kind)
        bounds = self._bounds(cells) if attribute.kind == "continuous" else None
        if (lost := np.isnan(numbers) & np.isin(cells.codes, cells.known)).any():
            words = [cells.levels[code] for code in np.unique(cells.codes[lost])]
            where = f"{self.raw.place(int(lost.argmax()))}: column {self.prefix + raw.name!r}"
            text = f"should hold {plural(attribute.kind)}; took {listing(words)} as unknown"
            self.notes.append(WarningNote(f"{where} {text}"))
        return Column(attribute, numbers, bounds=bounds)

    def _bounds(self, cells: Cells) -> NDArray[np.object_] | None:
        if self.edges and cells.are_bounds.any():
            numbers, edges = self._reader.decided(cells, "continuous"), self.edges(cells.raw.name)
            for index in np.flatnonzero(cells.are_bounds).tolist():
                if reason := open_test(cells.distinct[index], numbers[index], cells.style, edges):
                    raise cells.refusal(index, reason)
        return self._reader.bounds(cells)

    def _discrete(self, raw: RawColumn, attribute: Attribute) -> Column:
        cells, rows = raw.factored()
        missing = self._reader.missing(raw, attribute.values)
        if not attribute.values and {*map(type, cells)} == {int} and not unknown_numbers(missing):
            return Column(attribute, rows.astype(np.int32), tuple(cells))  # a million keys, perhaps
        values = map(Categories(attribute.values, missing, self.learned.version), cells)
        positions = {value: index for index, value in enumerate(attribute.values)}
        codes = [-1 if v is None else positions.setdefault(v, len(positions)) for v in values]
        levels = tuple(positions)
        # A saved model keeps back the names in a lookup table, but for those that it tests.
        is_lookup = self.prefix and len(cells) == len(rows) and {*range(len(levels))} <= {*codes}
        if attribute.values and not is_lookup and (unseen := levels[len(attribute.values) :]):
            found = f"values seen just once or never seen in training: {listing(unseen)}"
            self.notes.append(WarningNote(f"column {self.prefix + raw.name!r} has {found}"))
        return Column(attribute, np.array([*codes, -1], dtype=np.int32).take(rows), levels)


def _widened(column: Column) -> Column:
    if column.nest:
        fields = tuple(map(_widened, column.fields))
        attribute = replace(column.attribute, fields=tuple(each.attribute for each in fields))
        return replace(column, attribute=attribute, fields=fields)
    if not column.attribute.nominal:
        return column
    return replace(column, attribute=Attribute(column.attribute.name, "discrete", column.levels))


# What scikit-learn's `sample_weight`, or a column of weights, means to a tree.


def checked_weights(sample_weight: Any, count: int) -> Floats:
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise DataError("sample_weight must hold numbers") from None
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise DataError(f"sample_weight has the shape {weights.shape}, but X has {count:,} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite, and not negative")
    if not weights.any():
        raise DataError("every sample weight is zero, so there is nothing to learn from")
    return weights


def as_counts(weights: Floats) -> tuple[Floats, list[Note]]:
    """Whole numbers count cases. Other weights are relative, so they are scaled to average 1.

    Prolog does the same for its own tables, in `prolog/pyid3/data/schema.pl`.
    """
    if (weights == np.floor(weights)).all():
        return weights, []
    shares = weights / weights.max()
    note = Note("some weights have fractions, so all were scaled to average 1")
    return shares / (math.fsum(shares) / np.count_nonzero(shares)), [note]


def weighted(table: Table, sample_weight: Any) -> Table:
    weights, notes = as_counts(checked_weights(sample_weight, len(table)))
    return replace(table, weights=weights, notes=(*table.notes, *notes))


def weighted_as_before(raw: RawTable, usual: str | None, conventions: Conventions) -> RawTable:
    """By the column that weighted the training rows, if there was one."""
    if not usual:
        return raw
    found = "and so are these" if usual in raw.names else "but these have no such column"
    note = WarningNote(f"the training rows were weighted by {usual!r}, {found}")
    raw = replace(raw, notes=[*raw.notes, note])
    if usual not in raw.names:
        return raw
    return replace(raw, weights=column_weights(raw, usual, conventions))


def column_weights(raw: RawTable, name: str, conventions: Conventions) -> Floats:
    """The counts by the column `name`, times any that the file gives. `raw` gets the notes."""
    raw.column(name)
    reader = SchemaReader(raw, conventions, Conventions())
    weights = reader.column(Attribute(name, "continuous")).data
    if (wrong := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(wrong.argmax())
        cell = raw.column(name).cells()[row]
        found = "missing" if cell is None else repr(cell)
        raise DataError(
            f"{raw.place(row)}: the weight in {name!r} is {found}; "
            "give every row a number that is 0 or more"
        )
    if not weights.any():
        raise DataError(f"{raw.source}: every weight in {name!r} is zero")
    weights, notes = as_counts(weights)
    raw.notes += notes
    return weights if raw.weights is None else weights * raw.weights
