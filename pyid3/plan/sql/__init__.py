"""A model as one SQL expression over the columns of a table, of one shape in every dialect.

A tree is COALESCE(sure, mixed). `sure` is a CASE that gives NULL when a test cannot be answered,
and `mixed` then weighs all the leaves that the row might reach. A scorecard is one subquery.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from pyid3.data.meaning import Value
from pyid3.data.raw import Note, WarningNote
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan.code import (
    Card,
    Condition,
    Leaf,
    Line,
    Missing,
    Premise,
    Program,
    Wanted,
    check_depth,
    program_of,
)
from pyid3.plan.sql.databases import DATABASES
from pyid3.plan.sql.dialect import NEW_LINE, Dialect, Standard, case, indented, real

Products = list[list[str]]  # the factors of each term of a sum

# SQLite's parser nests about a dozen CASEs, and both it and DuckDB chain 1,000 operators.
_MAX_NESTING = 6
_MAX_CHAIN = 20
_MAX_CLASSES = 100
_MAX_DEPTH = 400
_DIALECTS: dict[str, type[Dialect]] = {**DATABASES, "standard": Standard}


def to_sql(model: Model, dialect: str | None, wanted: Wanted) -> str:
    check_depth(model, _MAX_DEPTH, "SQL")
    plan = program_of(model, wanted)  # first, since no dialect helps a model that has none
    if dialect is None:
        raise DataError(
            "name the database that is to run the SQL, with --dialect or dialect=: "
            f"{', '.join(DATABASES)}, or standard for a clean, typed table in any other"
        )
    if dialect not in _DIALECTS:
        raise DataError(f"no SQL dialect {dialect!r}; {suggestion(dialect, list(_DIALECTS))}")
    writer = _Totals if isinstance(plan, Card) else _Tree
    text = writer(model, plan, _DIALECTS[dialect](model.conventions), wanted).text()
    if "\0" in text:
        raise DataError("a name or a value holds the character NUL, which SQL cannot spell")
    return f"/* A decision model exported by pyid3. */\n{text}\n".replace(NEW_LINE, "\n")


def sql_notes(model: Model, dialect: str | None) -> list[Note]:
    """What the user must see to, if the SQL is to read a table as `predict` does."""
    notes = []
    if dialect == "standard":
        notes.append(
            Note(
                "standard SQL is for a clean, typed table; for SQL that checks each cell, give "
                f"--dialect {'|'.join(DATABASES)}"
            )
        )
    joins = {name: a.join for name, a in model.schema.full_names.items() if name in model.needed}
    if (main := model.schema.main_table) and any(joins.values()):
        notes.append(
            Note(
                f"select this FROM {main.name} with no alias, since its subqueries name that "
                "table; an index on each foreign key makes them quick"
            )
        )
    if model.schema.as_of in model.needed and (given := model.conventions.as_of):
        notes.append(Note(f"this sees related rows as of {given}; --as-of gives another date"))
    steps = (name.rpartition(".") for name in joins)
    read = {*joins, *(f"{join.end.name}.{own}" for up, _, own in steps if (join := joins.get(up)))}
    if formatted := [name for name in model.conventions.dressed or () if name in read]:
        notes.append(
            WarningNote(
                f"in training, {listing(formatted, 20)} had cells that SQL may not read, such as "
                "$1,200, 20% or 31/01/2024; "
                + (
                    "the table must hold plain values there"
                    if dialect == "standard"
                    else "the database will raise an error on any that it cannot"
                )
            )
        )
    return notes


class _Expression:
    def __init__(self, model: Model, plan: Any, dialect: Dialect, wanted: Wanted) -> None:
        self._model, self._plan, self._dialect, self._wanted = model, plan, dialect, wanted
        self._gives, self._prefix = wanted.gives, "_"
        while any(name.startswith(self._prefix) for name in model.schema.names):
            self._prefix += "_"

    def _body(self) -> str:
        raise NotImplementedError

    def text(self) -> str:
        body, as_of = self._body(), self._plan.as_of
        if exposure := self._plan.exposure:
            time = f"COALESCE({self._dialect.double(exposure)}, 1)"
            body = f"{body}\n* CASE WHEN {time} >= 0 THEN {time} END"
        if as_of in self._plan.cells:  # without it a row would seem to have no related rows
            body = case([(self._dialect.condition(Missing(as_of, negated=True)), body)])
        return self._dialect.over_cells(body, self._plan.cells)

    def _literal(self, answer: Any) -> str:
        if self._gives == "class":
            return self._dialect.label(self._model.typed_label(answer))
        return str(answer) if self._gives == "leaf" else real(answer)

    def _conditions(self, premise: Premise) -> list[str]:
        def written(condition: Condition) -> str:
            text = condition.written(self._dialect.condition, _all, partial(_chain, " OR "))
            return f"CASE WHEN {text} THEN 1 ELSE 0 END = 0" if condition.negated else text

        return list(map(written, premise or ()))

    def _answer(self, premises: Sequence[Premise]) -> str:
        """The number of the first premise that is met, or 0."""
        arms = "".join(
            f"WHEN {_all(self._conditions(premise))} THEN {number} "
            for number, premise in enumerate(premises, start=1)
            if premise is not None
        )
        return f"CASE {arms}ELSE 0 END"


class _Totals(_Expression):
    _plan: Card

    def _body(self) -> str:
        """The inner query reads each part, the next adds up the points, and the outer decides."""
        card, sums = self._plan, [[real(each)] for each in self._plan.plan.base]
        answers = {f"{self._prefix}t0": ("integer", "0")} if not card.parts else {}
        for number, part in enumerate(card.parts, start=1):
            name = f"{self._prefix}t{number}"
            if isinstance(part, Line):
                answers[name] = ("number", self._offset(part))
                terms = [f"{real(slope)} * {name}" for slope in part.slopes]
            else:
                answers[name] = ("integer", self._answer(part.premises))
                terms = [_lookup(name, points) for points in zip(*part.points, strict=True)]
            for own, term in zip(sums, terms, strict=True):
                own.append(term)
        totals = {f"{self._prefix}p{n}": ("number", _chain("\n+ ", s)) for n, s in enumerate(sums)}
        if self._gives == "class":
            *labels, last = map(self._literal, card.plan.classes)
            arms = list(zip(map(_all, card.contests([*totals], real)), labels, strict=True))
            result = case(arms, last) if arms else last
        else:
            result = card.formula([*totals], self._wanted, "POWER(2e0, {})")
        return self._dialect.select(result, ("answers", answers), ("totals", totals))

    def _offset(self, line: Line) -> str:
        cell, (low, middle, high) = self._dialect.double(line.attribute), map(real, line[2:])
        held = (
            f"CASE WHEN {cell} < {low} THEN {low} WHEN {cell} > {high} THEN {high} ELSE {cell} END"
        )
        return f"COALESCE({held} - {middle}, 0)"


class _Tree(_Expression):
    _plan: Program

    @cached_property
    def _heights(self) -> list[int]:
        heights = [0] * len(self._plan.nodes)
        for index, node in reversed(list(enumerate(self._plan.nodes))):
            if not isinstance(node, Leaf):
                heights[index] = 1 + max(heights[edge.child] for edge in node)
        return heights

    def _body(self) -> str:
        root = self._plan.nodes[0]
        body = self._literal(root.answer) if isinstance(root, Leaf) else self._sure(0)
        if self._plan.mixes:
            return f"COALESCE(\n{indented(body)},\n{indented(self._mixed())}\n)"
        return body

    def _sure(self, index: int) -> str:
        found = self._arms(index)
        otherwise = found.pop()[1] if found[1:] and not found[-1][0] else None
        guard = None if index else self._dialect.guard
        return case([(_all(path), result) for path, result in found], otherwise, guard)

    def _arms(self, index: int) -> list[tuple[list[str], str]]:
        """Near the leaves CASEs nest. Above, their conditions are joined into paths."""
        if isinstance(node := self._plan.nodes[index], Leaf):
            return [([], self._literal(node.answer))]
        found = []
        for premise, _, child in node:
            if premise and 0 < self._heights[child] < _MAX_NESTING:
                found.append((self._conditions(premise), self._sure(child)))
            elif premise is not None:
                start = self._conditions(premise)
                found += [([*start, *path], result) for path, result in self._arms(child)]
        return found

    def _mixed(self) -> str:
        """The inner query answers each test, the next sums each class, and the outer one picks."""
        prefix, most_tests = self._prefix, self._dialect.most_tests
        tests, sums = self._sums(f"{prefix}t")
        classes = [label for label in self._plan.keys if label in sums]
        if len(tests) > most_tests or len(classes) > _MAX_CLASSES:
            raise DataError(
                f"SQL can hold {most_tests:,} different tests and {_MAX_CLASSES} classes, and "
                f"this tree has {len(tests):,} and {len(classes):,}; prune it harder, or export a "
                "rule list"
            )
        names = {f"{prefix}p{index}": label for index, label in enumerate(classes)}
        choice = self._heaviest(names) if self._gives == "class" else f"{prefix}p0"
        answers = {name: ("integer", self._answer(each)) for each, name in tests.items()}
        totals = {name: ("number", _sum(sums[label])) for name, label in names.items()}
        return self._dialect.select(choice, ("answers", answers), ("classes", totals))

    def _sums(self, prefix: str) -> tuple[dict[tuple[Premise, ...], str], dict[Value, Products]]:
        """A name for each different test, and the part of each class in terms of those names."""
        tests: dict[tuple[Premise, ...], str] = {}
        sums: dict[int, dict[Value, Products]] = {}
        for index, node in reversed(list(enumerate(self._plan.nodes))):
            if isinstance(node, Leaf):
                sums[index] = {label: [[real(p)]] for label, p in node.parts.items()}
                continue
            test = tests.setdefault(tuple(edge.premise for edge in node), f"{prefix}{len(tests)}")
            sums[index] = {}
            for number, (_, share, child) in enumerate(node, start=1):
                factor = f"CASE {test} WHEN {number} THEN 1 WHEN 0 THEN {real(share)} ELSE 0 END"
                for label, products in sums.pop(child).items():
                    nest = len(products) > 1 and self._heights[child] < _MAX_NESTING
                    parts = [[f"({_sum(products)})"]] if nest else products
                    sums[index].setdefault(label, []).extend([factor, *part] for part in parts)
        return tests, sums[0]

    def _heaviest(self, classes: dict[str, Value]) -> str:
        names, labels = list(classes), list(map(self._literal, classes.values()))
        winners = [
            (_all([f"{name} + 1e-6 >= {later}" for later in names[index + 1 :]]), labels[index])
            for index, name in enumerate(names[:-1])
        ]
        return case(winners, labels[-1]) if winners else labels[-1]


def _lookup(name: str, points: Sequence[float]) -> str:
    arms = "".join(f"WHEN {n} THEN {real(each)} " for n, each in enumerate(points, start=1))
    return f"CASE {name} {arms}END"


def _all(conditions: Sequence[str]) -> str:
    return _chain(" AND ", conditions) or "1 = 1"


def _sum(products: Products) -> str:
    return _chain("\n+ ", [_chain(" * ", factors) for factors in products])


def _chain(operator: str, terms: Sequence[str]) -> str:
    """Each operator of a chain nests one deeper, so a long chain is cut into bracketed pieces."""
    while len(terms) > _MAX_CHAIN:
        starts = range(0, len(terms), _MAX_CHAIN)
        terms = [f"({operator.join(terms[start : start + _MAX_CHAIN])})" for start in starts]
    return operator.join(terms)
