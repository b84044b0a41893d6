"""What many tests share: paths, random tables, and ways to look at a tree."""

import random
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pyid3 import Growth, Term, Var, query
from pyid3.bridge import parsed
from pyid3.data.frames import frame_table
from pyid3.data.infer import infer_table

TESTS = Path(__file__).parent
ROOT = TESTS.parent
CASES = TESTS / "cases"

AWKWARD_TEXT = [
    "it's",
    'say "hi"',
    "back\\slash",
    "two\nlines",
    "a,b;c|d",
    "'); DROP TABLE t; --",
    "<b>&amp;</b>",
    "Zulässig 雪 🌳",
    "dynamic",
    "X",
    "[]",
    "%s {0} ~w",
    "=1+1",
    "007",
]


def slow(value):
    """A parameter that is left to `make thorough`."""
    return pytest.param(value, marks=pytest.mark.thorough)


def seeds(count, *, quick):
    """All but the first few are left to `make thorough`."""
    return [slow(n) if n >= quick else n for n in range(count)]


def table_of(columns, **options):
    """A table from lists by name, the last being the class."""
    return infer_table(frame_table(columns), **options)


def random_columns(seed, *, rows=None, classes=None, unknown=None, words="abcdef"):
    """Numbers with ties, and categories. The class depends on them, with noise."""
    rng = random.Random(seed)
    rows = rows or rng.choice([3, 8, 20, 45, 90])
    classes = classes or rng.choice([2, 2, 3, 7])
    unknown = rng.choice([0, 0, 0.1, 0.4]) if unknown is None else unknown
    makers = [
        lambda: rng.randrange(4),
        lambda: rng.randrange(-5, 12) / 2,
        lambda: round(rng.gauss(2, 3), 3),
        lambda: 3 + rng.randrange(5) + rng.randrange(3) * 4e-6,  # closer than C4.5 will cut
        lambda: rng.choice(words[:2]),
        lambda: rng.choice(words[:3]),
        lambda: rng.choice(words),
    ]
    chosen = rng.choices(makers, k=rng.randint(2, 5))
    cells = [[make() for make in chosen] for _ in range(rows)]

    def label(row):
        ranks = [words.index(x) if isinstance(x, str) else int(x) // 2 for x in row[:3]]
        return f"c{rng.randrange(classes) if rng.random() < 0.15 else sum(ranks) % classes}"

    columns = {
        f"x{index}": [None if rng.random() < unknown else row[index] for row in cells]
        for index in range(len(chosen))
    }
    return {**columns, "y": [label(row) for row in cells]}


def random_table(seed, **shape):
    return table_of(random_columns(seed, **shape))


def shuffled(table, seed):
    return table.take(random.Random(seed).sample(range(len(table)), len(table)))


def grown(table, **options):
    """The tree term, by Python's driver."""
    with Growth(table, **options) as growth:
        list(growth)
        return tree_of(growth)


def tree_of(growth):
    """The pruned tree term, in which any open node is a leaf."""
    return parsed(growth._model.body)


def induced(table, **options):
    """The tree term, by Prolog's own loop."""
    terms = [Term(name, value) for name, value in options.items()]
    return one(Term("induce", table.term(), Var("Tree"), terms))["Tree"]


def one(goal, **inputs):
    [solution] = query(goal, **inputs)
    return solution


def bare(tree):
    return one("bare_tree(Tree, Bare)", Tree=tree)["Bare"]


def swipl(goal, *files, **options):
    """Run plain SWI-Prolog, with the library on its path and warnings as errors."""
    flags = ["--on-warning=status", "--on-error=status", "-f", "none", "-q"]
    command = ["swipl", *flags, "-p", f"library={ROOT / 'prolog'}", "-g", goal, "-t", "halt"]
    result = subprocess.run([*command, *files], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def random_frame(seed, **shape):
    """The columns and the labels of a random table."""
    frame = pd.DataFrame(random_columns(seed, **shape))
    return frame.drop(columns="y"), frame.y


def random_amounts(seed, **shape):
    """The columns of a random table, and a positive number that depends on them."""
    X, labels = random_frame(seed, classes=7, **shape)
    noise = np.random.default_rng(seed).integers(300, size=len(X)) / 100
    return X, (labels.str[1:].astype(int) * 2 + noise).round(2)
