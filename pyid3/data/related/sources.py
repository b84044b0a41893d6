"""Several tables in one place: a database, a folder, a workbook or a dict of frames."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyid3.data.formats import Layout, database_kind, find_file, read_raw, sqlite
from pyid3.data.raw import RawTable
from pyid3.data.related.declarations import Declarations, declarations
from pyid3.data.related.links import named
from pyid3.data.schema import Heading
from pyid3.errors import DataError, listing

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_TABLES = (
    ".pl", ".py", ".sql", ".md", ".html", ".png", ".svg", ".pdf", ".json", ".zip", ".names",
)  # fmt: skip


class Tables(ABC):
    """Each is read when it is first asked for. `chosen` is the one that the source itself names."""

    chosen: str | None = None

    def __init__(self, source: str, names: list[str], layout: Layout | None = None) -> None:
        self.source, self.names = source, names
        self._layout = replace(layout or Layout(), sheet=None, table=None, query=None)
        self.declared = Declarations(names, {}, {}, [], [])
        self._read: dict[str, RawTable] = {}

    @abstractmethod
    def _raw(self, name: str) -> RawTable: ...

    def _layout_of(self, name: str) -> Layout:
        """What a layout says of particular rows and columns is meant for the chosen table."""
        own = self._layout
        return own if name == self.chosen else Layout(own.encoding, own.header, exact=own.exact)

    def name(self, given: str) -> str:
        try:
            return named(given, self.names, "table")
        except DataError as error:
            raise DataError(f"{self.source}: {error}") from None

    def raw(self, given: str) -> RawTable:
        if (name := self.name(given)) not in self._read:
            self._read[name] = replace(self._raw(name), sibling=self.raw)
        return self._read[name]

    def take_as(self, name: str, raw: RawTable) -> None:
        """Use rows that have been read already."""
        self._read[name] = replace(raw, sibling=self.raw)

    def heading(self, name: str) -> Heading:
        return self.declared.headings.get(name) or Heading(name, tuple(self.raw(name).names))

    def length(self, name: str) -> int:
        return self.raw(name).length

    def main(self, wanted: str | None) -> str:
        """The table that is `wanted`, or else the only one that is a parent and no child."""
        if wanted or self.chosen:
            return self.name(wanted or self.chosen or "")
        links = self.declared.links
        tops = {each.parent for each in links} - {e.child for e in links if e.child != e.parent}
        if len(likely := tops or self.declared.headings or self.names) != 1:
            raise DataError(
                f"{self.source}: say which of {listing(self.names, 12)} has the class, with "
                "--table or table="
            )
        return next(iter(likely))


class _Database(Tables):
    def __init__(self, path: Path, source: str) -> None:
        declared = declarations(path)
        super().__init__(source, declared.names)
        self._path, self.declared = path, declared

    def _raw(self, name: str) -> RawTable:
        return replace(read_raw(self._path, Layout(table=name)), source=f"{self.source}:{name}")

    def length(self, name: str) -> int:
        """Without reading the table, so that one that is too large is refused quickly."""
        if name in self._read:
            return self._read[name].length
        query = f"SELECT count(*) FROM {sqlite.quoted_name(name)}"
        return int(read_raw(self._path, Layout(query=query)).columns[0].cells()[0])


class _Folder(Tables):
    """A table is called after its file, up to the first dot.

    Of several files for one name, that with the suffix of `path` is taken, or else the plainest.
    If `path` is a file, it is the main table.
    """

    def __init__(self, path: Path, layout: Layout) -> None:
        folder = path if path.is_dir() else path.parent
        self._suffixes = path.suffixes
        self._files: dict[str, list[Path]] = {}
        for file in sorted(filter(_may_be_table, folder.iterdir())):
            self._files.setdefault(_stem(file), []).append(file)
        if not path.is_dir():
            self.chosen = _stem(path)
            self._files[self.chosen] = [path]
            if layout.table and layout.table.lower() != self.chosen.lower():
                raise DataError(
                    f"{path} has no table {layout.table!r}, since only a database or a "
                    "workbook holds several; name that table's own file, or its folder"
                )
        super().__init__(f"the folder {folder}", sorted(self._files), layout)

    def _raw(self, name: str) -> RawTable:
        files = self._files[name]
        best = max(files, key=self._fitness)
        if len(rivals := [e.name for e in files if self._fitness(e) == self._fitness(best)]) > 1:
            raise DataError(
                f"{self.source}: {listing(rivals)} could each be the table {name!r}; "
                "join them into one file, or give them names that differ before the first dot"
            )
        return read_raw(best, self._layout_of(name))

    def _fitness(self, file: Path) -> tuple[bool, int]:
        return file.suffixes == self._suffixes, -len(file.suffixes)


def _stem(path: Path) -> str:
    return path.name.split(".")[0]


def _may_be_table(path: Path) -> bool:
    return path.is_file() and bool(_stem(path)) and path.suffix.lower() not in _NOT_TABLES


class _Workbook(Tables):
    def __init__(self, path: Path, layout: Layout) -> None:
        from pyid3.data.formats.workbook import sheet_names

        super().__init__(str(path), sheet_names(path), layout)
        self._path, self.chosen = path, layout.sheet

    def _raw(self, name: str) -> RawTable:
        raw = read_raw(self._path, replace(self._layout_of(name), sheet=name))
        return replace(raw, source=f"{self.source}:{name}")


class _Frames(Tables):
    def __init__(self, frames: Mapping[str, Any]) -> None:
        super().__init__("the dict of frames", list(frames))
        self._frames = frames

    def _raw(self, name: str) -> RawTable:
        from pyid3.data.frames import frame_table

        return frame_table(self._frames[name], name)


def open_tables(source: Any, layout: Layout) -> Tables:
    if isinstance(source, Mapping):
        return _Frames(source)
    if not isinstance(source, str | os.PathLike) or source == "-":
        raise DataError(
            "related tables must be in an SQLite or DuckDB file, in files, or in a dict of frames"
        )
    if database_kind(path := find_file(source)):
        return _Database(path, str(source))
    if path.suffix.lower() in _WORKBOOKS and len((book := _Workbook(path, layout)).names) > 1:
        return book
    return _Folder(path, layout)


def read_main(source: Any, layout: Layout, main: Heading) -> RawTable:
    """New rows for a model that was learned on the table `main`, with its siblings in reach."""
    tables = open_tables(source, layout)
    if layout.query is not None:
        return replace(read_raw(source, layout), sibling=tables.raw)
    tables.chosen = tables.name(layout.table or tables.chosen or main.name)
    raw = tables.raw(tables.chosen)
    if main.name in tables.names and not isinstance(tables, _Folder):
        return raw
    return replace(raw, sibling=lambda name: raw if name == main.name else tables.raw(name))
