"""What several commands share: their options, the reading of their input, and their output."""

import functools
import json
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyid3.errors import DataError, count_of
from pyid3.files import check_output
from pyid3.options import OPTIONS, Option

if TYPE_CHECKING:
    from pyid3.data.conform import Edges
    from pyid3.data.raw import Conventions, RawTable
    from pyid3.data.schema import Schema
    from pyid3.data.table import Table
    from pyid3.evaluate.evaluation import Evaluation
    from pyid3.model import Kind, Model


Command = Callable[..., Any]


@dataclass(frozen=True)
class Reader:
    """Reads tables as the command line asks, and prints the notes on them.

    `links` is None unless related tables are to be read.
    """

    missing: tuple[str, ...] = ()
    decimal: Any = None
    date_order: Any = None
    layout: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, Any] = field(default_factory=dict)
    weight: str | None = None
    links: tuple[str, ...] | None = None
    group: str | None = None
    last_year: int | None = None

    @property
    def conventions(self) -> "Conventions":
        from pyid3.data.read import as_conventions

        return as_conventions(self.missing or None, self.decimal, self.date_order, self.last_year)

    def raw(self, source: str, schema: "Schema", *, keep_all: bool = False) -> "RawTable":
        """New rows for a model with this `schema`."""
        from pyid3.data.formats import Layout
        from pyid3.data.read import new_rows

        raw = new_rows(source, Layout(**self.layout), schema, keep_all=keep_all)
        raw.check_named(self.conventions)
        return raw

    def table(
        self, source: str, *, any_target: bool = False, keys: Collection[str] = ()
    ) -> "Table":
        from pyid3.data.conform import SchemaReader
        from pyid3.data.formats import Layout
        from pyid3.data.read import training_rows
        from pyid3.data.schema import Attribute
        from pyid3.data.weights import column_weights

        raw, typed = training_rows(source, Layout(**self.layout), self.links)
        roles = dict(self.roles)
        if self.weight is not None:
            weights = column_weights(raw, self.weight, self.conventions)
            roles["ignore"] = (*roles.get("ignore", ()), self.weight)
            if roles.get("target") is None and raw.target is None and raw.names[-1] == self.weight:
                roles["target"] = raw.names[-2:][0]
        table = typed(conventions=self.conventions, any_target=any_target, keys=keys, **roles)
        if self.weight is not None:
            conventions = replace(table.conventions, weight=self.weight)
            table = replace(table, conventions=conventions, weights=weights)
        if self.group is not None and self.group not in table.schema.names:
            column = Attribute(raw.column(self.group).name, "string")
            groups = SchemaReader(raw, self.conventions, table.conventions).column(column)
            table = replace(table, groups=groups)
        note([table.summary(), *table.notes])
        return table

    def table_like(
        self,
        source: str,
        schema: "Schema",
        learned: "Conventions",
        needed: Collection[str] | None = None,
        edges: "Edges | None" = None,
    ) -> "Table":
        """The rows of `source`, typed as in training. Only the `needed` columns need be there."""
        from pyid3.data.conform import SchemaReader
        from pyid3.data.raw import WarningNote
        from pyid3.data.weights import column_weights

        raw = self.raw(source, schema)
        weight = self.weight or learned.weight
        if weight and (self.weight or weight in raw.names):
            raw = replace(raw, weights=column_weights(raw, weight, self.conventions))
        if learned.weight and not self.weight:
            found = "and so are these" if weight in raw.names else "but these have no such column"
            remark = WarningNote(f"the training rows were weighted by {weight!r}, {found}")
            raw = replace(raw, notes=[*raw.notes, remark])
        reader = SchemaReader(raw, self.conventions, learned, edges)
        table = reader.table(schema, needed, self.roles.get("target"))
        note(table.notes)
        return table

    def tested(
        self, file: str, data: str, label: str | None, costs: Sequence[str], background: str | None
    ) -> tuple["Model", "Table", "Evaluation"]:
        """The model in `file`, the rows of `data`, and how it does on them."""
        from pyid3.evaluate.notes import assess_saved
        from pyid3.model_file import load_model

        model = load_model(file, background)
        table = self.table_like(data, model.schema, model.conventions, model.needed, model.edges)
        result = assess_saved(model, table, label, typed_costs(costs, model.schema))
        note(result.notes[len(table.notes) :])
        return model, table, result


