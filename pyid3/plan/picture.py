"""A model as a Graphviz picture."""

import colorsys
import html
import shutil
import subprocess
import textwrap
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyid3.bridge import call, parsed
from pyid3.bridge.install import install_command
from pyid3.data.meaning import Value
from pyid3.errors import DataError, Pyid3Error, count_of, percent, printable
from pyid3.model import Model, made_body
from pyid3.terms import Term

# Okabe and Ito's colours, which stay distinct with colour blindness.
_PALETTE = ["#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#D55E00", "#0072B2", "#999999"]
_BAR_WIDTH = 110
_CLASSES_NAMED = 4
_MAX_SIDE_BY_SIDE = 12
_SLIDE_BOXES = 21
_SLIDE_DIGITS = 4
_SLIDE_CLASSES = 3
_SLIDE_STYLE = '  graph [size="13.33,7.5", ranksep=0.3, nodesep=0.15]; node [margin="0.18,0.06"];'

_STYLE = """\
  graph [fontname="Helvetica", ranksep=0.45, nodesep=0.25, ordering=out];
  node [fontname="Helvetica", fontsize=12, shape=box, style="rounded,filled", color="#888888"];
  edge [fontname="Helvetica", fontsize=11, color="#888888", arrowsize=0.6];"""


def to_dot(model: Model, depth: int | None = None, most: int = 200, *, slide: bool = False) -> str:
    """Without a `depth`, a big tree is cut where it would pass `most` boxes."""
    colours = {label: class_colour(index) for index, label in enumerate(model.schema.target.values)}
    if model.style.picture is None:
        raise DataError(f"there is no picture of a model of the kind {model.kind!r}; print it")
    if model.style.picture == "table":
        lines = _rule_table(model, colours)
    elif model.style.picture == "card":
        lines = _card_table(model)
    else:
        lines = _tree(model, depth, most, colours, slide)
    return "\n".join(["digraph model {", _STYLE, *([_SLIDE_STYLE] if slide else []), *lines, "}\n"])


def to_slide(model: Model, depth: int | None = None) -> str:
    """Within 16:9, with thresholds to four digits and each node's classes as shares."""
    if model.style.picture == "diagram":
        body = made_body("rounded_thresholds", model.schema.term(), _SLIDE_DIGITS, model.body)
        model = replace(model, body=body)
    return to_dot(model, depth, _SLIDE_BOXES, slide=True)


def has_graphviz() -> bool:
    return shutil.which("dot") is not None


