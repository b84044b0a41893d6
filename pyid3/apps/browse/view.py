"""What the page shows of a browser."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from pyid3.apps.browse.browser import QueryBrowser
from pyid3.apps.browse.marks import Mark, cell_text, digest_of, placed
from pyid3.model_file import model_file_text

PAGE_ROWS = 50
_LONGEST_CELL = 300
_RELATED_ROWS = 50


@dataclass(frozen=True)
class View:
    """`show` is all, selected or marked. If the row `find` is among those, its page is shown."""

    sort: str | None
    descending: bool
    filter: str
    within: str | None
    show: str
    page: int
    find: int | None

    @classmethod
    def of(cls, arguments: Mapping[str, str]) -> Self:
        def number(name: str) -> int | None:
            text = arguments.get(name, "")
            return int(text) if text.isdecimal() and len(text) < 12 else None

        return cls(
            arguments.get("sort") or None,
            bool(arguments.get("descending")),
            arguments.get("filter", "").strip(),
            arguments.get("within") or None,
            arguments.get("show", "all"),
            number("page") or 1,
            number("find"),
        )


def page_state(browser: QueryBrowser, view: View) -> dict[str, Any]:
    now, grid, marks = browser._now, browser._grid, browser.marks
    shown = grid.matching(view.filter, view.within)
    if view.show == "selected":
        shown = shown & now.selected
    elif view.show == "marked":
        shown = shown & np.isin(np.arange(len(browser)), list(marks))
    order = grid.order(view.sort, view.descending)
    rows = order[shown[order]]
    pages = max(1, -(-len(rows) // PAGE_ROWS))
    found = np.flatnonzero(rows == view.find)
    page = int(found[0]) // PAGE_ROWS + 1 if len(found) else min(view.page, pages)

    def row_state(row: int) -> dict[str, Any]:
        return {
            "row": row,
            "key": grid.digest(row, grid.names),
            "cells": list(map(_shown, grid.cells(row))),
            "related": [
                {"count": count, "rows": [[_shown(cell) for cell in each] for each in first]}
                for count, first in now.database.related.cells(row, _RELATED_ROWS)
            ],
            "wanted": marks.get(row),
            "selected": bool(now.selected[row]),
        }

    usable, tree = now.database.askable, now.tree
    return {
        "revision": revision(browser),
        "work": browser._work.digest,
        "source": now.database.raw.source,
        "columns": [
            {
                "name": name,
                "numeric": grid.is_numeric(name),
                "usable": name in usable,
                "ignored": name in now.left_out or name not in usable,
            }
            for name in browser.columns
        ],
        "related": [
            {
                "name": link.name,
                "fields": [each.name for each in link.fields if not each.join],
                "ignored": link.name in now.left_out,
            }
            for link in (each.attribute for each in now.database.related.columns)
        ],
        "rows": [row_state(row) for row in rows[(page - 1) * PAGE_ROWS :][:PAGE_ROWS].tolist()],
        "page": page,
        "pages": pages,
        "counts": {
            "all": len(browser),
            "shown": len(rows),
            "selected": int(now.selected.sum()),
            "wanted": sum(marks.values()),
            "unwanted": len(marks) - sum(marks.values()),
            "aside": len(browser._work.marks) - len(marks),
        },
        "sql": now.sql,
        "words": now.words,
        "tree": tree if tree is None or isinstance(tree, bool) else asdict(tree),
        "notes": browser.notes,
        "advice": [*browser._remarks(), *now.advice(first_row=1)],
        "suggestion": None if now.suggestion is None else row_state(now.suggestion),
        "can_undo": bool(browser._history),
    }


def revision(browser: QueryBrowser) -> str:
    """A digest of the marks, the query and its count, which tells if a page is out of date."""
    now = browser._now
    return digest_of((browser._work.digest, now.sql, int(now.selected.sum())))


def row_with_key(browser: QueryBrowser, row: int, key: str) -> int | None:
    grid = browser._grid
    return next(iter(placed([Mark(row, grid.names, key, True)], grid)), None)


def model_download(browser: QueryBrowser) -> str:
    return model_file_text(browser._now.model())


def _shown(cell: object) -> str | None:
    if cell is None:
        return None
    text = cell_text(cell)
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
