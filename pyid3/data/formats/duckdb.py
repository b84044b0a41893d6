"""A table or a query of a DuckDB file, which is only ever opened to be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from pyid3.data.arrow import arrow_table
from pyid3.data.formats.sqlite import chosen_table, quoted_name
from pyid3.data.raw import RawTable
from pyid3.errors import MAX_CELLS, DataError, check_shape

# A view or a query could otherwise read and write other files, and download extensions.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_HINTS = {
    "Could not set lock": "; another program has it open, so try again when that has finished",
    "different configuration": "; close your own connection to it first",
    "disabled by configuration": "; pyid3 reads only what is stored in this file",
}
_OWN = "database_name = current_database() AND schema_name = 'main'"


@contextmanager
def _opened(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(str(path.resolve()), read_only=True, config=_SETTINGS) as database:
            yield database
    except duckdb.Error as error:
        hint = "".join(hint for sign, hint in _HINTS.items() if sign in str(error))
        raise DataError(f"{path}: {str(error).splitlines()[0]}{hint}") from None


def read_duckdb(path: Path, table: str | None, query: str | None, keep_all: bool) -> RawTable:
    if query is None:
        query = f"SELECT * FROM {quoted_name(chosen_table(list(table_columns(path)), table, path))}"
    with _opened(path) as database:
        if [each.type.name for each in database.extract_statements(query)] != ["SELECT"]:
            raise DataError(f"{path}: only one SELECT may be run")
        rows = database.sql(query)
        rows = rows.limit(MAX_CELLS // len(rows.columns) + 1)
        [(count,)] = rows.count("*").fetchall()
        check_shape(count, len(rows.columns), str(path))
        return replace(arrow_table(rows.to_arrow_table(), str(path), keep_all), in_database=True)


def table_columns(path: Path) -> dict[str, list[str]]:
    """The names of the columns of each table and view."""
    query = (
        "SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns() "
        f"WHERE {_OWN} AND NOT internal GROUP BY table_name ORDER BY table_name"
    )
    with _opened(path) as database:
        return dict(database.execute(query).fetchall())


def table_keys(path: Path) -> list[tuple[str, list[str], str | None, list[str]]]:
    """A table and the columns of a key. A foreign key also has its parent, and that one's key."""
    query = (
        "SELECT table_name, constraint_column_names, referenced_table, referenced_column_names "
        f"FROM duckdb_constraints() WHERE {_OWN} "
        "AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY') "
        "ORDER BY table_name, constraint_index"
    )
    with _opened(path) as database:
        return database.execute(query).fetchall()
