"""Several tables in one place: a database, a folder, a workbook or a dict of frames."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pyid3.data.formats import Layout, database_kind, find_file, read_raw, sqlite
from pyid3.data.raw import RawTable
from pyid3.data.related.declarations import Declarations, Names, declarations, named
from pyid3.data.schema import Heading
from pyid3.errors import DataError, listing

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_TABLES = (
    ".pl", ".py", ".sql", ".md", ".html", ".png", ".svg", ".pdf", ".json", ".zip", ".names",
)  # fmt: skip


@dataclass
class Tables:
    """Each is `read` when it is first asked for, and then `held`.

    `chosen` is the one that the source itself names, and the `layout` is meant for that.
    """

    source: str
    declared: Declarations
    read: Callable[[str, Layout], RawTable]
    layout: Layout = field(default_factory=Layout)
    chosen: str | None = None
    database: Path | None = None
    is_folder: bool = False
    held: dict[str, RawTable] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.declared.names

    def name(self, given: str) -> str:
        try:
            return named(given, self.names, "table")
        except DataError as error:
            raise DataError(f"{self.source}: {error}") from None

    def raw(self, given: str) -> RawTable:
        if (name := self.name(given)) not in self.held:
            own = replace(self.layout, sheet=None, table=None, query=None)
            if name != self.chosen:
                own = Layout(own.encoding, own.header, exact=own.exact)
            self.held[name] = replace(self.read(name, own), sibling=self.raw)
        return self.held[name]

    def columns(self, name: str) -> Names:
        return self.declared.columns.get(name) or tuple(self.raw(name).names)

    def length(self, name: str) -> int:
        """A database is only asked to count, so that too large a table is refused quickly."""
        if name in self.held or not self.database:
            return self.raw(name).length
        query = f"SELECT count(*) FROM {sqlite.quoted_name(name)}"
        return int(read_raw(self.database, Layout(query=query)).columns[0].cells()[0])

    def main(self, wanted: str | None) -> str:
        """The table that is `wanted`, or else the only one that is a parent and no child."""
        if wanted := wanted or self.chosen:
            return self.name(wanted)
        links = self.declared.links
        tops = {each.parent for each in links} - {e.child for e in links if e.child != e.parent}
        if len(likely := tops or self.declared.columns or self.names) != 1:
            raise DataError(
                f"{self.source}: say which of {listing(self.names, 12)} has the class, with "
                "--table or table="
            )
        return next(iter(likely))


def open_tables(source: Any, layout: Layout) -> Tables:
    if isinstance(source, Mapping):
        return Tables("the dict of frames", Declarations(list(source)), partial(_frame, source))
    if not isinstance(source, str | os.PathLike) or source == "-":
        raise DataError(
            "related tables must be in an SQLite or DuckDB file, in files, or in a dict of frames"
        )
    if database_kind(path := find_file(source)):
        read = partial(_part, path, str(source), "table")
        return Tables(str(source), declarations(path), read, database=path)
    if path.suffix.lower() in _WORKBOOKS:
        from pyid3.data.formats.workbook import sheet_names

        if len(sheets := sheet_names(path)) > 1:
            read = partial(_part, path, str(path), "sheet")
            return Tables(str(path), Declarations(sheets), read, layout, layout.sheet)
    return _folder(path, layout)


def _frame(frames: Mapping[str, Any], name: str, _: Layout) -> RawTable:
    from pyid3.data.frames import frame_table

    return frame_table(frames[name], name)


def _part(path: Path, source: str, kind: str, name: str, layout: Layout) -> RawTable:
    choice: dict[str, Any] = {kind: name}
    return replace(read_raw(path, replace(layout, **choice)), source=f"{source}:{name}")


def _folder(path: Path, layout: Layout) -> Tables:
    """A table is called after its file, up to the first dot. A file at `path` is the main one."""
    folder, chosen = (path, None) if path.is_dir() else (path.parent, path.name.split(".")[0])
    files = defaultdict(list)
    for file in sorted(folder.iterdir()):
        stem = file.name.split(".")[0]
        if stem and file.is_file() and file.suffix.lower() not in _NOT_TABLES:
            files[stem].append(file)
    if chosen is not None:
        files[chosen] = [path]
        if layout.table and layout.table.lower() != chosen.lower():
            raise DataError(
                f"{path} has no table {layout.table!r}, since only a database or a "
                "workbook holds several; name that table's own file, or its folder"
            )
    names, read = Declarations(sorted(files)), partial(_file, files, path.suffixes)
    return Tables(f"the folder {folder}", names, read, layout, chosen, is_folder=True)


def _file(files: dict[str, list[Path]], suffixes: list[str], name: str, layout: Layout) -> RawTable:
    """Of several files for one name, that with these `suffixes` is taken, or else the plainest."""
    fitness = {each: (each.suffixes == suffixes, -len(each.suffixes)) for each in files[name]}
    best = [each for each in fitness if fitness[each] == max(fitness.values())]
    if len(best) > 1:
        raise DataError(
            f"the folder {best[0].parent}: {listing(each.name for each in best)} could each be the "
            f"table {name!r}; join them into one file, or give them names that differ before the "
            "first dot"
        )
    return read_raw(best[0], layout)


def read_main(source: Any, layout: Layout, main: Heading) -> RawTable:
    """New rows for a model that was learned on the table `main`, with its siblings in reach."""
    tables = open_tables(source, layout)
    if layout.query is not None:
        return replace(read_raw(source, layout), sibling=tables.raw)
    tables.chosen = tables.name(layout.table or tables.chosen or main.name)
    raw = tables.raw(tables.chosen)
    if main.name in tables.names and not tables.is_folder:
        return raw
    return replace(raw, sibling=lambda name: raw if name == main.name else tables.raw(name))
