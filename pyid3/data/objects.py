"""Python's own values as a raw column: the cells of records, and of columns of mixed types."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pyid3.data.meaning import plain
from pyid3.data.raw import Declared, RawColumn
from pyid3.errors import DataError


def object_column(name: str, cells: Sequence[Any]) -> RawColumn:
    """Python values of any types, each of which means what it would on its own."""
    cells = list(cells)
    # A float32 equals the longer float that it widens to, and must not be merged with that.
    if not set(map(type, cells)) <= {str, int, float, bool, type(None)}:
        cells = list(map(plain, cells))
    try:
        column = RawColumn.of(name, cells).map_levels(plain)
    except TypeError:
        raise TypeError(
            f"column {name!r}: each argument must be a string, a date, a boolean or a number"
        ) from None
    levels = column.levels or []
    types = set(map(type, levels))
    if complex in types:
        raise DataError(f"Complex data not supported, in column {name!r}")
    column.declared = Declared("discrete") if types == {bool} else None
    column.literal = types == {str}
    column.zoned = any(isinstance(each, datetime) and each.tzinfo for each in levels)
    return column
