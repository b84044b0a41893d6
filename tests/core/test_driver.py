"""A user decides nodes through the same calls as `fit`."""

import random

import pytest
from support import grown, induced, random_table, table_of, tree_of

from pyid3 import DataError, Growth, Term, TreeClassifier, read_table


@pytest.mark.parametrize("seed", range(30))
def test_taking_the_best_at_each_node_in_any_order_is_induce(seed):
    table, rng = random_table(seed), random.Random(seed)
    options = {"algorithm": rng.choice(["c45", "id3", "dix"])}
    with Growth(table, **options) as growth:
        while nodes := growth.open_nodes():
            growth.split(rng.choice(nodes))
        assert tree_of(growth) == induced(table, **options)


def test_the_candidates_are_the_textbooks():
    with Growth(read_table("golf_nominal"), algorithm="id3") as growth:
        [root] = growth.open_nodes()
        assert (root.conditions, root.weights) == ([], {"no": 5, "yes": 9})
        gains = [(each.test, round(each.gain, 3)) for each in growth.candidates(root)]
        assert gains == [
            *[("outlook", 0.247), ("humidity", 0.152)],
            *[("windy", 0.048), ("temperature", 0.029)],
        ]
        sunny, rain = growth.split(root)
        assert (sunny.conditions, rain.conditions) == (["outlook = sunny"], ["outlook = rain"])
        best = growth.candidates(sunny)[0]
        assert (best.test, round(best.gain, 3)) == ("humidity", 0.971)


@pytest.mark.parametrize(
    ("test", "first_line"),
    [
        ("windy", "windy = false"),
        ("temperature <= 70", "temperature <= 70"),
        ("outlook = rain", "outlook = rain"),
        (Term("lt", Term("attr", 2), Term("attr", 3)), "temperature < humidity"),
    ],
)
def test_a_forced_root_survives_pruning_and_is_that_of_an_edit(test, first_line):
    golf, model = read_table("golf"), TreeClassifier()
    with model.growing(golf) as growth:
        growth.split(growth.open_nodes()[0], test)
    assert str(model).startswith(first_line)
    assert str(model) == str(TreeClassifier().fit(golf).edit(golf, force={0: test}))


def test_a_candidate_can_be_taken_and_a_leaf_made():
    model = TreeClassifier("id3")
    with model.growing(read_table("golf_nominal")) as growth:
        [root] = growth.open_nodes()
        for node in growth.split(root, growth.candidates(root)[1]):
            growth.make_leaf(node)
        assert growth.open_nodes() == []
    assert str(model) == "humidity = high: no (7.0/3.0)\nhumidity = normal: yes (7.0/1.0)"


def test_a_mistake_loses_nothing():
    golf = read_table("golf")
    with Growth(golf) as growth:
        [root] = growth.open_nodes()
        with pytest.raises(DataError, match="did you mean"):
            growth.split(root, "outlok")
        growth.split(root)
        with pytest.raises(DataError, match="decided already"):
            growth.make_leaf(root)
        list(growth)
        assert tree_of(growth) == grown(golf)
    with pytest.raises(DataError, match="not growing"):
        growth.open_nodes()


def test_a_table_of_one_class_has_no_open_node():
    with Growth(table_of({"x": [1, 2, 3], "y": list("aaa")})) as growth:
        assert growth.open_nodes() == []
        assert tree_of(growth).args[1] == Term("leaf", "a", 1.0)
