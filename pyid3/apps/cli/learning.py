"""The commands that learn: learn, rules and evaluate."""

from dataclasses import replace
from functools import partial
from typing import Any

import click

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, echo, learned, note, will_write, write
from pyid3.apps.cli.flags import Flag
from pyid3.bridge import warm_up
from pyid3.errors import count_of, printable
from pyid3.printing import columns

_output = Flag("-o --output MODEL", "Save the model to this file.")
_importance = Flag("--importance", "Also show how much each attribute contributes.")


@click.command()
@click.argument("data")
@_output
@_importance
@Flag("--trace", "First show the working at every node.")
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
@_output
@_importance
@flags.learning
@flags.training_rows
def rules(**arguments: Any) -> None:
    """Learn a list of rules from DATA and print it.

    The first rule that matches decides. Each shows (rows covered/wrong) in training, and its
    [estimated accuracy] on new rows.
    """
    _learn_and_print("rules", **arguments)


def _learn_and_print(
    kind: str, data: str, output: str | None, options: dict[str, Any], reader: Reader, **asked: Any
) -> None:
    warm_up("session", "models")
    from pyid3 import driver
    from pyid3.evaluate import evaluation, notes

    will_write(output, "model")
    table, options = reader.training(data, options, asked.get("sample"))
    if asked.get("trace"):
        from pyid3.apps.teach import commentary, working

        options = {"algorithm": "c45"} | options
        trace = commentary.trace_text(working.working_of(table, options, "a trace"))
        click.echo(f"{trace}\n\nThe tree\n")
    model = driver.learn(table, options, kind)
    if output:
        write(output, model.file_text(), "pl")
    note(notes.model_notes(model, table))
    click.echo(f"{model}\n\nSize: {model.style.size(*model.size)}")
    lead = "In training" if model.predicts_numbers else "Training accuracy"
    click.echo(f"{lead}: {evaluation.assess(model, table, table).summary(exactly=True)}")
    click.echo(notes.estimate(table, options, kind))
    if asked["importance"]:
        shares = [[printable(name), f"{share:.1%}"] for name, share in model.importance.items()]
        click.echo("\n" + columns([["attribute", "importance"], *shares]))


@click.command()
@click.argument("data")
@Flag("--folds N", "Cross-validate on N folds. Default: 10.", int)
@Flag(
    "--group COL|none",
    "Keep rows with the same COL in one fold, or none. Default: copies, and rows that share "
    "a parent.",
)
@Flag(
    "--order COL|none",
    "Learn from the earlier rows by COL, and test on later ones. Default: the as-of column.",
)
@Flag("--test FILE", "Learn from DATA once, and test on FILE.")
@Flag("--model MODEL", "Test this saved model on DATA.", called="model_file")
@flags.label
@Flag("--sizes", "Cross-validate each size, 2 to 32 leaves or terms.")
@Flag("--plot FILE", "Do that, and draw it as .svg, .png or .pdf.")
@Flag("--rules", "Evaluate a rule list.", called="of_rules")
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
    by = {k: v for k, v in {"group": group, "order": order}.items() if v not in (None, "none")}
    if by and (test or model_file):
        raise click.UsageError(
            f"--{min(by)} COL says how to make folds, but --test and --model make none"
        )
    is_sized = "max_leaves" in options or "max_terms" in options
    if (sizes or plot) and (test or model_file or of_rules or is_sized):
        raise click.UsageError("--sizes cannot go with --test, --model, --rules or a limit on size")
    ending = (plot or "").rpartition(".")[2].lower()
    if plot and ending not in ("svg", "png", "pdf"):
        raise click.UsageError("the file of --plot must end in .svg, .png or .pdf")
    will_write(plot, ending)
    idle = {*options, *["rules"] * of_rules} - {"costs", "background", "jobs"}
    if model_file and idle:
        flag = min(idle).replace("_", "-")
        raise click.UsageError(f"--{flag} is for learning, and a saved model is tested as it is")

    from pyid3 import driver
    from pyid3.evaluate.evaluation import assess
    from pyid3.evaluate.folds import copied_from, cross_validate, deal
    from pyid3.evaluate.notes import drift_notes, strange_classes
    from pyid3.evaluate.sizes import size_curve

    def show(result: Any, method: str, **how: Any) -> None:
        text = result.report(method, ranked=bool(model_file or label))
        echo(text, result.to_dict() | how | {"method": method}, as_json)

    if model_file:
        model = reader.model(model_file, options.get("background"))
        raw, costs = reader.weighted(data, model), options.get("costs", ())
        return show(reader.tested(model, raw, label, costs)[1], f"{model_file} tested on {data}")

    kind = "rules" if of_rules else "tree"
    table, options = reader.training(data, options, None, **by)
    if test:
        rows = reader.table_like(test, table)
        rows, method = rows.take(rows.counted), f"Tested on {test}"
        model, warnings = learned(table, options, kind)
        drifts = drift_notes(model, rows.columns, rows.weights)
        notes: list[str] = [*strange_classes(model, rows), *drifts]
        if group != "none" and (copied := copied_from(table, rows, options)).any():
            if copied.all():
                notes.append(f"every row of {test} was learned from, so new rows will do worse")
            else:
                rows, copies = rows.take(~copied), count_of(int(copied.sum()), "copy", "copies")
                method += f" without its {copies} of training rows"
        note(notes)
        result = assess(model, table, rows, label)
        return show(replace(result, notes=(*warnings, *rows.notes, *notes)), method)

    dealt = deal(table, options, folds, group, order)
    _, warnings = learned(table, options, kind)
    jobs = options.pop("jobs", 1) or 1  # they go to the folds, and each fold gets one
    if not (sizes or plot):
        learner = partial(driver.learn, options=options, kind=kind, progress=jobs == 1)
        result = cross_validate(table, learner, dealt, jobs, label)
        return show(replace(result, notes=warnings), **dealt.to_dict())
    curve = size_curve(table, options, dealt, jobs)
    echo(f"{dealt}\n\n{curve}", curve.to_dict() | dealt.to_dict() | {"warnings": warnings}, as_json)
    if plot:
        from pyid3.apps.report.plots import size_plot

        write(plot, size_plot(curve, ending), ending)
    return None
