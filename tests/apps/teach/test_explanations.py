"""Every figure of a lesson follows from what the lesson shows."""

import math
import random
import re

import pytest
from bs4 import BeautifulSoup
from support import CASES, random_table, seeds

from pyid3 import read_table
from pyid3.apps.teach.lesson import lesson_page
from pyid3.data.conform import weighted

SUM = re.compile(r"(?:^|= |: )((?:[-−+×/()²√\d. ]|log₂|known|split information)+) = (−?[\d.]+)$")


def lesson(table, **options):
    table = table if hasattr(table, "schema") else read_table(table)
    return BeautifulSoup(lesson_page(table, options, "t"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def calculated(text):
    """As a student would key it in."""
    text = re.sub(r"([\d.]+/[\d.]+) log", r"(\1) * log", text)
    text = text.replace("known", "").replace("split information", "")
    for sign, code in {"−": "-", "×": "*", "²": "**2", "log₂": "log2", "√": "sqrt"}.items():
        text = text.replace(sign, code)
    return eval(text, {"log2": math.log2, "sqrt": math.sqrt})


def upper_limit(rows, wrong, confidence, z):
    """The formula that the page gives."""
    if wrong == 0:
        return rows * (1 - confidence ** (1 / rows)) if rows else 0
    if wrong < 1:
        return sum(
            share * upper_limit(rows, whole, confidence, z)
            for whole, share in [(0, 1 - wrong), (1, wrong)]
        )
    if (f := (wrong + 0.5) / rows) >= 1:
        return rows
    spread = z * math.sqrt(f / rows - f * f / rows + z * z / (4 * rows * rows))
    return rows * (f + z * z / (2 * rows) + spread) / (1 + z * z / rows)


CHOICES = {
    "algorithm": ["c45", "id3", "dix", "c45", "auto"],
    "prune": ["error", "pessimistic", "reduced", "none"],
    "score": [None, None, None, "gini", "gain_ratio", "joint_entropy"],
    "unknown_scoring": [None, None, "ignore", "common"],
    "unknown_partitioning": [None, None, "common", "branch", "all"],
}


@pytest.mark.parametrize("seed", seeds(20, quick=6))
def test_every_sum_comes_out(seed):
    rng = random.Random(seed)
    options = {name: rng.choice(values) for name, values in CHOICES.items()}
    options |= {name: CHOICES[name][seed % len(CHOICES[name])] for name in ("algorithm", "prune")}
    given = {name: value for name, value in options.items() if value}
    page = lesson(random_table(seed, rows=24), **given, max_depth=3)
    lines = [words(each) for each in page.select("[id^=node] p, [id^=pruning] p")]
    sums = [line for line in lines if re.search(r"\S \S+ = −?\d+\.\d{3}$", line)]
    assert sums
    for line in sums:
        left, right = SUM.search(line).groups()
        assert calculated(left) == pytest.approx(calculated(right), rel=0.01, abs=0.006), line
    for row in page.select(".leaves tr:has(td:nth-of-type(4))"):
        rows, wrong, estimate = (float(each.text) for each in row.select("td")[1:])
        stated = re.search(r"c = ([\d.]+) and its normal deviate z = (\d\.\d+)", " ".join(lines))
        assert estimate == pytest.approx(
            upper_limit(rows, wrong, *map(float, stated.groups())), abs=0.004
        )


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("table", "options", "step", "explanation"),
    [
        (
            "golf",
            {},
            "node-2",
            "parts 70 from 85. It is written as the greatest value in the whole",
        ),
        ("golf", {}, "node-2", "No test on outlook: the rows here do not differ in it."),
        ("golf", {}, "node-1", "split information = − 5/14 log₂(5/14) − 4/14 log₂(4/14) − 5/14"),
        ("golf", {}, "pruning-1", "If E is 0, that is N × (1 − c^(1/N))."),
        ("lays_eggs", {}, "node-1", "no split leaves 2 rows in each of two branches"),
        ("golf", {"prune": "reduced"}, "table", "held out"),
        (
            "golf",
            {"prune": "reduced", "max_depth": 1, "algorithm": "id3"},
            "pruning-1",
            "reaching this node: row",
        ),
        (
            CASES / "lesson_six_columns.csv",
            {},
            "node-1",
            "with its weight shared as the other rows",
        ),
        (CASES / "lesson_six_columns.csv", {}, "node-2", "row × weight"),
        ("sunburn", {"max_depth": 1, "algorithm": "id3"}, "result", "It is wrong about rows"),
    ],
)
def test_what_would_puzzle_a_student_is_explained(table, options, step, explanation):
    assert explanation in words(lesson(table, **options).find(id=step))


def test_a_tie_for_the_majority_is_named(write):
    page = lesson(write("t.csv", "x,y\na,p\na,q\n"))
    assert "p ties with q, and wins as the earlier class" in words(page.find(id="node-1"))


def test_a_leaf_says_that_its_only_test_has_too_many_values(write):
    rows = zip("ppqqrrssttuu", "xxxxxxxxxxxy", "aabbaabbaabb", strict=True)
    page = lesson(write("t.csv", "a,b,y\n" + "".join(",".join(row) + "\n" for row in rows)))
    assert "every test left has too many values" in words(page.find(id="node-1"))


def test_rows_without_a_class_and_classes_that_are_numbers(write):
    page = lesson(write("t.csv", "x,y\n" + "a,1\n" * 3 + "b,2\n" * 2 + "b,\na,\nc,3\n"))
    assert "From these 6 rows" in words(page.find(id="table"))
    assert "rows 6, 7, in italics, with no class" in words(page.find(id="table"))
    assert "3 of class 1, 2 of class 2, 1 of class 3" in words(page.find(id="node-1"))


def test_the_leaves_of_a_raised_branch_do_not_name_the_test_that_goes():
    page = lesson(CASES / "lesson_six_columns.csv")
    headings = [each for each in page.select("h3") if each.text.endswith(" raised")]
    assert headings
    for heading in headings:
        condition = heading.text.removeprefix("with its branch ").removesuffix(" raised")
        assert condition not in words(heading.find_next("table"))


def test_a_guess_says_how_it_was_made():
    page = lesson(CASES / "lesson_six_columns.csv", unknown_scoring="common")
    assert "it is guessed, as the commonest value here" in words(page.find(id="node-1"))


def test_weights_are_not_called_rows():
    table = weighted(read_table("golf"), [2] * 14)
    assert "gets right weigh 28, out of 28" in words(lesson(table).find(id="result"))
