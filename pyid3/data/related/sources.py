"""Several tables in one place, and their links: a database, a folder, a workbook or some frames."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from pyid3.data.formats import Layout, find_file, read_raw
from pyid3.data.formats.databases import database_kind, declarations, quoted_name
from pyid3.data.raw import Note, RawTable, WarningNote
from pyid3.data.related.joins import Link
from pyid3.data.schema import Heading
from pyid3.errors import DataError, explained, listing, suggestion

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_TABLES = (
    ".pl", ".py", ".sql", ".md", ".html", ".png", ".svg", ".pdf", ".json", ".zip", ".names",
)  # fmt: skip
Names = Sequence[str]
WrittenLinks = str | Collection[str] | Mapping[str, str]


@dataclass
class Tables:
    """Each is `read` when it is first asked for, and then `held`.

    `chosen` is the one that the source itself names, and the `layout` is meant for that.
    """

    source: str
    names: list[str]
    read: Callable[[str, Layout], RawTable]
    layout: Layout = field(default_factory=Layout)
    chosen: str | None = None
    is_folder: bool = False

    def __post_init__(self) -> None:
        self.held: dict[str, RawTable] = {}
        self.primary_keys: dict[str, Names] = {}
        self.links: list[Link] = []
        self.notes: list[Note] = []
        self._database: Path | None = None
        self._columns: dict[str, Names] = {}

    @classmethod
    def of_database(cls, path: Path, source: str) -> Self:
        """With the keys that it declares. In SQLite they may name what does not exist."""
        columns, keys = declarations(path)
        if not columns:
            raise DataError(f"{path}: this database has no tables")
        tables = cls(source, list(columns), partial(_part, path, source, "table"))
        tables._database, tables._columns = path, {t: tuple(c) for t, c in columns.items() if c}
        tables.primary_keys = {table: tuple(own) for table, own, parent, _ in keys if not parent}
        for child, own, parent, key in keys:
            try:
                tables.links += [tables._declared_link(child, own, parent, key)] if parent else []
            except DataError as error:
                tables.notes += [WarningNote(f"did not follow a foreign key of {child!r}: {error}")]
        return tables

    def _declared_link(self, child: str, own: Names, parent: str, key: Names) -> Link:
        parent = _named(parent, self._columns, "table")
        if not (key := key if all(key) else self.primary_keys[parent]):
            raise DataError(f"it names no column, and {parent!r} has no primary key")
        return self._link(child, own, parent, key)

    def written_links(self, written: WrittenLinks) -> Iterator[Link]:
        if isinstance(written, Mapping):
            written = [f"{child}={parent}" for child, parent in written.items()]
        for text in [written] if isinstance(written, str) else written:
            sides = [self.split(side.strip()) for side in str(text).split("=")]
            if len(sides) != 2 or not all(map(all, sides)):
                raise DataError(
                    "a link is CHILD.COLUMN=PARENT.COLUMN, as in orders.customer=customers.id; "
                    f"found {text!r}"
                )
            with explained(f"the link {text}"):
                child, parent = ((_named(t, self.names, "table"), c.split(",")) for t, c in sides)
                yield self._link(*child, *parent)

    def _link(self, child: str, own: Names, parent: str, key: Names) -> Link:
        """With its columns spelt as their tables have them."""

        def spelt(table: str, names: Names) -> tuple[str, ...]:
            names = [",".join(names)] if ",".join(names) in self.columns(table) else names
            return tuple(self.column(table, name.strip()) for name in names)

        link = Link(child, spelt(child, own), parent, spelt(parent, key))
        if len(link.columns) != len(link.key):
            raise DataError("the two sides of a link must have as many columns")
        if (child, link.columns) == (parent, link.key):
            raise DataError("a column cannot be linked to itself")
        return link

    def split(self, text: str) -> tuple[str, str]:
        """The two parts of TABLE.COLUMN, either of which may have dots of its own."""
        starts = (name for name in self.names if text.lower().startswith(f"{name.lower()}."))
        end = len(max(starts, key=len, default=text.partition(".")[0]))
        return text[:end], text[end + 1 :]

    def column(self, table: str, given: str) -> str:
        return _named(given, self.columns(table), f"column of {table!r} called")

    def name(self, given: str) -> str:
        with explained(self.source):
            return _named(given, self.names, "table")

    def raw(self, given: str) -> RawTable:
        if (name := self.name(given)) not in self.held:
            own = replace(self.layout, sheet=None, table=None, query=None)
            if name != self.chosen:
                own = Layout(own.encoding, own.header, exact=own.exact)
            self.held[name] = replace(self.read(name, own), sibling=self.raw)
        return self.held[name]

    def columns(self, name: str) -> Names:
        return self._columns.get(name) or tuple(self.raw(name).names)

    def length(self, name: str) -> int:
        """A database is only asked to count, so that too large a table is refused quickly."""
        if name in self.held or not self._database:
            return self.raw(name).length
        query = f"SELECT count(*) FROM {quoted_name(name)}"
        return int(read_raw(self._database, Layout(query=query)).columns[0].cells()[0])

    def main(self, wanted: str | None) -> str:
        """The table that is `wanted`, or else the only one that is a parent and no child."""
        if wanted := wanted or self.chosen:
            return self.name(wanted)
        links = self.links
        tops = {each.parent for each in links} - {e.child for e in links if e.child != e.parent}
        if len(likely := tops or self._columns or self.names) != 1:
            raise DataError(
                f"{self.source}: say which of {listing(self.names, 12)} has the class, with "
                "--table or table="
            )
        return next(iter(likely))


def open_tables(source: Any, layout: Layout) -> Tables:
    if isinstance(source, Mapping):
        return Tables("the dict of frames", list(source), partial(_frame, source))
    if not isinstance(source, str | os.PathLike) or source == "-":
        raise DataError(
            "related tables must be in an SQLite or DuckDB file, in files, or in a dict of frames"
        )
    if database_kind(path := find_file(source)):
        return Tables.of_database(path, str(source))
    if path.suffix.lower() in _WORKBOOKS:
        from pyid3.data.formats.workbook import sheet_names

        if len(sheets := sheet_names(path)) > 1:
            read = partial(_part, path, str(path), "sheet")
            return Tables(str(path), sheets, read, layout, layout.sheet)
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
    read = partial(_file, files, path.suffixes)
    return Tables(f"the folder {folder}", sorted(files), read, layout, chosen, is_folder=True)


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


def _named(given: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `given` means. SQL ignores letter case, so this may too."""
    if not (alike := [name for name in names if name.lower() == given.lower()]):
        raise DataError(f"there is no {what} {given!r}; {suggestion(given, list(names))}")
    return given if given in alike else alike[0]
