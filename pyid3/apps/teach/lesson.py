"""A lesson: the working as one self-contained page."""

from typing import Any

import numpy as np
from markupsafe import Markup

from pyid3 import driver
from pyid3.apps.pages import class_colours, render
from pyid3.apps.teach import commentary, layout
from pyid3.apps.teach.comparison import contrasts, highlighting_css
from pyid3.apps.teach.working import Working, check_size, working_of
from pyid3.data.table import Table
from pyid3.errors import DataError, count_of
from pyid3.evaluate.evaluation import assess
from pyid3.printing import option_flags

MAX_ROWS, MAX_WORK, MAX_NODES = 200, 300_000, 150
_FILE_OPTIONS = ("pruning_set", "background")


def lesson_page(table: Table, options: dict[str, Any], title: str) -> str:
    options = {"algorithm": "c45"} | options
    check_size(table, options, "a lesson", MAX_ROWS, MAX_WORK)
    working = working_of(table, options)
    if len(working.steps) > MAX_NODES:
        raise DataError(
            f"a lesson is limited to {MAX_NODES} nodes, and this tree has {len(working.steps):,}; "
            f"take some of the rows with --sample {len(table) // 4 or 1}, or set --max-depth"
        )
    model = driver.learn(table, options)
    left_out = _left_out(table, working)
    is_wrong = model.predict(table.columns, len(table)).classes != table.target.data
    return render(
        "lesson.html",
        title=title,
        flags=option_flags({k: v for k, v in options.items() if k not in _FILE_OPTIONS}),
        draws_down=layout.can_draw(working.grown),
        working=working,
        sheet=layout.Sheet(table),
        spare=options.get("pruning_set") and layout.Sheet(options["pruning_set"]),
        left_out=left_out,
        unused={row for rows in left_out.values() for row in rows},
        colours=class_colours(table.target.levels),
        model=model,
        printed=layout.hanging(str(model), str(model).split("\n")),
        missed=(np.flatnonzero(is_wrong & table.counted) + 1).tolist(),
        fit=assess(model, table, table),
        contrasts=contrasts(),
        highlighting=Markup(highlighting_css()),
        say=commentary,
        layout=layout,
        count_of=count_of,
    )


def _left_out(table: Table, working: Working) -> dict[str, list[int]]:
    """The rows that the tree is not grown on, by the reason."""
    reasons: dict[str, list[int]] = {}
    for row in range(len(table)):
        if not table.target.known[row]:
            why = "with no class to learn from"
        elif not table.counted[row]:
            why = "with no weight"
        elif row + 1 not in working.steps[0].rows:
            why = "drawn at random and held out, to decide how the tree is pruned"
        else:
            continue
        reasons.setdefault(why, []).append(row + 1)
    return reasons
