"""The commands that learn: learn, rules and evaluate."""

import json
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pyid3.cli.options import (
    Reader,
    learning_options,
    note,
    sample_option,
    table_options,
    training_input,
)
from pyid3.engine.bridge import warm_up
from pyid3.errors import amount
from pyid3.files import refuse_to_overwrite

if TYPE_CHECKING:
    from pyid3.model import Kind

output_option = click.option("-o", "--output", metavar="MODEL", help="Save the model to this file.")


importance_option = click.option(
    "--importance", is_flag=True, help="Also show how much each attribute contributes."
)


@click.command()
@click.argument("data")
@output_option
@importance_option
@click.option("--trace", is_flag=True, help="First show the working at every node.")
@sample_option
@learning_options
@table_options
def learn(**arguments: Any) -> None:
    """Learn a tree from DATA and print it.

    A leaf shows its class, then the training rows that reach it and how many of them it gets wrong.
    """
    _learn_and_print("tree", **arguments)


@click.command()
@click.argument("data")
@output_option
@importance_option
@learning_options
@table_options
def rules(**arguments: Any) -> None:
    """Learn a list of rules from DATA and print it.

    The first rule that matches decides. Each shows (rows covered/wrong) in training, and its
    [estimated accuracy] on new rows.
    """
    _learn_and_print("rules", **arguments)


def _learn_and_print(
    kind: "Kind",
    data: str,
    output: str | None,
    importance: bool,
    options: dict[str, Any],
    reader: Reader,
    trace: bool = False,
    sample: int | None = None,
) -> None:
    warm_up("session", "models")
    from pyid3.cli.report import importance_table, size_of
    from pyid3.layout import option_flags
    from pyid3.learn import driver
    from pyid3.learn.evaluation import assess
    from pyid3.model_file import save_model

    refuse_to_overwrite(data, output)
    table, options = training_input(data, reader, options, sample)
    if trace:
        from pyid3.teach.trace import trace_of

        click.echo(f"{trace_of(table, options)}\n\nThe tree\n")
    model = driver.learn(table, options, kind)
    if options.get("algorithm") == "auto":
        note([f"auto chose {option_flags(model.chosen)}"])
    if output:
        save_model(model, output)
    fit = assess(model, table, table)
    click.echo(f"{model}\n\nSize: {size_of(kind, *model.size)}")
    click.echo(
        f"Training accuracy: {fit.accuracy:.1%} ({amount(fit.correct)} of {amount(fit.rows)})"
    )
    if importance:
        click.echo(f"\n{importance_table(model.importance)}")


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
@click.option("--rules", "of_rules", is_flag=True, help="Evaluate a rule list.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@learning_options
@table_options
def evaluate(
    data: str,
    folds: int | None,
    test: str | None,
    jobs: int,
    of_rules: bool,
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
    kind: Kind = "rules" if of_rules else "tree"
    table, options = training_input(data, reader, options)
    learner = partial(driver.learn, options=options, kind=kind, progress=jobs == 1)
    if test:
        test_table = reader.table_like(test, table.schema, table.conventions)
        result, method = assess(learner(table), table, test_table), f"Tested on {test}"
    else:
        folds = max(2, min(10, int(table.counted.sum()))) if folds is None else folds
        numbers = stratified_folds(table, folds, options.get("seed", 1))
        result = cross_validate(table, learner, numbers, jobs or 1)
        method = f"Stratified {folds}-fold cross-validation"
    click.echo(
        json.dumps(result.to_dict(), ensure_ascii=False)
        if as_json
        else report(result, method, kind)
    )


COMMANDS = [learn, rules, evaluate]
