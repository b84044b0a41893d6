"""Class labels as Python users give them, and as they expect them back: of the same type."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from pyid3.data.frames import series_column
from pyid3.data.raw import Declared, RawColumn, RawTable
from pyid3.data.schema import Attribute, Value, as_value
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
        if len(getattr(y, "shape", ())) != 1:
            mixed = isinstance(y, list | tuple) and len(set(map(type, y))) > 1
            y = column_or_1d(np.asarray(y, dtype=object if mixed else None), warn=True)
        if len(y) != count:
            raise DataError(f"X has {count:,} rows, but y has {len(y):,} labels")
        column = series_column(name if isinstance(name, str) and name else "class", y)
        if column.levels is None:  # numbers, which must not pass through floats
            known = np.flatnonzero(~np.isnan(column.data))
            distinct, codes = np.unique(np.asarray(_rows(y, known)), return_inverse=True)
            column = RawColumn(column.name, np.full(count, -1), list(distinct))
            column.data[known] = codes
        else:
            distinct = label_array(column.levels, getattr(y, "dtype", None))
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
        name, declared = raw.unused_name(self.column.name), self.column.declared
        target = replace(self.column, name=name, declared=declared or Declared("discrete"))
        return replace(raw, columns=[*raw.columns, target])

    def in_order_of(self, target: Attribute) -> NDArray[Any]:
        position: dict[Value, int] = {}
        for index, label in enumerate(self.distinct):
            if (first := position.setdefault(as_value(label), index)) != index:
                raise DataError(
                    f"the labels {self.distinct[first]!r} and {label!r} read alike; rename one"
                )
        return self.distinct[[position[value] for value in target.values]]


def _rows(series: Any, rows: NDArray[np.intp]) -> Any:
    return getattr(series, "iloc", series)[rows]


def label_array(labels: list[Any], dtype: Any = None) -> NDArray[Any]:
    if isinstance(dtype, np.dtype) and dtype.kind in "US":
        return np.array(labels, dtype=dtype)
    uniform = len(types := set(map(type, labels))) == 1 and types <= {bool, int, float}
    return np.array(labels) if uniform else np.fromiter(labels, dtype=object, count=len(labels))


def checked_weights(sample_weight: Any, count: int) -> NDArray[np.float64]:
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise DataError(f"sample_weight has the shape {weights.shape}, but X has {count:,} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite, and not negative")
    if not weights.any():
        raise DataError("every sample weight is zero, so there is nothing to learn from")
    return weights
