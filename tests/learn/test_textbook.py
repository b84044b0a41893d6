"""Trees and pruning as worked by hand on the textbook tables."""

from textwrap import dedent

import pytest
from support import table_of

from pyid3 import TreeClassifier, read_table

GOLF = """
    outlook = sunny
    |   humidity = high: no (3.0)
    |   humidity = normal: yes (2.0)
    outlook = overcast: yes (4.0)
    outlook = rain
    |   windy = false: yes (3.0)
    |   windy = true: no (2.0)"""
COMPUTER = """
    age = youth
    |   student = no: no (3.0)
    |   student = yes: yes (2.0)
    age = middle_aged: yes (4.0)
    age = senior
    |   credit_rating = fair: yes (3.0)
    |   credit_rating = excellent: no (2.0)"""
GOLF_NUMERIC = GOLF.replace("= high: no (3.0)", "<= 75: yes (2.0)").replace(
    "= normal: yes (2.0)", "> 75: no (3.0)"
)
TREES = {
    ("golf_nominal", "id3"): GOLF,
    ("golf_nominal", "c45"): GOLF,
    ("buys_computer", "id3"): COMPUTER,
    ("buys_computer", "c45"): COMPUTER,
    ("golf", "c45"): GOLF_NUMERIC,
    ("lays_eggs", "id3"): """
        feathers = yes: yes (3.0)
        feathers = no
        |   warm_blooded = yes: no (2.0)
        |   warm_blooded = no: yes (1.0)""",
    ("lays_eggs", "c45"): """
        feathers = yes: yes (3.0)
        feathers = no: no (3.0/1.0)""",
    ("sunburn", "id3"): """
        hair = blonde
        |   lotion = no: sunburned (2.0)
        |   lotion = yes: none (2.0)
        hair = brown: none (3.0)
        hair = red: sunburned (1.0)""",
    ("sunburn", "c45"): """
        lotion = no: sunburned (5.0/2.0)
        lotion = yes: none (3.0)""",
    ("commute", "id3"): """
        hour = 8am: long (3.0)
        hour = 10am
        |   accident = no: short (4.0)
        |   accident = yes: long (1.0)
        hour = 9am
        |   accident = no: medium (2.0)
        |   accident = yes: long (3.0)""",
    ("commute", "c45"): """
        accident = no
        |   hour = 8am: long (2.0)
        |   hour = 10am: short (4.0)
        |   hour = 9am: medium (2.0)
        accident = yes: long (5.0)""",
}


def text(table, **options):
    return str(TreeClassifier(**options).fit(table))


@pytest.mark.parametrize(("name", "algorithm"), TREES)
@pytest.mark.parametrize("prune", [None, "none"])
def test_tree(name, algorithm, prune):
    expected = dedent(TREES[name, algorithm]).strip()
    assert text(read_table(name), algorithm=algorithm, prune=prune) == expected


def test_minimum_cases_defeat_an_identifier():
    golf = read_table("golf").to_dict()
    table = table_of({"day": [f"d{day}" for day in range(14)], **golf})
    assert "day" not in text(table)
    assert text(table, min_cases=1, prune="none").startswith("day = ")
    assert text(table, min_cases=1) == ": yes (14.0/5.0)"


@pytest.mark.parametrize("prune", ["error", "pessimistic"])
def test_a_subtree_becomes_a_leaf(prune):
    table = table_of({"a": list("p" * 6 + "q" * 9 + "r"), "y": ["yes"] * 15 + ["no"]})
    assert text(table, prune="none").count("\n") == 2
    assert text(table, prune=prune) == ": yes (16.0/1.0)"


def test_a_subtree_is_raised():
    labels = ["yes", "no", "no", "yes", "yes", "no", "yes", "yes"]
    table = table_of({"a": list("pppqqqqq"), "b": list("uuuuuuvv"), "y": labels})
    assert text(table, prune="none").splitlines() == [
        "b = u",
        "|   a = p: no (3.0/1.0)",
        "|   a = q: yes (3.0/1.0)",
        "b = v: yes (2.0)",
    ]
    assert text(table) == "a = p: no (3.0/1.0)\na = q: yes (5.0/1.0)"
    assert text(table, raising=False) == ": yes (8.0/3.0)"


def test_pessimistic_pruning_keeps_the_golf_tree():
    assert text(read_table("golf_nominal"), prune="pessimistic") == dedent(GOLF).strip()
