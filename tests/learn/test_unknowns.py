"""Each strategy for unknown values, on golf with the outlook of day 12 unknown."""

from dataclasses import replace

import pytest
from support import one, table_of

from pyid3 import DataError, Term, TreeClassifier, load, read_table


@pytest.fixture
def golf():
    table = read_table("golf")
    outlook = replace(table.columns[0], data=table.columns[0].data.copy())
    outlook.data[11] = -1
    return replace(table, columns=(outlook, *table.columns[1:]))


@pytest.mark.parametrize("method", ["plain", "tuned"])
@pytest.mark.parametrize(
    ("strategy", "gain", "split"),
    [("reduce", 0.19904, 1.80920), ("ignore", 0.21435, 1.54858), ("common", 0.16495, 1.53062)],
)
def test_scoring(golf, method, strategy, gain, split):
    found = one(
        "pyid3_job:data_job(Data, Options, job(_Settings, _Cases, _)),"
        "pyid3_plain:offers(_Cases, _Settings, [offer(_, Gain, Split)|_], _)",
        Data=golf.term(),
        Options=[Term("unknown_scoring", strategy), Term("method", method)],
    )
    assert found == pytest.approx({"Gain": gain, "Split": split}, abs=6e-6)


def test_c45_shares_the_case_out(golf):
    assert str(TreeClassifier("c45").fit(golf)).splitlines() == [
        "outlook = sunny",
        "|   humidity <= 75: yes (2.0)",
        "|   humidity > 75: no (3.38/0.38)",
        "outlook = overcast: yes (3.23)",
        "outlook = rain",
        "|   windy = false: yes (3.0)",
        "|   windy = true: no (2.38/0.38)",
    ]


def branch_weights(table, **options):
    stump = TreeClassifier("id3", max_depth=1, **options).fit(table)
    return [float(line.split("(")[1].split("/")[0].rstrip(")")) for line in str(stump).splitlines()]


@pytest.mark.parametrize(
    ("strategy", "weights"),
    [
        ("fractional", [5.38, 3.23, 5.38]),
        ("ignore", [5, 3, 5]),
        ("common", [6, 3, 5]),
        ("all", [6, 4, 6]),
        ("branch", [5, 3, 5, 1]),
    ],
)
def test_partitioning(golf, strategy, weights):
    assert branch_weights(golf, unknown_partitioning=strategy) == weights


def test_random_partitioning_follows_the_seed_and_the_shares():
    table = table_of({"a": ["p"] * 30 + ["q"] * 10 + [None] * 400, "y": list("k" * 30 + "m" * 410)})
    first, again, *others = (
        branch_weights(table, unknown_partitioning="random", seed=seed) for seed in (1, 1, 2, 3, 4)
    )
    assert first == again
    assert others != [first] * 3
    assert sum(first) == 440
    assert first[0] - 30 == pytest.approx(300, abs=30)


@pytest.mark.parametrize(
    ("strategy", "no_humidity", "no_outlook"),
    [("fractional", 0.55714, 0.66349), ("halt", 0.55714, 0.35714), ("common", 0.88636, 0.88636)],
)
def test_classifying(golf, strategy, no_humidity, no_outlook):
    model = TreeClassifier("c45", unknown_classifying=strategy).fit(golf)
    found = model.predict_proba([["sunny", 70, None, False], [None, 70, 80, True]])[:, 0]
    assert found == pytest.approx([no_humidity, no_outlook], abs=6e-6)
    assert ("common([3 - cts(82.571428" in repr(model.tree_)) == (strategy == "common")


def test_a_branch_of_their_own():
    table = table_of({"a": ["p", "p", "q", "q", None, None], "y": list("kkmmzz")})
    model = TreeClassifier("id3", unknown_partitioning="branch", unknown_classifying="branch")
    assert str(model.fit(table)).endswith("a = ?: z (2.0)")
    assert model.predict([[None], [""]]).tolist() == ["z", "z"]


@pytest.mark.parametrize("values", [("p", "q"), (1.0, 9.0)])
def test_surrogates_predict_from_the_other_attributes(values):
    low, high = values
    hint = list("u" * 7 + "v" * 13 + "vvv")  # says nearly as much as `a`
    table = table_of(
        {"a": [low] * 8 + [high] * 12 + [None] * 3, "b": hint, "y": list("k" * 8 + "m" * 15)}
    )
    stages = {
        f"unknown_{stage}": "surrogate" for stage in ("scoring", "partitioning", "classifying")
    }
    model = TreeClassifier("id3", **stages).fit(table)
    assert [line.partition(": ")[2] for line in str(model).splitlines()] == ["k (8.0)", "m (15.0)"]
    assert model.predict([[None, "u"], [None, "v"]]).tolist() == ["k", "m"]


def test_a_combination_that_makes_no_sense_is_refused(golf):
    with pytest.raises(DataError, match="needs such branches"):
        TreeClassifier("c45", unknown_classifying="branch").fit(golf)


def with_a_way(write, number, facts=""):
    return write(
        "way.pl",
        "pyid3_model(1). attribute(x, continuous). target(y, discrete([low, high])).\n"
        f"tree(seen([{facts}if_unknown(child({number}))], branch(le(attr(x), 4),\n"
        "seen([weights([low-2])], leaf(low, 1.0)), seen([weights([high-2])], leaf(high, 1.0))))).",
    )


@pytest.mark.parametrize("facts", ["", "weights([low-2, high-2]), "])
@pytest.mark.parametrize(("number", "blank"), [(1, "low"), (2, "high")])
def test_a_node_may_name_the_child_for_unknown_values(write, number, blank, facts):
    model, rows = load(with_a_way(write, number, facts)), {"x": [1, 7, None]}
    assert model.predict(rows).tolist() == ["low", "high", blank]
    assert model.predict_proba(rows).max(axis=1).tolist() == [1, 1, 1]


def test_a_recount_obeys_the_child_for_unknown_values(write):
    table = table_of({"x": [1, 7, 8, None, None], "y": ["low", "high", "high", "low", "low"]})
    goal = "load_model(Path, _M), edit_model(_M, [], model(_, _, Tree), [data(Data)])"
    tree = str(one(goal, Path=str(with_a_way(write, 1)), Data=table.term())["Tree"])
    assert "if_unknown(child(1))" in tree
    assert "weights([low - 3.0])" in tree


@pytest.mark.parametrize("number", [0, 3, "yes"])
def test_the_child_for_unknown_values_must_exist(write, number):
    with pytest.raises(DataError, match="child"):
        load(with_a_way(write, number))
