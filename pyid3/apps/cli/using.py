"""The commands that use a saved model, and the one that converts a table."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from pyid3.apps.cli import flags, reasoning
from pyid3.apps.cli.common import Reader, assignments, note, number, will_write, write
from pyid3.errors import DataError
from pyid3.files import check_not_input

if TYPE_CHECKING:
    from pyid3.data.table import Column

output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write to this file, and not to stdout."
)
verbatim_option = click.option(
    "--verbatim", is_flag=True, help="Do not put ' before text that looks like a formula."
)


@click.command()
@flags.model_file
@click.argument("data")
@output_option
@click.option("--probabilities", is_flag=True, help="Add a column p_CLASS for each class.")
@click.option(
    "--interval",
    is_flag=False,
    flag_value=0.9,
    type=float,
    metavar="[SHARE]",
    help="Add the ends between which this share, or percent, of numbers lie. Default: 0.9.",
)
@click.option("--leaf", is_flag=True, help="Add the number of the leaf, or of the rule.")
@click.option(
    "--reasons",
    "most_reasons",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Add the N conditions that moved the probability or the number most.",
)
@verbatim_option
@flags.background
@flags.new_rows
def predict(
    model_file: str,
    data: str,
    output: str | None,
    probabilities: bool,
    interval: float | None,
    leaf: bool,
    most_reasons: int | None,
    verbatim: bool,
    background: str | None,
    reader: Reader,
) -> None:
    """Predict for the rows of DATA, and print them as CSV.

    Columns are matched to the model by name. The prediction is added, with a class's certainty.
    """
    from pyid3.data.write import write_csv
    from pyid3.evaluate.notes import drift_notes
    from pyid3.reason.reasoner import leaf_numbers, reasons

    will_write(output, "predictions")
    model = reader.model(model_file, background)
    if probabilities and model.predicts_numbers:
        raise click.UsageError("this model predicts a number; --interval says how sure that is")
    if interval is not None and not model.predicts_numbers:
        raise click.UsageError("this model predicts a class; --probabilities says how sure that is")
    raw = reader.raw(data, model.schema, keep_all=True)
    typed, notes = model.read(raw, reader.conventions)
    if output:
        check_not_input(output, _linked_files(typed))
    note([*notes, *drift_notes(model, typed)])
    predictions, classes = model.predict(typed, raw.length), model.schema.target.values
    ids = predictions.ids.tolist()

    def decimals(by_answer: Any, places: int) -> list[str]:
        texts = [str(round(each, places)) for each in by_answer.tolist()]
        return [texts[each] for each in ids]

    added: dict[str, list[Any]] = {}
    if model.predicts_numbers:
        added["prediction"] = predictions.numbers.tolist()
    else:
        added["prediction"] = [classes[index] for index in predictions.classes.tolist()]
        added["certainty"] = decimals(predictions.answer_certainties, 6)
    if interval is not None:
        coverage = interval / 100 if interval >= 10 else interval
        added["low"], added["high"] = model.intervals(typed, predictions, coverage).T.tolist()
    if probabilities:
        for label, column in zip(classes, predictions.answer_probabilities.T, strict=True):
            added[f"p_{label}"] = decimals(column, 12)
    if leaf:
        added["leaf"] = leaf_numbers(model, typed, predictions).tolist()
    if most_reasons:
        found = reasons(model, typed, predictions, most_reasons)
        for rank in range(most_reasons):
            added[f"reason_{rank + 1}"] = [str(e[rank]) if rank < len(e) else None for e in found]
    names = [*raw.names, *map(raw.unused_name, added)]
    rows = zip(*(column.cells() for column in raw.columns), *added.values(), strict=True)
    text = io.StringIO()
    note(write_csv(text if output else sys.stdout, names, rows, guard=not verbatim))
    if output:
        write(output, text.getvalue(), "csv")


def _linked_files(columns: Iterable["Column"]) -> Iterator[str]:
    for column in columns:
        if column.nest:
            yield column.nest.table.source
            yield from _linked_files(column.fields)


@click.command()
@flags.model_file
@click.option(
    "--to", required=True, type=click.Choice(["prolog", "sql", "python", "dot", "svg", "png"])
)
@output_option
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N levels of tests.")
@click.option(
    "--slide", is_flag=True, help="Draw for a slide: fewer levels, shares, round numbers."
)
@click.option(
    "--gives",
    type=click.Choice(["class", "number", "probability", "leaf"]),
    help="What the code works out. Default: the class or the number.",
)
@flags.label
@click.option(
    "--dialect",
    type=click.Choice(["sqlite", "duckdb", "postgres", "mysql", "standard"]),
    help="The database that is to run the SQL, which --to sql needs. mysql is also for MariaDB, "
    "and standard is for a clean, typed table in any other.",
)
@flags.no_rows
def export(model_file: str, to: str, output: str | None, reader: Reader, **options: Any) -> None:
    """Write a model as code or as a picture.

    The code gives the same answer as `predict`, also for unknown values. SQL is one expression
    over the columns. Without --depth, the picture of a big tree is cut at a readable size.
    """
    from pyid3.plan.export import export

    will_write(output, to)
    if to == "png" and not output and sys.stdout.isatty():
        raise click.UsageError("PNG is not for a terminal; name a file with -o")
    content = export(reader.model(model_file), to, tell=note, **options)
    if output:
        write(output, content, {"prolog": "pl", "python": "py"}.get(to, to))
    else:
        click.echo(content, nl=False)


@click.command()
@click.argument("data")
@click.argument("output", metavar="OUT")
@click.option(
    "--model", "model_file", metavar="MODEL", help="Type the columns as this model has them."
)
@verbatim_option
@flags.linked_tables
def convert(data: str, output: str, model_file: str | None, verbatim: bool, reader: Reader) -> None:
    """Write DATA in another format, with the target last.

    OUT ends in .csv, .arff, or .pl for a term file, and may add .gz. Related tables are written
    as a .pl file of facts, with one predicate for each table.
    """
    from pyid3.data.related.facts import new_facts_text
    from pyid3.data.write import write_facts, write_table

    ending = output.lower().removesuffix(".gz").rpartition(".")[2]
    if kind := {"csv": "csv", "arff": "arff", "pl": "terms", "terms": "terms"}.get(ending):
        will_write(output, kind)
    if model_file is None:
        return note(
            write_table(reader.table(data, predicts="anything"), output, guard=not verbatim)
        )
    model = reader.model(model_file)
    if not (main := model.schema.main_table):
        table = reader.table_like(data, model)
        return note(write_table(table, output, guard=not verbatim))
    raw = reader.raw(data, model.schema)
    columns, notes = model.read(raw, reader.conventions)
    note(notes)
    return write_facts(new_facts_text(main, raw, columns, model.needed), output)


@click.command()
@flags.model_file
@click.option("--collapse", multiple=True, type=int, metavar="LINE", help="Make this node a leaf.")
@click.option(
    "--relabel",
    multiple=True,
    metavar="LINE=CLASS",
    help="Make it a leaf of CLASS, or of a number.",
)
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
@click.option(
    "--cutoff",
    metavar="CLASS=P|CLASS=N%",
    help="Give CLASS where its probability is at least P, or to N% of the rows of DATA. "
    "`none` takes a cut-off away.",
)
@click.option(
    "--data",
    metavar="DATA",
    help="Count the tree again on this table, unless only --cutoff is given.",
)
@click.option("-o", "--output", metavar="MODEL", help="Save the edited model to this file.")
@flags.background
@flags.labelled_rows
def edit(
    model_file: str,
    collapse: Sequence[int],
    digits: int | None,
    relabel: Sequence[str],
    threshold: Sequence[str],
    force: Sequence[str],
    cutoff: str | None,
    data: str | None,
    output: str | None,
    background: str | None,
    reader: Reader,
) -> None:
    """Edit a tree, count it again, and print it with its lines numbered.

    A node is named by its line, and the root is 0. With no edit, this just shows the numbers. Edits
    may be repeated, and all go by the numbers before any is made. Nothing is saved without -o,
    which may name MODEL itself. A cut-off is also for a rule list or a scorecard.
    """
    from pyid3.evaluate.notes import edit_notes
    from pyid3.model_file import model_file_text
    from pyid3.printing import numbered
    from pyid3.reason.editing import edited, with_cutoff

    if not data and reader.given.keys() & {"weight", "target"}:
        raise click.UsageError("--weight and --target say how to read --data, so give that too")
    will_write(output, "model", may_replace="model_file")
    model = reader.model(model_file, background)
    rows = reader.weighted(data, model) if data else None
    reshaped = relabel or threshold or force or collapse or digits is not None
    if reshaped or (data and not cutoff):
        table = reader.typed(rows, model, None if force else model.needed) if rows else None
        labels, tests = _by_line(relabel, "LINE=CLASS"), _by_line(force, "LINE=TEST")
        cuts = {k: number(v) for k, v in _by_line(threshold, "LINE=NUMBER").items()}
        model = edited(model, table, collapse, labels, cuts, digits, tests)
        note(edit_notes(model, table))
    if cutoff:
        model, notes = with_cutoff(model, cutoff, rows, reader.conventions)
        note(notes)
    if output:
        write(output, model_file_text(model), "pl")
    elif reshaped or data or cutoff:
        note(["nothing was saved; name a file with -o to keep this model"])
    lines, gap, rule = str(model).partition("\n\n")
    is_tree = model.kind == "tree"
    click.echo((numbered(lines, start=int(model.depth > 0)) if is_tree else lines) + gap + rule)


@click.command()
@flags.model_file
@click.argument("data")
@click.option("-o", "--output", required=True, metavar="FILE", help="The HTML file to write.")
@flags.label
@flags.costs
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N levels of tests.")
@flags.repeatable("--by", "COL", "Compare the groups of rows that this column of DATA makes.")
@reasoning.claims_option
@reasoning.scope_options
@flags.background
@flags.labelled_rows
def report(
    model_file: str,
    data: str,
    output: str,
    label: str | None,
    costs: Sequence[str],
    depth: int | None,
    by: Sequence[str],
    claims: str | None,
    background: str | None,
    reader: Reader,
    **scope: Any,
) -> None:
    """Write one offline page on how a model does on DATA, for a reviewer to sign.

    DATA should be rows that the model did not learn from.
    """
    from pyid3.apps.report.page import Sources, report_page
    from pyid3.evaluate.groups import grouping
    from pyid3.reason.reasoner import Reasoner

    will_write(output, "html")
    model, raw, table, result = reader.tested(model_file, data, label, costs, background)
    groups = [grouping(raw, raw.column(n), reader.conventions.over(model.conventions)) for n in by]
    verdicts = Reasoner(model, lambda _: None).claims(claims or (), data=raw, **scope)
    sources = Sources(model_file, data, reader.given)
    write(output, report_page(model, table, result, groups, verdicts, sources, depth), "html")


def _by_line(items: Sequence[str], form: str) -> dict[int, str]:
    given = assignments(items, form=form)
    if wrong := [line for line in given if not line.strip().isdecimal()]:
        raise DataError(f"expected {form}, where LINE is a number, but found {wrong[0]!r}")
    return {int(line): value for line, value in given.items()}
