"""What the code exports are written from: a plan, with its tests spelt out as conditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, starmap, zip_longest
from typing import Any, Literal, NamedTuple, Self
from unicodedata import combining, is_normalized, normalize

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.data.raw import Conventions
from pyid3.data.related.as_of import as_of_seconds
from pyid3.data.schema import Attribute, Schema
from pyid3.data.times import DAY
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan import card, flow
from pyid3.terms import Term

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in"]
Connective = Callable[[Sequence[str]], str]

_HOLDS: dict[str, Operator] = {"eq": "=", "lt": "<", "le": "<=", "in": "in"}
_FAILS: dict[str, Operator] = {"eq": "!=", "lt": ">=", "le": ">", "in": "!="}
_MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Comparison:
    """False when an attribute is unknown. `right` may be a tuple for `in` and `!=`."""

    left: Attribute
    operator: Operator
    right: Attribute | Value | float | tuple[Value, ...]


@dataclass(frozen=True)
class SumComparison:
    """The `terms`, added as floats from left to right, against `right`."""

    terms: tuple[tuple[float, Attribute], ...]
    operator: Operator
    right: float

    def sum(self, cell: Callable[[Attribute], str], number: Callable[[float], str]) -> str:
        def product(size: float, attribute: Attribute) -> str:
            return cell(attribute) if size == 1 else f"{number(size)} * {cell(attribute)}"

        first, *others = self.terms
        later = (f" {'-' if c < 0 else '+'} {product(abs(c), each)}" for c, each in others)
        return product(*first) + "".join(later)


@dataclass(frozen=True)
class Missing:
    """Whether `attribute` is unknown, or if `negated`, known."""

    attribute: Attribute
    negated: bool


@dataclass(frozen=True)
class Field(Attribute):
    """An attribute of the row that a query takes at this `step`, counting from 1."""

    step: int = 0


@dataclass(frozen=True)
class Fixed(Attribute):
    """An as-of time that is the same for every row, as the `number` that a tree would hold."""

    number: float = 0


@dataclass(frozen=True, kw_only=True)
class Since(Attribute):
    """The duration from `time` to `as_of`, as in `prolog/pyid3/related/times.pl`."""

    time: Attribute
    as_of: Attribute


class Query(NamedTuple):
    """A join by these `steps`. An attribute that is no `Field` is the example's own."""

    steps: tuple[Attribute, ...]
    conditions: tuple[Comparison | Missing, ...]


@dataclass(frozen=True)
class RelatedComparison:
    """The count of the rows of `query`, or another `function` of a `field`, against `right`."""

    function: str
    field: Attribute | None
    query: Query
    operator: Operator
    right: float

    @property
    def exists(self) -> bool | None:
        """Whether it says that there is such a row, or that there is none. None if neither."""
        is_plain = self.function == "count" and self.right == 0
        return {">": True, "<=": False}.get(self.operator) if is_plain else None


Part = Comparison | SumComparison | Missing | RelatedComparison


@dataclass(frozen=True)
class Condition:
    """True when all the parts of one alternative are, or if `negated`, of none."""

    alternatives: tuple[tuple[Part, ...], ...]
    negated: bool

    def written(self, write: Callable[[Part], str], both: Connective, either: Connective) -> str:
        """The alternatives as code, leaving any negation to the caller."""
        parts = [both(list(map(write, each))) for each in self.alternatives]
        return parts[0] if len(parts) == 1 else f"({either(parts)})"

    @property
    def is_always_answered(self) -> bool:
        return all(
            isinstance(part, Missing)
            or (isinstance(part, RelatedComparison) and part.function in ("count", "sum"))
            for each in self.alternatives
            for part in each
        )


