"""The `pyid3` command. Each subcommand imports what it needs only when it runs."""

import io
import sys
from collections.abc import Sequence
from typing import Any

import click

from pyid3.apps.cli import browsing, learning, reasoning, teaching, using
from pyid3.bridge import load_prolog
from pyid3.errors import Pyid3Error

_BY_USER = {
    "For analysts, to make a model": "learn rules evaluate edit convert browse",
    "For those who put it to work": "predict why whatif export",
    "For reviewers": "verify regions diff report",
    "For Prolog programmers": "shell",
    "For teachers": "lesson exercise compare demo",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(_BY_USER.values()).split()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _BY_USER.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{n:8}", self.commands[n].get_short_help_str(100)) for n in names.split()]
                )

    def main(self, *arguments: Any, **settings: Any) -> Any:
        """The faults of the machine can strike anywhere, even while click prints its help."""
        try:
            # On Windows click would expand ?, * and $ in every argument, and some of ours are data.
            return super().main(*arguments, windows_expand_args=False, **settings)
        except OSError as error:
            problem = f"{error.filename or 'cannot write the output'}: {error.strerror}"
        except MemoryError:
            problem = "there is not enough memory for this; use a sample of the rows"
        click.echo(f"pyid3: {problem}", err=True)
        sys.stdout = io.StringIO()  # or Python would try again to write what is left as it exits
        sys.exit(2)

    def invoke(self, ctx: click.Context) -> Any:
        # Output is UTF-8 whatever the locale, as the files that pyid3 writes are.
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except Pyid3Error as error:
            click.echo(f"pyid3: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\npyid3: interrupted", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pyid3")
def main() -> None:
    """ID3 and C4.5 decision trees as logic programs.

    \b
    Try:  pyid3 learn golf
          pyid3 learn loans.csv --target approved -o loans.pl
          pyid3 predict loans.pl applicants.csv

    DATA is a file, - for stdin, or a bundled table: golf, golf_nominal, lays_eggs, sunburn,
    buys_computer or commute. The bundled database trains has related tables.
    """


def _load(context: click.Context, _: object, paths: Sequence[str]) -> None:
    context.meta["loaded"] = paths
    for path in paths:
        load_prolog(path)


_PURPOSE = "A Prolog module with scores or kinds of test of your own. It is run as code."
_with_load = click.option(
    "--load", multiple=True, metavar="FILE", help=_PURPOSE, callback=_load, expose_value=False
)
for _module in learning, using, reasoning, browsing, teaching:
    for _each in vars(_module).values():
        if isinstance(_each, click.Command):
            main.add_command(_with_load(_each))
