"""A tree that a person wrote or edited means the same to every route."""

import pytest
from support import CASES, one

from pyid3 import cts, decide, load, parse, satisfies

HEAD = "pyid3_model(1). attribute(band, discrete([a, b])). target(y, discrete([{}])). "


def by_prolog(path, example):
    goal = (
        "load_model(File, model(_, _, _T)), decide(_T, Row, Class), "
        "class_probabilities(_T, Row, Pairs)"
    )
    found = one(goal, File=str(path), Row=example)
    return found["Class"], dict(pair.args for pair in found["Pairs"])


def test_a_relabelled_leaf_counts_for_its_new_class_when_a_value_is_unknown():
    model = load(path := CASES / "relabelled_leaf.pl")
    assert model.predict([["a"], ["b"], [None]]).tolist() == ["bad"] * 3
    assert model.predict_proba([["a"], [None]]).tolist() == [[1, 0], [1, 0]]
    assert model.why({}).prediction == "bad"
    assert by_prolog(path, [None]) == ("bad", {"bad": 1})
    exported = {}
    exec(model.export("python"), exported)
    assert exported["predict"]({"band": None}) == "bad"


@pytest.mark.parametrize(
    ("classes", "body", "value", "label", "expected"),
    [
        ("no, yes", "tree(leaf(yes, 0.4))", "a", "yes", [0.6, 0.4]),
        ("maybe, no, yes", "tree(leaf(yes, 0.4))", "a", "yes", [0.3, 0.3, 0.4]),
        ("no, yes", "rules([], leaf(yes, 0.4))", "a", "yes", [0.6, 0.4]),
        (
            "maybe, no, yes",
            "tree(branch(eq(attr(band), a), leaf(yes, 0.4), leaf(no, 1.0)))",
            "a",
            "yes",
            [0.3, 0.3, 0.4],
        ),
        (
            "no, yes",
            "tree(switch(attr(band), [a-leaf(yes, 0.4), b-leaf(yes, 0.2)]))",
            None,
            "yes",
            [0.7, 0.3],
        ),
        (
            "no, yes",
            "tree(switch(attr(band), [a-leaf(yes, 0.9), b-leaf(no, 0.6)]))",
            None,
            "yes",
            [0.4, 0.6],
        ),
    ],
)
def test_python_and_prolog_share_out_what_a_leaf_leaves_over_alike(
    write, classes, body, value, label, expected
):
    model = load(path := write("m.pl", f"{HEAD.format(classes)}{body}."))
    assert model.predict([[value]]).tolist() == [label]
    assert model.predict_proba([[value]])[0] == pytest.approx(expected)
    shares = dict(zip(classes.split(", "), expected, strict=True))
    assert by_prolog(path, [value]) == (label, pytest.approx(shares))


@pytest.mark.parametrize(
    ("criterion", "example", "holds"),
    [
        ("lt(attr(1), attr(2))", [1, 2], True),
        ("lt(attr(1), attr(2))", [2, 1.5], False),
        ("le(attr(1), cts(75))", [75], True),
        ("eq(attr(1), cts(3))", [3], True),
        ("eq(attr(1), attr(2))", [3, 3.0], True),
        ("eq(attr(1), 3)", [3], True),
        ("eq(attr(1), attr(2))", [3, 4], False),
    ],
)
def test_an_int_is_a_number_where_it_is_compared_as_one(criterion, example, holds):
    assert satisfies(parse(criterion), example) is holds
    tree = parse(f"branch({criterion}, leaf(yes, 1), leaf(no, 1))")
    assert decide(tree, example) == ("yes" if holds else "no")


def test_one_int_may_be_a_category_and_another_a_number():
    tree = parse("switch(attr(1), [7-branch(lt(attr(2), cts(5)), leaf(a, 1), leaf(b, 1))])")
    assert [decide(tree, [7, number]) for number in (4, cts(4), 5)] == ["a", "a", "b"]
