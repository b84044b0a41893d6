"""What a model says of some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.table import Column, examples


@dataclass(frozen=True)
class Predictions:
    """Rows that end in the same leaves share an answer; `ids` gives each row's."""

    ids: NDArray[np.intp]
    answer_classes: NDArray[np.intp]
    answer_certainties: NDArray[np.float64]
    answer_probabilities: NDArray[np.float64]

    @property
    def classes(self) -> NDArray[np.intp]:
        """Each row's class, as a position among the declared classes."""
        return self.answer_classes[self.ids]

    @property
    def certainties(self) -> NDArray[np.float64]:
        return self.answer_certainties[self.ids]

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return self.answer_probabilities[self.ids]

    def examples(self, columns: Sequence[Column]) -> list[list[Any]]:
        """For each answer, one of the rows of `columns` that got it."""
        rows = np.zeros(len(self.answer_classes), dtype=np.intp)
        rows[self.ids] = np.arange(len(self.ids))
        return examples([column.take(rows) for column in columns], len(rows))

    def with_answers(self, *more: NDArray[Any]) -> "Predictions":
        """With more classes, certainties and probabilities after its own."""
        own = self.answer_classes, self.answer_certainties, self.answer_probabilities
        joined: list[Any] = [np.concatenate(each) for each in zip(own, more, strict=True)]
        return Predictions(self.ids, *joined)
