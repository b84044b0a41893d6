"""The command that opens Query-by-Browsing."""

import click

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, note
from pyid3.apps.cli.flags import Flag
from pyid3.bridge import warm_up


@click.command()
@click.argument("data", required=False)
@Flag("--port N", "Default: any free one.", click.IntRange(0, 65535), default=0)
@Flag("--no-open", "Only print the address; do not open a browser.")
@Flag(
    "--related/--no-related",
    "Whether a query may ask about the tables that foreign keys lead to. Default: it may.",
    default=True,
)
@flags.browsed_rows
def browse(data: str | None, port: int, no_open: bool, related: bool, reader: Reader) -> None:
    """Mark the rows you want on a web page, and get the SQL.

    Without DATA, try it on a made-up table of accounts. The page is served to this machine only,
    at a secret address, and DATA is never changed.
    """
    warm_up("browsing")
    from pyid3.apps.browse.server import serve
    from pyid3.apps.browse.store import Browsers, marks_folder

    def announce(address: str) -> None:
        kept = f"press Ctrl-C to stop; marks are kept in {marks_folder()}"
        note([*browsers.browser().notes, kept])
        click.echo(address)

    browsers = Browsers(data, reader.given | {"related": related})
    serve(browsers, port, announce, opens=not no_open)
