"""What-ifs that a person can act on. The brute-force tests are in `tests/reason`."""

import json

import numpy as np
import pandas as pd
import pytest
from support import CASES, one

from pyid3 import DataError, TreeClassifier, load

MODEL = """pyid3_model(1).
attribute(income, continuous). attribute(debt, continuous). attribute(home, discrete([own, rent])).
target(loan, discrete([no, yes])).
tree(branch(gt(attr(income), 60), leaf(yes, 1),
     branch(le(attr(income), 10), leaf(yes, 1),
     branch(le(attr(debt), 5), leaf(yes, 1),
     branch(eq(attr(home), own), leaf(yes, 1), leaf(no, 1)))))).
"""
PERSON = ["income=12", "debt=30", "home=rent"]


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ([], {"income": 10}),
        (["--rise", "income"], {"income": 61}),
        (["--rise", "income", "--bounds", "income=..50"], {"debt": 5}),
        (["--bounds", "income=70..", "--fixed", "debt"], {"income": 70}),
        (["--effort", "income=2", "--effort", "debt=1.5"], {"home": "own"}),
    ],
)
def test_the_command(flags, changes, write, run):
    printed = run("whatif", write("m.pl", MODEL), *PERSON, "--to", "yes", "--json", *flags).stdout
    assert json.loads(printed) == {"changes": changes}


def test_alternatives(write, run):
    printed = run(
        "whatif", write("m.pl", MODEL), *PERSON, "--to", "yes", "--alternatives", 9
    ).stdout
    assert printed == (
        "To get yes, change\n    income from 12 to 10\nor\n    debt from 30 to 5\n"
        "or\n    home from rent to own\n"
    )
    goal = """load_model(File, _M), findall(_C, what_if(_M, [12, 30, rent], yes, _C,
        [alternatives(2), rise([income]), bounds([income =< 50])]), _Cs), term_to_atom(_Cs, Text)"""
    assert one(goal, File=str(write("m.pl", MODEL)))["Text"] == "[[debt=5],[home=own]]"


def test_a_constraint_sets_the_direction(write):
    model = load(write("m.pl", MODEL + "options([monotonic([income - yes])])."))
    assert model.what_if([12, 30, "rent"], "yes").changes == {"income": 61}
    assert model.what_if([5, 30, "rent"], "no").changes is None
    freed = model.what_if([12, 30, "rent"], "yes", rise="income", fall="income")
    assert freed.changes == {"income": 10}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rise", "home"], "have no order"),
        (["--fall", "dept"], "no column dept"),
        (["--bounds", "debt=5"], "expected bounds such as"),
        (["--bounds", "debt=low.."], "low is no value of debt"),
        (["--bounds", "debt=9..1"], "give the least first"),
        (["--one-hot", "income,debt"], "other than 0 and 1"),
        (["--effort", "debt=0"], "above zero"),
        (["--one-hot", "income,home"], "a one-hot group is"),
    ],
)
def test_slips(flags, message, write, run):
    result = run("whatif", write("m.pl", MODEL), *PERSON, "--to", "yes", *flags, status=2)
    assert message in result.stderr


def test_one_hot_columns_are_found_and_move_together(run):
    run("learn", CASES / "one_hot_colours.csv", "-o", "m.pl")

    def advice(*arguments):
        return json.loads(run("whatif", "m.pl", *arguments, "--json").stdout)["changes"]

    assert advice("red=1", "green=0", "blue=0", "--to", "yes") == {"red": 0, "green": 1}
    leaving = "red=0", "green=1", "blue=0", "--to", "no"
    assert advice(*leaving, "--fixed", "red") == {"green": 0, "blue": 1}


@pytest.mark.parametrize("dtype", [bool, int])
@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("algorithm", ["c45", "dix"])
def test_advice_on_dummies_is_always_a_real_row(dtype, drop_first, algorithm):
    rng = np.random.default_rng(0)
    raw = pd.DataFrame({"age": rng.integers(18, 70, 200)})
    raw = raw.assign(job=rng.choice(list("abcd"), 200), area=rng.choice(list("xyz"), 200))
    y = raw.job.isin(["a", "c"]) ^ (raw.area == "y") & (raw.age > 25)
    X = pd.get_dummies(raw, dtype=dtype, drop_first=drop_first)
    model = TreeClassifier(algorithm).fit(X, y)
    for row, label in zip(X.to_dict("records")[:15], model.predict(X), strict=False):
        for changes in model.what_if(row, not label, alternatives=3).alternatives or [None]:
            new = row | changes
            assert model.predict([new]) != label
            for stem in "job", "area":
                hot = sum(value for name, value in new.items() if name.startswith(stem))
                assert hot == 1 or (drop_first and hot == 0)


def test_flags_that_merely_never_meet_are_free():
    X = pd.DataFrame({"is_new": [1, 0, 0] * 9, "is_late": [0, 1, 0] * 9})
    model = TreeClassifier().fit(X, X.is_late)
    assert model.what_if([1, 0], 1).changes == {"is_late": 1}
    assert model.what_if([1, 0], 1, one_hot=[X.columns]).changes == {"is_new": 0, "is_late": 1}
    with pytest.raises(DataError, match="must be \\(least, greatest\\)"):
        model.what_if([1, 0], 1, bounds={"is_new": 3})
