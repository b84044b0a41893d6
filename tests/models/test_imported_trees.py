"""A tree from scikit-learn answers just as it does there."""

import io
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from exports import by_python, by_sqlite
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import seeds

from pyid3 import DataError, TreeClassifier, decide, from_sklearn, load

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning", "ignore:Found unknown")
JOBS = ["cook", "nurse", "it's", "NA", " clerk", "rare"]
ENCODERS = [
    lambda: OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    lambda: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    lambda: OneHotEncoder(
        handle_unknown="infrequent_if_exist", min_frequency=30, drop="first", sparse_output=False
    ),
    lambda: OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, encoded_missing_value=-3
    ),
]


def sample(seed, blank):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 70, 300).astype(float),
            "job": pd.Series(
                rng.choice(JOBS, 300, p=[0.3, 0.3, 0.15, 0.1, 0.1, 0.05]), dtype=object
            ),
            "ratio": rng.normal(size=300) * 10.0 ** rng.integers(-3, 9),
            "zone": rng.integers(4, size=300).astype(float),
            "owner": rng.random(300) < 0.5,
            "spare": rng.random(300),
        }
    )
    for name in "age", "job", "zone":
        X[name] = X[name].mask(rng.random(300) < blank)
    y = (X.age > 40) * 1.0 + (X.job == "nurse") + (X.ratio > 0) + (X.zone == 2) + X.owner
    return X, y + 2 * X.age.isna() + X.job.isna() + rng.normal(0, 0.5, 300)


