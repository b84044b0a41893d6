"""The commands that use a saved model, and the one that converts a table."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click
from click import Choice, IntRange

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, assignments, note, number, will_write, write
from pyid3.apps.cli.flags import Flag
from pyid3.errors import DataError
from pyid3.files import check_not_input
from pyid3.printing import numbered

if TYPE_CHECKING:
    from pyid3.data.table import Column
    from pyid3.model import Model

_output = Flag("-o --output FILE", "Write to this file, and not to stdout.")
_verbatim = Flag("--verbatim", "Write text that looks like a formula with no ' before it.")
_depth = Flag("--depth N", "Draw only N levels of tests.", IntRange(0))


class _Predict(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The word after --interval is its value only if it is a number, and so not a file."""
        for place, (word, after) in enumerate(pairwise([*args, ""])):
            if word == "--interval" and not isinstance(number(after.rstrip("%")), float):
                args[place] = "--interval=0.9"
        return super().parse_args(ctx, args)


@click.command(cls=_Predict)
@flags.model_file
@click.argument("data")
@_output
@Flag("--probabilities", "Add a column p_CLASS for each class.")
@Flag(
    "--interval [SHARE]",
    "Add the ends between which this share, or percent, of numbers lie. Default: 0.9.",
    lambda given: float(given[:-1]) / 100 if given.endswith("%") else float(given),
)
@Flag("--leaf", "Add the number of the leaf, or of the rule.")
@Flag(
    "--reasons N",
    "Add the N conditions that moved the probability or the number most.",
    IntRange(1, 100),
)
@_verbatim
@flags.background
@flags.new_rows
def predict(model_file: str, data: str, output: str | None, reader: Reader, **asked: Any) -> None:
    """Predict for the rows of DATA, and print them as CSV.

    Columns are matched to the model by name. The prediction is added, with a class's certainty.
    """
    from pyid3.data.write import write_csv
    from pyid3.evaluate.notes import drift_notes

    will_write(output, "predictions")
    model = reader.model(model_file, asked["background"])
    if asked["probabilities"] and model.predicts_numbers:
        raise click.UsageError("this model predicts a number; --interval says how sure that is")
    if asked["interval"] is not None and not model.predicts_numbers:
        raise click.UsageError("this model predicts a class; --probabilities says how sure that is")
    raw = reader.raw(data, model.schema, keep_all=True)
    typed, notes = model.read(raw, reader.conventions)
    if output:
        check_not_input(output, _linked_files(typed))
    note([*notes, *drift_notes(model, typed)])
    added = dict(_added_columns(model, typed, raw.length, asked))
    names = [*raw.names, *map(raw.unused_name, added)]
    rows = zip(*(column.cells() for column in raw.columns), *added.values(), strict=True)
    text = io.StringIO()
    note(write_csv(text if output else sys.stdout, names, rows, guard=not asked["verbatim"]))
    if output:
        write(output, text.getvalue(), "csv")


def _added_columns(
    model: "Model", typed: list["Column"], count: int, asked: dict[str, Any]
) -> Iterator[tuple[str, list[Any]]]:
    from pyid3.reason.reasoner import leaf_numbers, reasons

    predictions, classes = model.predict(typed, count), model.schema.target.values

    def decimals(by_answer: Any, places: int) -> list[str]:
        texts = [str(round(each, places)) for each in by_answer.tolist()]
        return [texts[each] for each in predictions.ids.tolist()]

    if model.predicts_numbers:
        yield "prediction", predictions.numbers.tolist()
    else:
        yield "prediction", [classes[index] for index in predictions.classes.tolist()]
        yield "certainty", decimals(predictions.answer_certainties, 6)
    if (share := asked["interval"]) is not None:
        ends = model.intervals(typed, predictions, share / 100 if share >= 10 else share)
        yield from zip(("low", "high"), ends.T.tolist(), strict=True)
    if asked["probabilities"]:
        for label, column in zip(classes, predictions.answer_probabilities.T, strict=True):
            yield f"p_{label}", decimals(column, 12)
    if asked["leaf"]:
        yield "leaf", leaf_numbers(model, typed, predictions).tolist()
    if most := asked["reasons"]:
        found = reasons(model, typed, predictions, most)
        for rank in range(most):
            yield f"reason_{rank + 1}", [str(e[rank]) if rank < len(e) else None for e in found]


def _linked_files(columns: Iterable["Column"]) -> Iterator[str]:
    for column in columns:
        if column.nest:
            yield column.nest.table.source
            yield from _linked_files(column.fields)


