"""What is added in one file is then handled everywhere."""

import itertools
import os
import random
import re

import pandas as pd
import pytest
from exports import by_python, by_sqlite, check_in_prolog
from support import ROOT, TESTS, bare, grown, induced, one, random_table, swipl, table_of

import pyid3
from pyid3 import DataError, RuleListClassifier, Term, TreeClassifier, query, read_table
from pyid3.options import OPTIONS

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
ADDITIONS = TESTS / "learn" / "additions.pl"
MANUAL = (ROOT / "docs/how-to/extend.md").read_text()
EXAMPLES = dict(re.findall(r"^```\w+ file=(\S+)\n(.*?)^```$", MANUAL, re.M | re.S))


@pytest.fixture(scope="module", autouse=True)
def additions(tmp_path_factory):
    """The worked examples of the manual, and the others. Later tests run without them."""
    folder, paths = tmp_path_factory.mktemp("additions"), [ADDITIONS]
    for name in "error_rate.pl", "interval.pl":
        paths.append(folder / name)
        paths[-1].write_text(EXAMPLES[name])
    for path in paths:
        pyid3.load_prolog(path)
    yield
    del os.environ["PYID3_LOAD"]
    for path in paths:
        query(Term("unload_file", str(path)))


def test_python_reads_the_options_that_prolog_declares():
    declared = query("learning_option(Name, _Type, _, Help), functor(_Type, Type, _)")
    assert [(each["Name"], each["Type"]) for each in declared] == [o[:2] for o in OPTIONS]
    assert all(o.help.startswith(each["Help"]) for o, each in zip(OPTIONS, declared, strict=True))
    known = {*TreeClassifier().get_params(), *pyid3.TreeRegressor().get_params()}
    assert {o.name for o in OPTIONS} - known == {"pruning_set"}


def test_an_option_that_the_tuned_search_does_not_know_runs_plain():
    goal = """use_module(library(pyid3)), dynamic(pyid3_options:learning_option/4),
        assertz(pyid3_options:learning_option(novel, boolean, unset, '')),
        forall(member(Options, [[], [novel(true)]]),
               ( pyid3_settings:options_settings(Options, Settings),
                 ( pyid3_job:is_tuned(Settings) -> writeln(tuned) ; writeln(plain) ) ))"""
    assert swipl(goal).split() == ["tuned", "plain"]


@pytest.mark.parametrize("seed", range(25))
def test_a_users_own_gini_is_gini(seed):
    table = random_table(seed)
    options = {"algorithm": ["c45", "id3", "dix"][seed % 3]}
    expected = grown(table, score="gini", **options)
    assert grown(table, score="additions:own_gini", **options) == expected
    assert induced(table, score=Term(":", "additions", "own_gini"), **options) == expected


def test_a_new_score_is_not_taken_for_entropy(run, write):
    # x lowers the errors from 5 to 4. z lowers entropy more, but leaves 5 errors.
    columns = {"x": "aaaaa" + "b" * 11, "z": "ccccc" + "cc" + "ccc" + "d" * 6}
    table = table_of({**{k: list(v) for k, v in columns.items()}, "y": list("pppnnppnnnnnnnnn")})
    for method in "tuned", "plain":
        options = {"algorithm": "id3", "method": method}
        assert pyid3.best_criterion(table, **options).args[0] == Term("attr", 2)
        assert pyid3.best_criterion(table, score="error_rate", **options).args[0] == Term("attr", 1)
    path = write("t.csv", pd.DataFrame(table.to_dict()).to_csv(index=False))
    assert run("learn", path, "--algorithm=id3", "--score=error_rate").stdout.startswith("x = a")


@pytest.mark.parametrize(
    ("score", "message"),
    [
        ("additions:failing", r"for the weights \[.*\] it failed"),
        ("additions:wordy", "it gave high"),
        ("additions:dividing", "it gave evaluation_error"),
        ("additions:absent", "must be MODULE:NAME for a predicate"),
        ("system:shell", "must be MODULE:NAME for a predicate"),
        ("misruled", "the rule gain_ratio; .* gain, ratio or joint"),
        ("ginni", "must be one of gain, gain_ratio, gini"),
    ],
)
def test_a_bad_score_is_named(score, message):
    with pytest.raises(DataError, match=message):
        TreeClassifier(score=score).fit(read_table("golf"))


@pytest.mark.parametrize("method", ["plain", "tuned"])
@pytest.mark.parametrize(
    ("blank", "text"), [("n", "n (8.0)|y (4.0)"), ("y", "n (4.0)|y (8.0)")], ids=["low", "high"]
)
def test_a_test_may_learn_its_way_for_unknown_values(method, blank, text):
    rows, classes = {"a": [*range(8), *[None] * 4]}, list("nnnnyyyy" + blank * 4)
    model = TreeClassifier(tests="either_way", method=method, score="gain").fit(rows, classes)
    assert "|".join(line.partition(": ")[2] for line in str(model).splitlines()) == text
    assert model.predict(rows).tolist() == classes
    assert model.predict_proba(rows).max(axis=1).tolist() == [1] * 12


def in_a_band(seed, rows=40):
    rng = random.Random(seed)
    frame = pd.DataFrame(
        {name: [rng.choice([*range(9), None]) for _ in range(rows)] for name in "ab"}, dtype=float
    )
    wanted = frame.a.between(3, 5) ^ (frame.b > 6)
    return frame, ["yes" if each != (rng.random() < 0.05) else "no" for each in wanted]


