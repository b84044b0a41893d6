"""The web server of `pyid3 browse`. It answers only its own page, at a secret address."""

import mimetypes
import secrets
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException

from pyid3.apps.browse.store import Desk, Shelf
from pyid3.apps.browse.view import View, model_download, page_state, revision, row_with_key
from pyid3.errors import DataError, Pyid3Error

_PAGES = Path(__file__).parent.parent / "pages"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_NO_SECRET = "Open the whole address that pyid3 browse printed. It is new each time it starts."


def behind_secret(app: Flask) -> tuple[WSGIApplication, str]:
    """`app` under a path that nobody can guess, and that path.

    A cookie would not do, because browsers send it to every port of the machine.
    """
    secret = secrets.token_hex(16)

    def admit(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if secrets.compare_digest((shift_path_info(environ) or "").encode(), secret.encode()):
            return app(environ, respond)
        return Response(_NO_SECRET, 403, _HEADERS, "text/plain")(environ, respond)

    return admit, f"/{secret}/"


def create_app(shelf: Shelf) -> Flask:
    for suffix, kind in _TYPES.items():  # the Windows registry may say otherwise
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__, static_folder=_PAGES, static_url_path="/pages")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1_000_000)
    _guard(app)

    def current_desk() -> Desk:
        """A page says which `revision` it shows, and must not be out of date."""
        desk = shelf.desk(request.args.get("table"))
        desk.catch_up()
        if "revision" in request.args and request.args["revision"] != revision(desk.browser):
            abort(409, "The marks or the data had changed. Look again, and then repeat that.")
        return desk

    def state(desk: Desk) -> dict[str, Any]:
        desk.keep()
        shown = page_state(desk.browser, View.of(request.args))
        shown["advice"] += desk.remarks
        table = request.args.get("table") or shelf.first
        return {"tables": shelf.tables, "table": table, **shown}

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
        return state(current_desk())

    @app.post("/api/mark")
    def mark() -> dict[str, Any]:
        """With a `key`, the mark goes to the row that the page showed, wherever it now is."""
        desk, row = current_desk(), field("row", int)
        if key := field("key", str, type(None)):
            row = row_with_key(desk.browser, row, key)
        if row is None:
            abort(409, "That row has changed or gone, so it was not marked.")
        desk.browser.mark(row, field("wanted", bool, type(None)))
        return state(desk)

    @app.post("/api/ignore")
    def ignore() -> dict[str, Any]:
        """Leave a column out or put it back. With no column named, do so for all of them."""
        browser = (desk := current_desk()).browser
        name, others = field("column", str, type(None)), set(browser.ignored)
        names = {*browser.columns, *browser.related} if name is None else {name}
        browser.ignored = others | names if field("ignored", bool) else others - names
        return state(desk)

    @app.post("/api/<any(undo, clear):action>")
    def go_back(action: str) -> dict[str, Any]:
        request.get_json()
        getattr((desk := current_desk()).browser, action)()
        return state(desk)

    @app.get("/selected.csv")
    def selected_rows() -> Response:
        # Without the byte-order mark Excel would misread accents.
        return _download("\ufeff" + current_desk().browser.to_csv(), "text/csv")

    @app.get("/query.pl")
    def model() -> Response:
        return _download(model_download(current_desk().browser), "application/octet-stream")

    return app


def _download(text: str, mimetype: str) -> Response:
    return Response(text, mimetype=mimetype, headers={"Content-Disposition": "attachment"})


def _guard(app: Flask) -> None:
    """Refuse other sites, take one request at a time, and report errors as JSON."""
    turn = threading.Lock()

    @app.before_request
    def admit() -> None:
        own = request.host_url.rstrip("/")  # which raises for a foreign Host
        from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if request.headers.get("Origin", own) != own or (from_elsewhere and request.path != "/"):
            abort(403, "only the page of pyid3 browse may ask this")
        g.has_turn = turn.acquire()

    @app.teardown_request
    def release(_error: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turn.release()

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Pyid3Error)
    def mistake(error: Pyid3Error) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 400
