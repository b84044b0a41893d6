"""One row as Python holds it, read without building a table.

This is only a short cut. It gives up on anything that would need a note or a message, and the
row then takes the usual way.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from pyid3.data.meaning import Categories, Quantities
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Schema
from pyid3.plan.flow import LARGEST


def lone_row(data: Any, names: Sequence[str], is_named: bool) -> Mapping[Any, Any] | None:
    """The cells by name, if `data` is one record, or a frame, a list or an array of one row."""
    if type(data) is list and len(data) == 1 and type(data[0]) in (list, tuple):
        return dict(zip(names, data[0], strict=True)) if len(data[0]) == len(names) else None
    if type(data) is list and len(data) == 1 and type(data[0]) is dict:
        data = data[0]
    if type(data) is dict:
        return data if is_named and _are_cells(data.values()) else None
    if type(data) is np.ndarray:
        fits = data.shape == (1, len(names)) and data.dtype.char in "dlO"
        return dict(zip(names, data.tolist()[0], strict=True)) if fits else None
    if not is_named or getattr(data, "shape", ())[:1] != (1,) or not hasattr(data, "columns"):
        return None
    # A narrow float would come out as a longer decimal than it means.
    if hasattr(data, "iter_rows"):
        narrow = any(str(each) == "Float32" for each in data.dtypes)
        return None if narrow else dict(next(data.iter_rows(named=True)))
    if not hasattr(data, "iloc") or not data.columns.is_unique:
        return None
    if any(each.kind == "f" and getattr(each, "itemsize", 0) < 8 for each in data.dtypes.tolist()):
        return None
    return dict(zip(data.columns.tolist(), data.to_numpy(object).tolist()[0], strict=True))


def _are_cells(values: Collection[Any]) -> bool:
    return all(type(each) is str or not hasattr(each, "__len__") for each in values)


class RowReader:
    """Gives a number or a code for each attribute that is `needed`."""

    def __init__(self, schema: Schema, needed: Collection[str], conventions: Conventions) -> None:
        self._width, self._conventions = len(schema.attributes), conventions
        self._readers = [
            (index, each.name, self._number(each) if each.numeric else self._code(each))
            for index, each in enumerate(schema.attributes)
            if each.name in needed
        ]

    def __call__(self, cells: Mapping[Any, Any]) -> list[Any] | None:
        values: list[Any] = [None] * self._width
        try:
            for index, name, read in self._readers:
                values[index] = read(cells[name])
        except (KeyError, TypeError, ValueError):
            return None
        return values

    def _number(self, attribute: Attribute) -> Any:
        missing = self._conventions.missing_in(attribute.name)
        style = self._conventions.style_of(attribute.name)
        quantity = Quantities(attribute.kind, None, missing, style)
        is_plain = attribute.kind == "continuous" and not missing

        def read(cell: Any) -> float:
            if is_plain and type(cell) is float and not abs(cell) >= LARGEST:
                return cell
            if cell is None:
                return math.nan
            if isinstance(cell, str) or not abs(number := quantity(cell)) < LARGEST:
                raise ValueError
            return number

        return read

    def _code(self, attribute: Attribute) -> Any:
        missing = self._conventions.missing_in(attribute.name, attribute.values)
        category = Categories(attribute.values, missing, self._conventions.version)
        return lambda cell: -1 if (value := category(cell)) is None else attribute.codes[value]