def learner(seed, y):
    if seed % 3 == 2:
        criterion = ["squared_error", "absolute_error", "poisson"][seed // 3 % 3]
        return DecisionTreeRegressor(criterion=criterion, max_depth=7, random_state=0), y.abs()
    labels = pd.qcut(y, 2 + seed % 3, labels=False) * 10
    weights = "balanced" if seed % 2 else None
    return DecisionTreeClassifier(max_depth=7, class_weight=weights, random_state=0), labels


def on_the_edges(X, tree, names):
    """Rows with each threshold, and with its neighbours in 32 and in 64 bits."""
    for feature, threshold in zip(tree.tree_.feature, tree.tree_.threshold, strict=True):
        if feature >= 0 and names[feature] in ("age", "ratio") and np.isfinite(threshold):
            near = np.float32(threshold)
            singles = [
                float(np.nextafter(near, np.float32(way))) for way in (-np.inf, near, np.inf)
            ]
            middles = [threshold, *singles, *np.convolve(singles, [0.5, 0.5], "valid")]
            values = [np.nextafter(x, way) for x in middles for way in (-np.inf, x, np.inf)]
            yield from (X[:25].assign(**{names[feature]: each}) for each in values)


def check_same(model, peer, rows):
    assert model.predict(rows).tolist() == peer.predict(rows).tolist()
    if hasattr(peer, "classes_"):
        assert model.classes_.tolist() == peer.classes_.tolist()
        assert model.predict_proba(rows) == pytest.approx(peer.predict_proba(rows), abs=1e-12)


@pytest.mark.parametrize("seed", seeds(10, quick=4))
def test_a_pipeline_gives_the_same_answers_on_every_row(seed, tmp_path):
    X, y = sample(seed, 0 if seed % 5 == 0 or seed % 9 == 5 else 0.1)
    tree, y = learner(seed, y)
    parts = (ENCODERS[seed % 4](), ["job", "zone"]), ("drop", [5])
    peer = make_pipeline(make_column_transformer(*parts, remainder="passthrough"), tree).fit(X, y)
    names = [each.partition("__")[2] for each in peer[0].get_feature_names_out()]
    new = sample(seed + 1, 0 if seed % 9 == 5 else 0.3)[0]
    strange = [X[:40].assign(job="pilot"), X[:40].assign(zone=9.0)]
    rows = pd.concat([X, new, *strange, *on_the_edges(new, tree, names)], ignore_index=True)
    from_sklearn(peer).save(tmp_path / "m.pl")
    check_same(from_sklearn(peer), peer, rows)
    check_same(model := load(tmp_path / "m.pl"), peer, rows)
    some = rows.sample(500, random_state=0).assign(owner=lambda each: each.owner * 1)
    assert by_sqlite(model, some) == by_python(model, some) == peer.predict(some).tolist()
    assert not model.disagreements(from_sklearn(peer))
    assert model.verify("spare never changes the prediction")


@pytest.mark.parametrize("seed", seeds(9, quick=3))
def test_so_does_a_tree_alone_on_an_array(seed):
    X, y = sample(seed, 0.1 * (seed % 9 != 5))
    X = X.drop(columns="job")
    tree, y = learner(seed, y)
    tree.fit(X.to_numpy(float), y)
    rows = pd.concat([X, *on_the_edges(X, tree, X.columns)])
    check_same(from_sklearn(tree), tree, rows.to_numpy(float))
    named = from_sklearn(tree, columns=X.columns, target="y")
    assert (
        named.predict(rows[rows.columns[::-1]]).tolist()
        == tree.predict(rows.to_numpy(float)).tolist()
    )


def test_an_imported_tree_reads_as_its_columns_do_and_can_be_edited_and_reported(tmp_path):
    X, _ = sample(0, 0)
    y = np.where((X.job == "nurse") & (X.age > 40), "yes", "no")
    words = make_column_selector(dtype_include=object)
    encoder = make_column_transformer(
        (make_pipeline(OneHotEncoder()), words), ("passthrough", slice("age", "age"))
    )
    peer = make_pipeline(encoder, "passthrough", DecisionTreeClassifier()).fit(X, y)
    model = from_sklearn(peer)
    assert "job = nurse" in str(model)
    assert model.verify("if job != nurse then never yes")
    assert model.verify("never yes").counter_example["job"] == "nurse"
    assert (model.edit(X, y, digits=3).predict(X) == y).all()
    model.report(tmp_path / "r.html", X, y)
    page = (tmp_path / "r.html").read_text()
    assert "imported from a DecisionTreeClassifier" in page
    assert "edited by hand" not in page


def test_a_lone_leaf_and_a_near_tie_are_kept():
    tree = DecisionTreeClassifier().fit([[0], [0]], [False, True], sample_weight=[1, 1 + 1e-9])
    check_same(from_sklearn(tree), tree, [[0], [np.nan]])


def test_floats_of_32_bits_may_be_categories():
    X = pd.DataFrame({"dose": np.array([0.1, 0.2, 0.3] * 5, np.float32)})
    pipeline = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(X, list("pqr") * 5)
    assert from_sklearn(pipeline).predict(X).tolist() == list("pqr") * 5


def test_a_what_if_does_not_guess_which_columns_are_dummies():
    X, y = pd.get_dummies(pd.DataFrame({"job": ["a", "b_b", "c"] * 5})), ["no", "no", "yes"] * 5
    model, row = from_sklearn(DecisionTreeClassifier().fit(X, y)), X.iloc[0].to_dict()
    with pytest.raises(DataError, match=r"job_a, job_b_b, job_c.*edit\(X, y\)"):
        model.what_if(row, "yes")
    assert model.what_if(row, "yes", one_hot=[]).changes == {"job_c": 1}
    assert model.edit(X, y).what_if(row, "yes").changes == {"job_a": 0, "job_c": 1}


def test_anything_else_is_refused_with_the_reason(run, write):
    X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    tree = DecisionTreeClassifier().fit(X, y)
    blanks = pd.DataFrame({"job": ["?", np.nan, "a", "a"]}, dtype=object)
    refused = {
        "not fitted": DecisionTreeClassifier(),
        "many trees": RandomForestClassifier(2).fit(X, y),
        "best_estimator_": GridSearchCV(tree, {}, cv=2).fit(X, y),
        "StandardScaler": make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(X, y),
        "2 targets": DecisionTreeRegressor().fit(X, np.column_stack([y, y])),
        "tells apart": make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(
            blanks, [0, 1, 1, 1]
        ),
        "this is a str": "tree.pkl",
    }
    for words, given in refused.items():
        with pytest.raises(DataError, match=words):
            from_sklearn(given)
    for use in TreeClassifier().fit(X, y).disagreements, load, lambda each: decide(each, [1]):
        with pytest.raises(DataError, match="from_sklearn"):
            use(tree)
    write("tree.pkl", pickle.dumps(tree))
    assert "from_sklearn" in run("verify", "tree.pkl", "never 1", status=2).output


def test_booleans_from_a_file_and_weighted_classes_keep_their_meaning(run):
    X, amounts = sample(0, 0.1)
    X, y = pd.get_dummies(X), amounts > 3.5
    tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced", random_state=0).fit(X, y)
    (model := from_sklearn(tree)).save("m.pl")
    X.to_csv("rows.csv", index=False)
    given = pd.read_csv(io.StringIO(run("predict", "m.pl", "rows.csv").stdout)).prediction
    words = X.astype(dict.fromkeys(X.select_dtypes(bool), str))
    assert given.tolist() == by_python(model, words) == by_sqlite(model, words, dialect="sqlite")
    assert given.tolist() == tree.predict(X).tolist()
    verdict = model.verify("owner never changes the class", data=words)
    assert {verdict.counter_example["owner"], verdict.twin["owner"]} == {0, 1}
    assert verdict.rows_changed == (tree.predict(X.assign(owner=~X.owner)) != given).sum() > 0
    sizes = [float(each) for each in re.findall(r"\(([\d.]+)[/)]", str(model))]
    assert sorted(sizes) == sorted(pd.Series(tree.apply(X)).value_counts())
    assert "missing or missing" not in str(model)


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_keeps_the_weights_of_the_classes(seed, tmp_path):
    X, amounts = sample(seed, 0.1)
    X, y = pd.get_dummies(X), amounts > amounts.quantile(0.8)
    tree = DecisionTreeClassifier(max_depth=4, class_weight={True: 4.3}, random_state=0).fit(X, y)
    from_sklearn(tree).edit(X, y, digits=15).save(tmp_path / "m.pl")
    model = load(tmp_path / "m.pl").edit(X, y, digits=15)
    assert model.predict(X).tolist() == tree.predict(X).tolist()
    assert model.predict_proba(X) == pytest.approx(tree.predict_proba(X))
    model.report(tmp_path / "r.html", X, y)
    assert "by 4.3" in (tmp_path / "r.html").read_text()
