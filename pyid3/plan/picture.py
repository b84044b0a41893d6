"""A model as a Graphviz picture. It is never shrunk to fit: it is laid out anew, or folded."""

import html
import math
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.errors import DataError, Pyid3Error, count_of, install_command
from pyid3.model import Model
from pyid3.plan.outline import PALETTE, Box, class_colour, folded, outline, with_readable_thresholds

_List = tuple[str, list[list[list[str]]], list[str]]  # a head, groups of rows by width, and a foot

_BAR_WIDTH = 90
_MOST_SIDE_BY_SIDE = 12
_LONGEST_LIST = 160  # characters of an answer that lists values, where room is limited
_COLUMNS = {90: 1, 48: 2, 34: 1, 30: 2}  # of a list, for each width of its text in characters
_LEFT = '<br align="left"/>'
_STYLE = """\
  graph [fontname="Helvetica", fontsize=12, ranksep=0.2, nodesep=0.1, ordering=out];
  node [fontname="Helvetica", fontsize=12, shape=box, style="rounded,filled", color="#888888",
        margin="0.09,0.03", height=0.2, width=0.4];
  edge [fontname="Helvetica", fontsize=12, color="#888888", arrowsize=0.5];"""


class Space(NamedTuple):
    """In points. A tree with more `leaves` than this is folded to so many `boxes` or fewer."""

    width: float
    height: float
    leaves: int
    boxes: int


SLIDE = Space(960, 540, 24, 21)
NOTEBOOK = Space(720, math.inf, 30, 60)
_ANY = Space(math.inf, math.inf, 100, 200)


def to_dot(model: Model, depth: int | None = None, space: Space = _ANY) -> str:
    """The first layout that fits the `space`. On a slide, thresholds are rounded."""
    if model.style.picture is None:
        raise DataError(f"there is no picture of a model of the kind {model.kind!r}; print it")
    notes = [model.cutoff_text] if model.cutoff_text and model.style.picture != "card" else []
    if space is SLIDE and model.style.picture == "diagram":
        shown = with_readable_thresholds(model)
        notes += ["Thresholds are rounded."] * (str(shown) != str(model))
        model = shown
    foot = [f'  label=<{_text(" ".join(notes), 110)}>; labelloc="b";'] if notes else []
    layouts = _trees(model, depth, space) if model.style.picture == "diagram" else _lists(model)
    for lines in layouts:
        if _fits(dot := "\n".join(["digraph model {", _STYLE, *foot, *lines, "}\n"]), space):
            return dot
    if space is NOTEBOOK:
        return to_dot(model, depth)
    raise DataError("this model is too wide for a slide at a readable size; leave out --slide")


def has_graphviz() -> bool:
    return shutil.which("dot") is not None


