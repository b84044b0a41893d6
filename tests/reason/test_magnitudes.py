"""Reasoning gives an answer for numbers of any size, however many digits they have."""

import math
import random

import pytest

from pyid3 import TreeClassifier, load

EXPONENTS = [-300, -20, -5, 0, 5, 9, 15, 16, 19, 100, 300]


def test_an_unrounded_income():
    model = TreeClassifier().fit({"income": [100_000 / 3] * 2 + [90_000] * 2}, list("nnyy"))
    assert model.what_if({"income": 1}, "y").changes == {"income": math.nextafter(100_000 / 3, 1e6)}
    assert model.regions("y")[0].conditions == [f"income > {100_000 / 3}"]
    assert model.verify("if income > 33334 then always y")
    assert model.verify("if income > 33333 then always y").prediction == "n"


@pytest.mark.parametrize("algorithm", ["c45", "id3", "dix"])
@pytest.mark.parametrize("exponent", EXPONENTS)
def test_one_number(algorithm, exponent):
    rng = random.Random(exponent)
    x = sorted(rng.uniform(-9, 9) * 10.0**exponent for _ in range(12))
    model = TreeClassifier(algorithm, prune="none").fit({"x": x}, list("aaaabbbbcccc"))
    for label, low, high in ("a", -math.inf, x[4]), ("b", x[3], x[8]), ("c", x[7], math.inf):
        for start in x[0], x[-1], math.inf:
            change = model.what_if({"x": start}, label)
            found = change.changes.get("x", start)
            assert low < found < high or found == start == math.inf
            assert model.predict({"x": found}).tolist() == [label]
        [region] = model.regions(label, complete=True)
        assert model.predict(region.example).tolist() == [label]
        verdict = model.verify(f"never {label}")
        assert model.predict(verdict.counter_example).tolist() == [label]


@pytest.mark.parametrize("exponent", EXPONENTS)
def test_two_numbers_in_a_narrow_region(exponent, write):
    """Only three floats lie between the bounds, and two different ones are needed."""
    low = high = math.pi * 10.0**exponent
    for _ in range(4):
        high = math.nextafter(high, math.inf)
    model = load(
        write(
            "m.pl",
            f"""pyid3_model(1). attribute(a, continuous). attribute(b, continuous).
            target(y, discrete([no, yes])).
            tree(branch(le(attr(a), {low:.17e}), leaf(no, 1),
                 branch(lt(attr(b), {high:.17e}),
                        branch(lt(attr(a), attr(b)), leaf(yes, 1), leaf(no, 1)), leaf(no, 1)))).""",
        )
    )
    [region] = model.regions("yes")
    changes = model.what_if({"a": 0, "b": 0}, "yes").changes
    for found in region.example, changes, model.verify("never yes").counter_example:
        assert low < found["a"] < found["b"] < high


def test_whole_numbers_beyond_those_that_a_float_can_count():
    model = TreeClassifier().fit({"x": [2.0**60] * 2 + [2.0**61] * 2}, list("nnyy"))
    assert model.what_if({"x": 0}, "y").changes == {"x": 2.0**60 + 256}
    assert not model.verify("never y")
