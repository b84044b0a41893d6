"""What several commands share: the reading of their input, and their output."""

import json
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyid3.errors import DataError, count_of
from pyid3.files import check_output, write_atomically

if TYPE_CHECKING:
    from pyid3.data.raw import Conventions, RawTable
    from pyid3.data.schema import Schema
    from pyid3.data.table import Table
    from pyid3.model import Kind, Model

_LAYOUT = ("encoding", "header", "sheet", "table", "query")


@dataclass(frozen=True)
class Reader:
    """Reads tables as the flags that were `given` ask, and prints the notes on them."""

    given: dict[str, Any]

    def _values(self, *names: str) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    @property
    def conventions(self) -> "Conventions":
        from pyid3.data.read import as_conventions

        spellings = self._values("decimal", "date_order", "last_year")
        return as_conventions(self.given.get("missing"), **spellings)

    def model(self, file: str, background: str | None = None) -> "Model":
        from pyid3.model import load_model

        model = load_model(file, background)
        return model.with_as_of(self.given["as_of"]) if "as_of" in self.given else model

    def raw(self, source: str, schema: "Schema", *, keep_all: bool = False) -> "RawTable":
        """New rows for a model with this `schema`."""
        from pyid3.data import formats, read

        layout = formats.Layout(**self._values(*_LAYOUT))
        raw = read.new_rows(source, layout, schema, keep_all=keep_all)
        raw.check_named(self.conventions)
        return raw

    def table(
        self, source: str, group: str | None = None, order: str | None = None, **typing: Any
    ) -> "Table":
        """`group` and `order` are columns to make folds by. `typing` is for `infer_table`.

        It may also name the column of `exposure`, which like a weight is not the usual target.
        """
        from pyid3.data import conform, formats, infer, read, schema

        links = self.given.get("links", () if self.given.get("related") else None)
        layout = formats.Layout(**self._values(*_LAYOUT))
        raw, typed = read.training_rows(source, layout, links, **self._values("as_of", "times"))
        roles = self._values("target", "ignore", "nominal", "numeric")
        if (weight := self.given.get("weight")) is not None:
            counts = conform.column_weights(raw, weight, self.conventions)
            roles["ignore"] = (*roles.get("ignore", ()), weight)
        aside = weight, typing.pop("exposure", None)
        if raw.target is None and raw.names[-1] in aside:
            roles.setdefault("target", ([n for n in raw.names if n not in aside] or raw.names)[-1])
        table = typed(conventions=self.conventions, **roles, **typing)
        if weight is not None:
            conventions = replace(table.conventions, weight=weight)
            table = replace(table, conventions=conventions, weights=counts)
        if group is not None and group not in table.schema.names:
            reader = conform.SchemaReader(raw, self.conventions, table.conventions)
            groups = reader.column(schema.Attribute(raw.column(group).name, "string"))
            table = replace(table, groups=groups)
        if order not in (None, *(each.name for each in table.schema.attributes if each.numeric)):
            typer = infer.Typer(raw, conventions=self.conventions)
            table = replace(table, groups=typer.column(raw.column(str(order))))
        note([table.summary(), *table.notes])
        return table

    def typed(
        self, raw: "RawTable", like: "Table | Model", needed: Collection[str] | None = None
    ) -> "Table":
        """The rows of `raw`, typed as in training. Only the `needed` columns need be there."""
        from pyid3.data.conform import SchemaReader

        reader = SchemaReader(raw, self.conventions, like.conventions, getattr(like, "edges", None))
        table = reader.table(like.schema, needed, self.given.get("target"))
        note(table.notes)
        return table

    def weighted(self, source: str, like: "Table | Model") -> "RawTable":
        """New rows, with weights if they were asked for or if training had them."""
        from pyid3.data.conform import column_weights, weighted_as_before

        raw, weight = self.raw(source, like.schema), self.given.get("weight")
        if weight:
            return replace(raw, weights=column_weights(raw, weight, self.conventions))
        return weighted_as_before(raw, like.conventions.weight, self.conventions)

    def table_like(self, source: str, like: "Table | Model") -> "Table":
        return self.typed(self.weighted(source, like), like)

    def tested(
        self, model: "Model", raw: "RawTable", label: str | None, costs: Sequence[str]
    ) -> tuple["Table", Any]:
        """The rows of `raw`, typed, and how `model` does on them."""
        from pyid3.evaluate.notes import assess_saved

        table = self.typed(raw, model, model.needed)
        result = assess_saved(model, table, label, _typed_costs(costs, model.schema))
        note(result.notes[len(table.notes) :])
        return table, result

    def training(
        self, source: str, options: dict[str, Any], sample: int | None = None, **more: Any
    ) -> tuple["Table", dict[str, Any]]:
        """The table to learn from, and `options` with their text read. `more` is for `table`."""
        from pyid3.settings import background_keys, never_tested

        ignore = self.given.get("ignore", ())
        if options.get("exposure", ()) in (*ignore, self.given.get("weight")):
            raise click.UsageError("the column of --exposure cannot also be ignored, or a weight")
        if options.keys() & {"loss", "exposure"}:
            more |= {"predicts": "number", "exposure": options.get("exposure")}
        table = self.table(source, keys=background_keys(options.get("background"), ignore), **more)
        options, names = options | never_tested(table, ignore), table.schema.names
        if "costs" in options:
            options["costs"] = _typed_costs(options["costs"], table.schema)
        if constraints := options.get("monotonic"):
            options["monotonic"] = assignments(constraints, names, "COLUMN=CLASS, up or down")
        if sample is not None and sample < len(table):
            table = table.take(sorted(table.shuffled_rows(options.get("seed", 1))[:sample]))
            note([f"took a sample of {count_of(len(table), 'row')}"])
        if "pruning_set" in options:
            options["pruning_set"] = self.table_like(options["pruning_set"], table)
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


def _typed_costs(items: Sequence[str], schema: "Schema") -> dict[Any, Any] | str:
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

_INPUTS = ("data", "model_file", "test", "background", "pruning_set", "claims")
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


def write(output: str, content: str | bytes, kind: str) -> None:
    """Warn if the ending of `output` promises something other than the `kind` that is written."""
    write_atomically(output, content)
    ending = Path(output).suffix.lower().removeprefix(".")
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
    context = click.get_current_context()
    named = (context.params.get(name) for name in _INPUTS if name != but)
    return [*context.meta["loaded"], *filter(None, named)]


def will_write(output: str | None, kind: str, *, may_replace: str = "") -> None:
    check_output(output, kind, command_inputs(but=may_replace))
