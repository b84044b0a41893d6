"""Teaching uses the plain search, which tries every test on every row. That needs small tables."""

from collections import Counter
from typing import Any

import numpy as np

from pyid3.data.table import Table
from pyid3.errors import DataError


def search_work(table: Table, options: dict[str, Any]) -> int:
    """About how often a row meets a test at the root."""
    tests = sum(len(column.levels or np.unique(column.data)) for column in table.columns)
    if options.get("pairs", options.get("algorithm") in ("dix", "auto")):
        for (_, numeric), count in Counter(
            (each.kind, each.numeric) for each in table.schema.attributes
        ).items():
            tests += count * (count - 1) // 2 * (3 if numeric else 1)
    return len(table) * tests


def check_size(
    table: Table, options: dict[str, Any], purpose: str, most_rows: int, most_work: int
) -> None:
    def fits(rows: int) -> bool:
        return rows <= most_rows and search_work(table.take(slice(rows)), options) <= most_work

    if fits(len(table)):
        return
    problem = (
        f"{purpose} is limited to {most_rows:,} rows, and this table has {len(table):,}"
        if len(table) > most_rows
        else f"this table has too many possible tests for {purpose}"
    )
    sizes = (rows for rows in (most_rows // 5, 200, 100, 40, 20) if rows <= most_rows // 5)
    if sample := next((rows for rows in sizes if rows < len(table) and fits(rows)), None):
        raise DataError(f"{problem}; take some of the rows with --sample {sample}")
    raise DataError(f"{problem}; leave columns out with --ignore, and take rows with --sample")
