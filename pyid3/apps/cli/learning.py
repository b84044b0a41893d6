"""The commands that learn: learn, rules and evaluate."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, echo, learned, note, will_write, write
from pyid3.bridge import warm_up
from pyid3.errors import count_of

if TYPE_CHECKING:
    from pyid3.data.table import Table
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
@flags.sample
@flags.learning
@flags.training_rows
def learn(**arguments: Any) -> None:
    """Learn a tree, or a scorecard, from DATA and print it.

    A leaf shows its class, then the training rows that reach it and how many of them it gets wrong.
    For a numeric target it shows their mean, then the rows and their standard deviation.
    """
    _learn_and_print("tree", **arguments)


@click.command()
@click.argument("data")
@output_option
@importance_option
@flags.learning
@flags.training_rows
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
    from pyid3 import driver
    from pyid3.evaluate.evaluation import assess, importance_table
    from pyid3.evaluate.notes import estimate, model_notes
    from pyid3.model_file import model_file_text

    will_write(output, "model")
    table, options = reader.training(data, options, sample)
    if trace:
        from pyid3.apps.teach.trace import trace_of

        options = {"algorithm": "c45"} | options
        click.echo(f"{trace_of(table, options)}\n\nThe tree\n")
    model = driver.learn(table, options, kind)
    if output:
        write(output, model_file_text(model), "pl")
    note(model_notes(model, table))
    click.echo(f"{model}\n\nSize: {model.style.size(*model.size)}")
    lead = "In training" if model.predicts_numbers else "Training accuracy"
    click.echo(f"{lead}: {assess(model, table, table).summary(exactly=True)}")
    click.echo(estimate(table, options, kind))
    if importance:
        click.echo(f"\n{importance_table(model.importance)}")


@click.command()
@click.argument("data")
@click.option("--folds", type=int, metavar="N", help="Cross-validate on N folds. Default: 10.")
@click.option(
    "--group",
    metavar="COL|none",
    help="Keep rows with the same COL in one fold, or none. Default: copies, and rows that share "
    "a parent.",
)
@click.option(
    "--order",
    metavar="COL|none",
    help="Learn from the earlier rows by COL, and test on later ones. Default: the as-of column.",
)
@click.option("--test", metavar="FILE", help="Learn from DATA once, and test on FILE.")
@click.option("--model", "model_file", metavar="MODEL", help="Test this saved model on DATA.")
@flags.label
@click.option("--sizes", is_flag=True, help="Cross-validate each size, 2 to 32 leaves or terms.")
@click.option("--plot", metavar="FILE", help="Do that, and draw it as .svg, .png or .pdf.")
@click.option("--rules", "of_rules", is_flag=True, help="Evaluate a rule list.")
@flags.as_json
@flags.learning
@flags.training_rows
def evaluate(
    data: str,
    folds: int | None,
    group: str | None,
    order: str | None,
    test: str | None,
    model_file: str | None,
    label: str | None,
    sizes: bool,
    plot: str | None,
    of_rules: bool,
    as_json: bool,
    options: dict[str, Any],
    reader: Reader,
) -> None:
    """Measure how well the learner, or a saved model, predicts new rows.

    With --model, --cost or --class, the report goes on to lift and calibration.
    """
    if sum(each is not None for each in (folds, test, model_file)) > 1:
        raise click.UsageError("give only one of --folds, --test and --model")
    columns = {k: v for k, v in {"group": group, "order": order}.items() if v not in (None, "none")}
    if columns and (test or model_file):
        raise click.UsageError(
            f"--{min(columns)} COL says how to make folds, but --test and --model make none"
        )
    is_sized = "max_leaves" in options or "max_terms" in options
    if (sizes or plot) and (test or model_file or of_rules or is_sized):
        raise click.UsageError("--sizes cannot go with --test, --model, --rules or a limit on size")
    ending = (plot or "").rpartition(".")[2].lower()
    if plot and ending not in ("svg", "png", "pdf"):
        raise click.UsageError("the file of --plot must end in .svg, .png or .pdf")
    will_write(plot, ending)
    idle = sorted({*options, *["rules"] * of_rules} - {"costs", "background", "jobs"})
    if model_file and idle:
        flag = idle[0].replace("_", "-")
        raise click.UsageError(f"--{flag} is for learning, and a saved model is tested as it is")

    from pyid3 import driver
    from pyid3.evaluate.evaluation import cross_validate
    from pyid3.evaluate.folds import deal
    from pyid3.evaluate.sizes import size_curve

    def show(result: Any, kind: "Kind", how: dict[str, Any]) -> None:
        text = result.report(how["method"], kind, ranked=bool(model_file or label))
        echo(text, result.to_dict() | how, as_json)

    if model_file:
        costs, background = options.get("costs", ()), options.get("background")
        model, _, _, result = reader.tested(model_file, data, label, costs, background)
        return show(result, model.kind, {"method": f"{model_file} tested on {data}"})
    kind = "rules" if of_rules else "tree"
    shown = "scorecard" if options.get("algorithm") == "scorecard" else kind
    table, options = reader.training(data, options, None, **columns)
    if test:
        result, method = _test_on_file(table, options, kind, reader, test, group != "none", label)
        return show(result, shown, {"method": method})
    dealt = deal(table, options, folds, group, order)
    _, warnings = learned(table, options, kind)
    jobs = options.pop("jobs", 1) or 1  # they go to the folds, and each fold gets one
    if not (sizes or plot):
        learner = partial(driver.learn, options=options, kind=kind, progress=jobs == 1)
        result = cross_validate(table, learner, dealt, jobs, label)
        return show(replace(result, notes=warnings), shown, dealt.to_dict())
    curve = size_curve(table, options, dealt, jobs)
    echo(f"{dealt}\n\n{curve}", curve.to_dict() | dealt.to_dict() | {"warnings": warnings}, as_json)
    if plot:
        from pyid3.apps.report.plots import size_plot

        write(plot, size_plot(curve, ending), ending)
    return None


def _test_on_file(
    table: "Table",
    options: dict[str, Any],
    kind: "Kind",
    reader: Reader,
    test: str,
    drop_copies: bool,
    label: str | None,
) -> tuple[Any, str]:
    from pyid3.evaluate.evaluation import assess
    from pyid3.evaluate.folds import copied_from
    from pyid3.evaluate.notes import drift_notes, strange_classes

    rows = reader.table_like(test, table)
    rows, method = rows.take(rows.counted), f"Tested on {test}"
    model, warnings = learned(table, options, kind)
    notes: list[str] = [*strange_classes(model, rows), *drift_notes(model, rows.columns)]
    if drop_copies and (copied := copied_from(table, rows, options)).any():
        if copied.all():
            notes.append(f"every row of {test} was learned from, so new rows will do worse")
        else:
            rows, copies = rows.take(~copied), count_of(int(copied.sum()), "copy", "copies")
            method += f" without its {copies} of training rows"
    note(notes)
    result = assess(model, table, rows, label)
    return replace(result, notes=(*warnings, *rows.notes, *notes)), method