def rendered(dot: str, to: str) -> bytes:
    if not has_graphviz():
        raise Pyid3Error(
            f"making {to.upper()} needs Graphviz; export to dot, or install it with:\n"
            f"    {install_command('graphviz', winget='Graphviz.Graphviz')}"
        )
    resolution = ["-Gdpi=130"] if to == "png" else []
    result = subprocess.run(
        ["dot", f"-T{to}", *resolution], input=dot.encode(), capture_output=True
    )
    if result.returncode:
        raise Pyid3Error(f"Graphviz failed: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout


def _tree(
    model: Model, depth: int | None, most: int, colours: dict[Value, str], slide: bool
) -> list[str]:
    outline = partial(call, "models", "outline", model.schema.term(), model.body)
    if depth is not None and depth < 0:
        raise DataError("the depth of a picture cannot be negative")
    boxes = outline(min(model.depth, most) if depth is None else depth)
    if depth is None and len(boxes) > most:
        boxes = outline(max(1, sorted(box.args[0] for box in boxes)[most] - 1))
    if model.predicts_numbers:
        ends = (box.args[4] for box in boxes if isinstance(box.args[4], Term))
        colours = _shades({each.args[0] for each in ends if each.name == "leaf"})
    leaves = sum(box.args[4] != "inner" for box in boxes)
    lines = ["  rankdir=LR;"] if leaves > _MAX_SIDE_BY_SIDE else []
    latest = {}  # the last box so far at each level
    for index, box in enumerate(boxes):
        level, edge, title, weights, kind = box.args
        is_leaf = isinstance(kind, Term) and kind.name == "leaf"
        if isinstance(weights, Term):
            _, rows, (mean, deviation) = weights.args
            title, counts = mean if is_leaf else title, {}
            caption = [f"mean {mean}"] * (not is_leaf) + [
                f"sd {deviation} · {count_of(rows, 'row')}"
            ]
        else:
            counts = dict(each.args for each in weights)
            title = printable(kind.args[0]) if slide and is_leaf else title
            caption = [] if not counts else _shares(counts) if slide else [_counts(counts)]
        lines.append(f"  n{index} [{_box(title, counts, caption, kind, colours)}];")
        latest[level] = index
        if level:
            parent = latest[level - 1]
            lines.append(f"  n{parent} -> n{index} [label=< {_text(edge, wrap=True)} >];")
    return lines


def _box(
    title: str,
    weights: dict[Value, float],
    caption: list[str],
    kind: Any,
    colours: dict[Value, str],
) -> str:
    rows = [f"<b>{_text(title)}</b>"]
    style = 'fillcolor="white"'
    rows += [_bar(weights, colours)] if weights else []
    rows += map(_small, caption)
    match kind:
        case Term("leaf", (label,)):
            style = f'fillcolor="{_tint(colours[label])}", color="{colours[label]}"'
        case Term("cut", (leaves,)):
            rows.append(_small(f"… {count_of(leaves, 'leaf', 'leaves')} below"))
            style += ', style="rounded,dashed"'
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    return f'label=<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>, {style}'


def _bar(weights: dict[Value, float], colours: dict[Value, str]) -> str:
    total = sum(weights.values())
    widths = {label: round(_BAR_WIDTH * weight / total) for label, weight in weights.items()}
    cells = "".join(
        f'<td bgcolor="{colours[label]}" width="{width}" height="8" fixedsize="true"></td>'
        for label, width in widths.items()
        if width or len(widths) > _BAR_WIDTH
    )
    size = f'width="{sum(widths.values())}" height="8" fixedsize="true"'
    return f'<table border="0" cellspacing="0" cellpadding="0" {size}><tr>{cells}</tr></table>'


def _counts(weights: dict[Value, float]) -> str:
    named = sorted(weights, key=weights.__getitem__, reverse=True)[:_CLASSES_NAMED]
    parts = [f"{printable(c)} {round(w, 1):,.10g}" for c, w in weights.items() if c in named]
    return " · ".join([*parts, *(["…"] if len(weights) > len(named) else [])])


def _shares(weights: dict[Value, float]) -> list[str]:
    total = sum(weights.values())
    named = sorted(weights, key=weights.__getitem__, reverse=True)[:_SLIDE_CLASSES]
    parts = [f"{printable(c)} {percent(w / total)}" for c, w in weights.items() if c in named]
    return [" · ".join(parts), count_of(round(total), "row")]


def _rule_table(model: Model, colours: dict[Value, str]) -> list[str]:
    rules, default = parsed(model.body).args
    leaves = [*(rule.args[1] for rule in rules), default]
    rows = []
    for line, leaf in zip(str(model).split("\n"), leaves, strict=True):
        label = (leaf.args[1] if leaf.name == "seen" else leaf).args[0]
        rows.append(
            f'<tr><td align="left" bgcolor="{_tint(colours[label])}">{_text(line)}</td></tr>'
        )
    table = f'<table border="0" cellspacing="3" cellpadding="5">{"".join(rows)}</table>'
    return [f'  rules [shape=plain, style="", label=<{table}>];']


def _card_table(model: Model) -> list[str]:
    """Points that add are blue, and those that take away are orange."""
    heading, groups, rule = model.card()
    rows = ["<tr><td></td>" + "".join(f"<td><b>{_text(h)}</b></td>" for h in heading) + "</tr>"]
    for lines in groups:
        rows.append("<hr/>")
        for depth, text, points, figures in lines:
            fills = (_tint(_PALETTE[6 if each > 0 else 0]) if each else "white" for each in points)
            cells = [
                f'<td align="right" bgcolor="{fill}">{figure}</td>'
                for fill, figure in zip(fills, figures, strict=True)
            ] or ["<td></td>" * len(heading)]
            words = "&nbsp;" * 6 * depth + _text(text)
            rows.append(f'<tr><td align="left">{words}</td>{"".join(cells)}</tr>')
    foot = '<br align="left"/>'.join([*map(_text, rule), ""])
    rows += ["<hr/>", f'<tr><td align="left" colspan="{len(heading) + 1}">{foot}</td></tr>']
    table = f'<table border="0" cellspacing="0" cellpadding="3">{"".join(rows)}</table>'
    return [f'  card [shape=plain, style="", color="#BBBBBB", label=<{table}>];']


def _small(text: str) -> str:
    return f'<font point-size="10" color="#444444">{_text(text)}</font>'


def _text(text: str, *, wrap: bool = False) -> str:
    """Graphviz expands backslashes even in its HTML labels."""
    lines = textwrap.wrap(text, 32, break_long_words=False) if wrap and len(text) > 32 else [text]
    return "<br/>".join(html.escape(line, quote=False).replace("\\", "\\\\") for line in lines)


def class_colour(index: int) -> str:
    if index < len(_PALETTE):
        return _PALETTE[index]
    channels = colorsys.hls_to_rgb(index * 0.618034 % 1, 0.45 + index % 3 * 0.08, 0.6)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels)


def _shades(numbers: set[Any]) -> dict[Any, str]:
    """From orange for the least to blue for the greatest, in even steps."""
    low, high = (np.array([*bytes.fromhex(_PALETTE[n][1:])]) for n in (0, 6))
    steps = np.linspace(low, high, len(numbers)).round().astype(np.uint8)
    return {
        n: f"#{bytes(rgb).hex().upper()}" for n, rgb in zip(sorted(numbers), steps, strict=True)
    }


def _tint(colour: str) -> str:
    return "#" + "".join(f"{(channel + 3 * 255) // 4:02X}" for channel in bytes.fromhex(colour[1:]))
