"""What is typed at Prolog's prompt means the same from Python."""

import pytest
from support import one

from pyid3 import (
    DataError,
    RuleListClassifier,
    Term,
    TreeClassifier,
    Var,
    decide,
    parse,
    read_table,
    satisfies,
)


@pytest.fixture(scope="module", params=[TreeClassifier, RuleListClassifier])
def golf(request):
    return request.param().fit(read_table("golf"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[outlook=sunny, humidity=70]", ["yes"]),
        ("[humidity = 90, outlook = sunny, windy = ?].", ["no"]),
        ("[sunny, cts(85), cts(90), false]", ["no"]),
        ("[[outlook=overcast], [outlook=rain, windy=true]]", ["yes", "no"]),
    ],
)
def test_predicting_a_parsed_example(golf, text, expected):
    assert golf.predict(parse(text)).tolist() == expected


def test_a_parsed_example_is_a_record(golf):
    example, record = parse("[outlook=sunny]"), {"outlook": "sunny"}
    whole = dict.fromkeys(golf.feature_names_in_) | record
    assert golf.predict_proba(example).tolist() == golf.predict_proba([whole]).tolist()
    assert decide(golf, example) == decide(golf, whole) == golf.predict([whole])[0]
    assert golf.why(example) == golf.why(record)


def test_a_parsed_claim(golf):
    assert golf.verify(parse("if([outlook = overcast], never(no))"))
    assert not golf.verify(parse("if([outlook = sunny], never(no))"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[outlok=sunny]", "no attribute 'outlok'; did you mean 'outlook'"),
        ("[humidity=1, humidity=2]", "given twice"),
        ("[outlook=sunny, humidity>70]", r"\(humidity, 70\) is no value; an example is"),
        ("[outlook=sunny, 70]", "70 has no name"),
        ("[humidity=2024-1-31]", "a date goes in quotes"),
    ],
)
def test_slips_in_an_example(golf, text, message):
    with pytest.raises(DataError, match=message):
        golf.predict(parse(text))


def test_named_criteria():
    example = parse("[outlook=sunny, humidity=90]")
    assert satisfies(parse("humidity > 75"), example)
    assert not satisfies(parse("outlook = rain"), example)
    assert satisfies(parse("humidity > 75"), {"humidity": 90, "windy": None})
    assert satisfies(parse("gt(attr(1), 75)"), [90])
    assert decide(parse("branch(gt(attr(1), cts(3)), leaf(a, 1), leaf(b, 1))"), [4]) == "a"


def test_constraints_come_back_with_the_answer():
    assert one("X #> 3, X #< 7") == {
        "X": Var("X"),
        "residual_goals": [Term("in", Var("X"), Term("..", 4, 6))],
    }
    assert one(Term("dif", Var("Y"), "a"))["residual_goals"] == [Term("dif", Var("Y"), "a")]
    assert one("X #> 3, X #< 5") == {"X": 4}


def test_a_dict_comes_back_as_one():
    assert one("X = point{x: 1, inner: _{y: [a]}}") == {"X": {"x": 1, "inner": {"y": ["a"]}}}
