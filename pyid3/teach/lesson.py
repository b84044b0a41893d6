"""A lesson: the working as one self-contained page."""

from typing import Any

from markupsafe import Markup

from pyid3.data.table import Table
from pyid3.errors import DataError, count_of
from pyid3.layout import option_flags
from pyid3.learn import driver
from pyid3.learn.evaluation import assess
from pyid3.pages import class_colours, render
from pyid3.teach import commentary, curve
from pyid3.teach.listings import contrasts, highlighting_css
from pyid3.teach.size import check_size
from pyid3.teach.working import Node, shown_rows, working_of

MAX_ROWS, MAX_WORK, MAX_NODES = 200, 300_000, 150
_FILE_OPTIONS = ("pruning_set", "background")
_WIDEST_DRAWING = 64


def lesson_page(table: Table, options: dict[str, Any], title: str) -> str:
    check_size(table, options, "a lesson", MAX_ROWS, MAX_WORK)
    working = working_of(table, options)
    if len(working.steps) > MAX_NODES:
        raise DataError(
            f"a lesson is limited to {MAX_NODES} nodes, and this tree has {len(working.steps):,}; "
            f"take some of the rows with --sample {len(table) // 4 or 1}, or set --max-depth"
        )
    model = driver.learn(table, options)
    header, rows = shown_rows(table)
    shown_options = {"algorithm": "c45", **options, **model.chosen}
    return render(
        "lesson.html",
        title=title,
        flags=option_flags({k: v for k, v in shown_options.items() if k not in _FILE_OPTIONS}),
        draws_down=_drawn_width(working.grown) <= _WIDEST_DRAWING,
        working=working,
        header=header,
        rows=rows,
        colours=class_colours(table.target.levels),
        model=model,
        fit=assess(model, table, table),
        contrasts=contrasts(),
        highlighting=Markup(highlighting_css()),
        say=commentary,
        curve=curve,
        count_of=count_of,
    )


def _drawn_width(node: Node) -> int:
    """In characters, if the tree is drawn from the top down."""
    own = max(len(node.subject or node.label) + 3, len(node.edge), 3 * len(node.weights), 7) + 1
    return max(own, sum(map(_drawn_width, node.children)))
