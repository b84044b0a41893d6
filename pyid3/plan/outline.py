"""A tree as boxes of text, folded to as many as there is room for. Pictures and pages draw them."""

import colorsys
import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.errors import DataError, count_of, percent, printable
from pyid3.model import Model, made_body
from pyid3.terms import Term

# Okabe and Ito's colours, which stay distinct with colour blindness.
PALETTE = ["#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#D55E00", "#0072B2", "#999999"]
_DEEPEST = 100
_CLASSES_NAMED = 3


@dataclass
class Box:
    """`edge` is the answer that leads here. A leaf `gives` a class or a number, in words.

    `spread` has the mean and deviation of a number. A box is `folded` if some of its `leaves` are
    below it, but are not among its `children`.
    """

    edge: str
    title: str
    rows: float
    weights: dict[Value, float] = field(default_factory=dict)
    spread: tuple[str, str] | None = None
    gives: str = ""
    colour: str = ""
    leaves: int = 1
    children: list["Box"] = field(default_factory=list)

    def walk(self, depth: int = 0, above: str = "") -> Iterator[tuple["Box", int, str]]:
        """Each box from here down, with its depth and the title of its parent."""
        yield self, depth, above
        for child in self.children:
            yield from child.walk(depth + 1, self.title)

    @property
    def folded(self) -> str:
        is_folded = not (self.colour or self.children)
        return f"… {count_of(self.leaves, 'leaf', 'leaves')} below" if is_folded else ""

    def figures(self, focus: Value | None, as_counts: bool = False) -> list[str]:
        """Its commonest classes, and always the class `focus`; or its spread. Then its rows."""
        rows = [count_of(round(self.rows, 1 if self.rows < 10 else None), "row")] * bool(self.rows)
        if self.spread:
            mean = f"mean {self.spread[0]} · " * (not self.colour)
            return [f"{mean}sd {self.spread[1]}", *rows]
        weights = self.weights
        named = sorted(weights, key=lambda c: (c != focus, -weights[c]))[:_CLASSES_NAMED]
        parts = [
            f"{printable(c)} {f'{round(w, 1):,.10g}' if as_counts else percent(w / self.rows)}"
            for c, w in weights.items()
            if c in named
        ]
        classes = " · ".join([*parts, *["…"] * (len(weights) > len(named))])
        return [classes] if as_counts else list(filter(None, [classes, *rows]))


def with_readable_thresholds(model: Model) -> Model:
    return replace(model, body=made_body("readable_thresholds", model.schema.term(), model.body))


def outline(model: Model, depth: int | None, focus: Value | None) -> Box:
    """The tree down to `depth`. A box with any rows has a weight for the class `focus`."""
    if depth is not None and depth < 0:
        raise DataError("the depth of a picture cannot be negative")
    most = _DEEPEST if depth is None else min(depth, _DEEPEST)
    terms = call("models", "outline", model.schema.term(), model.body, most)
    given = (each.args[4] for each in terms if isinstance(each.args[4], Term))
    colours = _colours(model, {each.args[0] for each in given if each.name == "leaf"})
    path: list[Box] = []
    for level, edge, title, weights, kind in (each.args for each in terms):
        if isinstance(weights, Term):
            box = Box(edge, title, weights.args[1], spread=tuple(weights.args[2]))
        else:
            counts = dict(each.args for each in weights)
            box = Box(edge, title, sum(counts.values()))
            if counts and focus is not None:
                classes = sorted({focus, *counts}, key=model.schema.target.codes.__getitem__)
                box.weights = {each: counts.get(each, 0) for each in classes}
        match kind:
            case Term("leaf", (label,)):
                box.gives = box.spread[0] if box.spread else printable(label)
                box.colour = colours[label]
            case Term("cut", (leaves,)):
                box.leaves = leaves
            case _:
                box.leaves = 0
        path[level:] = [box]
        for above in path[:-1]:
            above.leaves += box.leaves
        if level:
            path[-2].children.append(box)
    return path[0]


def folded(root: Box, most: int) -> Box:
    """With at most so many boxes. Those with the most rows are opened first."""
    top, order = replace(root, children=[]), count()
    waiting, room = [(0.0, 0, next(order), root, top)], most - 1
    while waiting:
        _, depth, _, whole, copy = heapq.heappop(waiting)
        if len(shown := whole.children) > room:
            if room < 2 or (whole is not root and room < 4):
                continue
            shown = _fullest(shown, room - 1)
        room -= len(shown)
        for child in shown:
            copy.children.append(own := replace(child, children=[]))
            heapq.heappush(waiting, (-child.rows, depth + 1, next(order), child, own))
    return top


def _fullest(boxes: list[Box], most: int) -> list[Box]:
    """So many of them, and one more box for the rest."""
    kept = set(sorted(range(len(boxes)), key=lambda index: -boxes[index].rows)[:most])
    rest = [each for index, each in enumerate(boxes) if index not in kept]
    rows, leaves = sum(each.rows for each in rest), sum(each.leaves for each in rest)
    others = Box("…", f"{len(rest):,} more branches", rows, leaves=leaves)
    return [*(boxes[index] for index in sorted(kept)), others]


def class_colour(index: int) -> str:
    if index < len(PALETTE):
        return PALETTE[index]
    channels = colorsys.hls_to_rgb(index * 0.618034 % 1, 0.45 + index % 3 * 0.08, 0.6)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels)


def _colours(model: Model, given: set[Any]) -> dict[Any, str]:
    """Numbers go from orange for the least to blue for the greatest, in even steps."""
    if not model.predicts_numbers:
        return {label: class_colour(code) for label, code in model.schema.target.codes.items()}
    low, high = (np.array([*bytes.fromhex(PALETTE[n][1:])]) for n in (0, 6))
    steps = np.linspace(low, high, len(given)).round().astype(np.uint8)
    return {n: f"#{bytes(rgb).hex().upper()}" for n, rgb in zip(sorted(given), steps, strict=True)}
