"""How the tree, table and curves of a lesson are laid out. Widths are in characters."""

from collections.abc import Collection, Iterable, Sized
from typing import NamedTuple

from markupsafe import Markup

from pyid3.apps.teach.commentary import brief_counts
from pyid3.apps.teach.working import Candidate, Family, Method, Node, Step, shown_rows
from pyid3.data.table import Table

_WIDEST_CELL, _WIDEST_HEADING, _WIDEST_PANEL = 20, 12, 96
_WIDEST_DRAWING = 66
_MOST_PRINTED_LINES = 20


def can_draw(tree: Node) -> bool:
    """Whether it fits across its column when drawn from the top down."""

    def width(node: Node) -> int:
        texts = node.subject, node.label, node.edge, brief_counts(node.weights)
        return max(max(map(len, texts)) + 3, sum(map(width, node.children)))

    return width(tree) <= _WIDEST_DRAWING


def in_focus(root: Node, current: Node) -> set[int]:
    """The nodes on the way to `current`, and those below it."""
    below = {node.step for node, _ in current.walk()}
    above = (n for n, _ in root.walk() if any(each.step == current.step for each, _ in n.walk()))
    return below | {node.step for node in above}


def ranked(step: Step, method: Method) -> list[Family]:
    """The winner first, and then the others from the best down."""
    way = 1 if method.rule == "joint" else -1
    return sorted(step.families, key=lambda each: (each.test != step.winner, way * each.score))


def candidate_labels(family: Family) -> list[str]:
    return [e.test.removeprefix(family.name) if e.cut else e.test for e in family.candidates]


class Sheet:
    """A table as text. The class is its last column, and what is wider than its column wraps."""

    def __init__(self, table: Table) -> None:
        self.header, self.rows = shown_rows(table)
        weights = [1.0] * len(table) if table.weights is None else table.weights.tolist()
        self.every_row = dict(enumerate(weights, start=1))
        self.widths = [
            min(_WIDEST_CELL, max(min(len(name), _WIDEST_HEADING), *map(len, cells)))
            for name, *cells in zip(self.header, *self.rows, strict=True)
        ]
        *widths, last = (width + 2 for width in self.widths)
        self.is_wide = sum(widths) + last > _WIDEST_DRAWING
        room = _WIDEST_PANEL - last - len("row × weight")
        self._panels: list[list[int]] = [[]]
        for column, width in enumerate(widths):
            if sum(widths[each] for each in self._panels[-1]) + width > room:
                self._panels.append([])
            self._panels[-1].append(column)

    def panels(self, tested: Collection[int]) -> list[list[int]]:
        """The columns in groups that each fit on paper, first those that are `tested`, from 1."""
        return sorted(self._panels, key=lambda panel: all(n + 1 not in tested for n in panel))

    def is_long(self, rows: Sized) -> bool:
        return len(self._panels) > 1 or len(rows) > _MOST_PRINTED_LINES


def hanging(plain: str, marked: Iterable[str]) -> Markup:
    """The lines of `marked`, each knowing how far that line of `plain` is indented."""
    line = Markup('<span class="line" style="--indent: {}">{}</span>')
    indents = (len(text) - len(text.lstrip(" |")) for text in plain.split("\n"))
    return Markup().join(map(line.format, indents, marked))


# Where to draw the scores of one attribute's thresholds, in the units of its picture.

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 300, 48, 288, 12, 90
_LABEL_WIDTH = 8.5  # of one character, in the widest font that is likely


class Point(NamedTuple):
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
    cuts = family.candidates
    low, high = cuts[0].threshold / 2, cuts[-1].threshold / 2
    shares = [(each.threshold / 2 - low) / (high - low) if high > low else 0.5 for each in cuts]
    xs = [round(LEFT + 12 + share * (RIGHT - LEFT - 24), 1) for share in shares]
    halves = [_LABEL_WIDTH * (len(each.cut) + 1) / 2 for each in cuts]
    placed: dict[int, float] = {}
    for index in cuts.index(family.best), 0, len(cuts) - 1, *range(len(cuts)):
        half = halves[index]
        x = round(min(max(xs[index], half), WIDTH - half), 1)
        if x >= half and all(abs(x - at) >= half + halves[other] for other, at in placed.items()):
            placed[index] = x
    heights = (round(BOTTOM - each.value / highest * (BOTTOM - TOP), 1) for each in cuts)
    return list(map(Point, xs, heights, cuts, map(placed.get, range(len(cuts)))))
