"""The default trees are those of Weka's J48: on three tables kept here, and on the whole corpus."""

import csv

import pytest
from support import TESTS, slow

from pyid3 import TreeClassifier, read_table

NAMES = """adult-test adult-train balance-scale breast-cancer car contact-lenses credit-a credit-g
    diabetes glass hepatitis hypothyroid ionosphere iris kr-vs-kp labor letter monk1-test
    monk1-train monk2-test monk2-train monk3-test monk3-train mushroom nursery segment soybean
    splice splice-noid tic-tac-toe vote weather.nominal weather.numeric"""
LARGE = "adult-test", "adult-train", "letter"


@pytest.mark.parametrize("name", ["iris", "labor", "vote"])
@pytest.mark.parametrize(("prune", "suffix"), [("error", ""), ("none", ".unpruned")])
def test_three_small_tables(name, prune, suffix):
    model = TreeClassifier("c45", prune=prune).fit(read_table(TESTS / f"learn/j48/{name}.arff"))
    assert f"{model}\n" == (TESTS / f"learn/j48/{name}{suffix}.txt").read_text()


def corpus_table(corpus, name):
    [path] = corpus.glob(f"data/{name.removesuffix('-noid')}.arff*")
    return read_table(path, ignore=["Instance_name"] if name.endswith("-noid") else [])


@pytest.mark.parametrize("name", [slow(n) if n in LARGE else n for n in NAMES.split()])
def test_trees_and_training_errors(corpus, name):
    table = corpus_table(corpus, name)
    with (corpus / "peers/j48.csv").open() as file:
        errors = [
            int(row["training errors"]) for row in csv.DictReader(file) if row["dataset"] == name
        ]
    for prune, suffix, wrong in zip(["error", "none"], ["", ".unpruned"], errors, strict=True):
        report = (corpus / f"peers/j48/{name}{suffix}.txt").read_text()
        expected = report.split("-" * 18)[1].split("Number of Leaves")[0].strip()
        if name == "diabetes":  # the one difference; see docs/reference/learner.md
            expected = expected.replace("pedi <= 0.56:", "pedi <= 0.561:")
            expected = expected.replace("pedi > 0.56\n", "pedi > 0.561\n")
        model = TreeClassifier("c45", prune=prune).fit(table)
        assert str(model).splitlines() == expected.splitlines()
        pairs = zip(model.predict(table), table.target.cells(), strict=True)
        assert sum(str(given) != str(actual) for given, actual in pairs) == wrong


@pytest.mark.parametrize(("algorithm", "leaves", "right"), [("dix", 3, 432), ("c45", 12, 327)])
def test_monk1(corpus, algorithm, leaves, right):
    model = TreeClassifier(algorithm).fit(corpus_table(corpus, "monk1-train"))
    test = corpus_table(corpus, "monk1-test")
    assert model.get_n_leaves() == leaves
    assert (model.predict(test) == test.target.cells()).sum() == right
