"""The commands for reviewing a model: edit and report."""

from collections.abc import Sequence

import click

from pyid3.apps.cli.options import (
    Reader,
    assignments,
    background_option,
    class_option,
    command_inputs,
    cost_option,
    labelled_options,
    note,
    note_if_misnamed,
    number,
    typed_costs,
    will_write,
)
from pyid3.errors import DataError
from pyid3.files import check_output, write_atomically


def _by_line(items: Sequence[str], form: str) -> dict[int, str]:
    given = assignments(items, form=form)
    if wrong := [line for line in given if not line.strip().isdecimal()]:
        raise DataError(f"expected {form}, where LINE is a number, but found {wrong[0]!r}")
    return {int(line): value for line, value in given.items()}


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option("--collapse", multiple=True, type=int, metavar="LINE", help="Make this node a leaf.")
@click.option("--relabel", multiple=True, metavar="LINE=CLASS", help="Make it a leaf of CLASS.")
@click.option("--threshold", multiple=True, metavar="LINE=N", help="Change this line's threshold.")
@click.option(
    "--round", "digits", type=int, metavar="DIGITS", help="Round thresholds to significant digits."
)
@click.option(
    "--force",
    multiple=True,
    metavar="LINE=TEST",
    help="Put a condition or a column below this line, and learn the rest of the branch afresh.",
)
@click.option("--data", metavar="DATA", help="Count the tree again on this table.")
@click.option("-o", "--output", metavar="MODEL", help="Save the edited model to this file.")
@background_option
@labelled_options
def edit(
    model_file: str,
    collapse: Sequence[int],
    digits: int | None,
    relabel: Sequence[str],
    threshold: Sequence[str],
    force: Sequence[str],
    data: str | None,
    output: str | None,
    background: str | None,
    reader: Reader,
) -> None:
    """Edit a tree, count it again, and print it with its lines numbered.

    A node is named by its line, and the root is 0. With no edit, this just shows the numbers. Edits
    may be repeated, and all go by the numbers before any is made. Nothing is saved without -o,
    which may name MODEL itself.
    """
    from pyid3.evaluate.notes import edit_notes
    from pyid3.model_file import load_model, save_model
    from pyid3.printing import numbered
    from pyid3.reason.reasoner import edited

    if not data and (reader.weight or reader.roles.get("target")):
        raise click.UsageError("--weight and --target say how to read --data, so give that too")
    check_output(output, "model", command_inputs(but="model_file"))
    model = load_model(model_file, background)
    if data or relabel or threshold or force or collapse or digits is not None:
        needed = None if force else model.needed
        reading = model.schema, model.conventions, needed, model.edges
        table = reader.table_like(data, *reading) if data else None
        labels, tests = _by_line(relabel, "LINE=CLASS"), _by_line(force, "LINE=TEST")
        cuts = {k: number(v) for k, v in _by_line(threshold, "LINE=NUMBER").items()}
        model = edited(model, table, collapse, labels, cuts, digits, tests)
        note(edit_notes(model, table))
        note([] if output else ["nothing was saved; name a file with -o to keep this tree"])
    if output:
        save_model(model, output)
        note_if_misnamed(output, "pl")
    click.echo(numbered(str(model), start=int(model.depth > 0)))


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("data")
@click.option("-o", "--output", required=True, metavar="FILE", help="The HTML file to write.")
@class_option
@cost_option
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N levels of tests.")
@background_option
@labelled_options
def report(
    model_file: str,
    data: str,
    output: str,
    label: str | None,
    costs: Sequence[str],
    depth: int | None,
    background: str | None,
    reader: Reader,
) -> None:
    """Write one offline page on how a model does on DATA, for a reviewer to sign.

    DATA should be rows that the model did not learn from.
    """
    from pathlib import Path

    from pyid3.apps.report.page import report_page
    from pyid3.evaluate.notes import assess_saved
    from pyid3.model_file import load_model

    will_write(output, "html")
    model = load_model(model_file, background)
    table = reader.table_like(data, model.schema, model.conventions, model.needed, model.edges)
    result = assess_saved(model, table, label, typed_costs(costs, model.schema))
    note(result.notes[len(table.notes) :])
    page = report_page(model, table, result, Path(model_file).name, Path(data).name, depth)
    write_atomically(output, page)
    note_if_misnamed(output, "html")


COMMANDS = [edit, report]