def part_of(term: Term, schema: Schema, steps: Sequence[Attribute] = ()) -> Any:
    """A `Part`. Within a query of these `steps` it is a `Comparison` or `Missing`."""
    negated = term.name == "not"
    criterion = term.args[0] if negated else term
    operator = (_FAILS if negated else _HOLDS).get(criterion.name, "=")
    match criterion:
        case Term("missing", (operand,)) | Term("eq", (Term("missing", (operand,)), _)):
            return Missing(_operand(operand, schema, steps), negated)
        case Term("exists", (query,)):
            operator = "<=" if negated else ">"
            return RelatedComparison("count", None, _query(query, schema), operator, 0)
    left, right = (_operand(each, schema, steps) for each in criterion.args)
    if isinstance(right, Term) or not isinstance(left, Attribute | Term):
        left, operator, right = right, _MIRRORED.get(operator, operator), left
    match left:
        case Term("sum", (terms,)):
            pairs = tuple((each.args[0], _operand(each.args[1], schema)) for each in terms)
            return SumComparison(pairs, operator, right)
        case Term("aggregate", (Term(function, (field,)), rows)):
            query = _query(rows, schema)
            field = _operand(field, schema, query.steps)
            return RelatedComparison(function, field, query, operator, right)
        case Term("aggregate", (function, rows)):
            return RelatedComparison(function, None, _query(rows, schema), operator, right)
    return Comparison(left, operator, right)


def _query(term: Term, schema: Schema) -> Query:
    links, conditions = term.args
    steps: list[Attribute] = []
    for link in links:
        steps.append(_operand(link, schema, steps))
    return Query(tuple(steps), tuple(part_of(each, schema, steps) for each in conditions))


def _operand(term: Any, schema: Schema, steps: Sequence[Attribute] = ()) -> Any:
    match term:
        case Term("attr", (number,)):
            return schema.attributes[number - 1]
        case Term("field", (step, number)):
            return Field(**vars(steps[step - 1].fields[number - 1]), step=step)
        case Term("since", (Term(_, (time,)), Term(_, (as_of,)))):
            time, as_of = (_operand(each, schema, steps) for each in (time, as_of))
            return Since(f"time since {time.name}", "duration", time=time, as_of=as_of)
        case Term("cts", (number,)):
            return number
    return tuple(term) if isinstance(term, list) else term


@dataclass(frozen=True)
class Wanted:
    """What the code gives: the "class", "number" or "leaf", or the "probability" of `label`."""

    gives: str = "class"
    label: Value | None = None

    @classmethod
    def of(cls, model: Model, gives: str | None, label: object) -> Self:
        answers = ("number", "leaf") if model.predicts_numbers else ("class", "probability", "leaf")
        if (gives := gives or answers[0]) not in answers:
            raise DataError(f"this export cannot give {gives!r}; {suggestion(gives, answers)}")
        if gives != "probability":
            if label is not None:
                raise DataError("a class is named only for an export that gives its probability")
            return cls(gives)
        classes = model.schema.target.values
        if label is None and len(classes) > 2:
            raise DataError(
                f"say whose probability to give, with --class or label=; the classes are "
                f"{listing(classes, 12)}"
            )
        return cls(gives, model.named_class(label))

    @property
    def key(self) -> Value:
        """What the one sum is kept under, if code gives no class."""
        return self.gives if self.label is None else self.label

    def __str__(self) -> str:
        """On one line, so that it can stand in a comment."""
        words = {
            "class": "the class",
            "number": "the predicted number",
            "leaf": "the number of the leaf",
        }
        return words.get(self.gives, f"the probability of {self.label!a}")


Premise = tuple[Condition, ...] | None


class Edge(NamedTuple):
    """A row takes the first edge whose `premise` it meets, or else each edge with its `share`.

    No row meets a premise of None.
    """

    premise: Premise
    share: float
    child: int


class Leaf(NamedTuple):
    """`answer` is for a row that reaches just this leaf. Otherwise the `parts` of leaves are mixed.

    The answer is then the key with the greatest sum, or for a probability or a number the one sum.
    """

    answer: Any
    parts: dict[Value, float]


class Program(NamedTuple):
    """The `nodes` of a plan, for one answer. `keys` are those of the parts, in tie order.

    It reads the `cells` of a row, and may need its `as_of` time. A number is times any `exposure`.
    """

    keys: list[Value]
    nodes: list[Leaf | list[Edge]]
    cells: list[Attribute]
    as_of: Attribute | None
    exposure: Attribute | None

    @property
    def mixes(self) -> bool:
        """False if the last edge of every node takes all the rows that are left."""
        return any(isinstance(node, list) and node[-1].premise != () for node in self.nodes)


