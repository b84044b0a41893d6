"""The flags that several commands share.

A command gets all those for reading as one `reader`, and all those for learning as `options`.
"""

import functools
from collections.abc import Callable
from typing import Any

import click

from pyid3.apps.cli.common import Reader
from pyid3.options import OPTIONS, Option

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def _gathering(argument: str, build: Callable[[Any], object], *flags: click.Option) -> Decorator:
    """Give a command `flags`, and pass it as `argument` what is built from those that are given."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            own = {flag.name: values.pop(flag.name) for flag in flags if flag.name}
            given = {name: value for name, value in own.items() if value not in (None, ())}
            return command(**values, **{argument: build(given)})

        # Click lists parameters in the reverse of this order.
        vars(gathered).setdefault("__click_params__", []).extend(flags[::-1])
        return gathered

    return decorate


def _flag(names: str, help: str, value: str | list[str] = "", **settings: Any) -> click.Option:
    """`value` is what the help calls the flag's value, or a list of its choices."""
    if settings.get("multiple"):
        help += " May be repeated."
    settings |= {"type": click.Choice(value)} if isinstance(value, list) else {"metavar": value}
    return click.Option(names.split(), help=help, default=None, **settings)


def repeatable(name: str, metavar: str, help: str) -> Decorator:
    return click.option(name, help=f"{help} May be repeated.", metavar=metavar, multiple=True)


_TARGET = _flag("--target", "The column to predict. Default: the last.", "COL")
_ROLES = [
    _flag("--ignore", "Never test a column.", "COL", multiple=True),
    _flag("--nominal", "Take a column as categories.", "COL", multiple=True),
    _flag("--numeric", "Take a column as numbers.", "COL", multiple=True),
]
_WEIGHT = _flag("--weight", "A column that says how many cases each row is.", "COL")
_RELATED = _flag("--related", "Also read the tables that foreign keys lead to.", is_flag=True)
_LINK = _flag(
    "--link links",
    "A key that is not declared, as in orders.customer=customers.id.",
    "CHILD.COL=PARENT.COL",
    multiple=True,
)
_DATING = [
    _flag(
        "--as-of",
        "When each row is predicted. Only earlier related rows are seen, or all with none.",
        "COL|DATE|none",
    ),
    _flag(
        "--time times",
        "The date from which a related row is known, or none if it always is.",
        "TABLE.COL|TABLE=none",
        multiple=True,
    ),
]
_NEW_AS_OF = _flag(
    "--as-of", "See related rows as of this column or date. Default: as in training.", "COL|DATE"
)
_FORMAT = [
    _flag(
        "--missing",
        "A word that means unknown, in place of NA, N/A, NaN and null. COL=WORD adds one for "
        "just that column.",
        "[COL=]WORD",
        multiple=True,
    ),
    _flag("--decimal", "The decimal mark, where the file leaves it unclear.", [".", ","]),
    _flag("--date-order", "Day or month first, where the file leaves it unclear.", ["dmy", "mdy"]),
    _flag(
        "--last-year",
        "The latest year that a year of two digits may mean.",
        "YEAR",
        type=click.IntRange(100, 9999),
    ),
    _flag("--encoding", "The file's encoding, if not Unicode or Windows-1252.", "NAME"),
    _flag(
        "--header/--no-header",
        "Whether the first row names the columns. Default: a header is looked for.",
    ),
    _flag("--sheet", "The sheet of a workbook. Default: the longest that is not hidden.", "NAME"),
    _flag("--table", "The table of a database, or of a folder.", "NAME"),
    _flag("--query", "A SELECT to run on an SQLite or DuckDB file.", "SQL"),
]
_VALUES: dict[str, dict[str, Any]] = {
    "name": {"value": "NAME"},
    "column": {"value": "COL"},
    "names": {"value": "NAME", "multiple": True},
    "above": {"value": "N", "type": float},
    "nonneg": {"value": "N", "type": click.IntRange(0)},
    "positive_integer": {"value": "N", "type": click.IntRange(1)},
    "cores": {"value": "N", "type": click.IntRange(-1)},
    "file": {"value": "FILE"},
    "table": {"value": "DATA"},
}


def _learning_flag(option: Option) -> click.Option:
    name = option.name.replace("_", "-")
    if option.type == "boolean":
        return _flag(f"--{name}/--no-{name}", option.help)
    if option.type == "oneof":
        return _flag(f"--{name}", option.help, option.arguments)
    if option.type == "pairs":
        return _flag(f"--{name.removesuffix('s')} {option.name}", option.help, "A=B", multiple=True)
    return _flag(f"--{name}", option.help, **_VALUES[option.type])


def _reading(*flags: click.Option) -> Decorator:
    return _gathering("reader", Reader, *flags, *_FORMAT)


_LEARNING = {option.name: _learning_flag(option) for option in OPTIONS}

learning = _gathering("options", dict, *_LEARNING.values())
new_rows = _reading(_NEW_AS_OF)
labelled_rows = _reading(_TARGET, _WEIGHT, _NEW_AS_OF)
one_table = _reading(_TARGET, *_ROLES)
linked_tables = _reading(_TARGET, *_ROLES, _RELATED, _LINK, *_DATING)
training_rows = _reading(_TARGET, *_ROLES, _WEIGHT, _RELATED, _LINK, *_DATING)
no_rows = _gathering("reader", Reader, _NEW_AS_OF)
browsed_rows = _reading(*_ROLES, _LINK)

model_file = click.argument("model_file", metavar="MODEL")
background = click.option("--background", metavar="FILE", help=_LEARNING["background"].help)
costs = click.option("--cost", "costs", multiple=True, metavar="A=B", help=_LEARNING["costs"].help)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
sample = click.option(
    "--sample", type=click.IntRange(1), metavar="N", help="Use only N rows, drawn at random."
)
label = click.option(
    "--class",
    "label",
    metavar="CLASS",
    help="The class of interest. Default: the dearest to miss, or else the rarest.",
)
