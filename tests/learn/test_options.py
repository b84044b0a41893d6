"""Reduced-error pruning, subsets, limits on growth and importance."""

import math

import pytest
from support import random_amounts, random_table, table_of

from pyid3 import DataError, Growth, TreeClassifier, TreeRegressor, read_table

PRUNING_SET = """outlook,temperature,humidity,windy,play
sunny,mild,high,false,no
sunny,mild,high,true,no
sunny,mild,normal,false,yes
rain,mild,high,true,yes
rain,mild,normal,false,yes
overcast,mild,high,false,yes
"""


def test_reduced_error_pruning_with_a_given_set(run, write):
    write("p.csv", PRUNING_SET)
    assert run("learn", "golf_nominal", "--pruning-set", "p.csv").stdout.splitlines()[:6] == [
        "outlook = sunny",
        "|   humidity = high: no (3.0)",
        "|   humidity = normal: yes (2.0)",
        "outlook = overcast: yes (4.0)",
        "outlook = rain: yes (5.0/2.0)",
        "",
    ]
    assert (
        "only reduced"
        in run(
            "learn", "golf_nominal", "--pruning-set", "p.csv", "--prune", "none", status=2
        ).stderr
    )


@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_a_tree_for_numbers_takes_a_pruning_set(loss):
    X, y = random_amounts(0, rows=150)
    tuned, plain = (
        TreeRegressor(loss=loss, method=method).fit(X[:90], y[:90], pruning_set=(X[90:], y[90:]))
        for method in ("tuned", "plain")
    )
    assert str(tuned) == str(plain)


@pytest.mark.parametrize("method", ["tuned", "plain"])
def test_a_column_chosen_by_hand_may_part_values_too_near_for_the_learner(method):
    table = table_of({"x": [3] * 4 + [3.000004] * 4 + [4] * 4, "y": list("aaaabbbbbbbb")})
    with Growth(table, algorithm="c45", method=method) as growth:
        assert growth.split(growth.open_nodes()[0], "x") == []


def test_a_tie_on_the_pruning_set_prunes():
    rows = [
        line.split(",") for line in PRUNING_SET.splitlines()[1:] if "sunny,mild,normal" not in line
    ]
    held_out = [row[:-1] for row in rows], [row[-1] for row in rows]
    model = TreeClassifier("c45", prune="reduced").fit(
        read_table("golf_nominal"), pruning_set=held_out
    )
    assert str(model).startswith("outlook = sunny: no (5.0/2.0)")


def test_the_hold_out_takes_its_share_of_each_class():
    table = table_of({"a": [0] * 90, "y": list("k" * 60 + "m" * 30)})
    assert str(TreeClassifier("c45", prune="reduced").fit(table)) == ": k (60.0/20.0)"
    assert str(TreeClassifier("c45", prune="reduced", holdout=0.1).fit(table)) == ": k (81.0/27.0)"


def test_subsets_group_values_that_behave_alike():
    mixes = {"a": "kkkkm", "b": "kmmmm", "c": "kkkkm", "d": "kmmmm", "e": "kkkkk"}
    table = table_of(
        {
            "x": [v for v in mixes for _ in range(20)],
            "y": list("".join(m * 4 for m in mixes.values())),
        }
    )
    assert sorted(str(TreeClassifier("c45", splits="subsets").fit(table)).splitlines()) == [
        "x in {a, c, e}: k (60.0/8.0)",
        "x in {b, d}: m (40.0/8.0)",
    ]


def test_a_subset_test_omits_values_excluded_above_it():
    lines = str(TreeClassifier("c45", splits="subsets").fit(read_table("golf"))).splitlines()
    assert lines[0] == "outlook in {sunny, rain}"
    assert sum("outlook" in line for line in lines) == 4
    assert sum("overcast" in line for line in lines) == 1


@pytest.mark.parametrize("depth", range(4))
def test_maximum_depth(depth):
    assert TreeClassifier("dix", max_depth=depth).fit(read_table("golf")).get_depth() == depth


def test_lower_confidence_prunes_more():
    table = random_table(4, rows=400, classes=2, unknown=0)
    sizes = [TreeClassifier("c45", confidence=c).fit(table).get_n_leaves() for c in (0.5, 0.001)]
    assert sizes[0] > sizes[1]


def test_importance_is_the_information_gained():
    bits = [14 * 0.24675, 0, 5 * 0.97095, 5 * 0.97095]
    found = TreeClassifier("c45").fit(read_table("golf")).feature_importances_
    assert found == pytest.approx([each / sum(bits) for each in bits], abs=1e-5)
    pair = TreeClassifier("dix").fit(read_table("lays_eggs")).feature_importances_
    assert pair.tolist() == [0.5, 0.5, 0, 0]


@pytest.mark.parametrize("value", [0, -1, math.nan, "two"])
def test_a_bad_value_is_refused_with_what_is_allowed(value):
    with pytest.raises(DataError, match=r"min_cases cannot be .* above 0"):
        TreeClassifier("c45", min_cases=value).fit(read_table("golf"))