def program_of(model: Model, wanted: Wanted) -> "Program | Card":
    if model.kind == "scorecard":
        return _card_of(model, wanted)
    schema, classes = _with_as_of(model), model.schema.target.values
    plan = flow.Plan(model.schema, model.body, model.needed)
    if not plan.nodes:
        raise DataError(f"a model of the kind {model.kind!r} has no plan to export; use predict")
    premises = iter(call("models", "premises", model.body))
    if wanted.gives == "probability":
        _check_mixing(plan)
    nodes = [
        _edges(node, [_premise(each, schema) for each in next(premises)], wanted)
        if isinstance(node, flow.Fork)
        else _leaf(node, number, classes, wanted)
        for number, node in enumerate(plan.nodes)
    ]
    forks = [node for node in nodes if isinstance(node, list)]
    if all(e.premise and e.premise[0].is_always_answered for edges in forks for e in edges):
        for edges in forks:
            edges[-1] = edges[-1]._replace(premise=())
    keys = [classes[n] for n in plan.order] if wanted.gives == "class" else [wanted.key]
    return Program(keys, nodes, *_inputs(model, schema, plan, wanted))


def _inputs(
    model: Model, schema: Schema, plan: flow.Plan, wanted: Wanted
) -> tuple[list[Attribute], Attribute | None, Attribute | None]:
    own = {
        n: each
        for n, each in zip(model.schema.names, schema.attributes, strict=True)
        if n in model.needed
    }
    cells = [each for each in own.values() if not each.join and not isinstance(each, Fixed)]
    exposure = None
    if plan.exposure is not None and wanted.gives == "number":
        exposure = schema.attributes[plan.exposure]
    return cells, own.get(model.schema.as_of or ""), exposure


class Steps(NamedTuple):
    """A row gets the `points` of the first of the `premises` that it meets. The last is empty."""

    premises: list[Premise]
    points: list[list[float]]


class Line(NamedTuple):
    attribute: Attribute
    slopes: list[float]
    low: float
    middle: float
    high: float


class Card(NamedTuple):
    """What `Program` is for a tree."""

    plan: card.CardPlan
    parts: list[Steps | Line]
    cells: list[Attribute]
    as_of: Attribute | None
    exposure: Attribute | None

    def totals(self, names: Sequence[str]) -> list[str]:
        """One for each class, if the card's own totals have these `names`."""
        return ["0", *names] if len(self.plan.classes) == 2 else list(names)

    def formula(self, names: Sequence[str], wanted: Wanted, power: str) -> str:
        """For a number or a probability. `power` is a template for 2 to the power of something."""
        doubling, classes = self.plan.doubling, self.plan.classes
        if wanted.gives == "number":
            return power.format(f"{names[0]} / {doubling:.1f}") if doubling else names[0]
        if wanted.label not in classes:
            return "0.0"
        own = (totals := self.totals(names))[classes.index(wanted.label)]
        odds = (power.format(f"({each} - {own}) / {doubling:.1f}") for each in totals)
        return f"1 / ({' + '.join(odds)})"

    def contests(self, names: Sequence[str], number: Callable[[float], str]) -> list[list[str]]:
        """The first class to meet all its conditions wins, or else the last class."""
        sums = list(zip(self.totals(names), self.plan.bonuses, strict=True))
        return [
            [f"{other} - {own} < {number(bonus - b + self.plan.tie)}" for other, b in sums[n:]]
            for n, (own, bonus) in enumerate(sums[:-1], start=1)
        ]


def _card_of(model: Model, wanted: Wanted) -> Card:
    if wanted.gives == "leaf":
        raise DataError("a scorecard adds up many leaves, so a row has no one leaf")
    schema, plan = _with_as_of(model), card.CardPlan(model.schema, model.body, model.needed)
    premises = iter(call("models", "premises", model.body))
    parts = [
        Line(schema.attributes[part.column], *part[1:])
        if isinstance(part, card.Line)
        else Steps([_premise(each, schema) for each in next(premises)], part.points)
        for part in plan.parts
    ]
    return Card(plan, parts, *_inputs(model, schema, plan, wanted))


