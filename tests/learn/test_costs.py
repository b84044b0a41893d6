"""Costs, class weights and weight columns, against arithmetic done here."""

import itertools
import json
import math
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from support import CASES, grown, induced, one, random_frame, random_table, swipl

from pyid3 import DataError, DataWarning, RuleListClassifier, Term, TreeClassifier, load

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


def random_costs(seed, labels):
    rng = random.Random(seed)
    costs = {label: rng.choice([0.5, 1, 4, 10]) for label in labels}
    return costs | {tuple(rng.sample(list(labels), 2)): rng.choice([2, 25])}


def matrix(costs, classes):
    def cost(actual, predicted):
        return 0 if actual == predicted else costs.get((actual, predicted), costs.get(actual, 1))

    return np.array([[cost(actual, predicted) for predicted in classes] for actual in classes])


def rare_frame(rows=1500, seed=0):
    """The risk is 1% below 60, 7% up to 85 and 30% above, so it is never the likelier class."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": rng.integers(0, 100, rows), "noise": rng.normal(size=rows)})
    risk = np.select([X.debt < 60, X.debt < 85], [0.01, 0.07], 0.3)
    return X, np.where(rng.random(rows) < risk, "bad", "good")


@pytest.mark.parametrize("seed", range(24))
def test_every_row_gets_the_cheapest_class(seed):
    X, y = random_frame(seed, rows=90, classes=2 + seed % 2, unknown=0.15)
    costs = random_costs(seed, sorted(set(y)))
    estimator = RuleListClassifier if seed % 4 == 3 else TreeClassifier
    options = [{}, {"prune": "error"}, {"algorithm": "dix", "max_depth": 3}][seed % 3]
    model = estimator(costs=costs, **options).fit(X, y)
    expected_costs = model.predict_proba(X) @ matrix(costs, model.classes_)
    chosen = expected_costs[np.arange(len(X)), np.searchsorted(model.classes_, model.predict(X))]
    assert chosen == pytest.approx(expected_costs.min(axis=1), abs=1e-5)
    for row, label in zip(X.to_dict("records")[:6], model.predict(X), strict=False):
        assert model.why(row).prediction == label


@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_probabilities_are_those_of_the_data(estimator):
    X, y = rare_frame()
    model = estimator("c45", costs={"bad": 10}).fit(X, y)
    observed = pd.Series(y == "bad").groupby(model.apply(X)).transform("mean")
    assert model.predict_proba(X)[:, 0] == pytest.approx(observed.to_numpy())
    assert model.predict([[30, 0], [95, 0]]).tolist() == ["good", "bad"]


def test_a_test_that_changes_no_decision_is_kept_for_its_probabilities():
    X, y = rare_frame()
    model = TreeClassifier(costs={"bad": 6}).fit(X, y)
    low, middle, high = model.predict_proba([[30, 0], [70, 0], [95, 0]])[:, 0]
    assert low < 0.03 < middle < 1 / 7 < high
    assert model.get_n_leaves() <= 4


@pytest.mark.parametrize("seed", range(10))
def test_the_root_lowers_the_staked_entropy_most(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 12, (60, 3)), rng.random(60) < 0.25
    stakes = np.where(y, 7.0, 1.0)

    def information(rows):
        parts = [stakes[rows & (y == label)].sum() for label in (False, True)]
        return -sum(part * math.log(part / sum(parts)) for part in parts if part)

    def left_by(rows):
        return information(rows) + information(~rows)

    best = min(left_by(X[:, n] <= cut) for n in range(3) for cut in range(11))
    model = TreeClassifier("id3", costs={True: 7}, max_depth=1).fit(X, y)
    assert left_by(model.apply(X) == 1) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(30))
def test_tuned_and_plain_and_prolog_agree(seed):
    table = random_table(seed, rows=45)
    costs = [Term("-", label, 1 + 4 * n) for n, label in enumerate(table.target.levels)]
    options = {
        "costs": costs,
        "algorithm": ["c45", "id3", "dix"][seed % 3],
        "score": ["gain", "gini", "gain_ratio", "joint_entropy", "gain"][seed % 5],
        "prune": ["none", "error", "pessimistic", "likelihood"][seed % 4],
    }
    assert grown(table, **options) == induced(table, method="plain", **options)


@pytest.mark.parametrize("prune", ["likelihood", "error", "pessimistic", "reduced"])
def test_the_currency_changes_nothing(prune):
    X, y = rare_frame(600)
    first, second = (
        TreeClassifier(costs={"bad": 8 * unit, "good": unit}, prune=prune).fit(X, y)
        for unit in (1, 2**-20)
    )
    assert str(first) == str(second)
    assert "bad (" in str(first)


def test_class_weight_is_costs():
    X, y = rare_frame()
    assert str(TreeClassifier(class_weight={"bad": 10}).fit(X, y)) == str(
        TreeClassifier(costs={("bad", "good"): 10}).fit(X, y)
    )
    by_hand = {label: len(y) / (2 * (y == label).sum()) for label in ("bad", "good")}
    balanced = TreeClassifier(class_weight="balanced").fit(X, y)
    assert str(balanced) == str(TreeClassifier(costs=by_hand).fit(X, y))
    with pytest.raises(DataError, match="only one of them"):
        TreeClassifier(class_weight="balanced", costs={"bad": 2}).fit(X, y)


def subtrees(tree):
    """Every way to cut `tree` back, as the weights of its leaves."""
    (weights, *_), node = tree.args
    yield [[each.args[1] for each in weights.args[0]]]
    if node.name == "branch":
        for parts in itertools.product(*map(subtrees, node.args[1:])):
            yield [leaf for part in parts for leaf in part]


def bits(leaves):
    return -sum(w * math.log2(w / sum(leaf)) for leaf in leaves for w in leaf)


@pytest.mark.parametrize("seed", range(12))
def test_pruning_finds_the_best_subtree(seed):
    table, shape = random_table(seed, rows=90, unknown=0), {"algorithm": "dix", "max_depth": 4}
    every, most = list(subtrees(grown(table, **shape))), 2 + seed % 5
    *_, kept = subtrees(grown(table, max_leaves=most, **shape))
    assert len(kept) <= most
    assert bits(kept) == pytest.approx(min(bits(each) for each in every if len(each) <= most))

    def prices(tree):
        """That of every way to cut `tree` back, the whole of it last."""
        [leaf], node = next(subtrees(tree)), tree.args[1]
        yield bits([leaf]) + 0.55 * math.log2(90) + 0.35 * math.log2(len(table.columns))
        if node.name == "branch":
            for parts in itertools.product(*map(prices, node.args[1:])):
                yield sum(parts) + 0.7 * (len(leaf) - 2)

    *_, kept = prices(grown(table, prune="likelihood", **shape))
    assert kept == pytest.approx(min(prices(grown(table, **shape))))


def test_costs_alone_keep_a_tree_small():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 200, (6000, 1))
    assert TreeClassifier(costs={1: 3}).fit(X, X[:, 0] // 4 % 2).get_n_leaves() <= 30


def test_a_class_that_is_never_predicted_gets_a_note(write, run):
    X, y = rare_frame()
    with pytest.warns(DataWarning, match="never predicts 'bad'.*costs={'bad': 10}"):
        TreeClassifier().fit(X, y)
    data = write("t.csv", X.assign(risk=y).to_csv(index=False))
    assert "--cost bad=10" in run("learn", data).stderr
    assert "raise its --cost" in run("learn", data, "--cost", "bad=1.1").stderr
    assert "never" not in run("learn", data, "--cost", "bad=10").stderr


@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_saving_and_loading(estimator, tmp_path):
    X, y = rare_frame()
    X, y = X.mask(np.arange(len(X))[:, None] % 7 == [0, 1]), y == "bad"
    options = {"costs": {True: 12.5, (False, True): 1}}
    options |= {"monotonic": {"debt": True}} if estimator is TreeClassifier else {}
    model = estimator(**options).fit(X, y)
    model.save(path := tmp_path / "m.pl")
    assert path.read_text().startswith("pyid3_model(3).")
    swipl(f"use_module(library(pyid3)), load_model('{path}', M), save_model('{path}', M)")
    for copy in load(path), pickle.loads(pickle.dumps(model)):
        assert options.items() <= copy.get_params().items()
        assert (copy.predict(X) == model.predict(X)).all()
        assert (copy.predict_proba(X) == model.predict_proba(X)).all()
        assert copy.model_.spreads == model.model_.spreads != ()
        assert str(copy.fit(X, y)) == str(model)


def test_a_stored_model_with_costs_pools_and_edits():
    model = load(CASES / "format_2_decisions.pl")
    rows = [[10, "rent"], [10, "own"], [50, "own"], [90, "own"], [None, "own"]]
    assert model.predict(rows).tolist() == ["good", "good", "bad", "bad", "bad"]
    assert model.predict_proba(rows)[:, 0] == pytest.approx([0.05, 0.05, 0.05, 0.5, 0.14])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cost", "yes=-1"], "the cost of missing yes cannot be -1"),
        (["--cost", "yes="], "the cost of missing yes is missing"),
        (["--cost", "yes=nan"], "is missing"),
        (["--cost", "yes=inf"], "cannot be"),
        (["--cost", "yes:no=lots"], "predicting no for yes cannot be lots"),
        (["--cost", "yes"], "expected a cost such as yes=10"),
        (["--cost", "yes=0", "--cost", "no=0"], "it costs nothing to predict"),
        (["--cost", "yess=2"], "no class yess; did you mean yes?"),
        (["--cost", "yes:maybe=2"], "no class maybe"),
        (["--cost", "yes:yes=2"], "is no mistake"),
        (["--cost", "yes=2", "--cost", "yes=3"], "given twice"),
        (["--cost", "yes=2", "--trace"], "cannot be shown with costs"),
        (["--monotonic", "outlook=yes"], "the values of outlook have no order"),
        (["--monotonic", "humidity=maybe"], "no class maybe"),
        (["--monotonic", "humidty=no"], "did you mean humidity?"),
        (["--monotonic", "humidity"], "expected COLUMN=CLASS"),
        (["--monotonic", "humidity=no", "--unknown-classifying", "halt"], "cannot be kept"),
        (["--weight", "outlook"], "the weight in 'outlook' is 'sunny'"),
        (["--weight", "wieght"], "no column 'wieght'"),
    ],
)
def test_each_slip_gets_one_message(flags, message, run):
    result = run("learn", "golf", *flags, status=2)
    [problem] = [line for line in result.stderr.splitlines() if not line.startswith("note:")]
    assert message in problem


def test_classes_with_signs_in_their_names(write, run):
    data = write("t.csv", "x,y\n" + "1,a:b\n1,c=d\n1,c=d\n")
    assert ": a:b" in run("learn", data, "--cost", "a:b=5").stdout
    assert ": a:b" in run("learn", data, "--cost", "a:b:c=d=5").stdout
    assert ": c=d" in run("learn", data, "--cost", "c=d=5").stdout


@pytest.mark.parametrize("last", ["y", "n"])
def test_a_weight_column_is_repeated_rows(last, write, run):
    X, y = random_frame(3, rows=45, unknown=0)
    frame = X.assign(n=np.arange(45) % 4, y=y)
    frame[last] = frame.pop(last)
    weighted = write("w.csv", frame.to_csv(index=False))
    repeated = write(
        "r.csv", frame.loc[frame.index.repeat(frame.n)].drop(columns="n").to_csv(index=False)
    )
    printed = run("learn", weighted, "--weight", "n").stdout, run("learn", repeated).stdout
    assert printed[0].splitlines()[:-1] == printed[1].splitlines()[:-1]
    run("learn", repeated, "-o", "m.pl")
    first, second = (
        json.loads(run("evaluate", *given, "--model", "m.pl", "--json").stdout)
        for given in ([weighted, "--weight", "n"], [repeated])
    )
    assert (first["auc"], first["confusion"]) == (pytest.approx(second["auc"]), second["confusion"])


def test_costs_at_the_prolog_prompt():
    goal = """examples(member(_X-_Y, [a-no, a-no, a-no, a-yes]), [x = _X, y = _Y], _D),
        induce(_D, _T, [costs([yes:no = 5])]), decide(_T, [_], Class, Certainty),
        cross_validate(_D, _R, [costs([yes = 5])]), memberchk(cost(Cost), _R)"""
    assert one(goal) == {"Class": "yes", "Certainty": 0.25, "Cost": (3 * 1 + 5) / 4}
