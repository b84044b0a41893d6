"""The figures of a trace are the textbook's, and its tree is the learner's."""

import math
import random
import re

import pytest
from support import ROOT, random_table

from pyid3 import read_table
from pyid3.apps.teach.commentary import trace_text
from pyid3.apps.teach.lesson import lesson_page
from pyid3.apps.teach.working import working_of
from pyid3.driver import learn

OPTIONS = {
    "algorithm": ["dix", "id3", "c45", "c45"],
    "score": [None, None, "gain", "gain_ratio", "gini", "joint_entropy"],
    "prune": [None, None, "error", "pessimistic", "reduced", "none"],
    "pairs": [None, True, False],
    "splits": [None, None, "binary", "subsets"],
    "max_depth": [None, None, 2],
}


def printed(node, depth=0):
    """The lines of J48's layout, without the weights."""
    for child in node.children:
        leaf = "" if child.children else f": {child.label}"
        yield f"{'|   ' * depth}{node.subject} {child.edge}{leaf}"
        yield from printed(child, depth + 1)


def assert_is_the_real_learner(table, options):
    working = working_of(table, options)
    model = learn(table, options)
    if {**options, **model.chosen}.get("splits") == "subsets":  # the model drops needless values
        shown = [n for n, _ in working.final.walk() if n.weights and not n.children]
        real = re.findall(r": (\w+) \((?!0\.0\))([\d.]+)", str(model))
        assert [node.label for node in shown] == [label for label, _ in real]
        totals = [sum(node.weights.values()) for node in shown]
        assert totals == pytest.approx([float(total) for _, total in real], abs=0.006)
    else:
        real = [line.rsplit(" (", 1)[0] for line in str(model).splitlines()]
        assert (list(printed(working.final)) or [f": {working.final.label}"]) == real
    for step in working.steps:
        assert sum(step.rows.values()) == pytest.approx(sum(step.node.weights.values()))
        if step.winner:
            sign = -1 if working.method.score == "joint_entropy" else 1
            scores = {f.test: sign * f.score for f in step.families if f.standing == "eligible"}
            assert scores[step.winner] == pytest.approx(max(scores.values()), abs=1e-5)
    assert trace_text(working).count("\nNode ") + 1 == len(working.steps) + len(working.prunings)
    return working


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_and_options(seed):
    rng = random.Random(seed)
    options = {name: value for name in OPTIONS if (value := rng.choice(OPTIONS[name])) is not None}
    table = random_table(seed, rows=rng.choice([8, 20, 40]))
    working = assert_is_the_real_learner(table, options)
    if seed % 4 == 0 and len(working.steps) < 60:
        assert lesson_page(table, options, "t").count('id="node-') == len(working.steps)


def test_background_knowledge():
    credit = read_table(ROOT / "docs/examples/credit.csv").take(slice(40))
    assert_is_the_real_learner(
        credit, {"algorithm": "c45", "background": str(ROOT / "docs/examples/credit.pl")}
    )


@pytest.mark.parametrize("seed", range(10))
def test_gains_against_the_formula(seed):
    def entropy(weights):
        return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights)

    for step in working_of(random_table(seed, rows=20, unknown=0), {"algorithm": "id3"}).steps:
        here = step.node.weights.values()
        for family in step.families:
            parts = [weights.values() for _, weights, _ in family.parts]
            after = sum(sum(part) / sum(here) * entropy(part) for part in parts)
            assert family.score == pytest.approx(entropy(here) - after, abs=1e-9)


def test_the_temperature_cuts_of_golf():
    root = working_of(read_table("golf"), {"algorithm": "id3"}).steps[0]
    [temperature] = (family for family in root.families if family.name == "temperature")
    gains = {each.threshold: round(each.value, 5) for each in temperature.candidates}
    assert gains == {
        **{64.5: 0.04771, 66.5: 0.01032, 68.5: 0.00049, 69.5: 0.01496, 70.5: 0.04533},
        **{71.5: 0.00134, 73.5: 0.00134, 77.5: 0.02508, 80.5: 0.00049, 82: 0.01032, 84: 0.1134},
    }
    inside = [each.threshold for each in temperature.candidates if each.place == "inside"]
    assert inside == [68.5, 69.5, 82]


def test_the_trace_of_golf(run):
    trace = run("learn", "golf", "--trace").stdout
    for line in (
        "entropy = − 5/14 log₂(5/14) − 9/14 log₂(9/14) = 0.940",
        "gain = 0.940 − (5/14 × 0.971 + 4/14 × 0.000 + 5/14 × 0.971) = 0.247",
        "gain ratio = 0.247 / split information 1.577 = 0.156",
        "0.971 − log₂(2)/5 = 0.771",
        "Keep the test on humidity.",
    ):
        assert line in trace
    assert trace.endswith(run("learn", "golf").stdout)


def test_a_tie_is_named(run):
    trace = " ".join(run("learn", "commute", "--algorithm", "id3", "--trace").stdout.split())
    assert "highest gain, 0.722. It ties with stall, and the first wins" in trace


@pytest.mark.parametrize("command", [["learn", "--trace"], ["lesson", "-o", "t.html"]])
def test_a_large_table_is_refused_with_a_sample_that_works(run, write, command):
    path = write("t.csv", "x,y\n" + "".join(f"{n % 50},{'ab'[n % 50 > 9]}\n" for n in range(3000)))
    advice = run(*command, path, status=2).stderr.split()[-2:]
    assert advice[0] == "--sample"
    run(*command, path, *advice)
