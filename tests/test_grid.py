"""Each kind of model and of test, by each operation, does what the manual's table says."""

import re
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from support import ROOT, slow

from pyid3 import (
    DataError,
    RuleListClassifier,
    TreeClassifier,
    TreeRegressor,
    load,
    load_prolog,
    read_table,
)

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

OWN_TESTS = """
:- module(grid_tests, []).
:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:criterion_wording/5,
             pyid3:criterion_form/2, pyid3:proposed_test/4.
pyid3:criterion_operands(middling(X), numeric, [X]).
pyid3:criterion_operands(even(X), numeric, [X]).
pyid3:criterion_holds(middling(_), [X]) :- 5 =< X, X =< 14.
pyid3:criterion_holds(even(_), [X]) :- truncate(X) mod 2 =:= 0.
pyid3:criterion_wording(middling(X), _, X, ["is middling"], ["is not middling"]).
pyid3:criterion_wording(even(X), _, X, ["is even"], ["is not even"]).
pyid3:criterion_form(middling(X), [ge(X, cts(5)), le(X, cts(14))]).
pyid3:proposed_test(middling, _, _, middling(attr(1))).
pyid3:proposed_test(even, _, _, even(attr(1))).
"""
BACKGROUND = "background_test(threefold(attr(a))). threefold(A) :- A mod 3 =:= 0."
X = pd.DataFrame(np.random.default_rng(0).integers(20, size=(120, 2)), columns=["a", "b"])
MODELS = {
    "A tree": TreeClassifier,
    "A tree for numbers": TreeRegressor,
    "A rule list": RuleListClassifier,
    "A scorecard": partial(TreeClassifier, "scorecard"),
}
# The rows of class k, the options that find such a test, and how the model then prints it.
TESTS = {
    "A test of one column": (X.a > 9, {}, r"a (<=|>) 9"),
    "A comparison of two columns": (X.a < X.b, {"pairs": True}, r"a (<|>=) b"),
    "A sum of columns": (X.a + X.b > 19, {"algorithm": "small", "max_leaves": 2}, r"[ab] \+ "),
    "A test on related rows": (X.b > 9, {}, r"orders"),
    "A test from background knowledge": (X.a % 3 == 0, {}, r"threefold"),
    "Your own test, with a form": (X.a.between(5, 14), {"tests": "middling"}, r"middling"),
    "Your own test, with no form": (X.a % 2 == 0, {"tests": "even"}, r"even"),
}


def manual():
    """Each line of the table by its heading, as a dict by the headings of the columns."""
    text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", (ROOT / "docs/reference/support.md").read_text())
    lines = [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("| ")]
    [_, *columns], *rows = ([cell.strip() for cell in line] for line in lines)
    return {name: dict(zip(columns, cells, strict=True)) for name, *cells in rows}


GRID = manual()


class Case:
    """A model that is right about all its rows, and a check of each operation on it."""

    def __init__(self, kind, test, folder):
        is_k, options, printed = TESTS[test]
        self.k, self.m = (7.5, 2.5) if "numbers" in kind else "km"
        self.y, self.folder, self.loading = np.where(is_k, self.k, self.m), folder, {}
        self.rows, self.first = X, X.iloc[0].to_dict()
        if "background" in test:
            (folder / "knowledge.pl").write_text(BACKGROUND)
            self.loading = {"background": folder / "knowledge.pl"}
        self.model = MODELS[kind](**options, **self.loading)
        if "related" in test:
            people = pd.DataFrame({"id": X.index, "y": self.y})
            self.rows = {"people": people, "orders": pd.DataFrame({"person": X.index, "b": X.b})}
            self.first = {"orders": [{"b": X.b[0]}]}
            self.model.fit(read_table(self.rows, table="people", links="orders.person=people.id"))
        else:
            self.model.fit(X, self.y)
        assert re.search(printed, str(self.model)), str(self.model)

    def predict(self):
        assert (self.model.predict(self.rows) == self.y).all()

    def save(self):
        self.model.save(self.folder / "m.pl")
        assert (load(self.folder / "m.pl", **self.loading).predict(self.rows) == self.y).all()

    def why(self):
        assert self.model.why(self.first).prediction == self.y[0]

    def what_if(self):
        wanted = self.m if self.y[0] == self.k else self.k
        changes = self.model.what_if(self.first, wanted).changes
        assert self.model.predict(self.first | changes) == [wanted]

    def verify(self):
        assert self.model.predict(self.model.verify(f"never {self.k}").counter_example) == [self.k]

    def sql(self):
        assert repr(self.k) in self.model.export("sql", dialect="sqlite")

    def python(self):
        exec(self.model.export("python"), exported := {})
        assert exported["predict"](self.first) == self.y[0]

    def prolog(self):
        assert "classif" in self.model.export("prolog")

    def picture(self):
        assert self.model.export("dot").startswith("digraph")

    def edit(self):
        assert len(set(self.model.edit(collapse=0).predict(self.rows))) == 1

    def report(self):
        self.model.report(self.folder / "r.html", self.rows, self.y)
        assert re.search(r"100\.0%|1\.000", (self.folder / "r.html").read_text())


@pytest.fixture(scope="module")
def case_of(tmp_path_factory):
    (path := tmp_path_factory.mktemp("own") / "grid_tests.pl").write_text(OWN_TESTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYID3_LOAD", "")  # so that later processes do not load it
        load_prolog(path)
    return cache(lambda kind, test: Case(kind, test, tmp_path_factory.mktemp("grid")))


def test_the_table_has_a_line_for_each_kind():
    assert list(GRID) == [*MODELS, *TESTS]


@pytest.mark.parametrize(
    "operation",
    [slow(each) if each == "report" else each for each in GRID["A tree"] if each != "Reason"],
)
@pytest.mark.parametrize(
    ("kind", "test"),
    [(k, t) for k in MODELS for t in TESTS if k != "A scorecard" or not re.search("sum|own", t)],
)
def test_it_works_or_is_refused_with_its_reason(kind, test, operation, case_of):
    check = getattr(case_of(kind, test), operation.lower().replace("-", "_"))
    if reasons := [GRID[name]["Reason"] for name in (kind, test) if GRID[name][operation] != "yes"]:
        with pytest.raises(DataError, match="|".join(reasons)):
            check()
    else:
        check()
