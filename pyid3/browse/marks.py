"""A user's work, tied to what the marked rows held and not to where they stood."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pyid3.browse.grid import Grid, digest_of

_FORMAT = 1


@dataclass(frozen=True)
class Mark:
    """It was put on `row`, whose cells in these `columns` then had this `digest`."""

    row: int
    columns: tuple[str, ...]
    digest: str
    wanted: bool

    @classmethod
    def on(cls, grid: Grid, row: int, wanted: bool) -> Self:
        return cls(row, grid.names, grid.digest(row, grid.names), wanted)


@dataclass(frozen=True)
class Work:
    marks: tuple[Mark, ...]
    left_out: frozenset[str]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.json())

    def json(self) -> str:
        marks = list(map(vars, self.marks))
        return json.dumps({"format": _FORMAT, "marks": marks, "left_out": sorted(self.left_out)})

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        found = json.loads(text)
        if found["format"] != _FORMAT:
            raise ValueError("the marks were kept by a later release")
        marks = (
            Mark(int(e["row"]), tuple(map(str, e["columns"])), str(e["digest"]), bool(e["wanted"]))
            for e in found["marks"]
        )
        return cls(tuple(marks), frozenset(map(str, found["left_out"])))


def placed(marks: Sequence[Mark], grid: Grid) -> dict[int, Mark]:
    """Each mark by the row that holds its cells today. One whose cells are gone has no place."""
    readable = [each for each in marks if set(each.columns) <= set(grid.names)]
    rows = {
        each.row: each
        for each in readable
        if 0 <= each.row < len(grid) and grid.digest(each.row, each.columns) == each.digest
    }
    for mark in [each for each in readable if rows.get(each.row) is not each]:
        alike = grid.rows_by_digest(mark.columns).get(mark.digest, ())
        if (row := next((each for each in alike if each not in rows), None)) is not None:
            rows[row] = mark
    return rows
