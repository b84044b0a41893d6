"""Ignored columns that background knowledge reads. They stay in the table, but are not tested."""

from collections.abc import Collection
from pathlib import Path

from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.files import PathLike


def background_keys(background: PathLike | None, ignore: Collection[str]) -> list[str]:
    if not (background and ignore):
        return []
    read = call("models", "columns_read", str(Path(background).absolute()))
    return [name for name in ignore if name in read]


def never_tested(table: Table, ignore: Collection[str]) -> dict[str, list[str]]:
    """The learning option for those of the columns to `ignore` that `table` still has."""
    kept = [name for name in ignore if name in table.schema.names]
    return {"ignore": kept} if kept else {}
