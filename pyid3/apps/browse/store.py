"""The tables, or the sheets, of one source."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from pyid3.apps.browse.browser import QueryBrowser
from pyid3.apps.browse.database import tables_in
from pyid3.apps.browse.marks import Work, digest_of
from pyid3.bridge import call
from pyid3.data.formats import find_file
from pyid3.data.read import as_names
from pyid3.errors import DataError, count_of, suggestion
from pyid3.files import write_atomically

# A browser whose work is kept in a file of its own, and so outlasts the server.


def marks_folder() -> Path:
    return platformdirs.user_state_path("pyid3") / "marks"


def marks_file(identity: object) -> Path:
    return marks_folder() / f"{digest_of(identity)}.json"


class Desk:
    """`identity` names the table's file of marks. `remarks` tell the user how saving went."""

    def __init__(self, browser: QueryBrowser, identity: object) -> None:
        self.browser = browser
        self.remarks: list[str] = []
        self._path = marks_file(identity)
        self._kept, self._text = browser._work, b""
        self.catch_up()
        if count := len(browser.marks):
            self.remarks = [f"Kept from last time: {count_of(count, 'mark')}."]

    def catch_up(self) -> None:
        """Take in any change to the data, and any work that another server has saved."""
        browser = self.browser
        browser.refresh()
        try:
            text = self._path.read_bytes() if self._path.exists() else self._text
            work = None if text == self._text else Work.from_json(text)
        except (OSError, ValueError, KeyError, TypeError):
            self.remarks = [
                f"The marks in {self._path} cannot be read. New ones will replace them."
            ]
            return
        if work:
            browser._adopt(work, browser._grid)
            self._kept, self._text = work, text

    def keep(self) -> None:
        if (work := self.browser._work) == self._kept:
            return
        text = work.json().encode()
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(self._path, text)
        except (OSError, DataError) as error:
            self.remarks = [f"Your marks will be lost when pyid3 browse stops: {error}."]
        else:
            self._kept, self._text, self.remarks = work, text, []


_COLUMN_OPTIONS = ("ignore", "nominal", "numeric")


class Shelf:
    """A desk for each table, set up when it is first asked for."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._source, self._options = source, options
        self._choice = "table"
        self.tables = [] if "query" in options else tables_in(source)
        self.first, browser = self._open_first()
        if sheet := browser._database.raw.sheet:
            from pyid3.data.formats.workbook import sheet_names

            self.first, self._choice = sheet, "sheet"
            if browser._database.stamp:
                self.tables = list(dict.fromkeys([*sheet_names(Path(source)), sheet]))
        is_file = isinstance(source, str | os.PathLike) and browser._database.stamp
        place = str(find_file(source).resolve()) if is_file else browser.columns
        self._identity = digest_of((place, options.get("query")))
        self._desks = {self.first: Desk(browser, (self._identity, self.first))}
        if lacking := set(as_names(options.get("ignore", ()))).difference(browser.ignored):
            browser.ignored = [*browser.ignored, *lacking]
        if not any(options.get(name) for name in ("table", "sheet", *_COLUMN_OPTIONS)):
            self._turn_to_last_used()
        call("browsing", "true", outputs=0)  # Loading it now makes the first mark quick.

    def _turn_to_last_used(self) -> None:
        with suppress(OSError, DataError):  # the first table will do
            files = {name: marks_file((self._identity, name)) for name in self.tables}
            if used := [(each.stat().st_mtime_ns, n) for n, each in files.items() if each.exists()]:
                self.desk(last := max(used)[1])
                self.first = last

    def _open_first(self) -> tuple[str, QueryBrowser]:
        """The table that was named, or else the first that has the rows and columns it needs."""
        named = self._options.get("table", "").lower()
        names = [name for name in self.tables if named in ("", name.lower())] or [named]
        errors = []
        for name in names:
            try:
                options = {**self._options, "table": name or None}
                return name, QueryBrowser(self._source, **options)
            except DataError as error:
                errors.append(error)
        raise errors[0]

    def desk(self, name: str | None = None) -> Desk:
        name = name or self.first
        if name not in self._desks:
            if name not in self.tables:
                raise DataError(f"no table {name!r}; {suggestion(name, self.tables)}")
            # The options that name columns were for the first table.
            options = {k: v for k, v in self._options.items() if k not in _COLUMN_OPTIONS}
            options[self._choice] = name
            browser = QueryBrowser(self._source, **options)
            self._desks[name] = Desk(browser, (self._identity, name))
        return self._desks[name]

    def browser(self, name: str | None = None) -> QueryBrowser:
        return self.desk(name).browser