@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
@pytest.mark.parametrize("seed", range(4))
def test_a_new_kind_of_test_takes_every_route(estimator, seed, tmp_path):
    model = estimator("id3", tests="interval").fit(*in_a_band(seed))
    assert " to " in str(model)
    assert str(estimator("id3", tests="interval", method="plain").fit(*in_a_band(seed))) == str(
        model
    )
    points = [n / 2 for n in range(-1, 18)] + [None]
    frame = pd.DataFrame(itertools.product(points, points), columns=["a", "b"])
    expected = model.predict(frame).tolist()
    model.save(tmp_path / "saved.pl")
    assert (tmp_path / "saved.pl").read_text().startswith("pyid3_model(3).")
    assert pyid3.load(tmp_path / "saved.pl").predict(frame).tolist() == expected
    assert by_sqlite(model, frame) == by_python(model, frame) == expected
    check_in_prolog(model, frame, expected, tmp_path)


def test_a_new_kind_of_test_is_reasoned_about():
    model = TreeClassifier(tests=["interval"]).fit({"a": range(12)}, list("nnnnyyyynnnn"))
    assert str(model) == "a from 4 to 7: y (4.0)\na outside 4 to 7: n (8.0)"
    assert model.verify("if a > 7 then the class is never y")
    assert not model.verify("if a >= 7 then the class is never y")
    assert model.what_if({"a": 10}, "y").changes == {"a": 7}


def test_a_kind_without_a_form_is_saved_but_not_exported(tmp_path):
    rows = pd.DataFrame(itertools.product(range(12), ["red", "blue"]), columns=["n", "colour"])
    wanted = (rows.n % 3 == 0) & (rows.colour == "red")
    TreeClassifier(tests="both").fit(rows, wanted).save(tmp_path / "m.pl")
    model = pyid3.load(tmp_path / "m.pl")
    assert model.predict(rows).tolist() == wanted.tolist()
    assert model.why({"n": 30, "colour": "red"}).conditions == ["n in steps of 3, colour red"]
    with pytest.raises(DataError, match="both/4 cannot be exported"):
        model.export("sql")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("right", "slip", "message"),
    [
        ("le(Low, X)", "le(Low - 1, X)", "no arithmetic"),
        ("le(Low, X)", "le(Low, sum([1-X, 2-X]))", "no arithmetic"),
        ("le(Low, X)", "atleast(X, Low)", "must list only eq"),
        ("le(X, High)", "lt(X, High)", "disagree on [cts(40), cts(25)]"),
        ("pyid3:criterion_holds(", "criterion_holds(", "no clause of pyid3:criterion_holds/2"),
        ("pyid3:criterion_wording(", "wording(", "no clause of pyid3:criterion_wording/5"),
        ("pyid3:criterion_operands(", "operands(", "pyid3:criterion_operands/3"),
        ("pyid3:proposed_test(", "proposed(", "pyid3:proposed_test/4"),
        ("cts(Low), cts(High)", "Low, High", "read attr(N), cts(Number)"),
        (", numeric,", ", number,", "must take numeric or any"),
    ],
)
def test_a_slip_in_a_kind_of_test_is_named(right, slip, message, write):
    code, table = (EXAMPLES[name] for name in ("interval.pl", "baths.csv"))
    assert code.count(right) == 1
    module = write("interval.pl", code.replace(right, slip))
    goal = f"""use_module(library(pyid3)), use_module('{module}'),
        load_examples('{write("baths.csv", table)}', Data),
        catch(induce(Data, _, [tests([interval])]), Error, true),
        message_to_string(Error, Text), write(Text)"""
    assert message in swipl(goal)


@pytest.mark.parametrize("flag", ["--load", "--background"])
def test_a_model_never_replaces_the_users_code(run, write, flag):
    path = write("mine.pl", "background_test(is_wet(attr(outlook))). is_wet(rain).")
    assert "is the file being read" in run("learn", "golf", flag, path, "-o", path, status=2).stderr
    assert path.read_text().startswith("background_test")


@pytest.mark.parametrize("seed", range(15))
def test_a_strategy_orders_admits_and_stops(seed):
    table = random_table(seed, rows=60, unknown=0)
    tree = grown(table, algorithm="thrifty")
    assert tree == induced(table, algorithm="thrifty", method="plain")
    assert 2 <= one("tree_size(Tree, Leaves, _)", Tree=tree)["Leaves"] <= 4
    assert "attr(1)" not in str(bare(tree))
    inner = "sub_term(seen(_F, branch(_, _, _)), Tree), memberchk(weights(Weights), _F)"
    assert all(sum(w.args[1] for w in each["Weights"]) >= 5 for each in query(inner, Tree=tree))


def test_a_kind_of_model_is_loaded_asked_and_saved(run, write):
    path = write(
        "contrary.pl",
        "pyid3_model(1). attribute(x, continuous). target(y, discrete([no, yes])).\n"
        "contrary(branch(le(attr(x), 4), leaf(yes, 0.9), leaf(no, 1.0))).\n",
    )
    assert run("predict", path, write("t.csv", "x\n1\n7\n")).stdout.split()[1:] == [
        "1,no,0.9",
        "7,yes,1.0",
    ]
    again = str(path.with_name("again.pl"))
    goal = "load_model(A, _M), save_model(B, _M), load_model(B, _M), _M = model(_, _, _Body), "
    assert one(goal + "decide(_Body, [cts(1)], Class)", A=str(path), B=again) == {"Class": "no"}
