"""Short demonstrations. Each yields paragraphs, and every figure in them is computed as it runs."""

import random
from collections.abc import Iterator
from functools import partial
from itertools import product
from textwrap import fill, indent
from typing import Any

from pyid3.apps.teach import commentary as say
from pyid3.apps.teach.working import working_of
from pyid3.data.infer import infer_table
from pyid3.data.raw import RawColumn, RawTable
from pyid3.data.read import read_table
from pyid3.data.table import Table
from pyid3.driver import learn
from pyid3.evaluate.evaluation import assess
from pyid3.files import bundled_tables
from pyid3.printing import columns, side_by_side
from pyid3.queries import query

_WIDTH = 96
_prose = partial(fill, width=_WIDTH)
_block = partial(indent, prefix="    ")


def textbook() -> Iterator[str]:
    """The six textbook tables, by ID3 and by C4.5."""
    yield _prose(
        "ID3 splits until every leaf has one class. C4.5 ranks tests by gain ratio, wants two rows "
        "in two branches, and prunes. For the working, try: pyid3 learn golf --trace"
    )
    for name in bundled_tables():
        table = read_table(name)
        id3, c45 = (f"{each}\n{learn(table, {'algorithm': each})}" for each in ("id3", "c45"))
        yield f"{name}: {len(table)} rows, predicting {table.target.attribute.name}"
        yield _block(side_by_side(id3, c45, _WIDTH))


def findbest() -> Iterator[str]:
    """findbest both ways, on the sum-to-ten puzzle."""
    puzzle = "(between(0, 10, A), between(0, 10, B), A + B =:= 10)"
    yield "Which two whole numbers that add up to ten have the greatest product?"
    products = [[str(each[v]) for v in "ABP"] for each in query(f"{puzzle}, P is A * B")]
    yield _block(columns(list(zip(["A", "B", "A*B"], *products, strict=True))))
    for predicate, method in {
        "findbest": "backtracks through the solutions, and keeps only the best so far",
        "findbest_collect": "collects all the solutions in a list, and then scans it",
    }.items():
        goal = f"{predicate}({puzzle}, (A, B), A*B, Best, Value)"
        [answer] = query(goal)
        yield f"{predicate}/5 {method}."
        yield _block(f"?- {goal}.\nBest = {answer['Best'].args}, Value = {answer['Value']}.")
    yield "The learner picks its test in the same way: the goal proposes one, and scores it."


def pairs() -> Iterator[str]:
    """Attribute pairs on MONK-1."""
    robots = list(product(*(range(1, size + 1) for size in (3, 3, 2, 3, 4, 2))))
    rows = [[*robot, "yes" if robot[0] == robot[1] or robot[4] == 1 else "no"] for robot in robots]
    names = [f"a{number}" for number in range(1, 7)]
    everything = _table([*names, "class"], rows, nominal=names)
    training = everything.take(everything.shuffled_rows(1)[:124])
    yield _prose(
        f"MONK-1 has {len(rows)} robots. One is in the class if a1 = a2 or a5 = 1. Neither a1 nor "
        f"a2 says anything alone. Each learner sees {len(training)} robots, and is tested on all."
    )
    learners: dict[str, dict[str, Any]] = {
        "id3": {"algorithm": "id3"},
        "c45": {},
        "dix --no-pairs": {"algorithm": "dix", "pairs": False},
        "dix": {"algorithm": "dix"},
    }
    yield _results(learners, training, everything)
    yield "A test that compares two attributes finds the rule itself:"
    yield _block(str(learn(training, learners["dix"])))


def pruning() -> Iterator[str]:
    """Overfitting, and what pruning does about it."""
    rng, noise = random.Random(1), 0.15

    def noisy(count: int) -> Table:
        rows: list[list[Any]] = [[rng.randrange(100) for _ in "xyz"] for _ in range(count)]
        for row in rows:
            row.append("yes" if (row[0] < 60 and row[1] >= 30) != (rng.random() < noise) else "no")
        return _table([*"xyz", "class"], rows)

    training, fresh = noisy(400), noisy(5_000)
    yield _prose(
        f"The class is yes if x < 60 and y >= 30, but {noise:.0%} of the labels are flipped. "
        f"No tree can expect more than {1 - noise:.0%} on new rows. One that does better in "
        f"training has learned the noise. Each learner sees {len(training)} rows, and is tested "
        f"on {len(fresh):,}."
    )
    learners = {"id3": {"algorithm": "id3"}}
    for method in "error", "pessimistic", "reduced":
        learners[f"id3 --prune {method}"] = {"algorithm": "id3", "prune": method}
    yield _results({**learners, "c45": {}}, training, fresh)
    yield "C4.5 also charges each threshold for the others that it was chosen from. Its tree:"
    yield _block(str(learn(training, {"algorithm": "c45"})))


def entropy() -> Iterator[str]:
    """Why the published entropy formula misleads."""
    rows = [row.split() for row in ("x x yes", "x x yes", "x x no", "y x yes", "y y yes")]
    names = ["a", "b", "class"]
    yield _prose(
        "A test should leave little doubt about the class: its conditional entropy should be low. "
        "The formula in Dix's notes divides every count by the size of the whole node. That gives "
        "the joint entropy of class and answer, which adds the entropy of the answer itself, and "
        "so rewards a test that sends nearly every row one way."
    )
    yield _block(columns([names, *rows]))
    ways = [{"algorithm": "dix", "pairs": False, "score": s} for s in ("gain", "joint_entropy")]
    right, published = (working_of(_table(names, rows), each).steps[0] for each in ways)
    figures = [
        [each.test, *map(say.figure, (right.impurity - each.gain, each.split, joint.score))]
        for each, joint in zip(right.families, published.families, strict=True)
    ]
    yield _block(columns([["test", "conditional", "+ answer", "= joint"], *figures]))
    yield _prose(
        f"Conditional entropy picks {right.winner}. Joint entropy picks {published.winner}, which "
        "tells less about the class. On the sunburn table it gives a larger tree:"
    )
    trees = (f"--score {each['score']}\n{learn(read_table('sunburn'), each)}" for each in ways)
    yield _block(side_by_side(next(trees), next(trees), _WIDTH))


DEMOS = {demo.__name__: demo for demo in (textbook, findbest, pairs, pruning, entropy)}


def _table(names: list[str], rows: list[list[Any]], **roles: Any) -> Table:
    cells = zip(names, zip(*rows, strict=True), strict=True)
    raw = RawTable("the demo", [RawColumn.of(name, column) for name, column in cells], len(rows))
    return infer_table(raw, **roles)


def _results(learners: dict[str, dict[str, Any]], training: Table, test: Table) -> str:
    rows = [["--algorithm", "leaves", "in training", "in the test"]]
    for name, options in learners.items():
        model = learn(training, options)
        scores = (assess(model, training, table).accuracy for table in (training, test))
        rows.append([name, str(model.size[0]), *(f"{score:.1%}" for score in scores)])
    return _block(columns(rows))
