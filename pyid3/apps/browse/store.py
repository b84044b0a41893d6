"""A browser for each table of one source, with marks that outlast the server."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from pyid3.apps.browse.browser import QueryBrowser
from pyid3.apps.browse.database import tables_in
from pyid3.apps.browse.marks import Choices, digest_of
from pyid3.bridge import call
from pyid3.data.read import as_names
from pyid3.errors import DataError, count_of, suggestion
from pyid3.files import write_atomically

_COLUMN_OPTIONS = ("ignore", "nominal", "numeric")


def marks_folder() -> Path:
    return platformdirs.user_state_path("pyid3") / "marks"


class SavedBrowser(QueryBrowser):
    """Its marks are kept in a file. `remarks` tell the user how that went."""

    def keep_in(self, path: Path) -> None:
        self.remarks: list[str] = []
        self._path, self._kept, self._text = path, self._choices, b""
        self.catch_up()
        if count := len(self.marks):
            self.remarks = [f"Kept from last time: {count_of(count, 'mark')}."]

    def catch_up(self) -> None:
        """Take in any change to the data, and any marks that another server has saved."""
        self.refresh()
        try:
            text = self._path.read_bytes() if self._path.exists() else self._text
            choices = None if text == self._text else Choices.from_json(text)
        except (OSError, ValueError, KeyError, TypeError):
            self.remarks = [
                f"The marks in {self._path} cannot be read. New ones will replace them."
            ]
            return
        if choices:
            self._adopt(choices, self._rows)
            self._kept, self._text = choices, text

    def keep(self) -> None:
        if (choices := self._choices) == self._kept:
            return
        text = choices.json().encode()
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(self._path, text)
        except (OSError, DataError) as error:
            self.remarks = [f"Your marks will be lost when pyid3 browse stops: {error}."]
        else:
            self._kept, self._text, self.remarks = choices, text, []


class Browsers:
    """A browser for each table or sheet, opened when it is first asked for."""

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
        place = str(browser._database.path) if browser._database.stamp else browser.columns
        self._identity = digest_of((place, options.get("query")))
        self._open = {self.first: browser}
        browser.keep_in(self._marks_file(self.first))
        if lacking := set(as_names(options.get("ignore", ()))).difference(browser.ignored):
            browser.ignored = [*browser.ignored, *lacking]
        if not any(options.get(name) for name in ("table", "sheet", *_COLUMN_OPTIONS)):
            self._turn_to_last_used()
        call("browsing", "true", outputs=0)  # Loading it now makes the first mark quick.

    def _turn_to_last_used(self) -> None:
        with suppress(OSError, DataError):  # the first table will do
            files = {name: self._marks_file(name) for name in self.tables}
            if used := [(each.stat().st_mtime_ns, n) for n, each in files.items() if each.exists()]:
                self.browser(last := max(used)[1])
                self.first = last

    def _open_first(self) -> tuple[str, SavedBrowser]:
        """The table that was named, or else the first that has the rows and columns it needs."""
        named = self._options.get("table", "").lower()
        names = [name for name in self.tables if named in ("", name.lower())] or [named]
        errors = []
        for name in names:
            try:
                options = {**self._options, "table": name or None}
                return name, SavedBrowser(self._source, **options)
            except DataError as error:
                errors.append(error)
        raise errors[0]

    def browser(self, name: str | None = None) -> SavedBrowser:
        name = name or self.first
        if name not in self._open:
            if name not in self.tables:
                raise DataError(f"no table {name!r}; {suggestion(name, self.tables)}")
            # The options that name columns were for the first table.
            options = {k: v for k, v in self._options.items() if k not in _COLUMN_OPTIONS}
            options[self._choice] = name
            browser = SavedBrowser(self._source, **options)
            browser.keep_in(self._marks_file(name))
            self._open[name] = browser
        return self._open[name]

    def _marks_file(self, name: str) -> Path:
        return marks_folder() / f"{digest_of((self._identity, name))}.json"