def _gathering(
    argument: str, build: Callable[..., object], options: list[click.Option]
) -> Callable[[Command], Command]:
    """Give a command `options`, and pass it `build(**their_values)` as `argument`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            own = {option.name: values.pop(option.name) for option in options if option.name}
            return command(**values, **{argument: build(**own)})

        # Click lists parameters in the reverse of this order.
        vars(gathered)["__click_params__"] = [
            *getattr(command, "__click_params__", []),
            *options[::-1],
        ]
        return gathered

    return decorate


def _option(names: str, help: str, *choices: str, **settings: Any) -> click.Option:
    if choices:
        settings["type"] = click.Choice(choices)
    if "/" in names:
        settings["default"] = None
    return click.Option([names], help=help, **settings)


def repeatable(flag: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, help=f"{help} May be repeated.", metavar=metavar, multiple=True)


def _repeatable(flag: str, metavar: str, help: str) -> click.Option:
    return _option(flag, f"{help} May be repeated.", metavar=metavar, multiple=True)


_ROLES = [
    _option("--target", "The column that holds the class. Default: the last.", metavar="COL"),
    _repeatable("--ignore", "COL", "Never test a column."),
    _repeatable("--nominal", "COL", "Take a column as categories."),
    _repeatable("--numeric", "COL", "Take a column as numbers."),
]
_WEIGHT = _option("--weight", "A column that says how many cases each row is.", metavar="COL")
_RELATED = [
    _option("--related", "Also read the tables that foreign keys lead to.", is_flag=True),
    _repeatable(
        "--link",
        "CHILD.COL=PARENT.COL",
        "A key that is not declared, as in orders.customer=customers.id.",
    ),
]

_FORMAT = [
    _repeatable(
        "--missing",
        "[COL=]WORD",
        "A word that means unknown, in place of NA, N/A, NaN and null. COL=WORD adds one for "
        "just that column.",
    ),
    _option("--decimal", "The decimal mark, where the file leaves it unclear.", ".", ","),
    _option("--date-order", "Day or month first, where the file leaves it unclear.", "dmy", "mdy"),
    _option(
        "--last-year",
        "The latest year that a year of two digits may mean.",
        metavar="YEAR",
        type=click.IntRange(100, 9999),
    ),
    _option("--encoding", "The file's encoding, if not Unicode or Windows-1252.", metavar="NAME"),
    _option(
        "--header/--no-header",
        "Whether the first row names the columns. Default: a header is looked for.",
    ),
    _option(
        "--sheet",
        "The sheet of a workbook. Default: the longest that is not hidden.",
        metavar="NAME",
    ),
    _option("--table", "The table of an SQLite file, or of a folder.", metavar="NAME"),
    _option("--query", "A SELECT to run on an SQLite file.", metavar="SQL"),
]


def _learning_flag(option: Option) -> click.Option:
    flag = option.name.replace("_", "-")
    if option.type == "boolean":
        return _option(f"--{flag}/--no-{flag}", option.help)
    if option.type == "oneof":
        return _option(f"--{flag}", option.help, *option.arguments)
    if option.type == "pairs":
        names = [f"--{flag.removesuffix('s')}", option.name]
        return click.Option(
            names, help=f"{option.help} May be repeated.", metavar="A=B", multiple=True
        )
    return _option(f"--{flag}", option.help, **_FLAG_SETTINGS[option.type])


_FLAG_SETTINGS: dict[str, dict[str, Any]] = {
    "name": {"metavar": "NAME"},
    "names": {"metavar": "NAME", "multiple": True},
    "above": {"metavar": "N", "type": float},
    "nonneg": {"metavar": "N", "type": click.IntRange(0)},
    "positive_integer": {"metavar": "N", "type": click.IntRange(1)},
    "cores": {"metavar": "N", "type": click.IntRange(-1)},
    "file": {"metavar": "FILE"},
    "table": {"metavar": "DATA"},
}
_LEARNING = {option.name: _learning_flag(option) for option in OPTIONS}


def _reader(missing: tuple[str, ...], decimal: str, date_order: str, **others: Any) -> Reader:
    roles = {role.name: others.pop(role.name) for role in _ROLES if role.name in others}
    weight, year = others.pop("weight", None), others.pop("last_year")
    related, links = others.pop("related", False), others.pop("link", ())
    followed = links if related or links else None
    layout = _given(**others)
    return Reader(missing, decimal, date_order, layout, roles, weight, followed, last_year=year)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, ())}


background_option = click.option("--background", metavar="FILE", help=_LEARNING["background"].help)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
sample_option = click.option(
    "--sample", type=click.IntRange(1), metavar="N", help="Use only N rows, drawn at random."
)
format_options = _gathering("reader", _reader, _FORMAT)
table_options = _gathering("reader", _reader, _ROLES + _FORMAT)
converting_options = _gathering("reader", _reader, _ROLES + _RELATED + _FORMAT)
training_options = _gathering("reader", _reader, [*_ROLES, _WEIGHT, *_RELATED, *_FORMAT])
labelled_options = _gathering("reader", _reader, [_ROLES[0], _WEIGHT, *_FORMAT])
cost_option = click.option(
    "--cost", "costs", multiple=True, metavar="A=B", help=_LEARNING["costs"].help
)
class_option = click.option(
    "--class",
    "label",
    metavar="CLASS",
    help="The class of interest. Default: the dearest to miss, or else the rarest.",
)
column_options = _gathering("reader", _reader, _ROLES[1:] + _RELATED[1:] + _FORMAT)
learning_options = _gathering("options", _given, list(_LEARNING.values()))


def training_input(
    source: str, reader: Reader, options: dict[str, Any], sample: int | None = None
) -> tuple["Table", dict[str, Any]]:
    """The table to learn from, and `options` with any pruning set read too."""
    from pyid3.settings import background_keys, never_tested

    ignore = reader.roles.get("ignore", ())
    table = reader.table(source, keys=background_keys(options.get("background"), ignore))
    options = options | never_tested(table, ignore)
    if "costs" in options:
        options["costs"] = typed_costs(options["costs"], table.schema)
    if "monotonic" in options:
        options["monotonic"] = assignments(options["monotonic"], table.schema.names, "COLUMN=CLASS")
    if sample is not None and sample < len(table):
        table = table.take(sorted(table.shuffled_rows(options.get("seed", 1))[:sample]))
        note([f"took a sample of {count_of(len(table), 'row')}"])
    if "pruning_set" in options:
        pruning_set = reader.table_like(options["pruning_set"], table.schema, table.conventions)
        return table, {**options, "pruning_set": pruning_set}
    return table, options


def learned(
    table: "Table", options: dict[str, Any], kind: "Kind" = "tree"
) -> tuple["Model", tuple[str, ...]]:
    """The model, and the notes on it and on its table. Those on it are printed."""
    from pyid3.driver import learn
    from pyid3.evaluate.notes import model_notes

    model = learn(table, options, kind)
    note(notes := model_notes(model, table))
    return model, (*table.notes, *notes)


# Arguments of the form NAME=VALUE, in which the name or the value may hold "=" too.


def assignments(
    items: Iterable[str], names: Sequence[str] = (), form: str = "NAME=VALUE"
) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items:
        if "=" not in item:
            raise DataError(f"expected {form}, found {item!r}")
        fitting = [name for name in names if item.startswith(f"{name}=")]
        name = max(fitting, key=len, default=item.partition("=")[0])
        if name in found:
            raise DataError(f"{name!r} is given twice")
        found[name] = item[len(name) + 1 :].strip()
    return found


def number(text: str) -> float | str | None:
    """Text that is no number is passed on, for Prolog's check to name."""
    try:
        return float(text)
    except ValueError:
        return text or None


