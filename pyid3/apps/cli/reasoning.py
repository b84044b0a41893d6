"""The commands that reason about a tree."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import IntRange

from pyid3.apps.cli import flags
from pyid3.apps.cli.common import Reader, assignments, echo, learned, note, number
from pyid3.apps.cli.flags import Flag
from pyid3.bridge import missing_prolog, unicode_locale
from pyid3.errors import DataError, UndecidedError, listing
from pyid3.files import PROLOG, holds
from pyid3.terms import Term, format_term

if TYPE_CHECKING:
    from pyid3.reason.reasoner import Reasoner, Regions

_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}

_values = click.argument("values", nargs=-1, metavar="NAME=VALUE...")
_data = Flag("--data DATA", "Take the one row of DATA that has these values.")
_to = Flag(
    "--to CLASS|RANGE",
    "The class that is wanted, or a range of numbers such as '>= 200' or 100..200.",
    required=True,
)
_limit = Flag("--limit", "The most regions to show.", IntRange(1), default=20, show_default=True)


def _open(
    model_file: str, background: str | None = None, data: str | None = None, reader: Any = None
) -> "Reasoner":
    from pyid3.reason.reasoner import Reasoner

    model = (reader or Reader({})).model(model_file, background)
    return Reasoner(model, note, reader.raw(data, model.schema) if data else None)


def _ends(bounds: str) -> tuple[str | None, str | None]:
    low, dots, high = bounds.partition("..")
    if not dots:
        raise DataError(f"expected bounds such as 0..100, 18.. or ..5000, found {bounds!r}")
    return low.strip() or None, high.strip() or None


def _show(answer: object, as_json: bool, omit: Sequence[str] = (), **more: object) -> None:
    fields = {name: value for name, value in vars(answer).items() if name not in ("text", *omit)}
    echo(answer, more | fields, as_json)


def _show_regions(search: Callable[..., "Regions[Any]"], limit: int, none: str) -> bool:
    """Whether there are any. `none` says that there are not, and has a place for the scope."""
    try:
        regions = search(limit=limit + 1)
    except UndecidedError as error:
        click.echo(error)
        raise click.exceptions.Exit(_STATUS["undecided"]) from None
    if len(regions) > limit:
        regions.pop()
        note([f"there are more than these {limit}; see --limit"])
    click.echo(regions or none.format(regions.scope))
    return bool(regions)


@click.command()
@flags.model_file
@_values
@Flag("--not CLASS", "Say what stands in the way of this class.", called="other")
@_data
@flags.as_json
@flags.background
@flags.new_rows
def why(values: Sequence[str], other: str | None, as_json: bool, **source: Any) -> None:
    """Give the reason for one prediction. A value that is not given is unknown.

    For a model that reads related tables, name the row by its key: --data shop.db id=17.
    """
    reasoner = _open(**source)
    model = reasoner.model_
    example = assignments(values, model.schema.names)
    related = [a.name for a in model.schema.attributes if a.join and a.name in model.needed]
    if related and not source["data"]:
        raise DataError(
            f"this model reads the related rows of {listing(related)}; give the database with "
            "--data, and name the row by its key, as in id=17"
        )
    answer = reasoner.why(example) if other is None else reasoner.why_not(example, other)
    _show(answer, as_json, omit=[] if model.schema.main_table else ["rows"])


@click.command()
@flags.model_file
@_values
@_to
@Flag("--fixed NAME...", "Must not change.")
@Flag("--rise NAME...", "May only rise.")
@Flag("--fall NAME...", "May only fall.")
@Flag("--bounds NAME=LOW..HIGH...", "Where a new value must lie. Either end may be left out.")
@Flag("--effort NAME=N...", "A change of NAME counts as N ordinary ones.")
@Flag("--one-hot A,B,C...", "Columns of which exactly one is 1, or none. Default: as in training.")
@Flag("--alternatives N", "Give up to N answers.", IntRange(1), default=1)
@_data
@flags.as_json
@flags.new_rows
def whatif(model_file: str, values: Sequence[str], as_json: bool, **asked: Any) -> None:
    """Find the smallest change that gives a class, or reaches a number.

    That is the fewest attributes, and then the least distance. The exit status is 1 if no change
    will do.
    """
    reasoner = _open(model_file, None, asked.pop("data"), asked.pop("reader"))
    named = partial(assignments, names=reasoner.model_.schema.names)
    example, bounds = named(values), named(asked["bounds"], form="NAME=LOW..HIGH")
    asked["bounds"] = {name: _ends(each) for name, each in bounds.items()}
    asked["effort"] = {k: number(v) for k, v in named(asked["effort"], form="NAME=N").items()}
    groups = [group.split(",") for group in asked["one_hot"] if group != "none"]
    asked["one_hot"] = groups if asked["one_hot"] else None
    change = reasoner.what_if(example, **asked)
    _show(change, as_json, omit=["alternatives"] if asked["alternatives"] == 1 else [])
    raise click.exceptions.Exit(0 if change else 1)


@click.command()
@flags.model_file
@_values
@_to
@_limit
@flags.scope
def regions(model_file: str, values: Sequence[str], to: str, limit: int, scope: Any) -> None:
    """Run a tree backwards, from a class to the examples that get it."""
    reasoner = _open(model_file)
    known = assignments(values, reasoner.model_.schema.names)
    search = partial(reasoner.regions, to, known, **scope)
    _show_regions(search, limit, "No such example gets this, in {}.")


@click.command()
@flags.model_file
@click.argument("claim", required=False)
@flags.claims
@Flag("--data DATA", "Count the rows that break a claim of 'never changes'.")
@flags.scope
@flags.as_json
@flags.new_rows
def verify(claim: str | None, claims: str | None, as_json: bool, scope: Any, **source: Any) -> None:
    """Prove a claim for every row that `predict` accepts, or give a counter-example.

    The exit status is 0 if every claim is proved, 1 if any is refuted, and otherwise 3, for
    undecided. With no claim, it proves the monotonic constraints that the model was learned with.

    \b
    Claims:  'if age < 18 then the class is never approve'
             'if job in {nurse, cook} and debt <= income then always approve'
             'more income never makes approve less likely'
             'if income is missing then the probability of approve <= 0.2'
             'sex and race never change the class'
             'if area >= 2000 then price >= 150000'
             'more area never lowers price'
    """
    if claim and os.path.isfile(claim):  # noqa: PTH113, as Path raises for a long claim
        raise click.UsageError(f"to check the claims in a file, give --claims {claim}")
    rows = (reasoner := _open(**source)).rows
    verdicts = reasoner.claims(claims, data=rows, **scope) if claims else {}
    if claim:
        verdicts[claim if claims else ""] = reasoner.verify(claim, data=rows, **scope)
    verdicts = verdicts or reasoner.constraints(**scope)
    if not verdicts:
        raise click.UsageError("give a CLAIM; this model has no constraints of its own")
    for heading, verdict in verdicts.items():
        if heading and not as_json:
            click.echo(f"{heading}: ", nl=False)
        absent = [n for n in ("raised", "twin", "rows_changed") if getattr(verdict, n) is None]
        _show(verdict, as_json, omit=absent, **({"claim": heading} if heading else {}))
    failures = {_STATUS[each.verdict] for each in verdicts.values() if not each}
    raise click.exceptions.Exit(min(failures, default=0))


@click.command()
@flags.model_file
@click.argument("other_file", metavar="OTHER")
@_limit
@flags.scope
def diff(model_file: str, other_file: str, limit: int, scope: Any) -> None:
    """Show where two trees disagree, or prove them equivalent.

    The exit status is 0 if they are equivalent, 1 if they are not, and 3 if that is undecided.
    """
    reasoner = _open(model_file)
    search = partial(reasoner.disagreements, _open(other_file), **scope)
    answer = "number" if reasoner.model_.predicts_numbers else "class"
    differ = _show_regions(search, limit, f"The trees give the same {answer} to {{}}.")
    raise click.exceptions.Exit(_STATUS["refuted" if differ else "proved"])


@click.command()
@click.argument("source", metavar="[DATA|MODEL]", default="golf")
@flags.learning
@flags.training_rows
def shell(source: str, options: dict[str, Any], reader: Reader) -> None:
    """Open the SWI-Prolog toplevel, with a table and its tree loaded.

    DATA may be in any format, and is golf by default. There, `ask.` classifies by asking questions.
    """
    from pyid3.data.encoding import encoded_table

    if not shutil.which("swipl"):
        raise missing_prolog()
    held: object
    if holds(source, "model"):
        held, model = "none", Reader({}).model(source, options.get("background")).term()
    else:
        table, options = reader.training(source, options)
        held, model = encoded_table(table), learned(table, options)[0].term_to_store()
    environment = {**os.environ, **unicode_locale()}
    with tempfile.TemporaryDirectory() as folder:
        start = Path(folder, "start.pl")
        start.write_text(format_term(Term("start", held, model)) + ".\n", "utf-8")
        goal = "use_module([library(pyid3), library(pyid3/apps/shell)]), pyid3_shell:start"
        command = ["swipl", "-q", "-p", f"library={PROLOG}", "-g", goal, "--", str(start)]
        usual = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for Prolog to handle
        try:
            status = subprocess.call(command, env=environment)
        finally:
            signal.signal(signal.SIGINT, usual)
    raise click.exceptions.Exit(status)
