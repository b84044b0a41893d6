"""The methods of the estimators that take new rows, and the forms that rows and labels have."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pyid3.data.conform import as_counts, checked_weights, weighted_as_before
from pyid3.data.formats import Layout
from pyid3.data.frames import frame_table, lone_row, series_column
from pyid3.data.meaning import Value, as_value, composed, tidied
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable, warn_of
from pyid3.data.read import new_rows
from pyid3.data.schema import AS_OF, Array, Attribute, Indices
from pyid3.data.table import Column, Table
from pyid3.errors import DataError
from pyid3.evaluate.notes import assess_saved, blank_notes
from pyid3.files import PathLike, check_output, write_atomically
from pyid3.model import LabelType, Model
from pyid3.plan.flow import Predictions
from pyid3.reason.reasoner import Example, Reason, Reasoning, leaf_numbers, reasons
from pyid3.terms import is_term_example, python_example, term_examples


class Scoring(Reasoning):
    """What the classifiers and the regressor share."""

    _column_names: list[str]

    def predict(self, X: Any) -> Array:
        """The class or the number of each row. Named columns are matched by name, in any order.

        `X` may also be what `parse` makes of one example or a list of them, such as
        "[outlook=sunny, humidity=70]". What such an example leaves out is unknown. A model that
        reads related tables takes a `Table`, the path of a database, or a dict of frames.
        """
        return self._answers(self._predictions(X))

    def _answers(self, predictions: Predictions) -> Array:
        return predictions.numbers

    def apply(self, X: Any) -> Indices:
        """For each row, the number of its leaf or rule, which is that of its line in `print`.

        Where a value is unknown, a row is counted in the branch that most training rows took.
        """
        return leaf_numbers(self._model, *self._scored(X))

    def reasons(self, X: Any, n: int | None = 3) -> list[list[Reason]]:
        """For each row, the `n` conditions that most moved its number or its probability."""
        return reasons(self._model, *self._scored(X), n)

    @property
    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        return self.model_

    def _predictions(self, X: Any) -> Predictions:
        model, is_named = self._model, hasattr(self, "feature_names_in_")
        cells = None if model.schema.main_table else lone_row(X, self._column_names, is_named)
        return (cells and model.predict_row(cells)) or self._scored(X)[1]

    def _scored(self, X: Any) -> tuple[list[Column], Predictions]:
        model, raw = self._model, self._new_rows(X)
        columns, notes = model.read(raw)
        warn_of([*notes, *blank_notes(model, columns)])
        return columns, model.predict(columns, raw.length)

    def _new_rows(self, X: Any) -> RawTable:
        """Whatever `predict` takes, with the model's names for its columns."""
        main = self._model.schema.main_table
        if main and (isinstance(X, str | os.PathLike) or _has_frame(X, main.name)):
            return new_rows(X, Layout(), self._model.schema)
        if records := list(map(self._named, term_examples(X))):
            self._model.check_names({name for record in records for name in record})
            X = [dict.fromkeys(self._column_names) | dict(record) for record in records]
        raw = raw_rows(X)
        has_names = isinstance(X, Table) or hasattr(self, "feature_names_in_")
        # A model fitted without names knows its columns as x0, x1 and so on.
        if raw.named and (has_names or set(raw.names) <= set(self._column_names)):
            return raw
        return self._by_position(raw, self._column_names)

    def _weighted_rows(self, X: Any, sample_weight: Any) -> RawTable:
        raw = self._new_rows(X)
        if sample_weight is None:
            usual = self._model.conventions.weight if raw.weights is None else None
            return weighted_as_before(raw, usual, Conventions())
        return replace(raw, weights=as_counts(checked_weights(sample_weight, raw.length))[0])

    def _labelled(self, X: Any, y: Any, sample_weight: Any, needed: Any = None) -> Table:
        """New data, typed as the model's own was."""
        raw = self._weighted_rows(X, sample_weight)
        if isinstance(X, Table) and y is None:
            y = X.target.cells()
        if y is None and raw.sibling:  # a database has the targets too
            y = raw.column(self._model.schema.target.name).cells()
        if y is None:
            raise DataError("give y, the target of each row of X")
        labelled = self._with_targets(raw, y)
        return self._model.reader(labelled).table(self._model.schema, needed, labelled.target)

    def _with_targets(self, raw: RawTable, y: Any) -> RawTable:
        column = self._target(y)
        if len(column.data) != raw.length:
            raise DataError(f"X has {raw.length:,} rows, but y has {len(column.data):,} labels")
        name = raw.unused_name(column.name)
        return replace(raw, columns=[*raw.columns, replace(column, name=name)], target=name)

    def _target(self, y: Any) -> RawColumn:
        return _column(y, "target")

    def evaluate(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, label: object = None
    ) -> Any:
        """AUC, precision, recall, cost, lift and calibration on new rows. `print` shows them.

        For a numeric target they are R², RMSE and MAE.
        `label` is the class of interest. It warns of unseen values and of columns that drifted.
        """
        return self._assessed(X, y, sample_weight, label)[1]

    def report(
        self,
        path: PathLike,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        label: object = None,
        depth: int | None = None,
        by: Any = (),
        claims: PathLike | Iterable[str] = (),
        **scope: Any,
    ) -> None:
        """Write the page of `pyid3 report`, on how the model does on these rows.

        It compares the groups of rows that `by` makes: a column of `X`, a list of those, or a value
        for each row. It gives the verdict on the `claims`, a list of them or the path of a file,
        with any further options of `verify`.
        """
        from pyid3.apps.report.page import Review, report_page

        check_output(path, "html")
        table, result = self._assessed(X, y, sample_weight, label)
        review = Review(raw := self._new_rows(X), _group_columns(raw, by), claims, scope, depth)
        write_atomically(path, report_page(self._model, table, result, review))

    def _assessed(self, X: Any, y: Any, weights: Any, label: object) -> tuple[Table, Any]:
        table = self._labelled(X, y, weights, self._model.needed)
        result = assess_saved(self._model, table, label, for_python=True)
        warn_of(result.notes)
        return table, result

    def _named(self, example: Any) -> Example:
        """An example is a mapping, a pandas row, a frame of one row, a value for each column, or
        what `parse` makes of "[outlook=sunny, humidity=70]".
        """
        if isinstance(example, Table) and len(example) == 1:
            return {each.attribute.name: each.cells()[0] for each in example.columns}
        is_row = hasattr(example, "shape")  # which may have spare columns, as in `predict`
        if is_term_example(example):
            example = python_example(example)
        if hasattr(example, "columns") or getattr(getattr(example, "dtype", None), "names", None):
            raw = frame_table(example, "the example")
            if raw.length != 1:
                raise DataError(f"give one example, and not {raw.length:,} rows")
            cells = [column.cells()[0] for column in raw.columns]
            example = dict(zip(raw.names, cells, strict=True)) if raw.named else cells
        if isinstance(example, Mapping) or (
            hasattr(example, "keys") and all(isinstance(key, str) for key in example.keys())  # noqa: SIM118
        ):
            return self._without_spare(dict(example)) if is_row else dict(example)
        if isinstance(example, list) and not example:
            return {}
        if len(example) != len(self._column_names):
            raise DataError(f"an example without names needs all {len(self._column_names)} values")
        return dict(zip(self._column_names, example, strict=True))

    def _without_spare(self, cells: dict[str, Any]) -> Example:
        """A name that is not the model's may be misspelt, unless all those it needs are there."""
        names = self._model.schema.names
        if any(name in self._model.needed and name not in cells for name in names):
            return cells
        return {name: cell for name, cell in cells.items() if name in names}

    def _by_position(self, raw: RawTable, names: list[str]) -> RawTable:
        if len(raw.columns) != len(names):
            raise DataError(
                f"X has {len(raw.columns)} features, but {type(self).__name__} is expecting "
                f"{len(names)} features as input"
            )
        columns = [replace(each, name=name) for each, name in zip(raw.columns, names, strict=True)]
        return replace(raw, columns=columns)


