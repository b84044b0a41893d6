"""Tables as small integers, in the form that `prolog/pyid3/search/tuned/table.pl` gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyid3.data.schema import GREATEST, Array, Indices
from pyid3.data.table import Column, Table
from pyid3.terms import UNKNOWN, Term, Text, Written

# Codes travel as characters while they stay below Unicode's surrogates.
MAX_TEXT_CODE = 0xD7FF
_PIECE_BYTES = 28  # Prolog reads a long number in quadratic time
_CHUNK_CELLS = 1_000_000
_BITS = (1 << np.arange(10, dtype=np.uint16))[:, None]


def coded(column: Column) -> tuple[list[Any], Array]:
    """The values of `column` in order, and each row's place among them from 1, or 0."""
    if not column.attribute.numeric:
        return list(column.levels), column.data + 1
    numbers = np.clip(column.data, -GREATEST, GREATEST)
    distinct, places = np.unique(numbers, return_inverse=True)
    codes = places.astype(np.int32) + 1
    if len(distinct) and np.isnan(distinct[-1]):
        distinct = distinct[:-1]
        codes[codes > len(distinct)] = 0
    values = distinct.astype(object)
    whole = (distinct == np.floor(distinct)) & (np.abs(distinct) < 1e15)
    values[whole] = distinct[whole].astype(np.int64)
    return values.tolist(), codes


def encoded_table(*tables: Table) -> Term:
    """The rows of `tables`, one below another, as `prolog/pyid3/data/encoded.pl` takes them."""

    def examples(table: Table) -> Term:
        weights = np.ones(len(table), int) if table.weights is None else table.weights
        columns = encoded_columns(table.columns, np.arange(len(table)))
        return Term("examples", columns, _encoded(table.target), weights.tolist())

    return Term("encoded", tables[0].schema.term(), list(map(examples, tables)))


def encoded_columns(columns: Sequence[Column | None], rows: Indices) -> Term:
    encoded = [_encoded(c.take(rows)) if c and not c.is_unread else UNKNOWN for c in columns]
    return Term("columns", len(rows), encoded)


def _encoded(column: Column) -> Term:
    if column.attribute.numeric:
        numbers, codes = coded(column)
        return Term("column", Term("numbers", numbers), _packed(codes))
    used, places = np.unique(column.data, return_inverse=True)
    if column.nest and (join := column.attribute.join):
        rows, ends = column.nest.rows_of(used)
        # No test reads the key of a child, which is only for an explanation to name it by.
        fields = [
            None if join.way == "children" and each.attribute.kind == "string" else each
            for each in column.fields
        ]
        sizes = np.diff(ends, prepend=0).tolist()
        values = Term("groups", sizes, encoded_columns(fields, rows))
    else:
        values = Term("values", replace(column, data=used).terms())
    return Term("column", values, _packed(places + 1))


def _packed(codes: Array) -> object:
    """As characters if they fit, which spares Prolog from parsing and copying them."""
    if len(codes) < 1000 or codes.max() > MAX_TEXT_CODE:
        return codes.tolist()
    return Text(codes.astype("<u2").tobytes().decode("utf-16-le"))


class Encoding:
    """A table for training: its `shape`, and `parts` to be sent in batches."""

    def __init__(self, table: Table) -> None:
        if table.weights is not None and not table.weights.all():
            table = table.take(table.weights > 0)
        self._table = table
        targets, known = table.target.data, table.target.known
        unlabelled = int((~known).sum())
        if table.target.attribute.numeric:
            self._order = np.flatnonzero(known)
            sizes: object = Term("numbers", targets[known].tolist())
        else:
            self._order = np.argsort(targets.astype(np.int16), kind="stable")[unlabelled:]
            sizes = np.bincount(targets[known], minlength=len(table.target.levels)).tolist()
        weights: object = "unweighted"
        lost: float = unlabelled
        if table.weights is not None:
            lost = float(table.weights[~known].sum())
            if (table.weights[self._order] != 1).any():
                weights = table.weights[self._order].tolist()
        self.shape = Term("shape", table.schema.term(), sizes, weights, lost)

    def batches(self) -> Iterator[list[Term]]:
        """No batch is so large that it would hold up Ctrl-C, or double the memory needed."""
        batch: list[Term] = []
        size = 0
        for part, cells in self._parts():
            if batch and size + cells > _CHUNK_CELLS:
                yield batch
                batch, size = [], 0
            batch.append(part)
            size += cells
        yield batch

    def _parts(self) -> Iterator[tuple[Term, int]]:
        columns, highest, height = [], 0, len(self._order)
        for column in self._table.columns:
            values, all_codes = coded(column)
            codes = all_codes.take(self._order)
            columns.append(codes)
            highest = max(highest, len(values))
            listed = [] if column.attribute.nominal else values
            by_rows = self._table.target.attribute.numeric
            planes = "unindexed" if by_rows else _planes(codes, len(values))
            yield Term("column", listed, planes), len(listed) + height // 16
        if highest <= MAX_TEXT_CODE and height * len(columns) <= 8 * _CHUNK_CELLS:
            by_row = np.array(columns, dtype="<u2").T
            yield Term("text", Text(by_row.tobytes().decode("utf-16-le"))), 0
            return
        step = _CHUNK_CELLS // len(columns)
        for start in range(0, height, step):
            rows = np.array([codes[start : start + step] for codes in columns]).T
            yield Term("rows", Written(repr(rows.tolist()))), _CHUNK_CELLS


def _planes(codes: Array, count: int) -> object:
    """For each bit of the codes, the set of rows that have it, as pieces of a big integer."""
    if count > max(64, min(1023, len(codes) // 8)) or not len(codes):
        return "unindexed"
    bits = _BITS[: count.bit_length()]
    planes = np.packbits(codes.astype(np.uint16) & bits > 0, axis=1, bitorder="little")
    pieces = (f"pieces({8 * _PIECE_BYTES},{_hex_pieces(plane.tobytes())})" for plane in planes)
    return Written(f"[{','.join(pieces)}]")


def _hex_pieces(little_endian: bytes) -> str:
    pieces = little_endian[::-1].hex(",", _PIECE_BYTES).split(",")
    return "[0x" + ",0x".join(reversed(pieces)) + "]"
