"""The user's own predicates as tests."""

import itertools
import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from support import ROOT, grown, induced

from pyid3 import DataError, RuleListClassifier, TreeClassifier, load, read_table

CREDIT, KNOWLEDGE = (str(ROOT / "docs/examples" / name) for name in ("credit.csv", "credit.pl"))
FAMILY = """
:- module(family, []).
background_test(ancestor(attr(elder), attr(younger))).
parent(N, M) :- M is 2 * N ; M is 2 * N + 1.
ancestor(A, B) :- A < B, parent(A, C), ( C =:= B -> true ; ancestor(C, B) ).
"""


def test_a_recursive_predicate(write):
    X = pd.DataFrame(itertools.product(range(1, 16), repeat=2), columns=["elder", "younger"])
    y = [a < b and bin(b).startswith(bin(a)) for a, b in X.itertuples(index=False)]
    model = TreeClassifier(background=write("family.pl", FAMILY)).fit(X, y)
    assert str(model).startswith("ancestor(elder, younger) = true: true (34.0)")
    assert model.predict([[5, 21], [5, 24], [None, 3]]).tolist() == [True, False, False]
    assert model.feature_importances_.tolist() == [0.5, 0.5]
    TreeClassifier(background=KNOWLEDGE).fit(read_table(CREDIT))  # another file in between
    assert pickle.loads(pickle.dumps(model)).score(X, y) == 1
    assert cross_val_score(model, X, y, cv=2, n_jobs=2).tolist() == [1, 1]


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "dix"}, {"prune": "reduced"}, {"algorithm": "auto"}]
)
def test_every_preset_and_interface(options):
    table = read_table(CREDIT)
    tree = grown(table, background=KNOWLEDGE, **options)
    assert tree == induced(table, background=KNOWLEDGE, **options)
    assert "holds(weekend(attr(1)))" in repr(tree)
    assert "value(ratio(attr(3), attr(2)))" in repr(tree)


def test_rules_explanations_overruling_and_refusals():
    table = read_table(CREDIT)
    rules = RuleListClassifier(background=KNOWLEDGE).fit(table)
    tree = TreeClassifier(background=KNOWLEDGE).fit(table)
    for model in rules, tree:
        assert model.predict(table).tolist() == table.target.cells()
        assert model.why({"day": "sat"}).conditions == ["weekend(day) = true"]
        with pytest.raises(DataError, match="background knowledge"):
            model.export("sql")
    assert tree.candidates(table, path=[2])[0].test == "ratio(debt, income) <= 0.4"
    forced = str(tree.force_split(table, test="income"))
    assert forced.startswith("income <= ")
    assert "|   weekend(day) = true: refer" in forced
    with pytest.raises(DataError, match="background knowledge"):
        tree.regions("approve")


def test_a_model_file_runs_nothing_by_itself(run, write):
    run("learn", CREDIT, "--background", KNOWLEDGE, "-o", "m.pl")
    text = Path("m.pl").read_text()
    assert "credit.pl" not in text
    assert (
        run("predict", "m.pl", CREDIT, "--background", KNOWLEDGE).stdout.count("refer,refer") == 57
    )
    trap = write("trap.pl", ":- open(ran, write, S), close(S).\nbackground_test(atom(attr(day))).")
    text = text.replace("options([]", f"options([background('{trap}')]")
    write("m.pl", text.replace("weekend(attr(1))", "shell('touch ran')"))
    for model in load("m.pl"), load("m.pl", background=KNOWLEDGE):
        with pytest.raises(
            DataError, match="calls shell, which no loaded background file declares"
        ):
            model.predict(read_table(CREDIT))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("background_test(p(attr(day))). p(X) :- p(X).", r"p\(\w+\) did not end"),
        ("background_test(p(attr(day))). p(X) :- X > 1.", r"p\(\w+\) threw type_error"),
        ("background_test(p(attr(day))).", r"p\(\w+\) threw existence_error"),
        ("background_value(p(attr(day))). p(X, X).", "a finite number is needed"),
        ("background_test(p(attr(dey))). p(_).", "no column dey"),
        ("background_test(p(day)). p(_).", "whole argument"),
        ("background_test(attr(day) > 2*attr(day)).", "whole argument"),
        ("p(_).", "needs from 1 to"),
        ("background_test(p(attr(day))). p(_", "has errors"),
        (":- repeat, fail.", "did not end"),
    ],
)
def test_faults_are_reported_by_name(write, source, message):
    with pytest.raises(DataError, match=message):
        TreeClassifier(background=write("k.pl", source)).fit(read_table(CREDIT))