def _group_columns(raw: RawTable, by: Any) -> list[RawColumn]:
    names = [by] if isinstance(by, str) else by
    if isinstance(names, list | tuple) and (len(names) != raw.length or {*names} <= {*raw.names}):
        return list(map(raw.column, names))
    if len((column := _column(by, "group")).data) != raw.length:
        raise DataError(f"by must name columns, or have a value for each of {raw.length:,} rows")
    return [column]


def _has_frame(data: Any, name: str) -> bool:
    """Whether `data` is a dict of frames, and not just one of columns."""
    frame = data.get(name) if isinstance(data, Mapping) else None
    return hasattr(frame, "columns") or isinstance(frame, Mapping | list)


def raw_rows(data: Any) -> RawTable:
    if isinstance(data, Table):
        own = replace(data, columns=tuple(each for each in data.columns if not each.nest))
        raw = frame_table(own.to_dict())
        related = [RawColumn(c.attribute.name, c.data, nest=c.nest) for c in data.columns if c.nest]
        if data.schema.as_of not in (None, AS_OF):  # by this name, a model takes them for its own
            related.append(replace(raw.column(data.schema.as_of), name=AS_OF))
        return replace(raw, columns=[*related, *raw.columns], weights=data.weights)
    if issparse(data):
        raise TypeError("sparse input is not supported; pass X.toarray()")
    raw = frame_table(data)
    if not raw.columns:
        raise DataError(
            f"found 0 feature(s) (shape=({raw.length}, 0)) while a minimum of 1 is required."
        )
    return raw


def _column(y: Any, usual_name: str) -> RawColumn:
    name = getattr(y := _flat(y), "name", None)
    return series_column(name if isinstance(name, str) and name else usual_name, y)


def _flat(y: Any) -> Any:
    if y is None:
        raise DataError("fit requires y to be passed, but the target y is None")
    if len(getattr(y, "shape", ())) == 1 or hasattr(y, "null_count"):
        return y
    mixed = isinstance(y, list | tuple) and len(set(map(type, y))) > 1
    return column_or_1d(np.asarray(y, dtype=object if mixed else None), warn=True)


# Class labels as Python users give them, and as they expect them back: of the same type.

_TYPES: dict[type, LabelType] = {str: "text", int: "integer", float: "float", bool: "boolean"}


class Labels:
    """`distinct` has each label once, and `column` the label of each row."""

    def __init__(self, y: Any) -> None:
        self.column = _with_levels(_column(y := _flat(y), "class"))
        self.distinct = label_array(self.column.levels or [], getattr(y, "dtype", None))
        if any(isinstance(n, float) and not n.is_integer() for n in self.distinct.tolist()):
            raise DataError("Unknown label type: continuous. For numbers, use TreeRegressor")

    @property
    def type(self) -> LabelType | None:
        types = set(map(type, self.distinct.tolist()))
        return _TYPES.get(types.pop()) if len(types) == 1 else None

    def in_order_of(self, target: Attribute) -> Array:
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
    return replace(column, declared=Declared("discrete"))


def label_array(labels: list[Any], dtype: Any = None) -> Array:
    if isinstance(dtype, np.dtype) and dtype.kind in "USiuf":
        return np.array(labels, dtype=dtype)
    uniform = len(types := set(map(type, labels))) == 1 and types <= {bool, int, float}
    return np.array(labels) if uniform else np.fromiter(labels, dtype=object, count=len(labels))
