"""How well the probability of one class ranks rows, and whether it can be taken at its word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
_BANDS = 10
_FEW_ROWS = 20  # the rate in a smaller band would be noise


class Band(NamedTuple):
    """Rows of about the same probability: its mean, and the share that had the class."""

    rows: float
    predicted: float
    observed: float


@dataclass(frozen=True)
class Ranking:
    """For each distinct probability, highest first, the rows that got it and the `hits` among them.

    A tree gives few probabilities, so ties matter: a cut through tied rows takes them at random.
    """

    probabilities: Floats
    rows: Floats
    hits: Floats

    @classmethod
    def of(cls, probabilities: Floats, rows: Floats, hits: Floats) -> Self:
        distinct, places = np.unique(-probabilities[rows > 0], return_inverse=True)
        return cls(-distinct, *(np.bincount(places, each[rows > 0]) for each in (rows, hits)))

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((each.probabilities, each.rows, each.hits) for each in parts), strict=True)
        return cls.of(*map(np.concatenate, columns))

    @property
    def is_mixed(self) -> bool:
        """Only if some rows have the class and some do not is there anything to rank."""
        return bool(0 < self.hits.sum() < self.rows.sum() * (1 - 1e-12))

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The shares of the other rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows - self.hits), _running_share(self.hits)

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The shares of all the rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows), _running_share(self.hits)

    @property
    def auc(self) -> float:
        others, hits = self.roc
        return float(np.diff(others) @ (hits[1:] + hits[:-1]) / 2)

    def lift(self, top: float) -> float:
        """How much commoner the class is in this `top` share of the rows than in all of them."""
        return float(np.interp(top, *self.gains)) / top

    @property
    def calibration(self) -> list[Band]:
        """Up to ten bands, highest first. Rows with one probability are never parted."""
        if len(self.rows) <= _BANDS:
            bands = np.arange(len(self.rows))
        else:
            # A band ends at each fifth of the rows and of the expected hits, so that a rare
            # class has bands of its own at the top.
            ends = (_running_share(each)[:-1] for each in (self.rows, self._expected + 1e-12))
            bands = np.floor(np.array(list(ends)) * _BANDS / 2).astype(int).sum(axis=0)
        sums = np.array([np.bincount(bands, x) for x in (self.rows, self._expected, self.hits)]).T
        least, merged = min(_FEW_ROWS, self.rows.sum() / 50), [sums[0]]
        for band in sums[1:]:
            if min(band[0], merged[-1][0]) < least:
                merged[-1] = merged[-1] + band
            else:
                merged.append(band)
        return [Band(rows, p / rows, hits / rows) for rows, p, hits in np.array(merged).tolist()]

    @property
    def _expected(self) -> Floats:
        return self.rows * self.probabilities


def _running_share(amounts: Floats) -> Floats:
    return np.append(0, np.cumsum(amounts) / amounts.sum())