@click.command()
@flags.model_file
@Flag("--to", "", Choice(["prolog", "sql", "python", "dot", "svg", "png"]), required=True)
@_output
@_depth
@Flag("--slide", "Draw for a slide: fewer levels, shares, round numbers.")
@Flag(
    "--gives",
    "What the code works out. Default: the class or the number.",
    Choice(["class", "number", "probability", "leaf"]),
)
@flags.label
@Flag(
    "--dialect",
    "The database that is to run the SQL, which --to sql needs. mysql is also for MariaDB, "
    "and standard is for a clean, typed table in any other.",
    Choice(["sqlite", "duckdb", "postgres", "mysql", "standard"]),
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
@Flag("--model MODEL", "Type the columns as this model has them.", called="model_file")
@_verbatim
@flags.linked_tables
def convert(data: str, output: str, model_file: str | None, verbatim: bool, reader: Reader) -> None:
    """Write DATA in another format, with the target last.

    OUT ends in .csv, .arff, or .pl for a term file, and may add .gz. Related tables are written
    as a .pl file of facts, with one predicate for each table.
    """
    from pyid3.data.write import write_facts, write_table

    ending = output.lower().removesuffix(".gz").rpartition(".")[2]
    if kind := {"csv": "csv", "arff": "arff", "pl": "terms", "terms": "terms"}.get(ending):
        will_write(output, kind)
    model = None if model_file is None else reader.model(model_file)
    if model and (main := model.schema.main_table):
        raw = reader.raw(data, model.schema)
        columns, notes = model.read(raw, reader.conventions)
        note(notes)
        write_facts(output, main, raw, columns, model.needed)
    else:
        table = reader.table_like(data, model) if model else reader.table(data, predicts="anything")
        note(write_table(table, output, guard=not verbatim))


@click.command()
@flags.model_file
@Flag("--collapse LINE...", "Make this node a leaf.", int)
@Flag("--relabel LINE=CLASS...", "Make it a leaf of CLASS, or of a number.")
@Flag("--threshold LINE=N...", "Change this line's threshold.")
@Flag("--round DIGITS", "Round thresholds to significant digits.", int)
@Flag(
    "--force LINE=TEST...",
    "Put a condition or a column below this line, and learn the rest of the branch afresh.",
)
@Flag(
    "--cutoff CLASS=P|CLASS=N%",
    "Give CLASS where its probability is at least P, or to N% of the rows of DATA. "
    "`none` takes a cut-off away.",
)
@Flag("--data DATA", "Count the tree again on this table, unless only --cutoff is given.")
@Flag("-o --output MODEL", "Save the edited model to this file.")
@flags.background
@flags.labelled_rows
def edit(
    model_file: str, data: str | None, output: str | None, reader: Reader, **edits: Any
) -> None:
    """Edit a tree, count it again, and print it with its lines numbered.

    A node is named by its line, and the root is 0. With no edit, this just shows the numbers. All
    edits go by the numbers before any is made. Nothing is saved without -o, which may name MODEL
    itself. A cut-off is also for a rule list or a scorecard.
    """
    from pyid3.evaluate.notes import edit_notes
    from pyid3.reason.editing import edited, with_cutoff

    if not data and reader.given.keys() & {"weight", "target"}:
        raise click.UsageError("--weight and --target say how to read --data, so give that too")
    will_write(output, "model", may_replace="model_file")
    model, cutoff = reader.model(model_file, edits.pop("background")), edits.pop("cutoff")
    rows = reader.weighted(data, model) if data else None
    reshaped = any(each not in (None, ()) for each in edits.values())
    if reshaped or (data and not cutoff):
        needed = None if edits["force"] else model.needed
        table = reader.typed(rows, model, needed) if rows else None
        labels = _by_line(edits["relabel"], "LINE=CLASS")
        tests = _by_line(edits["force"], "LINE=TEST")
        cuts = {k: number(v) for k, v in _by_line(edits["threshold"], "LINE=NUMBER").items()}
        model = edited(model, table, edits["collapse"], labels, cuts, edits["round"], tests)
        note(edit_notes(model, table))
    if cutoff:
        model, notes = with_cutoff(model, cutoff, rows, reader.conventions)
        note(notes)
    if output:
        write(output, model.file_text(), "pl")
    elif reshaped or data or cutoff:
        note(["nothing was saved; name a file with -o to keep this model"])
    lines, gap, rule = str(model).partition("\n\n")
    is_tree = model.kind == "tree"
    click.echo((numbered(lines, start=int(model.depth > 0)) if is_tree else lines) + gap + rule)


def _by_line(items: Sequence[str], form: str) -> dict[int, str]:
    given = assignments(items, form=form)
    if wrong := [line for line in given if not line.strip().isdecimal()]:
        raise DataError(f"expected {form}, where LINE is a number, but found {wrong[0]!r}")
    return {int(line): value for line, value in given.items()}


@click.command()
@flags.model_file
@click.argument("data")
@flags.page
@flags.label
@flags.costs
@_depth
@Flag("--by COL...", "Compare the groups of rows that this column of DATA makes.")
@flags.claims
@flags.scope
@flags.background
@flags.labelled_rows
def report(model_file: str, data: str, output: str, reader: Reader, **asked: Any) -> None:
    """Write one offline page on how a model does on DATA, for a reviewer to sign.

    DATA should be rows that the model did not learn from.
    """
    from pyid3.apps.report.page import Review, report_page

    will_write(output, "html")
    model = reader.model(model_file, asked["background"])
    raw, read = reader.weighted(data, model), (model_file, data, reader.given, reader.conventions)
    table, result = reader.tested(model, raw, asked["label"], asked["costs"])
    by = list(map(raw.column, asked["by"]))
    review = Review(raw, by, asked["claims"] or (), asked["scope"], asked["depth"], *read)
    write(output, report_page(model, table, result, review), "html")
