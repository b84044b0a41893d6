"""What the code exports are written from: a plan, with its tests spelt out as conditions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, repeat, starmap, zip_longest
from typing import Any, Literal, NamedTuple
from unicodedata import combining, is_normalized, normalize

from pyid3.bridge import call
from pyid3.data.meaning import DAY, Value
from pyid3.data.raw import Conventions
from pyid3.data.related.as_of import as_of_seconds
from pyid3.data.schema import Attribute, Schema
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan import flow
from pyid3.plan.card import CardPlan, Line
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
    """The duration from `time` to `as_of`, as in `prolog/pyid3/related/joins.pl`."""

    time: Attribute
    as_of: Attribute


@dataclass(frozen=True)
class Sum(Attribute):
    """The `terms`, added as floats from left to right."""

    terms: tuple[tuple[float, Attribute], ...] = ()

    def written(self, cell: Callable[[Attribute], str], number: Callable[[float], str]) -> str:
        def product(size: float, attribute: Attribute) -> str:
            return cell(attribute) if size == 1 else f"{number(size)} * {cell(attribute)}"

        first, *others = self.terms
        later = (f" {'-' if c < 0 else '+'} {product(abs(c), each)}" for c, each in others)
        return product(*first) + "".join(later)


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


Part = Comparison | Missing | RelatedComparison


class Condition(NamedTuple):
    """True when all the parts of one alternative are, or if `negated`, of none."""

    alternatives: tuple[tuple[Part, ...], ...]
    negated: bool

    def written(self, write: Callable[[Any], str], both: Connective, either: Connective) -> str:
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
            own = steps[step - 1].fields[number - 1]
            return Field(own.name, own.kind, own.values, own.join, own.fields, step)
        case Term("since", (Term(_, (time,)), Term(_, (as_of,)))):
            time, as_of = (_operand(each, schema, steps) for each in (time, as_of))
            return Since(f"time since {time.name}", "duration", time=time, as_of=as_of)
        case Term("sum", (terms,)):
            pairs = tuple((each.args[0], _operand(each.args[1], schema)) for each in terms)
            return Sum("a sum", "continuous", terms=pairs)
        case Term("cts", (number,)):
            return number
    return tuple(term) if isinstance(term, list) else term


Premise = tuple[Condition, ...] | None  # no row meets None


class Edge(NamedTuple):
    """A row takes the first edge whose `premise` it meets, or else each edge with its `share`."""

    premise: Premise
    share: float | Line
    child: int


class Leaf(NamedTuple):
    """A row that reaches just this leaf gets its `answer`. Otherwise `parts` add to the totals."""

    answer: Any
    parts: dict[Value, float]


Node = Leaf | list[Edge]


class Program:
    """A model that `gives` the "class", "number" or "leaf", or the "probability" of `label`.

    It `mixes` if a row may reach several leaves among the `nodes`, and then each of the `keys` gets
    a total. The class is the first that no later one leads by more than `tie`, and `formula` has
    any other answer. It reads the `cells` of a row, and perhaps its `as_of` time and `exposure`.
    """

    def __init__(self, model: Model, gives: str | None, label: object) -> None:
        self.model, self.schema = model, _with_as_of(model)
        self.gives, self.label = _wanted(model, gives, label)
        plan = model.style.plan(model.schema, model.body, model.needed)
        self.keys: list[Value] = [self.gives if self.label is None else self.label]
        if isinstance(plan, CardPlan):
            self.keys, self.tie, self._doubling = plan.classes or self.keys, plan.tie, plan.doubling
            self.nodes = self._card(plan)
        else:
            if self.gives == "class":
                self.keys = [self.schema.target.values[n] for n in plan.order]
            self.tie, self._doubling = flow.TOLERANCE, None
            self.nodes = self._tree(plan)
        self.forks = {n: node for n, node in enumerate(self.nodes) if isinstance(node, list)}
        self.mixes = any(edges[-1].premise != () for edges in self.forks.values())
        named = zip(model.schema.names, self.schema.attributes, strict=True)
        own = {name: each for name, each in named if name in model.needed}
        self.cells = [e for e in own.values() if not e.join and not isinstance(e, Fixed)]
        self.as_of = own.get(model.schema.as_of or "")
        exposure = plan.exposure if self.gives == "number" else None
        self.exposure = None if exposure is None else self.schema.attributes[exposure]

    @property
    def purpose(self) -> str:
        """On one line, so that it can stand in a comment."""
        words = {"number": "predicted number", "leaf": "number of the leaf", "class": "class"}
        return "the " + words.get(self.gives, f"probability of {self.label!a}")

    def typed(self, answer: Any) -> Any:
        return self.model.typed_label(answer) if self.gives == "class" else answer

    def formula(self, totals: Sequence[str], power: str) -> str:
        """For a number or a probability. `power` is a template for 2 to the power of something."""
        if not self._doubling:
            return totals[0]
        if self.label is None:
            return power.format(f"{totals[0]} / {self._doubling:.1f}")
        own = totals[self.keys.index(self.label)]
        odds = (power.format(f"({each} - {own}) / {self._doubling:.1f}") for each in totals)
        return f"1 / ({' + '.join(odds)})"

    def check_depth(self, most: int, language: str) -> None:
        if self.model.depth > most:
            raise DataError(
                f"this tree is {self.model.depth:,} tests deep, and {language} can run at most "
                f"{most}; learn it with --max-depth, or export it to prolog"
            )

    def _tree(self, plan: flow.Plan) -> list[Node]:
        if not plan.nodes:
            kind = self.model.kind
            raise DataError(f"a model of the kind {kind!r} has no plan to export; use predict")
        premises = self._premises()
        nodes: list[Node] = [
            self._edges(node, next(premises))
            if isinstance(node, flow.Fork)
            else self._leaf(node, n)
            for n, node in enumerate(plan.nodes)
        ]
        if self.gives == "probability":
            _check_mixing(plan)
        forks = [node for node in nodes if isinstance(node, list)]
        if all(e.premise and e.premise[0].is_always_answered for edges in forks for e in edges):
            for edges in forks:
                edges[-1] = edges[-1]._replace(premise=())
        return nodes

    def _edges(self, fork: flow.Fork, premises: list[Premise]) -> list[Edge]:
        """For the number of its leaf, a row that meets no other premise takes the usual edge."""
        edges = list(starmap(Edge, zip_longest(premises, fork.shares or (), fork.children)))
        if self.gives == "leaf" and edges[-1].premise != ():
            edges.append(edges.pop(fork.usual - 1)._replace(premise=()))
        return edges

    def _leaf(self, leaf: flow.Leaf, number: int) -> Leaf:
        target, key = self.schema.target, self.keys[0]
        if self.gives == "leaf":
            return Leaf(number, {})
        if self.gives == "class":
            votes = {target.values[code]: part for code, part in leaf.votes.items()}
            return Leaf(target.values[leaf.label], votes)
        part = float(leaf.probabilities.get(target.codes.get(key, 0), 0))
        return Leaf(part, {key: part})

    def _card(self, plan: CardPlan) -> list[Node]:
        """A tree whose root sends every row to all the parts: wholly, or as far as a line says."""

        def added(node: Node) -> int:
            nodes.append(node)
            return len(nodes) - 1

        def leaf(points: list[float]) -> int:
            return added(Leaf(None, dict(zip(self.keys[-len(points) :], points, strict=True))))

        if self.gives == "leaf":
            raise DataError("a scorecard adds up many leaves, so a row has no one leaf")
        if self.label not in (None, *self.keys):
            return [Leaf(0.0, {})]
        root: list[Edge] = []
        nodes: list[Node] = [root]
        root.append(Edge(None, 1, leaf([0, *plan.base] if len(self.keys) == 2 else plan.base)))
        if self.gives == "class" and any(plan.bonuses):
            root.append(Edge(None, 1, leaf(plan.bonuses)))
        premises = self._premises()
        for part, points in plan.parts:
            if isinstance(part, Line):
                root.append(Edge(None, part, leaf(points)))
            else:
                steps: list[Edge] = []
                root.append(Edge(None, 1, added(steps)))
                steps += map(Edge, next(premises), repeat(0), map(leaf, points))
        return nodes

    def _premises(self) -> Iterator[list[Premise]]:
        """Those of each fork in turn."""
        forks = call("models", "premises", self.model.body)
        return ([_premise(each, self.schema) for each in fork] for fork in forks)


def _wanted(model: Model, gives: str | None, label: object) -> tuple[str, Value | None]:
    answers = ("number", "leaf") if model.predicts_numbers else ("class", "probability", "leaf")
    if (gives := gives or answers[0]) not in answers:
        raise DataError(f"this export cannot give {gives!r}; {suggestion(gives, answers)}")
    if gives != "probability":
        if label is not None:
            raise DataError("a class is named only for an export that gives its probability")
        return gives, None
    if label is None and len(classes := model.schema.target.values) > 2:
        raise DataError(
            f"say whose probability to give, with --class or label=; the classes are "
            f"{listing(classes, 12)}"
        )
    return gives, model.named_class(label)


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
