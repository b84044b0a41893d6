"""A learned model. Python holds it as text, and Prolog answers every question about it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, cast, get_args

import numpy as np

from pyid3.bridge import call
from pyid3.data.conform import SchemaReader
from pyid3.data.formats import decoded, read_bytes
from pyid3.data.meaning import Value
from pyid3.data.profile import Spread, flag_names, lone_values, one_hot_groups, spreads
from pyid3.data.raw import Conventions, Note, RawTable
from pyid3.data.schema import Attribute, Floats, Schema
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, TermSyntaxError, count_of, foreign_model, suggestion
from pyid3.files import PathLike, check_output, write_atomically
from pyid3.plan.card import CardPlan
from pyid3.plan.flow import Plan, Predictions, cell_reader
from pyid3.terms import Term, Var, Written, named_terms

LabelType = Literal["text", "integer", "float", "boolean"]
Kind = str  # "tree", "rules", "scorecard" or a further one; see `prolog/pyid3/models/kinds.pl`


class Style(NamedTuple):
    """How a kind of model is named, drawn and run. What it decides is asked of Prolog."""

    part: str = "leaf"
    parts: str = "leaves"
    unit: str = "node"
    unconditional: str = "every row"  # the words for a part that has no conditions
    precedence: str = ""  # which part counts, if a row can meet several
    picture: Literal["diagram", "table", "card"] | None = None
    plan: type[Plan] = Plan

    def size(self, parts: float, units: float) -> str:
        return f"{count_of(parts, self.part, self.parts)}, {count_of(units, self.unit)}"


_STYLES = {
    "tree": Style(picture="diagram"),
    "rules": Style(
        "rule",
        "rules",
        "condition",
        unconditional="otherwise",
        precedence="A row goes to the rule with the lowest number that it meets.",
        picture="table",
    ),
    "scorecard": Style("term", "terms", "part", picture="card", plan=CardPlan),
}


@dataclass(frozen=True)
class Model:
    """A model fitted in Python knows its `label_type`, and all its `input_names`, ignored too."""

    schema: Schema
    body: Written
    options: dict[str, Any] = field(default_factory=dict)
    conventions: Conventions = field(default_factory=Conventions)
    label_type: LabelType | None = None
    input_names: tuple[str, ...] | None = None
    spreads: tuple[Spread, ...] = ()
    one_hot: tuple[Any, ...] = ()
    lone: tuple[Term, ...] = ()
    remarks: tuple[Note, ...] = ()  # the learner's, which are not stored

    def profiled(self, table: Table) -> Self:
        """With what it should remember of the columns of `table`, on which it was counted."""
        groups = (
            group
            for group in one_hot_groups(table)
            if self.needed & set(group.args[0] if isinstance(group, Term) else group)
        )
        lone = tuple(lone_values(table.columns, self.needed))
        flags = dict.fromkeys([*(self.conventions.flags or ()), *flag_names(table, self.needed)])
        return replace(
            self,
            conventions=replace(self.conventions, flags=tuple(flags) or None),
            spreads=tuple(spreads(table, self.needed)),
            one_hot=tuple(groups),
            lone=lone,
        )

    @property
    def running_body(self) -> Written:
        """The body with its background loaded, which a model from another process needs."""
        if "background" not in self.options:
            return self.body
        return made_body("with_background_file", self.options["background"], self.body)

    @property
    def ignored(self) -> set[str]:
        """The columns of the training table that the learner was not given."""
        names = {*(self.input_names or ()), *(self.conventions.ignored or ())}
        return names - set(self.schema.names)

    def term(self) -> Term:
        inputs = None if self.input_names == tuple(self.schema.names) else self.input_names
        remembered = {
            "labels": self.label_type,
            "inputs": inputs,
            "one_hot": list(self.one_hot) or None,
            "spreads": [each.term() for each in self.spreads] or None,
        }
        reading = named_terms(self.conventions.record(self.needed) | remembered)
        options = named_terms({**self.options, "reading": reading or None})
        return Term("model", self.schema.term(), options, self.running_body)

    def term_to_store(self) -> Term:
        """With the values to keep back; see `prolog/pyid3/models/private.pl`."""
        schema, options, body = self.term().args
        return Term("model", schema, [Term("lone", list(self.lone)), *options], body)

    def file_text(self) -> str:
        return str(call("models", "model_file_text", self.term_to_store()))

    def save(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        check_output(path, "model", inputs)
        write_atomically(path, self.file_text())

    def says(self, question: str, count: int = 1) -> list[Any]:
        """The `count` answers of the model's own kind; see `prolog/pyid3/models/kinds.pl`."""
        asked = Term(question, *(Var(f"A{index}") for index in range(count)))
        return list(call("models", "model_says", self.body, asked, outputs=0))

    def __str__(self) -> str:
        return str(call("models", "model_text", self.schema.term(), self.body)).rstrip("\n")

    @cached_property
    def kind(self) -> Kind:
        return str(*self.says("kind"))

    @property
    def style(self) -> Style:
        return _STYLES.get(self.kind, Style())

    @cached_property
    def typed_labels(self) -> list[Any]:
        """The classes in order, as values of the type that the labels had."""
        values = self.schema.target.values
        if self.label_type == "boolean":
            return [value == "true" for value in values]
        if self.label_type == "float":
            return list(map(float, values))
        is_text = self.label_type == "text" or str in map(type, values)
        return list(map(str, values) if is_text else values)

    @property
    def predicts_numbers(self) -> bool:
        return self.schema.target.numeric

    def typed_label(self, label: Value) -> Any:
        if self.predicts_numbers:
            return label if isinstance(label, str) else float(label)
        return self.typed_labels[self.schema.target.values.index(label)]

    @cached_property
    def importance(self) -> dict[str, float]:
        """The share of each attribute that contributes, the greatest first."""
        names, shares = self.schema.names, call("models", "attribute_importance", self.body)
        return {names[n - 1]: share for n, share in (each.args for each in shares)}

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """Those that are recorded in a tree of model format 2 or earlier, as picked by `auto`."""
        return option_values(call("models", "chosen_options", self.body))

    @cached_property
    def size(self) -> tuple[int, int]:
        """The numbers of leaves and nodes, of rules and conditions, or of terms and parts."""
        leaves, nodes = self.says("size", 2)
        return leaves, nodes

    def card(self) -> tuple[list[str], list[list[Any]], list[str]]:
        """A scorecard's heading, its groups of lines and its rule; see card_table/5."""
        head, groups, rule = call("models", "card_table", self.schema.term(), self.body, outputs=3)
        return (
            [str(getattr(each, "text", each)) for each in head],
            [[(n, s.text, p, [f.text for f in texts]) for n, s, p, texts in g] for g in groups],
            [each.text for each in rule],
        )

    @cached_property
    def depth(self) -> int:
        return int(*self.says("depth"))

    @cached_property
    def needed(self) -> frozenset[str]:
        """The full names of the attributes, and of the related fields, that may be read."""
        return frozenset(map(self.schema.full_name, _reads_and_gives(self.body)[0]))

    @property
    def predicted(self) -> list[Value]:
        """The classes of the leaves that were learned."""
        return list(_reads_and_gives(self.body)[1])

    @cached_property
    def has_costs(self) -> bool:
        return not self.predicts_numbers and call("models", "body_costs", self.body) != "equal"

    @cached_property
    def cutoff_text(self) -> str:
        """A sentence, if the model has a cut-off."""
        return str(call("models", "cutoff_sentence", self.body))

    @cached_property
    def loss(self) -> str | None:
        return call("models", "body_costs", self.body).args[0] if self.predicts_numbers else None

    @property
    def exposure(self) -> str | None:
        index = self.plan.exposure if self.predicts_numbers else None
        return None if index is None else self.schema.names[index]

    @cached_property
    def class_of_interest(self) -> Value:
        """The class that is dearest to miss, or else the rarest."""
        classes = list(self.schema.target.values)
        return cast(Value, call("scores", "class_of_interest", self.body, classes))

    def named_class(self, label: object) -> Value:
        """The class that a user means by `label`, which by default is the class of interest."""
        if label is None:
            return self.class_of_interest
        if (own := self.schema.target.own(label)) not in self.schema.target.values:
            classes = list(map(str, self.schema.target.values))
            raise DataError(f"no class {label!r}; {suggestion(str(label), classes)}")
        return own

    def with_as_of(self, given: str) -> Self:
        """Seeing new rows as of this date, or of the times in this column."""
        if not self.schema.as_of:
            if given == "none":
                return self
            raise DataError("this model was learned with no as-of time; learn it again with one")
        if given == "none":
            raise DataError("this model was learned with an as-of time, and cannot do without one")
        return replace(self, conventions=replace(self.conventions, as_of=given))

    def check_names(self, names: Iterable[str]) -> None:
        """Refuse a name in an example that was no column in training."""
        known = self.schema.names
        for name in names:
            if name not in (*known, self.schema.target.name, *self.ignored):
                raise DataError(f"no attribute {name!r}; {suggestion(str(name), known)}")

    def reader(self, raw: RawTable, conventions: Conventions | None = None) -> SchemaReader:
        return SchemaReader(raw, conventions or Conventions(), self.conventions, self.edges)

    def edges(self, name: str) -> list[float] | None:
        """The numbers just above which a column is cut. None if it is tested in other ways too."""
        if name not in self.schema.names:
            return None
        found = call("models", "edges", self.running_body, self.schema.names.index(name) + 1)
        return None if found == "none" else list(found)

    def read(
        self, raw: RawTable, conventions: Conventions | None = None
    ) -> tuple[list[Column], list[Note]]:
        """The columns that `predict` needs."""
        reader = self.reader(raw, conventions)
        return reader.columns(self.schema.attributes, self.needed), reader.notes

    def predict(self, columns: Sequence[Column], count: int) -> Predictions:
        """Classify the `count` rows of `columns`, which follow the schema."""
        return self.plan.predict(columns, count)

    def intervals(
        self, columns: Sequence[Column], predictions: Predictions, coverage: float
    ) -> Floats:
        """The least and the greatest number for each row."""
        examples = predictions.examples(columns)
        ends = call("models", "intervals", self.running_body, coverage, examples)
        return np.array(ends, dtype=np.float64).reshape(-1, 2)[predictions.ids]

    def predict_row(self, cells: Mapping[str, Any]) -> Predictions | None:
        """A short cut for one ordinary row. None if it must be read as a table is."""
        values: list[Any] = [None] * len(self.schema.attributes)
        try:
            for index, name, read in self._cell_readers:
                values[index] = read(cells[name])
        except (KeyError, TypeError, ValueError):
            return None
        return self.plan.predict_row(values)

    @property
    def plan(self) -> Plan:
        """It is made anew if the background that it ran on has been replaced."""
        body, plan = self.running_body, vars(self).get("_last_plan")
        if plan is None or plan.body != body:
            plan = vars(self)["_last_plan"] = self.style.plan(self.schema, body, self.needed)
        return plan

    @cached_property
    def _cell_readers(self) -> list[tuple[int, str, Any]]:
        needed = ((n, a) for n, a in enumerate(self.schema.attributes) if a.name in self.needed)
        return [(index, each.name, cell_reader(each, self.conventions)) for index, each in needed]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle tells no more of the training rows than a model file does."""
        terms, body = call("models", "public_parts", self.term_to_store(), outputs=2)
        schema = replace(self.schema, attributes=tuple(map(Attribute.from_term, terms)))
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        return state | {"schema": schema, "body": Written(body), "lone": (), "remarks": ()}


@lru_cache(maxsize=1)  # a fit asks several times, through copies of its model
def _reads_and_gives(body: Written) -> Any:
    return call("models", "reads_and_gives", body, outputs=2)


def made_body(predicate: str, *inputs: object) -> Written:
    return Written(call("models", "written", Term(predicate, *inputs)))


def option_values(terms: list[Any]) -> dict[str, Any]:
    pairs = ((t.name, t.args[0]) for t in terms if isinstance(t, Term) and len(t.args) == 1)
    return {name: v == "true" if v in ("true", "false") else v for name, v in pairs}


# Loading. Prolog checks what is read.

_CHOICE_ITEMS = ("decimal", "date_order", "last_year", "version")
_TEXT_ITEMS = ("weight", "as_of")
_LIST_ITEMS = [
    name for name in vars(Conventions()) if name not in (*_CHOICE_ITEMS, *_TEXT_ITEMS, "bounds")
]


def load_model(path: PathLike, background: PathLike | None = None) -> Model:
    """`background` is code, so only the caller may name it, and never the file."""
    from pyid3.terms.parser import parse_terms

    if not isinstance(path, str | os.PathLike):
        raise foreign_model(path)
    source = str(path)
    content, advice = read_bytes(Path(path)), "`pyid3 learn DATA -o FILE` saves one"
    if content.startswith(b"\x80"):
        advice = "it looks like a pickle, so load it in Python and pass it to `from_sklearn`"
    try:
        clauses = parse_terms(decoded(content, source).text, source)
    except TermSyntaxError as error:
        error.args = (f"{error}\nThis is not a whole pyid3 model; {advice}.",)
        raise
    except DataError:
        raise DataError(f"{source} is not text, and so is not a pyid3 model; {advice}") from None
    option_terms, text = call("models", "checked_model", clauses, source, outputs=2)
    options, body = option_values(option_terms), Written(text)
    pairs = [each for each in clauses if isinstance(each, Term) and len(each.args) == 2]
    attributes = [Attribute.from_term(each) for each in pairs if each.name == "attribute"]
    [target] = (each for each in pairs if each.name == "target")
    items = options.pop("reading", [])
    reading = option_values(items if isinstance(items, list) else [])
    if reading.get("labels") not in (None, *get_args(LabelType)):
        raise DataError(f"{source}: {reading['labels']!r} is no type of label")

    def listed(name: str) -> tuple[Any, ...]:
        if not isinstance(reading.get(name, []), list):
            raise DataError(f"{source}: {name}(...) must hold a list")
        return tuple(reading.get(name, ()))

    def bound(item: object) -> tuple[str, str]:
        match item:
            case [str(column), str(text)]:
                return column, text
        raise DataError(f"{source}: expected [Column, Bound] in bounds(...), found {item!r}")

    if background:
        options["background"] = str(Path(background).absolute())
        version = call("models", "background_version", options["background"])
        body = made_body("with_background", version, body)
    words = {name: tuple(map(str, listed(name))) for name in _LIST_ITEMS if name in reading}
    conventions: Any = words | {name: reading[name] for name in _CHOICE_ITEMS if name in reading}
    conventions |= {name: str(reading[name]) for name in _TEXT_ITEMS if name in reading}
    return Model(
        Schema(tuple(attributes), Attribute.from_term(target)),
        body,
        options,
        Conventions(**conventions, bounds=tuple(map(bound, listed("bounds"))) or None),
        reading.get("labels"),
        tuple(map(str, listed("inputs"))) if "inputs" in reading else None,
        tuple(Spread.from_term(each, source) for each in listed("spreads")),
        listed("one_hot"),
    )
