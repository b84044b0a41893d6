"""The commands for teaching: compare, lesson, exercise and demo."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click import Choice, IntRange

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, command_inputs, note, will_write, write
from pyid3.apps.cli.flags import Flag
from pyid3.errors import DataError, listing, suggestion
from pyid3.files import check_not_input, write_atomically

_force = Flag("--force", "Replace files in FOLDER without asking.")


@click.command()
@click.argument("data")
@Flag("--code", "Show the two programs first, routine by routine.")
@Flag("-o --output FOLDER", "Write both programs, and DATA for each.")
@_force
@flags.sample
@flags.one_table
def compare(
    data: str, code: bool, output: str | None, force: bool, sample: int | None, reader: Reader
) -> None:
    """Learn Dix's binary ID3 in both Pascal and Prolog.

    The exit status is 0 if the trees are equal, and 1 if not. This needs Free Pascal.
    """
    from pyid3.apps.teach.comparison import compare, contrasts

    comparison = compare(reader.training(data, {}, sample)[0])
    note(comparison.notes)
    if output:
        _hand_out(comparison.handouts(), output, force)
    width = max(100, shutil.get_terminal_size().columns)
    if code:
        for contrast in contrasts():
            click.echo(f"{contrast.text(width)}\n\n")
    click.echo(comparison.report(width))
    click.get_current_context().exit(0 if comparison.equal else 1)


@click.command()
@click.argument("data")
@flags.page
@flags.sample
@flags.learning
@flags.one_table
def lesson(
    data: str, output: str, sample: int | None, options: dict[str, Any], reader: Reader
) -> None:
    """Make a page that steps through learning a small table.

    The page is one file and works offline. Its second part sets the Pascal beside the Prolog.
    """
    from pyid3.apps.teach.lesson import lesson_page

    will_write(output, "html")
    table, options = reader.training(data, options, sample)
    write(output, lesson_page(table, options, "stdin" if data == "-" else Path(data).name), "html")
    note([f"wrote {output}; open it in a browser, and step with the arrow keys"])


@click.command()
@Flag("--seed N", "Which exercise.", IntRange(0), default=1)
@Flag("--algorithm", "Default: id3.", Choice(["id3", "dix", "c45"]), default="id3")
@Flag("--rows N", "Default: 12.", IntRange(10, 30), default=12)
@Flag("--numbers", "Make one attribute numeric.", called="numeric")
@Flag("--answers", "Print the worked answers, and not the questions.")
@Flag("--check FILE...", "Mark the tree in FILE. Exit status 1 if it is wrong.")
@Flag("-o --output FOLDER", "Write the table, questions and answers.")
@_force
def exercise(answers: bool, check: list[str], output: str | None, force: bool, **kind: Any) -> None:
    """Make a small table without ties, to learn by hand.

    The same options always give the same exercise. Its sheets are Markdown.
    """
    from pyid3.apps.teach.exercise import make_exercise

    if answers + bool(check) + (output is not None) > 1:
        raise click.UsageError("give only one of --answers, --check and --output")
    made = make_exercise(**kind)
    if check:
        marks = [_marked_right(made.mistake, each, is_named=len(check) > 1) for each in check]
        click.get_current_context().exit(0 if all(marks) else 1)
    elif output is not None:
        _hand_out(made.handouts(), output, force)
    elif answers:
        click.echo(made.answers())
    else:
        click.echo(made.questions())
        note(["add --answers for the worked answers, or -o FOLDER to save both"])


def _marked_right(mark: Callable[[str, str], str | None], file: str, *, is_named: bool) -> bool:
    """Among several files, one that cannot be read is just one more that is wrong."""
    from pyid3.data.formats import decoded, read_bytes

    path, source = (None, "stdin") if file == "-" else (Path(file), file)
    try:
        mistake = mark(decoded(read_bytes(path), source).text, source)
    except DataError as error:
        if not is_named:
            raise
        mistake = str(error)
    verdict = mistake or "Right: this is the tree that the learner grows."
    click.echo(f"{source}\n{verdict}\n" if is_named else verdict)
    return not mistake


def _hand_out(files: dict[str, str], folder: str, force: bool) -> None:
    paths = {Path(folder, name): text for name, text in files.items()}
    for path in paths:
        check_not_input(path, command_inputs())
    other = (p.name for p, text in paths.items() if p.is_file() and p.read_bytes() != text.encode())
    if not force and (changed := listing(other)):
        found = f"{folder} already has {changed}, with other contents that may be your edits"
        if not (sys.stdin.isatty() and click.confirm(f"{found}. Replace?", err=True)):
            raise DataError(f"{found}; nothing was written. Name another folder, or give --force")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the folder {folder}: {error.strerror}") from None
    for path, text in paths.items():
        write_atomically(path, text)
    note([f"wrote {', '.join(files)} in {folder}"])


@click.command()
@click.argument("name", required=False)
def demo(name: str | None) -> None:
    """List the short demonstrations, or run the one called NAME."""
    from pyid3.apps.teach.demos import DEMOS

    if name is None:
        for each, run in DEMOS.items():
            click.echo(f"pyid3 demo {each:<10}{run.__doc__}")
    elif name in DEMOS:
        click.echo("\n\n".join(DEMOS[name]()))
    else:
        raise DataError(f"no demo {name!r}; {suggestion(name, list(DEMOS))}")