def typed_costs(items: Sequence[str], schema: "Schema") -> dict[Any, Any] | str:
    if "balanced" in items:
        if len(items) > 1:
            raise DataError("--cost balanced sets all the costs, so give no other")
        return "balanced"
    classes = [str(each) for each in schema.target.values]
    keys = [item.rpartition("=")[0] for item in items]
    given = assignments(items, keys, "a cost such as yes=10 or yes:no=10")
    return {_mistake(key.strip(), classes): number(cost) for key, cost in given.items()}


def _mistake(key: str, classes: list[str]) -> str | tuple[str, str]:
    if key in classes or ":" not in key:
        return key
    actual = next((each for each in classes if key.startswith(f"{each}:")), key.partition(":")[0])
    return actual, key[len(actual) + 1 :]


# Output.

_INPUTS = ("data", "model_file", "test", "background", "pruning_set")
_FORMATS_BY_ENDING = {
    "pdf": "a browser can print a page to PDF",
    "png": "`pyid3 export MODEL --to png` draws a tree",
    "svg": "`pyid3 export MODEL --to svg` draws a tree",
    "html": "`pyid3 lesson` and `pyid3 report` write pages",
    "csv": "`pyid3 predict` writes predictions",
}


def note(notes: Iterable[str]) -> None:
    for text in notes:
        click.echo(f"note: {text}", err=True)


def note_if_misnamed(output: str | None, kind: str) -> None:
    """Warn if the ending of `output` promises something other than the `kind` that is written."""
    ending = Path(output or "").suffix.lower().removeprefix(".")
    if ending != kind and ending in _FORMATS_BY_ENDING:
        advice = _FORMATS_BY_ENDING[ending]
        note([f"{output} is named like a .{ending} file, but is written as .{kind}; {advice}"])


def echo(text: object, fields: dict[str, Any], as_json: bool) -> None:
    click.echo(json.dumps(_for_json(fields), ensure_ascii=False) if as_json else str(text))


def _for_json(value: Any) -> Any:
    """JSON has neither times nor infinity, so they are given as text."""
    if isinstance(value, dict):
        return {name: _for_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    is_native = value is None or isinstance(value, str | int | float)
    return value if is_native and value not in (math.inf, -math.inf) else str(value)


def command_inputs(but: str = "") -> list[str]:
    """The files that the running command was told to read."""
    given = click.get_current_context().params
    return [*given["load"], *(given[name] for name in _INPUTS if name != but and given.get(name))]


def will_write(output: str | None, kind: str) -> None:
    check_output(output, kind, command_inputs())
