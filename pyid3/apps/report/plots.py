"""The plots of the report, as SVG, and of the sizes of a tree. They hold no text of the user's."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pyid3.evaluate.errors import Errors
from pyid3.evaluate.evaluation import Ranking
from pyid3.evaluate.sizes import Curve

_INK, _FAINT = "#0b5cad", "#8a94a0"
_GUIDE: Any = {"color": _FAINT, "linestyle": "--", "linewidth": 1}
_MOST_DOTS = 1500
_BAR = "one standard error from the best"
_STYLE: Any = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e4e8ee",
}


def ranking_plots(ranking: Ranking) -> list[str]:
    """ROC, gains and calibration."""
    line: Any = {"color": _INK, "marker": "." if len(ranking.rows) <= 40 else "", "clip_on": False}
    rows, predicted, observed = zip(*ranking.calibration, strict=True)
    plots: list[str] = []
    with _plot(plots, "ROC", "other rows flagged", "rows of the class found") as axes:
        axes.plot(*ranking.roc, **line)
    with _plot(plots, "Gains", "rows taken, likeliest first", "rows of the class found") as axes:
        rate = ranking.hits.sum() / ranking.rows.sum()
        axes.plot([0, rate, 1], [0, 1, 1], color=_FAINT, linestyle=":", clip_on=False)
        axes.plot(*ranking.gains, **line)
    top = min(1, 1.1 * max(*predicted, *observed, 0.01))
    with _plot(plots, "Calibration", "probability given", "rate observed", top) as axes:
        areas = [12 + 160 * each / sum(rows) for each in rows]
        axes.scatter(predicted, observed, areas, color=_INK, alpha=0.7, zorder=3, clip_on=False)
    return plots


def error_plots(errors: Errors) -> list[str]:
    """Actual against predicted values, the residuals against those, and how they are spread."""
    rows = np.argsort(errors.actual, kind="stable")[:: 1 + len(errors.actual) // _MOST_DOTS]
    actual, predicted = errors.actual[rows], errors.predicted[rows]
    dots: Any = {"s": 9, "color": _INK, "alpha": 0.35, "linewidths": 0}
    plots: list[str] = []
    with _axes(plots, "Actual", "predicted", "actual") as axes:
        axes.scatter(predicted, actual, **dots)
        axes.axline((predicted[0], predicted[0]), slope=1, **_GUIDE)
    with _axes(plots, "Residuals", "predicted", "actual less predicted") as axes:
        axes.scatter(predicted, actual - predicted, **dots)
        axes.axhline(0, **_GUIDE)
    with _axes(plots, "Spread", "actual less predicted", "rows") as axes:
        axes.hist(errors.actual - errors.predicted, 30, weights=errors.weights, color=_INK)
        axes.axvline(0, **_GUIDE)
    return plots


def size_plot(curve: Curve, kind: str) -> bytes:
    """A picture of that `kind`, such as "svg" or "png"."""

    def shown(loss: Any) -> Any:
        return 1 - loss if curve.measure == "error" else loss

    sizes = [point.max_leaves for point in curve.points]
    losses, errors = np.array([(point.loss, point.standard_error) for point in curve.points]).T
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": "sizes"}):
        figure = Figure(figsize=(6.4, 3.6), dpi=150, layout="constrained")
        axes = figure.subplots()
        axes.fill_between(sizes, shown(losses - errors), shown(losses + errors), alpha=0.15)
        axes.plot(sizes, shown(losses), color=_INK, marker=".")
        axes.axhline(shown(curve.bar), **_GUIDE, label=_BAR)
        for point, marker, name in (curve.best, "D", "best"), (curve.simplest, "o", "simplest"):
            label = f"{name}: {point.max_leaves} {curve.parts}"
            axes.plot(point.max_leaves, shown(point.loss), marker, markersize=7, label=label)
        axes.set(xlabel=f"most {curve.parts}", ylabel=curve.heading)
        if curve.measure == "error":
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(frameon=False)
        figure.savefig(picture := io.BytesIO(), format=kind)
    return picture.getvalue()


def inline(svg: str) -> str:
    """Just the element, sized by the page."""
    element = svg[svg.index("<svg") :]
    element = re.sub(r"<!--.*?-->|<metadata>.*?</metadata>", "", element, flags=re.DOTALL)
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", element, count=2)


@contextmanager
def _axes(plots: list[str], name: str, across: str, up: str) -> Iterator[Axes]:
    """Axes to draw on, which are then added to `plots`."""
    # The salt keeps the ids of each plot apart, and the same from run to run.
    # Three of this size fit across A4, so the page need never shrink one.
    with matplotlib.rc_context(
        _STYLE | {"svg.hashsalt": name, "font.size": 8.5, "axes.labelsize": 8.5}
    ):
        figure = Figure(figsize=(2.2, 2.2), layout="constrained")
        axes = figure.add_subplot(xlabel=across, ylabel=up, axisbelow=True)
        for axis, most in (axes.xaxis, 2), (axes.yaxis, 4):
            axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
        yield axes
        figure.savefig(text := io.StringIO(), format="svg")
    plots.append(re.sub(r'<g id="[^"]*"', "<g", inline(text.getvalue())))


@contextmanager
def _plot(plots: list[str], name: str, across: str, up: str, top: float = 1) -> Iterator[Axes]:
    """Square axes for shares up to `top`, with a diagonal."""
    with _axes(plots, name, across, up) as axes:
        axes.plot([0, top], [0, top], **_GUIDE)
        yield axes
        axes.set(xlim=(0, top), ylim=(0, top), aspect="equal")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(PercentFormatter(1))
