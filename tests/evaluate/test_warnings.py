"""What one command warns of, the others that know of it warn of too."""

import json
import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import slow

from pyid3 import DataWarning, TreeClassifier

GIVEAWAY = "'outcome' alone all but gives the target away"
BLANKS = "0% of the rows were unknown, and now 61% are"


def incomes(seed, rows=100):
    income = np.random.default_rng(seed).integers(0, 1000, rows).astype(float)
    return pd.DataFrame({"income": income, "y": np.where(income > 500, "good", "bad")})


def blanked(frame):
    return frame.assign(income=frame.income.mask(frame.index < 61))


@pytest.fixture
def leaky(run):
    rng = random.Random(1)
    rows = [(rng.randrange(900), *rng.choice([("won", "a"), ("lost", "b")])) for _ in range(40)]
    pd.DataFrame(rows, columns=["x", "outcome", "y"]).to_csv("t.csv", index=False)
    assert GIVEAWAY in run("learn", "t.csv", "-o", "m.pl").stderr


@pytest.mark.parametrize(
    "flags", ["--folds 2", "--folds 2 --rules", "--test t.csv", "--model m.pl", slow("--sizes")]
)
def test_evaluate_warns_of_a_column_that_gives_the_class_away(flags, leaky, run):
    learning = "rules" if "--rules" in flags else "learn"
    expected = [line for line in run(learning, "t.csv").stderr.splitlines() if "gives" in line]
    result = run("evaluate", "t.csv", *flags.split(), "--json")
    assert [line for line in result.stderr.splitlines() if "gives" in line] == expected
    assert all(line[len("note: ") :] in json.loads(result.stdout)["warnings"] for line in expected)


@pytest.mark.thorough
def test_the_report_shows_it_too(leaky, run):
    assert GIVEAWAY in run("report", "m.pl", "t.csv", "-o", "r.html").stderr
    assert "alone all but gives the target away" in Path("r.html").read_text()


def test_evaluate_warns_of_a_class_that_is_never_predicted(run, write):
    write("t.csv", "x,y\n" + "1,usual\n" * 20 + "1,rare\n" * 2)
    assert "never predicts 'rare'" in run("evaluate", "t.csv", "--folds", 2).stderr


def test_each_command_notes_a_column_that_has_gone_blank(run):
    for name, frame in ("old", incomes(1)), ("new", incomes(2)), ("blank", blanked(incomes(2))):
        frame.assign(other=1).to_csv(f"{name}.csv", index=False)
    run("learn", "old.csv", "--target", "y", "-o", "m.pl")
    assert not run("predict", "m.pl", "new.csv").stderr
    assert BLANKS in run("predict", "m.pl", "blank.csv").stderr
    assert BLANKS in run("evaluate", "blank.csv", "--model", "m.pl").stderr
    assert BLANKS in run("evaluate", "old.csv", "--target", "y", "--test", "blank.csv").stderr


def test_python_warns_of_blanks_but_not_of_a_small_or_chosen_batch():
    old, new = incomes(1), incomes(2)
    model = TreeClassifier().fit(old[["income"]], old.y)
    with pytest.warns(DataWarning, match=BLANKS):
        model.predict(blanked(new))
    with warnings.catch_warnings(action="error"):
        model.predict(blanked(new).head(10))
        model.predict(new[new.income > 500])


def test_a_saved_model_knows_the_rows_that_it_learned_from(run):
    incomes(1).to_csv("old.csv", index=False)
    incomes(2).to_csv("new.csv", index=False)
    run("learn", "old.csv", "-o", "m.pl")
    assert "were learned from" in run("evaluate", "old.csv", "--model", "m.pl").stderr
    assert "were learned from" not in run("evaluate", "new.csv", "--model", "m.pl").stderr
