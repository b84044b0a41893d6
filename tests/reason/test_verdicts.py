"""Claims that are true of rows like those in training, and false of others."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from support import CASES

from pyid3 import DataError, DataWarning, TreeClassifier, UndecidedError, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


@pytest.fixture
def refuted(run):
    """Learns a tree, and gives the counter-example that `predict` confirms, and the text."""

    def refuted(table, claim):
        run("learn", CASES / table, "-o", "m.pl")
        found = json.loads(run("verify", "m.pl", claim, "--json", status=1).stdout)
        assert found["verdict"] == "refuted"
        assert (
            load("m.pl").predict(found["counter_example"]) == [found["prediction"]] == ["approve"]
        )
        return found["counter_example"], run("verify", "m.pl", claim, status=1).stdout

    return refuted


def test_a_fraction_between_whole_numbers(refuted, run):
    row, text = refuted("whole_ages.csv", claim := "if age < 18 then never approve")
    assert 17 < row["age"] < 18
    assert "holds with --numbers whole," in text
    assert "Proved" in run("verify", "m.pl", claim, "--numbers", "whole").stdout
    assert load("m.pl").verify(claim).holds_with == {"numbers": "whole"}

    run("learn", CASES / "whole_ages.csv", "--algorithm", "id3", "-o", "id3.pl")
    text = run("diff", "m.pl", "id3.pl", status=1).stdout
    assert "approve against refuse: age > 17 and age <= 17.5" in text
    assert "agree with --numbers whole," in text
    assert "the same class" in run("diff", "m.pl", "id3.pl", "--numbers", "whole").stdout


def test_a_category_that_training_never_saw(refuted):
    row, text = refuted("unseen_job.csv", "if job not in {nurse, cook} then never approve")
    assert row["job"] not in ("nurse", "cook", "none", None)
    assert "a new category" in text


def test_a_class_that_wins_only_in_a_mixture(refuted, run):
    row, text = refuted("three_way_mix.csv", claim := "if age <= 17 then never approve")
    assert row["job"] is None
    assert "job is missing" in text
    assert "holds with --complete," in text
    assert "no missing value" in run("verify", "m.pl", claim, "--complete").stdout
    assert "job is missing" in run("regions", "m.pl", "age=12", "--to", "approve").stdout
    assert "No such" in run("regions", "m.pl", "age=12", "--to", "approve", "--complete").stdout


def test_rows_on_the_threshold_of_a_sum():
    model = TreeClassifier("small", max_leaves=2).fit(read_table(CASES / "sum_edge.csv"))
    assert "*a" in str(model)
    for a, b in itertools.product(range(20, 33), repeat=2):
        [label] = model.predict({"a": a / 100, "b": b / 100})
        premise = f"if a = {a / 100} and b = {b / 100} then"
        assert model.verify(f"{premise} always {label}")
        assert model.verify(f"{premise} never {label}").prediction == label


def test_a_row_that_only_rounding_puts_past_a_threshold(write):
    """0.1 + 0.2 is more than 0.3 in floats."""
    text = """pyid3_model(3). attribute(a, continuous). attribute(b, continuous).
        target(y, discrete([no, yes])).
        tree(branch(le(sum([1-attr(a), 1-attr(b)]), 0.3), leaf(no, 1), leaf(yes, 1)))."""
    model = load(write("m.pl", text))
    verdict = model.verify("if a <= 0.1 and b <= 0.2 then never yes")
    assert model.predict(verdict.counter_example) == ["yes"]
    assert model.verify("if a <= 0.1 and b < 0.2 then never yes")
    assert model.verify("if a + b <= 0.3 then never yes")
    assert model.verify("more a never makes yes less likely")


def test_a_fraction_of_a_day():
    days = pd.to_datetime(["2024-01-01", "2024-01-05", "2024-01-06", "2024-01-09"])
    model = TreeClassifier().fit(pd.DataFrame({"day": days.date}), list("kkmm"))
    verdict = model.verify("if day < 2024-01-06 then never m")
    assert model.predict(verdict.counter_example) == ["m"]
    assert verdict.holds_with == {"numbers": "whole"}


@pytest.fixture
def constrained(run, write):
    income = np.arange(400) // 10
    is_good = np.random.default_rng(0).random(400) < 0.05 + 0.3 * (income // 10)
    table = pd.DataFrame({"income": income, "y": np.where(is_good, "good", "bad")})
    write("t.csv", table.to_csv(index=False))
    run("learn", "t.csv", "--monotonic", "income=good", "--algorithm", "id3", "-o", "m.pl")
    lines = enumerate(str(load("m.pl")).splitlines(), 1)
    return [number for number, text in lines if ": " in text]


def test_a_leaf_that_is_relabelled_against_a_constraint(constrained, run, tmp_path):
    run("edit", "m.pl", "--relabel", f"{constrained[-1]}=bad", "-o", "against.pl")
    found = json.loads(run("verify", "against.pl", "--json", status=1).stdout)
    low, high = found["counter_example"], found["raised"]
    assert low["income"] < high["income"]
    assert load("against.pl").predict([low, high]).tolist() == ["good", "bad"]
    run("report", "against.pl", "t.csv", "-o", "r.html")
    assert "Refuted:" in (tmp_path / "r.html").read_text()


def test_a_leaf_that_is_relabelled_in_step_with_a_constraint(constrained, run):
    model = load("m.pl")
    [last_bad] = [n for n in constrained if ": bad" in str(model).splitlines()[n - 1]][-1:]
    assert model.edit(relabel={last_bad: "good"}).verify("more income never makes good less likely")


def test_the_smallest_change_to_a_row_with_an_unknown_value(write):
    text = """pyid3_model(3). attribute(income, continuous). attribute(savings, continuous).
        target(y, discrete([no, yes])).
        tree(seen([weights([no-6, yes-6]), if_unknown(branch),
                   unknown_branch(branch(le(attr(savings), 100), leaf(no, 1), leaf(yes, 1)))],
                  branch(le(attr(income), 50), leaf(no, 1),
                         branch(le(attr(savings), 482), leaf(no, 1), leaf(yes, 1)))))."""
    assert load(write("m.pl", text)).what_if({"savings": 7}, "yes").changes == {"savings": 101}


@pytest.mark.parametrize(("wanted", "least"), [("fair", 101), ("good", 501), ("bad", 100)])
def test_an_unknown_number_is_given_the_nearest_value_that_will_do(wanted, least):
    income = [*range(10, 901, 10), *[None] * 20]
    y = [*["bad"] * 10, *["fair"] * 40, *["good"] * 40, *["none"] * 20]
    model = TreeClassifier(unknown_partitioning="branch", unknown_classifying="branch")
    assert model.fit({"income": income}, y).what_if({}, wanted).changes == {"income": least}


def test_a_search_that_spends_its_budget_claims_nothing(run):
    run("learn", "golf", "-o", "m.pl")
    run("learn", "golf", "--algorithm", "dix", "-o", "dix.pl")
    claim = "if humidity < 70 and windy = false then always yes"
    assert "Undecided" in run("verify", "m.pl", claim, "--budget", 2, status=3).stdout
    assert "Undecided" in run("diff", "m.pl", "dix.pl", "--budget", 2, status=3).stdout
    assert "Undecided" in run("regions", "m.pl", "--to", "no", "--budget", 2, status=3).stdout
    model = load("m.pl")
    assert not (verdict := model.verify(claim, budget=2))
    assert (verdict.verdict, verdict.counter_example) == ("undecided", None)
    with pytest.raises(UndecidedError):
        model.disagreements(load("dix.pl"), budget=2)
    with pytest.warns(DataWarning, match="whether there are more"):
        assert model.regions("no", budget=30)


def test_models_that_read_a_column_differently_are_not_called_the_same():
    X, y = {"score": [1, 2, 3, 7, 8, 9]}, list("aaabbb")
    with pytest.raises(UndecidedError, match=r"'-9'. in the column score"):
        TreeClassifier().fit(X, y).disagreements(TreeClassifier(missing={"score": -9}).fit(X, y))
    flags, words = ({"x": [each] * 3 + [other] * 3} for each, other in [(True, False), "yn"])
    with pytest.raises(DataError, match="spell it alike"):
        TreeClassifier().fit(flags, y).disagreements(TreeClassifier().fit(words, y))
