"""The plots of the report, as SVG, and of the sizes of a tree. They hold no text of the user's."""

import io
import re
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pyid3.evaluate.evaluation import Errors, Ranking
from pyid3.evaluate.sizes import Curve

_INK, _FAINT = "#0b5cad", "#8a94a0"
_GUIDE: Any = {"color": _FAINT, "linestyle": "--", "linewidth": 1}
_MOST_DOTS = 1500
_STYLE: Any = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e4e8ee",
}
_in_small_type = matplotlib.rc_context(_STYLE | {"font.size": 8.5, "axes.labelsize": 8.5})


@_in_small_type
def ranking_plots(ranking: Ranking) -> list[Markup]:
    line: Any = {"color": _INK, "marker": "." if len(ranking.rows) <= 40 else "", "clip_on": False}
    roc = _share_axes("other rows flagged", "rows of the class found")
    roc.plot(*ranking.roc, **line)
    gains = _share_axes("rows taken, likeliest first", "rows of the class found")
    rate = ranking.hits.sum() / ranking.rows.sum()
    gains.plot([0, rate, 1], [0, 1, 1], color=_FAINT, linestyle=":", clip_on=False)
    gains.plot(*ranking.gains, **line)
    rows, predicted, observed = zip(*ranking.calibration, strict=True)
    top = min(1, 1.1 * max(*predicted, *observed, 0.01))
    calibration = _share_axes("probability given", "rate observed", top)
    areas = [12 + 160 * each / sum(rows) for each in rows]
    calibration.scatter(predicted, observed, areas, color=_INK, alpha=0.7, zorder=3, clip_on=False)
    return [_svg(roc, "ROC"), _svg(gains, "Gains"), _svg(calibration, "Calibration")]


@_in_small_type
def error_plots(errors: Errors) -> list[Markup]:
    """Actual against predicted values, the residuals against those, and how they are spread."""
    rows = np.argsort(errors.actual, kind="stable")[:: 1 + len(errors.actual) // _MOST_DOTS]
    actual, predicted = errors.actual[rows], errors.predicted[rows]
    dots: Any = {"s": 9, "color": _INK, "alpha": 0.35, "linewidths": 0}
    pairs, residuals = _axes("predicted", "actual"), _axes("predicted", "actual less predicted")
    pairs.scatter(predicted, actual, **dots)
    pairs.axline((predicted[0], predicted[0]), slope=1, **_GUIDE)
    residuals.scatter(predicted, actual - predicted, **dots)
    residuals.axhline(0, **_GUIDE)
    spread = _axes("actual less predicted", "rows")
    spread.hist(errors.actual - errors.predicted, 30, weights=errors.weights, color=_INK)
    spread.axvline(0, **_GUIDE)
    return [_svg(pairs, "Actual"), _svg(residuals, "Residuals"), _svg(spread, "Spread")]


def _axes(across: str, up: str) -> Axes:
    """Three of this size fit across A4, so the page need never shrink one."""
    figure = Figure(figsize=(2.2, 2.2), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, axisbelow=True)
    for axis, most in (axes.xaxis, 2), (axes.yaxis, 4):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    return axes


def _share_axes(across: str, up: str, top: float = 1) -> Axes:
    """Square axes for shares up to `top`, with a diagonal."""
    axes = _axes(across, up)
    axes.plot([0, top], [0, top], **_GUIDE)
    axes.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    return axes


def _svg(axes: Any, name: str) -> Markup:
    """Just the element. The `name` keeps its ids apart from others, and the same in every run."""
    with matplotlib.rc_context({"svg.hashsalt": name}):
        axes.figure.savefig(text := io.StringIO(), format="svg")
    element = re.sub(r"(?s)^.*?(?=<svg)|<!--.*?-->|<metadata>.*?</metadata>", "", text.getvalue())
    element = re.sub(r' xmlns(:\w+)?="[^"]*"', "", element, count=2)
    return Markup(re.sub(r'<g id="[^"]*"', "<g", element))


@matplotlib.rc_context(_STYLE | {"svg.hashsalt": "sizes"})
def size_plot(curve: Curve, kind: str) -> bytes:
    """A picture of that `kind`, such as "svg" or "png"."""

    def shown(loss: Any) -> Any:
        return 1 - loss if curve.measure == "error" else loss

    sizes, _, _, losses, errors = np.array(curve.points).T
    figure = Figure(figsize=(6.4, 3.6), dpi=150, layout="constrained")
    axes = figure.add_subplot(xlabel=f"most {curve.parts}", ylabel=curve.heading)
    axes.fill_between(sizes, shown(losses - errors), shown(losses + errors), alpha=0.15)
    axes.plot(sizes, shown(losses), color=_INK, marker=".")
    axes.axhline(shown(curve.bar), **_GUIDE, label="one standard error from the best")
    for point, marker, name in (curve.best, "D", "best"), (curve.simplest, "o", "simplest"):
        label = f"{name}: {point.max_leaves} {curve.parts}"
        axes.plot(point.max_leaves, shown(point.loss), marker, markersize=7, label=label)
    if curve.measure == "error":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    figure.savefig(picture := io.BytesIO(), format=kind)
    return picture.getvalue()
