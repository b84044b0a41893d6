"""Class labels as Python users give them, and as they expect them back: of the same type."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from pyid3.data.frames import series_column
from pyid3.data.meaning import Value, as_value, composed, tidied
from pyid3.data.raw import Declared, RawColumn, RawTable
from pyid3.data.schema import Attribute
from pyid3.data.table import Column
from pyid3.errors import DataError
from pyid3.model import LabelType, typed_labels

_TYPES: dict[type, LabelType] = {str: "text", int: "integer", float: "float", bool: "boolean"}


@dataclass(frozen=True)
class Labels:
    """`distinct` has each label once, and `column` the label of each row."""

    distinct: NDArray[Any]
    column: RawColumn

    @classmethod
    def of(cls, y: Any, count: int) -> Self:
        if y is None:
            raise DataError("fit requires y to be passed, but the target y is None")
        name = getattr(y, "name", None)
        if len(getattr(y, "shape", ())) != 1 and not hasattr(y, "null_count"):
            mixed = isinstance(y, list | tuple) and len(set(map(type, y))) > 1
            y = column_or_1d(np.asarray(y, dtype=object if mixed else None), warn=True)
        if len(y) != count:
            raise DataError(f"X has {count:,} rows, but y has {len(y):,} labels")
        column = _with_levels(series_column(name if isinstance(name, str) and name else "class", y))
        distinct = label_array(column.levels or [], getattr(y, "dtype", None))
        if any(isinstance(label, float) and not label.is_integer() for label in distinct.tolist()):
            raise DataError(
                "Unknown label type: continuous. A tree predicts classes, so group y into bands"
            )
        return cls(distinct, column)

    @classmethod
    def of_column(cls, column: Column) -> Self:
        return cls(label_array(typed_labels(column.levels, None)), RawColumn("class", column.data))

    @staticmethod
    def mixed(labels: NDArray[Any]) -> bool:
        return len(set(map(type, labels.tolist()))) > 1

    @property
    def type(self) -> LabelType | None:
        types = set(map(type, self.distinct.tolist()))
        return _TYPES.get(types.pop()) if len(types) == 1 else None

    def added_to(self, raw: RawTable) -> RawTable:
        """`raw` with these labels as its last column."""
        name = raw.unused_name(self.column.name)
        return replace(raw, columns=[*raw.columns, replace(self.column, name=name)], target=name)

    def in_order_of(self, target: Attribute) -> NDArray[Any]:
        position: dict[Value, int] = {}
        for index, label in enumerate(self.distinct):
            if (first := position.setdefault(as_value(label), index)) != index:
                raise DataError(
                    f"the labels {self.distinct[first]!r} and {label!r} read alike; rename one"
                )
        # Of the Unicode spellings of a label, the normal one is given back if `y` has it.
        respelt = {composed(value): position[value] for value in sorted(position, key=str)}
        position = respelt | position
        return self.distinct[[position[value] for value in target.values]]


def _with_levels(column: RawColumn) -> RawColumn:
    """Only the labels that some row has, exactly as they are. Categories keep their order."""
    levels, codes = column.factored()
    column = replace(column, data=codes, levels=levels, verbatim=True).take(slice(None))
    if column.declared and column.declared.values:
        used = {as_value(tidied(label)): as_value(label) for label in column.levels or ()}
        values = tuple(used[value] for value in column.declared.values if value in used)
        return replace(column, declared=Declared("discrete", values))
    # Numbers are left undeclared, so that amounts given as classes get a note.
    all_numbers = all(isinstance(label, int | float) for label in column.levels or ())
    return column if all_numbers else replace(column, declared=Declared("discrete"))


def label_array(labels: list[Any], dtype: Any = None) -> NDArray[Any]:
    if isinstance(dtype, np.dtype) and dtype.kind in "USiuf":
        return np.array(labels, dtype=dtype)
    uniform = len(types := set(map(type, labels))) == 1 and types <= {bool, int, float}
    return np.array(labels) if uniform else np.fromiter(labels, dtype=object, count=len(labels))
