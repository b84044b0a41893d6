"""The command that opens Query-by-Browsing."""

from pathlib import Path

import click

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, note
from pyid3.bridge import warm_up
from pyid3.errors import DataError


@click.command()
@click.argument("data", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free one."
)
@click.option("--no-open", is_flag=True, help="Only print the address; do not open a browser.")
@click.option(
    "--related/--no-related",
    default=True,
    help="Whether a query may ask about the tables that foreign keys lead to. Default: it may.",
)
@flags.browsed_rows
def browse(data: str | None, port: int, no_open: bool, related: bool, reader: Reader) -> None:
    """Mark the rows you want on a web page, and get the SQL.

    Without DATA, try it on a made-up table of accounts. The page is served to this machine only,
    at a secret address, and DATA is never changed.
    """
    warm_up("browsing")
    import logging
    import socket
    import tempfile

    from werkzeug.serving import make_server

    from pyid3.apps.browse.server import behind_secret, create_app
    from pyid3.apps.browse.store import Browsers, marks_folder

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise DataError(f"cannot listen on port {port}: {reason}; try another --port") from None
    with listener, tempfile.TemporaryDirectory() as private:
        browsers = Browsers(data, reader.given | {"related": related})
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        app, path = behind_secret(create_app(browsers))
        server = make_server("127.0.0.1", port, app, True, fd=listener.fileno())
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        note(
            [*browsers.browser().notes, f"press Ctrl-C to stop; marks are kept in {marks_folder()}"]
        )
        click.echo(address)
        if not no_open:
            _open_in_browser(address, Path(private, "browse.html"))
        server.serve_forever()


def _open_in_browser(address: str, signpost: Path) -> None:
    """Other users can read a browser's command line, so it gets a file that leads to `address`."""
    import threading
    import webbrowser

    signpost.write_text(f'<meta http-equiv="refresh" content="0; url={address}">', "utf-8")
    # A browser in the terminal would not return.
    threading.Thread(target=webbrowser.open, args=[signpost.as_uri()], daemon=True).start()
