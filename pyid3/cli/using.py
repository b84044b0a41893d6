"""The commands that use a saved model: predict."""

import sys

import click

from pyid3.cli.options import Reader, format_options, note


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("data")
@click.option(
    "--verbatim", is_flag=True, help="Do not put ' before text that looks like a formula."
)
@format_options
def predict(model_file: str, data: str, verbatim: bool, reader: Reader) -> None:
    """Classify the rows of DATA, and print them as CSV.

    Columns are matched to the model by name. The prediction and its certainty are added.
    """
    from pyid3.data.formats.spreadsheet_csv import write_csv
    from pyid3.model_file import load_model

    model, raw = load_model(model_file), reader.raw(data)
    predictions, notes = model.predict_raw(raw, reader.conventions)
    note(notes)
    classes = model.schema.target.values
    columns = [column.cells() for column in raw.columns]
    columns.append([classes[index] for index in predictions.classes.tolist()])
    columns.append([round(certainty, 6) for certainty in predictions.certainties.tolist()])
    added = [raw.unused_name(name) for name in ("prediction", "certainty")]
    rows = zip(*columns, strict=True)
    if write_csv(sys.stdout, [*raw.names, *added], rows, guard=not verbatim):
        note(["put ' before text that a spreadsheet would run as a formula; see --verbatim"])


COMMANDS = [predict]