def _with_as_of(model: Model) -> Schema:
    """The schema, with the date or the column that the model has been given for its as-of time."""
    schema, given = model.schema, model.conventions.as_of

    def chosen(own: Attribute) -> Attribute:
        if own.name != schema.as_of or given is None:
            return own
        if (seconds := as_of_seconds(given)) is None:
            return replace(own, name=given)
        return Fixed(own.name, own.kind, number=seconds / DAY if own.kind == "date" else seconds)

    return replace(schema, attributes=tuple(map(chosen, schema.attributes)))


def _premise(terms: list[Term], schema: Schema) -> Premise:
    def condition(term: Term) -> Condition:
        alternatives = (tuple(part_of(each, schema) for each in parts) for parts in term.args[0])
        return Condition(tuple(alternatives), negated=term.name == "neither")

    conditions = tuple(map(condition, terms))
    return conditions if all(each.alternatives for each in conditions) else None


def _edges(fork: flow.Fork, premises: list[Premise], wanted: Wanted) -> list[Edge]:
    """For the number of its leaf, a row that meets no other premise takes the usual edge."""
    edges = list(starmap(Edge, zip_longest(premises, fork.shares or (), fork.children)))
    if wanted.gives == "leaf" and edges[-1].premise != ():
        edges.append(edges.pop(fork.usual - 1)._replace(premise=()))
    return edges


def _leaf(leaf: flow.Leaf, number: int, classes: Sequence[Value], wanted: Wanted) -> Leaf:
    if wanted.gives == "leaf":
        return Leaf(number, {})
    if wanted.gives == "class":
        return Leaf(classes[leaf.label], {classes[n]: part for n, part in leaf.votes.items()})
    part = float(leaf.probabilities.get(classes.index(wanted.key) if classes else 0, 0))
    return Leaf(part, {wanted.key: part})


def _check_mixing(plan: flow.Plan) -> None:
    mixed: set[int] = set()
    for index, node in enumerate(plan.nodes):
        if isinstance(node, flow.Fork):
            if index in mixed or sum(share > 0 for share in node.shares or ()) > 1:
                mixed.update(node.children)
        elif index in mixed and node.is_partial:
            raise DataError(
                "this tree has leaves without counts, whose probabilities code cannot mix; "
                "count them first, with `pyid3 edit MODEL --data DATA`"
            )


def has_spaces(attribute: Attribute, conventions: Conventions) -> bool:
    """Whether a cell may be one of the values, with no-break spaces in place of plain ones."""
    is_spaced = any(" " in str(value) for value in attribute.values)
    return conventions.version > 1 and (is_spaced or attribute.kind == "string")


def respelling_marks(attribute: Attribute) -> str:
    """A cell without these characters is no other Unicode spelling of one of the values."""
    if attribute.kind == "string":  # it lists no values, so these are the usual accents
        return "".join(map(chr, range(0x300, 0x329)))
    texts = [str(value) for value in attribute.values if not str(value).isascii()]
    apart = [normalize("NFD", text) for text in texts]
    marks = {m for text in texts for c in normalize("NFC", text) for m in normalize("NFD", c)[1:]}
    marks |= {b for text in apart for a, b in pairwise(text) if combining(a) and combining(b)}
    if letters := set("".join(apart)):
        marks |= {c for c in _never_composed() if letters.issuperset(normalize("NFD", c))}
    return "".join(sorted(marks))


@cache
def _never_composed() -> list[str]:
    """Such as the sign for ohms, which is spelt as the Greek letter."""
    return [c for c in map(chr, range(0x30000)) if not is_normalized("NFC", c)]


def check_depth(model: Model, most: int, language: str) -> None:
    if model.depth > most:
        raise DataError(
            f"this tree is {model.depth:,} tests deep, and {language} can run at most {most}; "
            "learn it with --max-depth, or export it to prolog"
        )
