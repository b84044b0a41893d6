"""A browser whose work is kept in a file of its own, and so outlasts the server."""

from pathlib import Path

import platformdirs

from pyid3.browse.browser import QueryBrowser
from pyid3.browse.grid import digest_of
from pyid3.browse.marks import Work
from pyid3.errors import DataError, count_of
from pyid3.files import write_atomically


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
