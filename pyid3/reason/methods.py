"""The reasoning methods of the estimators."""

import copy
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, Self

from sklearn.utils.validation import check_is_fitted

from pyid3.data.frames import frame_table
from pyid3.data.raw import RawTable, warn_of
from pyid3.data.read import as_names
from pyid3.data.table import Table
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.reason.answers import (
    Change,
    Disagreement,
    Explanation,
    Obstacles,
    Region,
    Regions,
    Verdict,
)
from pyid3.reason.reasoner import Example, Reasoner, Test
from pyid3.terms import Term, is_term_example, python_example

Names = str | Collection[str]
Numbers = Literal["real", "whole"]


class Explaining:
    """What any model can be asked. See `docs/how-to/explain.md` and `prove.md` beside it.

    An example is a mapping, a pandas row, a frame of one row, a value for each column, or what
    `parse` makes of "[outlook=sunny, humidity=70]".
    """

    model_: Model
    _column_names: list[str]

    @property
    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        return self.model_

    @property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self._model, warn_of, "python")

    @abstractmethod
    def _new_rows(self, X: Any) -> RawTable:
        """Whatever `predict` takes, with the model's names for its columns."""

    def _without_spare(self, cells: dict[str, Any]) -> Example:
        """A name that is not the model's may be misspelt, unless all those it needs are there."""
        names = self._model.schema.names
        if any(name in self._model.needed and name not in cells for name in names):
            return cells
        return {name: cell for name, cell in cells.items() if name in names}

    def _named(self, example: Any) -> Example:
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

    def why(self, example: Any, *, data: Any = None) -> Explanation:
        """The tests that decide `example`, and a minimal set of its values that is enough.

        With `data`, the example is the one row there that has these values, such as {"id": 17}.
        That is how it gets its related rows.
        """
        named = self._named(example)
        if data is not None:
            named = self._reasoner.looked_up(self._new_rows(data), named)
        return self._reasoner.why(named)

    def why_not(self, example: Any, label: object) -> Obstacles:
        """What stands in the way of the class `label`."""
        return self._reasoner.why_not(self._named(example), label)

    def what_if(
        self,
        example: Any,
        to: object,
        *,
        fixed: Names = (),
        rise: Names = (),
        fall: Names = (),
        bounds: Mapping[str, tuple[Any, Any]] | None = None,
        effort: Mapping[str, float] | None = None,
        one_hot: Iterable[Collection[str]] | None = None,
        alternatives: int = 1,
    ) -> Change:
        """The smallest change that gives the class `to`, and perhaps more `alternatives`.

        Columns may be `fixed`, or may only `rise` or `fall`. `bounds` has the least and greatest
        new value of a column, and `effort` how many ordinary changes one of its own is worth.
        `one_hot` lists groups of columns that move together, in place of those found in training.
        """
        return self._reasoner.what_if(
            self._named(example),
            to,
            as_names(fixed),
            rise=as_names(rise),
            fall=as_names(fall),
            bounds=bounds,
            effort=effort,
            one_hot=one_hot,
            alternatives=alternatives,
        )

    def verify(
        self,
        claim: str | Term,
        *,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
    ) -> Verdict:
        """Prove a claim such as "if age < 18 then never approve", or find a counter-example.

        It may also be "more income never makes approve less likely". A proof covers every row that
        `predict` accepts. `complete` leaves out those with a missing value or a new category. With
        `numbers="whole"`, a column that was always whole in training stays so. After a `budget` of
        steps, 500,000 by default, the verdict is "undecided".
        """
        return self._reasoner.verify(claim, complete=complete, numbers=numbers, budget=budget)

    def regions(
        self,
        label: object,
        known: Any = None,
        *,
        limit: int | None = None,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
    ) -> Regions[Region]:
        """The regions that get the class `label`, among the examples with the `known` values.

        The last three options are as for `verify`. If the search is undecided it warns, or raises
        `UndecidedError` if it has found nothing.
        """
        given = {} if known is None else self._named(known)
        return self._reasoner.regions(
            label, given, limit, complete=complete, numbers=numbers, budget=budget
        )

    def disagreements(
        self,
        other: "Explaining",
        *,
        limit: int | None = None,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
    ) -> Regions[Disagreement]:
        """Where `other` gives another class, with options as for `regions`.

        An empty list proves the two models equivalent.
        """
        return self._reasoner.disagreements(
            other._model, limit, complete=complete, numbers=numbers, budget=budget
        )


class Reasoning(Explaining):
    """What only a tree can be asked."""

    @abstractmethod
    def _labelled(self, X: Any, y: Any, sample_weight: Any, needed: Any = None) -> Table:
        """New data, typed as the model's own was."""

    def edit(
        self,
        X: Any = None,
        y: Any = None,
        *,
        collapse: int | Iterable[int] = (),
        relabel: Mapping[int, object] | None = None,
        threshold: Mapping[int, object] | None = None,
        digits: int | None = None,
        force: Mapping[int, Test] | None = None,
        sample_weight: Any = None,
    ) -> Self:
        """An edited copy, counted again on `X` and `y` if they are given.

        A node is named by the number of its line in the printed tree, and the root is 0. You may
        `collapse` nodes to leaves, `relabel` them, set the `threshold` on a line, round all the
        thresholds to some significant `digits`, or `force` a test. The last three need the data.
        """
        edited = copy.copy(self)
        table = None if X is None else self._labelled(X, y, sample_weight)
        warn_of(table.notes if table else ())
        edited.model_ = self._reasoner.edit(
            table,
            collapse=collapse if isinstance(collapse, Iterable) else [collapse],
            relabel=relabel,
            threshold=threshold,
            digits=digits,
            force=force,
        )
        return edited
