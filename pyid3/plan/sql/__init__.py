"""A model as one SQL expression over the columns of a table, of one shape in every dialect.

A tree is COALESCE(sure, mixed). `sure` is a CASE that gives NULL when a test cannot be answered,
and `mixed` then weighs all the leaves that the row might reach.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pyid3.data.meaning import Value
from pyid3.data.raw import Note, WarningNote
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan.code import Condition, Leaf, Premise, Program, Wanted, check_depth, program_of
from pyid3.plan.sql.databases import DATABASES
from pyid3.plan.sql.dialect import NEW_LINE, Dialect, Standard, case, indented, real

Literal = Callable[[Any], str]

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
    return _expression(model, plan, _DIALECTS[dialect](model.conventions), wanted)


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


def _expression(model: Model, plan: Program, dialect: Dialect, wanted: Wanted) -> str:
    def literal(answer: Any) -> str:
        if wanted.gives == "probability":
            return real(answer)
        return dialect.label(model.typed_label(answer) if wanted.gives == "class" else answer)

    if isinstance(root := plan.nodes[0], Leaf):
        body = literal(root.answer)
    elif not plan.mixes:
        body = _sure(plan, literal, dialect)
    else:
        prefix = "_"
        while any(name.startswith(prefix) for name in model.schema.names):
            prefix += "_"
        pick = partial(_heaviest, literal) if wanted.gives == "class" else _only
        sure, mixed = _sure(plan, literal, dialect), _mixed(plan, pick, dialect, prefix)
        body = f"COALESCE(\n{indented(sure)},\n{indented(mixed)}\n)"
    needed = [
        each for each in model.schema.attributes if each.name in model.needed and not each.join
    ]
    text = dialect.over_cells(body, needed)
    if "\0" in text:
        raise DataError("a name or a value holds the character NUL, which SQL cannot spell")
    return text.replace(NEW_LINE, "\n") + "\n"


def _conditions(premise: Sequence[Condition], dialect: Dialect) -> list[str]:
    def written(condition: Condition) -> str:
        text = condition.written(dialect.condition, _all, partial(_chain, operator=" OR "))
        return f"CASE WHEN {text} THEN 1 ELSE 0 END = 0" if condition.negated else text

    return list(map(written, premise))


def _all(conditions: Sequence[str]) -> str:
    return _chain(conditions, " AND ") or "1 = 1"


def _heights(plan: Program) -> list[int]:
    heights = [0] * len(plan.nodes)
    for index, node in reversed(list(enumerate(plan.nodes))):
        if not isinstance(node, Leaf):
            heights[index] = 1 + max(heights[edge.child] for edge in node)
    return heights


def _sure(plan: Program, literal: Literal, dialect: Dialect) -> str:
    """Near the leaves CASEs nest. Above, their conditions are joined into paths."""
    heights = _heights(plan)

    def chosen(index: int, guard: str | None = None) -> str:
        found = arms(index)
        otherwise = found.pop()[1] if found[1:] and not found[-1][0] else None
        return case([(_all(path), result) for path, result in found], otherwise, guard)

    def arms(index: int) -> list[tuple[list[str], str]]:
        if isinstance(node := plan.nodes[index], Leaf):
            return [([], literal(node.answer))]
        found = []
        for premise, _, child in node:
            if premise is None:
                continue
            start = _conditions(premise, dialect)
            if start and 0 < heights[child] < _MAX_NESTING:
                found.append((start, chosen(child)))
            else:
                found += [([*start, *path], result) for path, result in arms(child)]
        return found

    return chosen(0, dialect.guard)


def _heaviest(literal: Literal, totals: dict[Value, str]) -> str:
    names = list(totals.values())
    winners = [
        (_all([f"{name} + 1e-6 >= {later}" for later in names[index + 1 :]]), literal(label))
        for index, (label, name) in enumerate(totals.items())
    ]
    return case(winners[:-1], winners[-1][1]) if winners[1:] else winners[0][1]


def _only(totals: dict[Value, str]) -> str:
    [name] = totals.values()
    return name


def _mixed(
    plan: Program, pick: Callable[[dict[Value, str]], str], dialect: Dialect, prefix: str
) -> str:
    """The inner query answers each test, the next sums each class, and the outer one picks."""
    tests: dict[tuple[Premise, ...], str] = {}
    heights = _heights(plan)
    # For each node and class, the products whose sum is the class's part there.
    sums: dict[int, dict[Value, list[list[str]]]] = {}
    for index, node in reversed(list(enumerate(plan.nodes))):
        if isinstance(node, Leaf):
            sums[index] = {label: [[real(p)]] for label, p in node.parts.items()}
            continue
        test = tests.setdefault(tuple(edge.premise for edge in node), f"{prefix}t{len(tests)}")
        sums[index] = {}
        for number, edge in enumerate(node, start=1):
            factor = f"CASE {test} WHEN {number} THEN 1 WHEN 0 THEN {real(edge.share)} ELSE 0 END"
            for label, products in sums.pop(edge.child).items():
                nest = len(products) > 1 and heights[edge.child] < _MAX_NESTING
                parts = [[f"({_sum(products)})"]] if nest else products
                sums[index].setdefault(label, []).extend([factor, *part] for part in parts)
    classes = [label for label in plan.keys if label in sums[0]]
    if len(tests) > dialect.most_tests or len(classes) > _MAX_CLASSES:
        raise DataError(
            f"SQL can hold {dialect.most_tests:,} different tests and {_MAX_CLASSES} classes, and "
            f"this tree has {len(tests):,} and {len(classes):,}; prune it harder, or export a "
            "rule list"
        )
    names = [f"{prefix}p{index}" for index in range(len(classes))]
    choice = pick(dict(zip(classes, names, strict=True)))
    answers = {name: ("integer", _answer(each, dialect)) for each, name in tests.items()}
    totals = {n: ("number", _sum(sums[0][c])) for c, n in zip(classes, names, strict=True)}
    return dialect.select(choice, ("answers", answers), ("classes", totals))


def _answer(premises: Sequence[Premise], dialect: Dialect) -> str:
    """The number of the first premise that is met, or 0."""
    arms = "".join(
        f"WHEN {_all(_conditions(premise, dialect))} THEN {number} "
        for number, premise in enumerate(premises, start=1)
        if premise is not None
    )
    return f"CASE {arms}ELSE 0 END"


def _sum(products: Sequence[Sequence[str]]) -> str:
    return _chain([_chain(factors, " * ") for factors in products], "\n+ ")


def _chain(terms: Sequence[str], operator: str) -> str:
    """Each operator of a chain nests one deeper, so a long chain is cut into bracketed pieces."""
    while len(terms) > _MAX_CHAIN:
        starts = range(0, len(terms), _MAX_CHAIN)
        terms = [f"({operator.join(terms[start : start + _MAX_CHAIN])})" for start in starts]
    return operator.join(terms)
