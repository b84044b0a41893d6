"""Prolog's predicates, called from Python."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyid3.bridge import Solution, call, solve
from pyid3.data.meaning import plain
from pyid3.data.table import Table
from pyid3.driver import Growth
from pyid3.errors import foreign_model
from pyid3.terms import UNKNOWN, Term, Text, Var, cts, renamed

Example = Sequence[object] | Mapping[str, object]
_RESIDUALS = "residual_goals"


def query(goal: Term | str, /, *, limit: int | None = None, **inputs: object) -> list[Solution]:
    """The solutions of `goal`, at most `limit` of them, with `library(pyid3)` loaded.

    A `str` is Prolog source. Never build one from data: give the data as `inputs`, which
    bind the variables of those names. A solution that leaves constraints on its variables
    lists them under "residual_goals".

    >>> query("member(X, Xs)", Xs=["it's", 2])
    [{'X': "it's"}, {'X': 2}]
    """
    if isinstance(goal, Term):
        given = [Term("=", Var(name), value) for name, value in inputs.items()]
        solutions = solve(_bridge("user_goal", given, goal, Var(_RESIDUALS)), limit)
        found = [{k: v for k, v in each.items() if k not in inputs} for each in solutions]
    else:
        given = [Term("=", name, value) for name, value in inputs.items()]
        asked = _bridge("source_goal", Text(goal), given, Var("Found"), Var(_RESIDUALS))
        found = [
            dict(binding.args for binding in each.pop("Found")) | each
            for each in solve(asked, limit)
        ]
    return list(map(_with_residuals, found))


def _with_residuals(solution: Solution) -> Solution:
    """Constrained variables take the names that the goal gave them."""
    if not solution[_RESIDUALS]:
        return {name: value for name, value in solution.items() if name != _RESIDUALS}
    names = {v: Var(name) for name, v in reversed(solution.items()) if isinstance(v, Var)}
    return {name: renamed(value, names) for name, value in solution.items()}


def decide(tree: Any, example: Example) -> Any:
    """The class that `tree`, a `Term` or a fitted estimator, gives to `example`.

    In `example`, a float or `cts(85)` is continuous, and None is unknown. An int is continuous
    where it is compared as a number, and discrete otherwise. Only an estimator knows names.
    """
    if hasattr(tree, "model_"):
        return tree.predict([example]).tolist()[0]
    if hasattr(tree, "predict"):
        raise foreign_model(tree)
    return query(Term("decide", tree, _values(example, tree), Var("Class")), limit=1)[0]["Class"]


def satisfies(criterion: Term, example: Example) -> bool:
    """Whether `criterion` holds for `example`, whose values are as for `decide`.

    Both may have names, as in `satisfies(parse("humidity > 75"), parse("[humidity=90]"))`.
    """
    return bool(query(Term("satisfies", criterion, _values(example, criterion)), limit=1))


def best_criterion(table: Table, **options: Any) -> Term | None:
    """The test that the learner would put at the root, or None if it would make a leaf."""
    with Growth(table, **options) as growth:
        return next((step.criteria[0] for step in growth), None)


def _bridge(name: str, *arguments: object) -> Term:
    return Term(":", "pyid3_bridge", Term(name, *arguments))


def _values(example: Example, tests: Term) -> Any:
    if isinstance(example, Mapping):
        return [Term("=", name, _values([value], tests)[0]) for name, value in example.items()]
    values = [
        (cts(value) if value == value else UNKNOWN) if isinstance(value, float) else value
        for value in map(plain, example)
    ]
    return call("models", "numbers_as_tested", tests, values)
