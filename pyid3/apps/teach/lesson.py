"""A lesson: the working as one self-contained page. Widths are in characters."""

from collections.abc import Collection, Iterable, Iterator, Sized
from typing import Any

import numpy as np
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from pyid3 import driver
from pyid3.apps.pages import class_colours, render
from pyid3.apps.teach import commentary
from pyid3.apps.teach.comparison import Listing, contrasts
from pyid3.apps.teach.working import Family, Method, Node, Step, shown_rows, working_of
from pyid3.data.table import Table
from pyid3.errors import DataError, count_of
from pyid3.evaluate.evaluation import assess
from pyid3.printing import option_flags

_MOST_NODES, _MOST_PRINTED_LINES = 150, 20
_WIDEST_CELL, _WIDEST_HEADING, _WIDEST_PANEL, _WIDEST_DRAWING = 20, 12, 96, 66
_FILE_OPTIONS = ("pruning_set", "background")
_FORMATTER: Any = HtmlFormatter(style="xcode", nowrap=True)

# The picture of the scores of one attribute's thresholds, in its own units.
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = _FRAME = 300, 48, 288, 12, 90
_LABEL_WIDTH = 8.5  # of one character, in the widest font that is likely


def lesson_page(table: Table, options: dict[str, Any], title: str) -> str:
    options = {"algorithm": "c45"} | options
    working = working_of(table, options, "a lesson")
    if (nodes := len(working.steps)) > _MOST_NODES:
        raise DataError(
            f"a lesson is limited to {_MOST_NODES} nodes, and this tree has {nodes:,}; "
            f"take some of the rows with --sample {len(table) // 4 or 1}, or set --max-depth"
        )
    model, root = driver.learn(table, options), working.steps[0]
    is_grown = np.isin(np.arange(len(table)) + 1, list(root.rows))
    is_wrong = model.predict(table.columns, len(table)).classes != table.target.data
    left_out = {
        "with no class to learn from": ~table.target.known,
        "with no weight": table.target.known & ~table.counted,
        "drawn at random and held out, to decide how the tree is pruned": table.counted & ~is_grown,
    }
    helpers = count_of, in_focus, best_first, candidate_labels, curves_of, highlighted
    return render(
        "lesson.html",
        title=title,
        flags=option_flags({k: v for k, v in options.items() if k not in _FILE_OPTIONS}),
        draws_down=_width(root.node) <= _WIDEST_DRAWING,
        working=working,
        sheet=Sheet(table),
        spare=options.get("pruning_set") and Sheet(options["pruning_set"]),
        left_out={why: _numbers(rows) for why, rows in left_out.items() if rows.any()},
        unused=_numbers(~is_grown),
        colours=class_colours(table.target.levels),
        model=model,
        printed=_hanging(str(model), str(model).split("\n")),
        missed=_numbers(is_wrong & table.counted),
        fit=assess(model, table, table),
        contrasts=contrasts(),
        highlighting=Markup(_FORMATTER.get_style_defs(".code")),
        say=commentary,
        frame=_FRAME,
        **{each.__name__: each for each in helpers},
    )


def _numbers(rows: Any) -> list[int]:
    return list((np.flatnonzero(rows) + 1).tolist())


def _width(node: Node) -> int:
    """When it is drawn from the top down."""
    texts = node.subject, node.label, node.edge, commentary.brief_counts(node.weights)
    return max(max(map(len, texts)) + 3, sum(map(_width, node.children)))


def in_focus(root: Node, current: Node) -> set[int]:
    """The nodes on the way to `current`, and those below it."""
    below = {node.step for node, _ in current.walk()}
    above = (n for n, _ in root.walk() if any(each.step == current.step for each, _ in n.walk()))
    return below | {node.step for node in above}


def best_first(step: Step, method: Method) -> list[Family]:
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


def highlighted(listing: Listing) -> Markup:
    lexer = get_lexer_by_name("delphi" if listing.file.endswith(".pas") else "prolog")
    lines = highlight(listing.code, lexer, _FORMATTER).split("\n")
    return _hanging(listing.code, map(Markup, lines))


def _hanging(plain: str, marked: Iterable[str]) -> Markup:
    """The lines of `marked`, each knowing how far that line of `plain` is indented."""
    line = Markup('<span class="line" style="--indent: {}">{}</span>')
    indents = (len(text) - len(text.lstrip(" |")) for text in plain.split("\n"))
    return Markup().join(map(line.format, indents, marked))


def curves_of(step: Step) -> tuple[list[Family], float, dict[str, list[Any]]]:
    """The families that have thresholds, the top of their one scale, and each one's points."""
    families = [family for family in step.families if family.candidates[0].cut]
    highest = max([0.001, *(each.value for family in families for each in family.candidates)])
    return families, highest, {each.test: list(_points(each, highest)) for each in families}


def _points(family: Family, highest: float) -> Iterator[tuple[Any, ...]]:
    """Each candidate, with its x and y, and the x of its label if there is room for that.

    The best threshold is labelled first, then the ends, then any others that fit.
    """
    cuts = family.candidates
    low, high = cuts[0].threshold / 2, cuts[-1].threshold / 2
    shares = [(each.threshold / 2 - low) / (high - low) if high > low else 0.5 for each in cuts]
    xs = [round(_LEFT + 12 + share * (_RIGHT - _LEFT - 24), 1) for share in shares]
    halves = [_LABEL_WIDTH * (len(each.cut) + 1) / 2 for each in cuts]
    placed: dict[int, float] = {}
    for index in cuts.index(family.best), 0, len(cuts) - 1, *range(len(cuts)):
        half = halves[index]
        x = round(min(max(xs[index], half), _WIDTH - half), 1)
        if x >= half and all(abs(x - at) >= half + halves[other] for other, at in placed.items()):
            placed[index] = x
    ys = (round(_BOTTOM - each.value / highest * (_BOTTOM - _TOP), 1) for each in cuts)
    return zip(cuts, xs, ys, map(placed.get, range(len(cuts))), strict=True)