def rendered(dot: str, to: str) -> bytes:
    if not has_graphviz():
        raise Pyid3Error(
            f"drawing a picture, or fitting one to a slide, needs Graphviz; export plain dot, or "
            f"install it with:\n    {install_command('graphviz', winget='Graphviz.Graphviz')}"
        )
    command = ["dot", "-Tpng", "-Gdpi=130"] if to == "png" else ["dot", f"-T{to}"]
    result = subprocess.run(command, input=dot.encode(), capture_output=True)
    if result.returncode:
        raise Pyid3Error(f"Graphviz failed: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout


def _fits(dot: str, space: Space) -> bool:
    if space is _ANY:
        return True
    if not has_graphviz():  # so only a list can be judged, by its lines
        return " -> " not in dot and 17 * (dot.count("<tr>") + dot.count("<br")) < space.height
    width, height = (72 * float(inches) + 9 for inches in rendered(dot, "plain").split()[2:4])
    return width <= space.width and height <= space.height


def _trees(model: Model, depth: int | None, space: Space) -> Iterator[list[str]]:
    """From the best to the least: each way to draw the whole tree, and then ever fewer boxes."""
    focus = None if model.predicts_numbers else model.class_of_interest
    root = outline(model, depth, focus)
    artist = _Artist(model.schema.target.codes, focus, is_cramped=space is not _ANY)
    most = sum(1 for _ in root.walk())
    if root.leaves > space.leaves and (depth is None or space is not _ANY):
        most = min(most, space.boxes)
    while most:
        tree = folded(root, most)
        if sum(not box.children for box, *_ in tree.walk()) <= _MOST_SIDE_BY_SIDE:
            yield artist.diagram(tree, "TB")
        yield artist.diagram(tree, "LR")
        yield artist.diagram(tree, "LR", is_brief=True)
        yield _sheet(artist.lines(tree, int(space.width // 13)), 1)
        most = min(space.boxes, most * 3 // 4)


class _Artist(NamedTuple):
    codes: dict[Value, int]
    focus: Value | None
    is_cramped: bool

    def diagram(self, root: Box, direction: str, is_brief: bool = False) -> list[str]:
        lines, latest = [f"  rankdir={direction};"], {}
        for index, (box, depth, _) in enumerate(root.walk()):
            lines.append(f"  n{index} [{self._box(box, is_brief)}];")
            latest[depth] = index
            if depth:
                answer = _text(self._answer(box), 18 + len(box.edge) // 6)
                lines.append(f"  n{latest[depth - 1]} -> n{index} [label=< {answer} >];")
        return lines

    def _box(self, box: Box, is_brief: bool) -> str:
        title = box.gives if box.gives and (self.is_cramped or box.spread) else box.title
        rows = [f"<b>{_text(title, 16 + len(title) // 5 if self.is_cramped else 32)}</b>"]
        if not is_brief:
            figures = box.figures(self.focus, as_counts=not self.is_cramped)
            rows += [self._bar(box), *(_soft(each, 30) for each in figures)]
        elif box.colour:
            rows = [f"<b>{_text(title)}</b>&nbsp; {_soft(self._brief(box))}"]
        style = 'fillcolor="white"'
        if box.colour:
            style = f'fillcolor="{_tint(box.colour)}", color="{box.colour}"'
        elif box.folded:
            rows.append(_soft(box.folded))
            style += ', style="rounded,dashed"'
        cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows if row)
        return f'label=<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>, {style}'

    def _brief(self, box: Box) -> str:
        """With the share of the class of interest, and of several classes the commonest too."""
        commonest = sorted(box.weights, key=box.weights.__getitem__)[-1:] * (len(self.codes) > 2)
        own = {c: box.weights.get(c, 0) for c in self.codes if c in (self.focus, *commonest)}
        return " · ".join(replace(box, weights=box.weights and own).figures(self.focus))

    def lines(self, root: Box, width: int) -> list[list[str]]:
        """An outline, with a line for each branch."""
        lines = []
        for box, depth, above in list(root.walk())[bool(root.children) :]:
            indent = '<font color="#AAAAAA">' + "│&nbsp; &nbsp;" * (depth - 1) + "&nbsp;</font>"
            condition = f"{above} {self._answer(box)}".strip() or "every row"
            if box.edge == "…":
                condition += f" {box.title}"
            words = _hanging(condition, max(30, width - 3 * depth), indent)
            cells = [_cell(f"{words}&nbsp; &nbsp;{_LEFT}")]
            if box.colour:
                cells.append(_cell(f"<b>&nbsp;{_text(box.gives)}&nbsp;</b>", _tint(box.colour)))
            elif box.folded:
                cells.append(_cell(_soft(box.folded)))
            cells += [_cell("&nbsp;" + _soft(self._brief(box)))] * (not box.children)
            lines.append([f"<tr>{''.join(cells)}</tr>"])
        return lines

    def _answer(self, box: Box) -> str:
        values = box.edge.split(", ")
        kept = sum(end <= _LONGEST_LIST for end in accumulate(len(each) + 2 for each in values))
        if not self.is_cramped or not 0 < kept < len(values) - 2:
            return box.edge
        return ", ".join([*values[:kept], f"… {len(values) - kept - 1} more", values[-1]])

    def _bar(self, box: Box) -> str:
        widths = {c: round(_BAR_WIDTH * weight / box.rows) for c, weight in box.weights.items()}
        cells = "".join(
            f'<td bgcolor="{class_colour(self.codes[label])}" width="{width}" height="6" '
            'fixedsize="true"></td>'
            for label, width in widths.items()
            if width
        )
        size = f'width="{sum(widths.values())}" height="6" fixedsize="true"'
        table = f'<table border="0" cellspacing="0" cellpadding="0" {size}><tr>{cells}</tr></table>'
        return table if cells else ""


def _lists(model: Model) -> Iterator[list[str]]:
    """Rules or the parts of a card: in one column, in two, and then with the last ones folded."""
    head, shapes, foot = (_card if model.style.picture == "card" else _rules)(model)
    total, name = len(shapes[0]), "part" if head else "rule"
    for kept in total, *range(min(total - 1, 40), 1, -1):
        more = f"… and {count_of(total - kept, f'more {name}')}, which printing the model shows."
        for columns, groups in zip(_COLUMNS.values(), shapes, strict=True):
            yield _sheet(groups[:kept], columns, head, [more] * (kept < total) + foot)


def _rules(model: Model) -> _List:
    leaves = call("scores", "leaf_rows", model.schema.term(), model.body)
    colours = (_tint(class_colour(model.schema.target.codes[each[2]])) for each in leaves)
    lines = list(zip(str(model).split("\n"), colours, strict=False))

    def row(width: int, text: str, colour: str) -> list[str]:
        return [f"<tr>{_cell(_hanging(text, width) + _LEFT, colour)}</tr>"]

    return "", [[row(width, *line) for line in lines] for width in _COLUMNS], []


def _card(model: Model) -> _List:
    """Points that add are blue, and those that take away are orange."""
    heading, groups, rule = model.card()

    def row(width: int, depth: int, text: str, points: list[float], figures: list[str]) -> str:
        fills = (_tint(PALETTE[6 if each > 0 else 0]) if each else "white" for each in points)
        cells = [_cell(*each, align="right") for each in zip(figures, fills, strict=True)]
        words = _hanging(text, width - 2 * depth, "&nbsp;" * 5 * depth) + _LEFT
        return f"<tr>{_cell(words)}{''.join(cells) or '<td></td>' * len(heading)}</tr>"

    head = "".join(_cell(f"<b>&nbsp;{_text(each, 8)}</b>", align="right") for each in heading)
    shapes = [[["<hr/>", *(row(w, *line) for line in each)] for each in groups] for w in _COLUMNS]
    return f"<tr><td></td>{head}</tr>", shapes, rule


def _sheet(
    groups: list[list[str]], columns: int, head: str = "", foot: Sequence[str] = ()
) -> list[str]:
    """A table of these groups of rows, in one column or in two of about the same height."""
    ends = list(accumulate(sum(row.count("<br") for row in group) for group in groups))
    half = min(range(len(ends)), key=lambda index: abs(2 * ends[index] - ends[-1])) + 1
    parts = filter(None, [groups] if columns == 1 else [groups[:half], groups[half:]])
    tables = [
        '<td valign="top"><table border="0" cellspacing="1" cellpadding="0">'
        + head
        + "".join(row for group in part for row in group)
        + "</table></td>"
        for part in parts
    ]
    below = "".join(_text(each, 120, _LEFT) + _LEFT for each in foot)
    below = below and f'<tr><td align="left" colspan="{2 * len(tables) - 1}">{below}</td></tr>'
    body = f"""<tr>{'<td width="16"></td>'.join(tables)}</tr>{below}"""
    table = f'<table border="0" cellspacing="0" cellpadding="0">{body}</table>'
    return [f'  sheet [shape=plain, style="", color="#BBBBBB", label=<{table}>];']


def _cell(content: str, fill: str = "white", align: str = "left") -> str:
    return f'<td align="{align}" bgcolor="{fill}">{content}</td>'


def _soft(text: str, width: int = 1000) -> str:
    return f'<font color="#444444">{_text(text, width)}</font>' if text else ""


def _hanging(text: str, width: int, indent: str = "") -> str:
    return indent + _text(text, width, f"{_LEFT}{indent}&nbsp; &nbsp;")


def _text(text: str, width: int = 1000, between: str = "<br/>") -> str:
    """Wrapped, but never within a number. Graphviz expands backslashes even in HTML labels."""
    lines = [""]
    for word in re.split(r"(?<=[ _])|(?<=[a-z]-)", text):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    escaped = (html.escape(line.rstrip(), quote=False).replace("\\", "\\\\") for line in lines)
    return between.join(escaped) or "&nbsp;"


def _tint(colour: str) -> str:
    return "#" + "".join(f"{(channel + 3 * 255) // 4:02X}" for channel in bytes.fromhex(colour[1:]))
