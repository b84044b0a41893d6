"""The web server of `pyid3 browse`. It answers only its own page, on this machine."""

import threading
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException

from pyid3.browse.browser import QueryBrowser
from pyid3.browse.database import tables_in
from pyid3.browse.view import View, model_download, page_state
from pyid3.engine.bridge import call
from pyid3.errors import DataError, Pyid3Error, suggestion

_PAGES = Path(__file__).parent.parent / "pages"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Shelf:
    """A browser for each table of the source, opened when it is first asked for."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._source, self._options = source, options
        self.tables = [] if "query" in options else tables_in(source)
        self._browsers: dict[str, QueryBrowser] = {}
        self.first = self._open_first()
        call("browsing", "true", outputs=0)

    def _open_first(self) -> str:
        """The table that was named, or else the first that has the rows and columns it needs."""
        named = self._options.get("table", "").lower()
        names = [name for name in self.tables if named in ("", name.lower())] or [named]
        errors = []
        for name in names:
            try:
                options = {**self._options, "table": name or None}
                self._browsers[name] = QueryBrowser(self._source, **options)
                return name
            except DataError as error:
                errors.append(error)
        raise errors[0]

    def browser(self, name: str | None = None) -> QueryBrowser:
        name = name or self.first
        if name not in self._browsers:
            if name not in self.tables:
                raise DataError(f"no table {name!r}; {suggestion(name, self.tables)}")
            # The options that name columns were for the first table.
            kept = {k: v for k, v in self._options.items() if k in ("missing", "related", "links")}
            self._browsers[name] = QueryBrowser(self._source, table=name, **kept)
        return self._browsers[name]


def create_app(shelf: Shelf) -> Flask:
    app = Flask(__name__, static_folder=_PAGES, static_url_path="/pages")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1_000_000)
    _guard(app)

    def browser() -> QueryBrowser:
        return shelf.browser(request.args.get("table"))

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
        table = request.args.get("table") or shelf.first
        state = page_state(browser(), View.of(request.args))
        return {"tables": shelf.tables, "table": table, **state}

    @app.post("/api/mark")
    def mark() -> dict[str, Any]:
        browser().mark(field("row", int), field("wanted", bool, type(None)))
        return view()

    @app.post("/api/ignore")
    def ignore() -> dict[str, Any]:
        """Without a column, all of them."""
        name, others = field("column", str, type(None)), set(browser().ignored)
        names = {*browser().columns, *browser().related} if name is None else {name}
        browser().ignored = others | names if field("ignored", bool) else others - names
        return view()

    @app.post("/api/<any(undo, clear):action>")
    def go_back(action: str) -> dict[str, Any]:
        request.get_json()
        getattr(browser(), action)()
        return view()

    @app.get("/selected.csv")
    def selected_rows() -> Response:
        # Without the byte-order mark Excel would misread accents.
        return _download("\ufeff" + browser().to_csv(), "text/csv")

    @app.get("/query.pl")
    def model() -> Response:
        return _download(model_download(browser()), "application/octet-stream")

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
