"""Where to draw the scores of one attribute's thresholds."""

from dataclasses import dataclass

from pyid3.teach.working import Candidate, Family, Step

LEFT, RIGHT, TOP, BOTTOM = 48, 288, 22, 100
_LABEL_WIDTH = 7  # of one character


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    candidate: Candidate
    labelled: bool


def numeric_families(step: Step) -> list[Family]:
    return [family for family in step.families if family.candidates[0].cut]


def highest_value(families: list[Family]) -> float:
    """The curves of a node share one scale."""
    return max(0.001, *(each.value for family in families for each in family.candidates))


def curve_points(family: Family, highest: float) -> list[Point]:
    """The best threshold is labelled first, then the ends, then any others that fit."""
    cuts = [(each, each.cut) for each in family.candidates if each.cut]
    low, high = cuts[0][1].threshold / 2, cuts[-1][1].threshold / 2
    shares = [(cut.threshold / 2 - low) / (high - low) if high > low else 0.5 for _, cut in cuts]
    xs = [round(LEFT + 12 + share * (RIGHT - LEFT - 24), 1) for share in shares]
    best = next(index for index, (each, _) in enumerate(cuts) if each.test == family.test)
    labelled: list[int] = []
    for index in best, 0, len(cuts) - 1, *range(len(cuts)):
        width = len(cuts[index][1].label) + 2
        if all(
            abs(xs[index] - xs[other]) >= _LABEL_WIDTH * (width + len(cuts[other][1].label)) / 2
            for other in labelled
        ):
            labelled.append(index)
    return [
        Point(x, round(BOTTOM - each.value / highest * (BOTTOM - TOP), 1), each, index in labelled)
        for index, (x, (each, _)) in enumerate(zip(xs, cuts, strict=True))
    ]
