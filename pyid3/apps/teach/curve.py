"""Where to draw the scores of one attribute's thresholds."""

from dataclasses import dataclass

from pyid3.apps.teach.working import Candidate, Family, Step

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 300, 48, 288, 12, 90
_LABEL_WIDTH = 8.5  # of one character, in the widest font that is likely


@dataclass(frozen=True)
class Point:
    """Its threshold is written at `label_x`, if there is room."""

    x: float
    y: float
    candidate: Candidate
    label_x: float | None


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
    halves = [_LABEL_WIDTH * (len(cut.label) + 1) / 2 for _, cut in cuts]
    placed: dict[int, float] = {}
    for index in best, 0, len(cuts) - 1, *range(len(cuts)):
        half = halves[index]
        x = round(min(max(xs[index], half), WIDTH - half), 1)
        if x >= half and all(abs(x - at) >= half + halves[other] for other, at in placed.items()):
            placed[index] = x
    heights = (round(BOTTOM - each.value / highest * (BOTTOM - TOP), 1) for each, _ in cuts)
    return [
        Point(xs[index], y, cuts[index][0], placed.get(index)) for index, y in enumerate(heights)
    ]
