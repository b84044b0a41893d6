"""The commands that learn: learn and evaluate."""

import json
from functools import partial
from typing import Any

import click

from pyid3.cli.options import (
    Reader,
    learning_options,
    refuse_to_overwrite,
    table_options,
    training_input,
)
from pyid3.errors import count_of

output_option = click.option("-o", "--output", metavar="MODEL", help="Save the model to this file.")


@click.command()
@click.argument("data")
@output_option
@learning_options
@table_options
def learn(data: str, output: str | None, options: dict[str, Any], reader: Reader) -> None:
    """Learn a tree from DATA and print it."""
    from pyid3.learn import driver
    from pyid3.learn.evaluation import assess
    from pyid3.model_file import save_model

    refuse_to_overwrite(data, output)
    table, options = training_input(data, reader, options)
    model = driver.learn(table, options)
    if output:
        save_model(model, output)
    fit = assess(model, table, table)
    leaves, nodes = model.size
    click.echo(f"{model}\n")
    click.echo(f"Size: {count_of(leaves, 'leaf', 'leaves')}, {count_of(nodes, 'node')}")
    click.echo(f"Training accuracy: {fit.accuracy:.1%} ({fit.correct:,} of {fit.rows:,})")


@click.command()
@click.argument("data")
@click.option("--folds", type=int, metavar="N", help="Cross-validate on N folds. Default: 10.")
@click.option("--test", metavar="FILE", help="Learn from DATA once, and test on FILE.")
@click.option(
    "--jobs",
    type=click.IntRange(-1),
    default=1,
    metavar="N",
    help="Folds to run at once; -1 for one on each core.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@learning_options
@table_options
def evaluate(
    data: str,
    folds: int | None,
    test: str | None,
    jobs: int,
    as_json: bool,
    options: dict[str, Any],
    reader: Reader,
) -> None:
    """Measure how well the learner predicts new rows."""
    from pyid3.cli.report import report
    from pyid3.learn import driver
    from pyid3.learn.evaluation import assess, cross_validate, stratified_folds

    if test and folds is not None:
        raise click.UsageError("give --folds or --test, not both")
    table, options = training_input(data, reader, options)
    learner = partial(driver.learn, options=options, progress=jobs == 1)
    if test:
        test_table = reader.table_like(test, table.schema, table.conventions)
        result, method = assess(learner(table), table, test_table), f"Tested on {test}"
    else:
        folds = max(2, min(10, int(table.target.known.sum()))) if folds is None else folds
        numbers = stratified_folds(table, folds, options.get("seed", 1))
        result = cross_validate(table, learner, numbers, jobs or 1)
        method = f"Stratified {folds}-fold cross-validation"
    click.echo(
        json.dumps(result.to_dict(), ensure_ascii=False) if as_json else report(result, method)
    )


COMMANDS = [learn, evaluate]
