"""Limits on size, checked while reading so that a refusal is quick. Prolog has the same."""

from pyid3.errors import DataError

MAX_CELLS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CLASSES = 1_000
MAX_RELATED_ROWS = 5_000_000
MAX_DEPTH = 5_000
MAX_UNPACKED_BYTES = 2**30


def check_shape(rows: int, columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source}: pyid3 is limited to {MAX_COLUMNS:,} columns, and this table has "
            f"{columns:,}; leave some out"
        )
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{source}: pyid3 is limited to {MAX_CELLS:,} cells in a table, and this one has "
            "more; use a sample of the rows"
        )


def check_related_rows(rows: int, table: str) -> None:
    if rows > MAX_RELATED_ROWS:
        raise DataError(
            f"pyid3 is limited to {MAX_RELATED_ROWS:,} related rows, and with those of {table!r} "
            f"there are {rows:,}; leave it out with --ignore {table}, or use a sample"
        )
