"""Reading a raw table by the schema of a model, to classify it."""

import unicodedata
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pyid3.data.cells import CellReader
from pyid3.data.numbers import is_plain
from pyid3.data.raw import Caution, Conventions, Note, RawColumn, RawTable
from pyid3.data.schema import Attribute, Schema, Value, as_value
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, listing, suggestion


class Conformer:
    """Matches columns by name, in any order, and collects `notes` on what does not fit."""

    def __init__(self, raw: RawTable, given: Conventions, learned: Conventions) -> None:
        self.raw = raw
        self.notes: list[Note] = list(raw.notes)
        self._reader = CellReader(raw, given, learned)
        self._by_name = {column.name: column for column in raw.columns}

    def columns(self, attributes: Collection[Attribute], needed: Collection[str]) -> list[Column]:
        """An attribute that is not `needed` is left unread, and need not be there."""
        return [
            self.column(each) if each.name in needed else self._blank(each) for each in attributes
        ]

    def table(
        self, schema: Schema, needed: Collection[str] | None = None, target: str | None = None
    ) -> Table:
        """A labelled table, whose discrete attributes also list any values that `schema` lacks."""
        columns = self.columns(schema.attributes, schema.names if needed is None else needed)
        labels = self.column(replace(schema.target, name=target or schema.target.name))
        if not labels.known.any():
            raise DataError(f"{self.raw.source}: no row has a known {labels.attribute.name!r}")
        return Table(tuple(map(_widened, columns)), _widened(labels), notes=tuple(self.notes))

    def column(self, attribute: Attribute) -> Column:
        raw = self._by_name.get(attribute.name)
        if raw is None:
            hint = suggestion(attribute.name, self.raw.names)
            raise DataError(
                f"{self.raw.source}: the model needs a column {attribute.name!r}; "
                + hint.replace("choose from", "the columns are")
            )
        return (
            self._numeric(raw, attribute) if attribute.numeric else self._discrete(raw, attribute)
        )

    def _blank(self, attribute: Attribute) -> Column:
        unknown = np.nan if attribute.numeric else -1
        return Column(attribute, np.broadcast_to(unknown, self.raw.length), attribute.values)

    def _numeric(self, raw: RawColumn, attribute: Attribute) -> Column:
        numbers = self._reader.numbers(raw, attribute.kind)
        if raw.levels is not None:
            cells = self._reader.cells(raw)
            lost = np.isnan(numbers) & (cells.by_row(range(len(cells.known)), -1) >= 0)
            if lost.any():
                words = [cells.levels[code] for code in np.unique(cells.codes[lost])]
                self.notes.append(
                    Caution(
                        f"{self.raw.place(int(lost.argmax()))}: column {raw.name!r} should hold "
                        f"{'numbers' if attribute.kind == 'continuous' else 'dates'}; "
                        f"took {listing(words)} as unknown"
                    )
                )
        return Column(attribute, numbers)

    def _discrete(self, raw: RawColumn, attribute: Attribute) -> Column:
        cells = self._reader.cells(raw, attribute.values)
        positions = {value: index for index, value in enumerate(attribute.values)}
        spellings = {_spelling(value): value for value in reversed(attribute.values)}
        if spellings and set(spellings) <= {"false", "true"}:  # SQLite stores them as 0 and 1
            spellings |= {int(word == "true"): value for word, value in spellings.items()}
        codes = []
        for value in cells.values:
            known = value if value in positions else spellings.get(_spelling(value), value)
            codes.append(positions.setdefault(known, len(positions)))
        levels = tuple(positions)
        if attribute.nominal and (unseen := levels[len(attribute.values) :]):
            self.notes.append(
                Caution(f"column {raw.name!r} has values never seen in training: {listing(unseen)}")
            )
        return Column(attribute, cells.by_row(codes, -1), levels)


def _widened(column: Column) -> Column:
    if not column.attribute.nominal:
        return column
    return replace(column, attribute=Attribute(column.attribute.name, "discrete", column.levels))


def _spelling(value: Value) -> Value:
    """One form for what tools write differently: 1 and 1.0, true and TRUE, the two kinds of é."""
    if isinstance(value, int):
        return value
    if value.lower() in ("true", "false"):
        return value.lower()
    if "." in value and is_plain(value):
        return as_value(float(value))
    return unicodedata.normalize("NFC", value)
