"""The commands that use a saved model, and the one that converts a table."""

import sys

import click

from pyid3.cli.options import (
    Reader,
    background_option,
    format_options,
    note,
    table_options,
)
from pyid3.files import refuse_to_overwrite


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("data")
@click.option(
    "--verbatim", is_flag=True, help="Do not put ' before text that looks like a formula."
)
@background_option
@format_options
def predict(
    model_file: str, data: str, verbatim: bool, background: str | None, reader: Reader
) -> None:
    """Classify the rows of DATA, and print them as CSV.

    Columns are matched to the model by name. The prediction and its certainty are added.
    """
    from pyid3.data.formats.spreadsheet_csv import write_csv
    from pyid3.model_file import load_model

    model, raw = load_model(model_file, background), reader.raw(data, keep_empty_rows=True)
    predictions, notes = model.predict_raw(raw, reader.conventions)
    note(notes)
    classes = model.schema.target.values
    columns = [column.cells() for column in raw.columns]
    columns.append([classes[index] for index in predictions.classes.tolist()])
    columns.append([str(round(certainty, 6)) for certainty in predictions.certainties.tolist()])
    added = [raw.unused_name(name) for name in ("prediction", "certainty")]
    rows = zip(*columns, strict=True)
    if write_csv(sys.stdout, [*raw.names, *added], rows, guard=not verbatim):
        note(["put ' before text that a spreadsheet would run as a formula; see --verbatim"])


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option(
    "--to", required=True, type=click.Choice(["prolog", "sql", "python", "dot", "svg", "png"])
)
@click.option("-o", "--output", metavar="FILE", help="Write to this file, and not to stdout.")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N levels of tests.")
@click.option(
    "--dialect",
    type=click.Choice(["sqlite", "duckdb", "postgres", "mysql"]),
    help="The database that is to run the SQL; mysql is also for MariaDB. Default: standard SQL.",
)
def export(
    model_file: str, to: str, output: str | None, depth: int | None, dialect: str | None
) -> None:
    """Write a model as code or as a picture.

    The code gives the same class as `predict`, also for unknown values. SQL is one expression
    over the columns. Without --depth, the picture of a big tree is cut at a readable size.
    """
    from pyid3.export import export
    from pyid3.files import write_atomically
    from pyid3.model_file import load_model

    refuse_to_overwrite(model_file, output)
    if to == "png" and not output and sys.stdout.isatty():
        raise click.UsageError("PNG is not for a terminal; name a file with -o")
    content = export(load_model(model_file), to, depth, dialect, note)
    if output:
        write_atomically(output, content)
    else:
        click.echo(content, nl=False)


@click.command()
@click.argument("data")
@click.argument("output", metavar="OUT")
@table_options
def convert(data: str, output: str, reader: Reader) -> None:
    """Write DATA in another format, with the target last.

    OUT ends in .csv, .arff, or .pl for a term file, and may add .gz.
    """
    from pyid3.data.write import write_table

    refuse_to_overwrite(data, output)
    note(write_table(reader.table(data, any_target=True), output))


COMMANDS = [predict, export, convert]
