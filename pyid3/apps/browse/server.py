"""The web server of `pyid3 browse`. It answers only its own page, at a secret address."""

from __future__ import annotations

import logging
import mimetypes
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

import numpy as np
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from pyid3.apps.browse.marks import Choices, Mark, cell_text, digest_of
from pyid3.apps.browse.store import Browsers, SavedBrowser
from pyid3.errors import DataError, Pyid3Error

_PAGES = Path(__file__).parent.parent / "pages"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PAGE_ROWS, _RELATED_ROWS, _LONGEST_CELL = 50, 20, 300
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_NO_SECRET = "Open the whole address that pyid3 browse printed. It is new each time it starts."


def serve(browsers: Browsers, port: int, announce: Callable[[str], None], *, opens: bool) -> None:
    """Other users can read a browser's command line, so it `opens` the page by way of a file."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise DataError(f"cannot listen on port {port}: {reason}; try another --port") from None
    with listener, tempfile.TemporaryDirectory() as private:
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        app, path = behind_secret(create_app(browsers))
        server = make_server("127.0.0.1", port, app, True, fd=listener.fileno())
        announce(address := f"http://127.0.0.1:{listener.getsockname()[1]}{path}")
        if opens:  # in a thread, since a browser in the terminal would not return
            signpost = Path(private, "browse.html")
            signpost.write_text(f'<meta http-equiv="refresh" content="0; url={address}">', "utf-8")
            threading.Thread(target=webbrowser.open, args=[signpost.as_uri()], daemon=True).start()
        server.serve_forever()


def behind_secret(app: Flask) -> tuple[WSGIApplication, str]:
    """`app` under a path that nobody can guess, one request at a time, and that path.

    A cookie would not do, because browsers send it to every port of the machine.
    """
    secret, turn = secrets.token_hex(16), threading.Lock()

    def admit(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if secrets.compare_digest((shift_path_info(environ) or "").encode(), secret.encode()):
            with turn:
                return app(environ, respond)
        return Response(_NO_SECRET, 403, _HEADERS, "text/plain")(environ, respond)

    return admit, f"/{secret}/"


def create_app(browsers: Browsers) -> Flask:
    for suffix, kind in _TYPES.items():  # the Windows registry may say otherwise
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__, static_folder=_PAGES, static_url_path="/pages")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1_000_000)
    app.before_request(_refuse_other_sites)
    app.after_request(_restricted)
    app.register_error_handler(Pyid3Error, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(HTTPException, lambda e: ({"error": e.description}, e.code or 400))

    def current() -> SavedBrowser:
        """A page says which `revision` it shows, and must not be out of date."""
        browser = browsers.browser(request.args.get("table"))
        browser.catch_up()
        if "revision" in request.args and request.args["revision"] != _revision(browser):
            abort(409, "The marks or the data had changed. Look again, and then repeat that.")
        return browser

    def state(browser: SavedBrowser) -> dict[str, Any]:
        browser.keep()
        table = request.args.get("table") or browsers.first
        return {"tables": browsers.tables, "table": table, **_page_state(browser, request.args)}

    def field(name: str, *types: type) -> Any:
        body = request.get_json()
        if not isinstance(body, dict) or type(body.get(name)) not in types:
            raise DataError(f"the request has no proper {name!r}")
        return body.get(name)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("browse.html")

    @app.get("/api/view")
    def view() -> dict[str, Any]:
        return state(current())

    @app.post("/api/mark")
    def mark() -> dict[str, Any]:
        """With a `key`, the mark goes to the row that the page showed, wherever it now is."""
        browser, row = current(), field("row", int)
        if key := field("key", str, type(None)):
            shown = Choices((Mark(row, browser._rows.names, key, True),), frozenset())
            if not (found := shown.followed(browser._rows)[1]):
                abort(409, "That row has changed or gone, so it was not marked.")
            [row] = found
        browser.mark(row, field("wanted", bool, type(None)))
        return state(browser)

    @app.post("/api/ignore")
    def ignore() -> dict[str, Any]:
        """Leave a column out or put it back. With no column named, do so for all of them."""
        browser = current()
        name, others = field("column", str, type(None)), set(browser.ignored)
        names = {*browser.columns, *browser.related} if name is None else {name}
        browser.ignored = others | names if field("ignored", bool) else others - names
        return state(browser)

    @app.post("/api/<any(undo, clear):action>")
    def go_back(action: str) -> dict[str, Any]:
        request.get_json()
        getattr(browser := current(), action)()
        return state(browser)

    @app.get("/selected.csv")
    def selected_rows() -> Response:
        # Without the byte-order mark Excel would misread accents.
        return _download("\ufeff" + current().to_csv(), "text/csv")

    @app.get("/query.pl")
    def model() -> Response:
        return _download(current()._now.model().file_text(), "application/octet-stream")

    return app


def _download(text: str, mimetype: str) -> Response:
    return Response(text, mimetype=mimetype, headers={"Content-Disposition": "attachment"})


def _refuse_other_sites() -> None:
    own = request.host_url.rstrip("/")  # which raises for a foreign Host
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.headers.get("Origin", own) != own or (from_elsewhere and request.path != "/"):
        abort(403, "only the page of pyid3 browse may ask this")


def _restricted(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _page_state(browser: SavedBrowser, view: Mapping[str, str]) -> dict[str, Any]:
    """`view` may `show` all, selected or marked rows. It opens at any row to `find`.

    The rows that are `open` come with all their related rows.
    """

    def number(name: str) -> int | None:
        text = view.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 12 else None

    now, table, marks = browser._now, browser._rows, browser.marks
    shown = table.matching(view.get("filter", "").strip(), view.get("within") or None)
    if view.get("show") == "selected":
        shown = shown & now.selected
    elif view.get("show") == "marked":
        shown = shown & np.isin(np.arange(len(browser)), list(marks))
    order = table.order(view.get("sort") or None, bool(view.get("descending")))
    rows = order[shown[order]]
    pages = max(1, -(-len(rows) // _PAGE_ROWS))
    found = np.flatnonzero(rows == number("find"))
    page = int(found[0]) // _PAGE_ROWS + 1 if len(found) else min(number("page") or 1, pages)

    def row_state(row: int) -> dict[str, Any]:
        most = None if str(row) in view.get("open", "").split(",") else _RELATED_ROWS
        return {
            "row": row,
            "key": table.digest(row),
            "cells": list(map(_shown, table.cells([row])[0])),
            "related": list(map(_shown, table.related(row, most).values())),
            "wanted": marks.get(row),
            "selected": bool(now.selected[row]),
        }

    usable = now.database.askable
    return {
        "revision": _revision(browser),
        "work": browser._choices.digest,
        "source": now.database.raw.source,
        "columns": [
            {
                "name": name,
                "numeric": table.is_numeric(name),
                "usable": name in usable,
                "ignored": name in now.left_out or name not in usable,
            }
            for name in browser.columns
        ],
        "related": [{"name": name, "ignored": name in now.left_out} for name in browser.related],
        "rows": [row_state(row) for row in rows[(page - 1) * _PAGE_ROWS :][:_PAGE_ROWS].tolist()],
        "page": page,
        "pages": pages,
        "counts": {
            "all": len(browser),
            "shown": len(rows),
            "selected": int(now.selected.sum()),
            "wanted": sum(marks.values()),
            "unwanted": len(marks) - sum(marks.values()),
            "unplaced": len(browser._choices.marks) - len(marks),
        },
        "sql": now.sql,
        "words": now.words,
        "tree": now.tree,
        "notes": browser.notes,
        "advice": [*browser._remarks(first_row=1), *now.advice(first_row=1), *browser.remarks],
        "suggestion": None if now.suggestion is None else row_state(now.suggestion),
        "can_undo": bool(browser._history),
    }


def _revision(browser: SavedBrowser) -> str:
    """A digest of the marks, the query and its count, which tells if a page is out of date."""
    now = browser._now
    return digest_of((browser._choices.digest, now.sql, int(now.selected.sum())))


def _shown(cell: object) -> Any:
    if isinstance(cell, dict):
        return cell | {"rows": [list(map(_shown, each)) for each in cell["rows"]]}
    if cell is None:
        return None
    text = cell_text(cell)
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL].rstrip("0123456789") + "…"
