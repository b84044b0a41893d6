"""The flags that several commands share.

A command gets all those for reading as one `reader`, all those for learning as `options`, and
those that limit a proof as `scope`.
"""

import functools
from collections.abc import Callable
from typing import Any

import click
from click import Choice, IntRange

from pyid3.apps.cli.common import Reader
from pyid3.options import OPTIONS, Option

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Flag(click.Option):
    """An option, which is also the decorator that gives it to a command.

    Its `usage` is such as "--leaf", "-o --output FILE", or "--by COL..." if it may be repeated.
    The command gets it under its own name, unless that is to be `called` something else.
    """

    def __init__(self, usage: str, help: str, type: Any = None, called: str = "", **more: Any):
        names = usage.removesuffix("...").split()
        if not names[-1].startswith("-"):
            more["metavar"] = names.pop()
        elif type is None:  # one of the form --pairs/--no-pairs may also be left unsaid
            more = {"is_flag": True, "default": None if "/" in usage else False} | more
        if usage.endswith("..."):
            help, more["multiple"] = f"{help} May be repeated.", True
        super().__init__([*names, *called.split()], help=help, type=type, **more)

    def __call__(self, command: Command) -> Command:
        vars(command).setdefault("__click_params__", []).append(self)
        return command


def _gathering(argument: str, build: Callable[[Any], object], *flags: Flag) -> Decorator:
    """Give a command `flags`, and pass it as `argument` what is built from those that are given."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            own = {flag.name: values.pop(flag.name) for flag in flags if flag.name}
            given = {name: value for name, value in own.items() if value not in (None, ())}
            return command(**values, **{argument: build(given)})

        for flag in reversed(flags):
            flag(gathered)
        return gathered

    return decorate


_TARGET = Flag("--target COL", "The column to predict. Default: the last.")
_ROLES = [
    Flag("--ignore COL...", "Never test a column."),
    Flag("--nominal COL...", "Take a column as categories."),
    Flag("--numeric COL...", "Take a column as numbers."),
]
_WEIGHT = Flag("--weight COL", "A column that says how many cases each row is.")
_LINK = Flag(
    "--link CHILD.COL=PARENT.COL...",
    "A key that is not declared, as in orders.customer=customers.id.",
    called="links",
)
_RELATED = [
    Flag("--related", "Also read the tables that foreign keys lead to."),
    _LINK,
    Flag(
        "--as-of COL|DATE|none",
        "When each row is predicted. Only earlier related rows are seen, or all with none.",
    ),
    Flag(
        "--time TABLE.COL|TABLE=none...",
        "The date from which a related row is known, or none if it always is.",
        called="times",
    ),
]
_NEW_AS_OF = Flag(
    "--as-of COL|DATE", "See related rows as of this column or date. Default: as in training."
)
_UNCLEAR = "where the file leaves it unclear."
_FORMAT = [
    Flag(
        "--missing [COL=]WORD...",
        "A word that means unknown, in place of NA, N/A, NaN and null. COL=WORD adds one for "
        "just that column.",
    ),
    Flag("--decimal", f"The decimal mark, {_UNCLEAR}", Choice([".", ","])),
    Flag("--date-order", f"Day or month first, {_UNCLEAR}", Choice(["dmy", "mdy"])),
    Flag(
        "--last-year YEAR",
        "The latest year that a year of two digits may mean.",
        IntRange(100, 9999),
    ),
    Flag("--encoding NAME", "The file's encoding, if not Unicode or Windows-1252."),
    Flag(
        "--header/--no-header",
        "Whether the first row names the columns. Default: a header is looked for.",
    ),
    Flag("--sheet NAME", "The sheet of a workbook. Default: the longest that is not hidden."),
    Flag("--table NAME", "The table of a database, or of a folder."),
    Flag("--query SQL", "A SELECT to run on an SQLite or DuckDB file."),
]
_SCOPE = [
    Flag("--complete", "Leave out rows with a missing value or new category."),
    Flag(
        "--numbers",
        "What a column ranges over if it was always whole in training. Default: real.",
        Choice(["real", "whole"]),
    ),
    Flag(
        "--budget STEPS",
        "How far to search before answering that it is undecided. Default: 500000.",
        IntRange(1),
    ),
]
_TEXTS = {"name": "NAME", "names": "NAME...", "column": "COL", "file": "FILE", "table": "DATA"}
_NUMBERS = {
    "above": float,
    "nonneg": IntRange(0),
    "positive_integer": IntRange(1),
    "cores": IntRange(-1),
}


def _learning_flag(option: Option) -> Flag:
    name = option.name.replace("_", "-")
    if option.type == "boolean":
        return Flag(f"--{name}/--no-{name}", option.help)
    if option.type == "oneof":
        return Flag(f"--{name}", option.help, Choice(option.arguments))
    if option.type == "pairs":
        return Flag(f"--{name.removesuffix('s')} A=B...", option.help, called=option.name)
    if option.type in _NUMBERS:
        return Flag(f"--{name} N", option.help, _NUMBERS[option.type])
    return Flag(f"--{name} {_TEXTS[option.type]}", option.help)


_LEARNING = {option.name: _learning_flag(option) for option in OPTIONS}
_reading = functools.partial(_gathering, "reader", Reader)

scope = _gathering("scope", dict, *_SCOPE)
learning = _gathering("options", dict, *_LEARNING.values())
new_rows = _reading(_NEW_AS_OF, *_FORMAT)
labelled_rows = _reading(_TARGET, _WEIGHT, _NEW_AS_OF, *_FORMAT)
one_table = _reading(_TARGET, *_ROLES, *_FORMAT)
linked_tables = _reading(_TARGET, *_ROLES, *_RELATED, *_FORMAT)
training_rows = _reading(_TARGET, *_ROLES, _WEIGHT, *_RELATED, *_FORMAT)
browsed_rows = _reading(*_ROLES, _LINK, *_FORMAT)
no_rows = _reading(_NEW_AS_OF)

model_file = click.argument("model_file", metavar="MODEL")
background, costs = _LEARNING["background"], _LEARNING["costs"]
claims = Flag("--claims FILE", "A file with a claim on each line. A comment starts with #.")
as_json = Flag("--json", "Print the result as JSON.", called="as_json")
sample = Flag("--sample N", "Use only N rows, drawn at random.", IntRange(1))
page = Flag("-o --output FILE", "The HTML file to write.", required=True)
label = Flag(
    "--class CLASS",
    "The class of interest. Default: the dearest to miss, or else the rarest.",
    called="label",
)
