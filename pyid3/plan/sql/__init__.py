"""A model as one SQL expression over the columns of a table, of one shape in every dialect.

A tree is COALESCE(sure, mixed). `sure` is a CASE that gives NULL when a test cannot be answered,
and `mixed` then weighs all the leaves that the row might reach. A scorecard is only `mixed`.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pyid3.data.meaning import Value
from pyid3.data.raw import Note, WarningNote
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan.card import Line
from pyid3.plan.code import Condition, Edge, Leaf, Missing, Premise, Program
from pyid3.plan.sql.databases import DATABASES
from pyid3.plan.sql.dialect import NEW_LINE, Dialect, Standard, case, indented, real

Sums = dict[Value, list[list[str]]]  # for each key, the factors of each term of its total

# SQLite's parser nests about a dozen CASEs, and both it and DuckDB chain 1,000 operators.
_MAX_NESTING = 6
_MAX_CHAIN = 20
_MAX_CLASSES = 100
_MAX_DEPTH = 400
_DIALECTS: dict[str, type[Dialect]] = {**DATABASES, "standard": Standard}


def to_sql(program: Program, dialect: str | None) -> str:
    program.check_depth(_MAX_DEPTH, "SQL")
    if dialect is None:
        raise DataError(
            "name the database that is to run the SQL, with --dialect or dialect=: "
            f"{', '.join(DATABASES)}, or standard for a clean, typed table in any other"
        )
    if dialect not in _DIALECTS:
        raise DataError(f"no SQL dialect {dialect!r}; {suggestion(dialect, list(_DIALECTS))}")
    text = _Expression(program, _DIALECTS[dialect](program.model.conventions)).text()
    if "\0" in text:
        raise DataError("a name or a value holds the character NUL, which SQL cannot spell")
    return f"/* A decision model exported by pyid3. */\n{text}\n".replace(NEW_LINE, "\n")


def sql_notes(model: Model, dialect: str | None) -> Iterator[Note]:
    """What the user must see to, if the SQL is to read a table as `predict` does."""
    outcome = "the database will raise an error on any that it cannot"
    if dialect == "standard":
        outcome = "the table must hold plain values there"
        yield Note(
            "standard SQL is for a clean, typed table; for SQL that checks each cell, give "
            f"--dialect {'|'.join(DATABASES)}"
        )
    joins = {name: a.join for name, a in model.schema.full_names.items() if name in model.needed}
    if (main := model.schema.main_table) and any(joins.values()):
        yield Note(
            f"select this FROM {main.name} with no alias, since its subqueries name that "
            "table; an index on each foreign key makes them quick"
        )
    if model.schema.as_of in model.needed and (given := model.conventions.as_of):
        yield Note(f"this sees related rows as of {given}; --as-of gives another date")
    steps = (name.rpartition(".") for name in joins)
    read = {*joins, *(f"{join.end.name}.{own}" for up, _, own in steps if (join := joins.get(up)))}
    if formatted := [name for name in model.conventions.dressed or () if name in read]:
        yield WarningNote(
            f"in training, {listing(formatted, 20)} had cells that SQL may not read, such as "
            f"$1,200, 20% or 31/01/2024; {outcome}"
        )


class _Expression:
    def __init__(self, program: Program, dialect: Dialect) -> None:
        self._program, self._nodes, self._dialect = program, program.nodes, dialect
        self._answers: dict[tuple[str, str], str] = {}  # the name for each type and SQL
        self._prefix = "_"
        while any(name.startswith(self._prefix) for name in program.model.schema.names):
            self._prefix += "_"
        self._heights = [0] * len(self._nodes)
        for index, edges in reversed(program.forks.items()):
            self._heights[index] = 1 + max(self._heights[edge.child] for edge in edges)

    def text(self) -> str:
        program, dialect = self._program, self._dialect
        if isinstance(root := self._nodes[0], Leaf):
            body = self._literal(root.answer)
        elif program.model.kind == "scorecard":
            body = self._mixed()
        elif program.mixes:
            body = f"COALESCE(\n{indented(self._sure(0))},\n{indented(self._mixed())}\n)"
        else:
            body = self._sure(0)
        if program.exposure:
            time = f"COALESCE({dialect.double(program.exposure)}, 1)"
            body = f"{body}\n* CASE WHEN {time} >= 0 THEN {time} END"
        if program.as_of in program.cells:  # without it a row would seem to have no related rows
            body = case([(dialect.condition(Missing(program.as_of, negated=True)), body)])
        return dialect.over_cells(body, program.cells)

    def _literal(self, answer: Any) -> str:
        if self._program.gives == "class":
            return self._dialect.label(self._program.typed(answer))
        return str(answer) if self._program.gives == "leaf" else real(answer)

    def _conditions(self, premise: Premise) -> list[str]:
        def written(condition: Condition) -> str:
            text = condition.written(self._dialect.condition, _all, partial(_chain, " OR "))
            return f"CASE WHEN {text} THEN 1 ELSE 0 END = 0" if condition.negated else text

        return list(map(written, premise or ()))

    def _sure(self, index: int) -> str:
        found = self._arms(index)
        otherwise = found.pop()[1] if found[1:] and not found[-1][0] else None
        guard = None if index else self._dialect.guard
        return case([(_all(path), result) for path, result in found], otherwise, guard)

    def _arms(self, index: int) -> list[tuple[list[str], str]]:
        """Near the leaves CASEs nest. Above, their conditions are joined into paths."""
        if isinstance(node := self._nodes[index], Leaf):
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
        """The inner query answers each test, the next adds up the totals, and the outer decides."""
        program, sums, most_tests = self._program, self._sums(), self._dialect.most_tests
        keys = {f"{self._prefix}p{n}": key for n, key in enumerate(program.keys) if key in sums}
        is_large = len(self._answers) > most_tests or len(keys) > _MAX_CLASSES
        if is_large and program.model.kind != "scorecard":
            raise DataError(
                f"SQL can hold {most_tests:,} different tests and {_MAX_CLASSES} classes, and "
                f"this tree has {len(self._answers):,} and {len(keys):,}; prune it harder, or "
                "export a rule list"
            )
        answers = {name: each for each, name in self._answers.items()}
        totals = {name: ("number", _sum(sums[key])) for name, key in keys.items()}
        if program.gives == "class":
            result = self._heaviest([*keys], list(map(self._literal, keys.values())))
        else:
            result = program.formula([*keys], "POWER(2e0, {})")
        return self._dialect.select(result, answers=answers, totals=totals)

    def _sums(self) -> Sums:
        below: dict[int, Sums] = {}
        for index, node in reversed(list(enumerate(self._nodes))):
            if isinstance(node, Leaf):
                below[index] = {key: [[real(part)]] for key, part in node.parts.items()}
            elif node[-1].premise == ():  # a part of a scorecard, whose points are looked up
                test, leaves = self._test(node), [below.pop(edge.child) for edge in node]
                below[index] = {key: [[_lookup(test, leaves, key)]] for key in leaves[0]}
            else:
                below[index] = {}
                for factors, (_, _, child) in zip(self._factors(node), node, strict=True):
                    for key, products in below.pop(child).items():
                        nest = len(products) > 1 and self._heights[child] < _MAX_NESTING
                        parts = [[f"({_sum(products)})"]] if nest else products
                        below[index].setdefault(key, []).extend(factors + part for part in parts)
        return below[0]

    def _factors(self, edges: list[Edge]) -> Iterator[list[str]]:
        """How much of a row takes each edge. It takes the whole of a scorecard's part."""
        test = self._test(edges) if any(edge.premise for edge in edges) else None
        for number, (_, share, _) in enumerate(edges, start=1):
            if isinstance(share, Line):
                yield [self._offset(share)]
            elif test:
                yield [f"CASE {test} WHEN {number} THEN 1 WHEN 0 THEN {real(share)} ELSE 0 END"]
            else:
                yield [] if share == 1 else [real(share)]

    def _test(self, edges: list[Edge]) -> str:
        """A name for the number of the first premise that is met, or 0."""
        arms = "".join(
            f"WHEN {_all(self._conditions(edge.premise))} THEN {number} "
            for number, edge in enumerate(edges, start=1)
            if edge.premise is not None
        )
        return self._named("integer", f"CASE {arms}ELSE 0 END")

    def _offset(self, line: Line) -> str:
        x = self._dialect.double(self._program.schema.attributes[line.column])
        low, middle, high = map(real, line[1:])
        held = f"CASE WHEN {x} < {low} THEN {low} WHEN {x} > {high} THEN {high} ELSE {x} END"
        return self._named("number", f"COALESCE({held} - {middle}, 0)")

    def _named(self, kind: str, sql: str) -> str:
        return self._answers.setdefault((kind, sql), f"{self._prefix}t{len(self._answers)}")

    def _heaviest(self, totals: list[str], labels: list[str]) -> str:
        tie = real(self._program.tie)
        winners = [
            (_all([f"{own} + {tie} >= {later}" for later in totals[index + 1 :]]), labels[index])
            for index, own in enumerate(totals[:-1])
        ]
        return case(winners, labels[-1]) if winners else labels[-1]


def _lookup(test: str, leaves: Sequence[Sums], key: Value) -> str:
    arms = "".join(f"WHEN {n} THEN {_sum(each[key])} " for n, each in enumerate(leaves, start=1))
    return f"CASE {test} {arms}END"


def _all(conditions: Sequence[str]) -> str:
    return _chain(" AND ", conditions) or "1 = 1"


def _sum(products: list[list[str]]) -> str:
    return _chain("\n+ ", [_chain(" * ", factors) for factors in products])


def _chain(operator: str, terms: Sequence[str]) -> str:
    """Each operator of a chain nests one deeper, so a long chain is cut into bracketed pieces."""
    while len(terms) > _MAX_CHAIN:
        starts = range(0, len(terms), _MAX_CHAIN)
        terms = [f"({operator.join(terms[start : start + _MAX_CHAIN])})" for start in starts]
    return operator.join(terms)
