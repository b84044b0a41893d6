import datetime
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from dask.distributed import Client, LocalCluster
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support import CASES, slow

from pyid3 import DataError, DataWarning, RuleListClassifier, TreeClassifier, TreeRegressor, load

X, Y = load_iris(return_X_y=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        TreeClassifier(),
        TreeClassifier("dix"),
        RuleListClassifier(),
        TreeRegressor(),
        slow(TreeClassifier("scorecard")),
        slow(TreeRegressor("scorecard")),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    assert len(check_estimator(estimator)) > 50


def test_score_is_an_option_and_a_method():
    model = clone(TreeClassifier(score="gini")).fit(X, Y)
    assert (
        model.get_params()["score"]
        == pickle.loads(pickle.dumps(model)).get_params()["score"]
        == "gini"
    )
    assert model.score(X, Y) > 0.95


def search(jobs):
    grid = {"treeclassifier__score": ["gain", "gini"], "treeclassifier__max_depth": [1, 3]}
    found = GridSearchCV(make_pipeline(SimpleImputer(), TreeClassifier()), grid, cv=3, n_jobs=jobs)
    return found.fit(X, Y).cv_results_["mean_test_score"].tolist()


@pytest.mark.thorough
def test_worker_processes_give_the_same_results():
    alone = search(1)
    assert alone[0] < 0.7 < 0.9 < alone[-1]
    assert search(2) == alone


@pytest.mark.thorough
def test_a_dask_cluster_gives_the_same_results():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        searched, scores = search(-1), cross_val_score(RuleListClassifier(), X, Y, n_jobs=-1)
        assert any(client.run(lambda: "pyswip" in __import__("sys").modules).values())
    assert searched == search(1)
    assert scores.tolist() == cross_val_score(RuleListClassifier(), X, Y).tolist()


DAYS = [datetime.date(2024, 1, day) for day in (1, 2, 3, 20, 21, 22)]
COLUMNS = {
    "text": (["NA", "NA", "NA", "b", "b", "b"], "c = NA: k"),
    "booleans": ([False] * 3 + [True] * 3, "c = false: k"),
    "integers": ([1, 2, 3, 7, 8, 9], "c <= 5: k"),
    "dates": (DAYS, "c <= 2024-01-11: k"),
    "ISO text": (list(map(str, DAYS)), "c <= 2024-01-11: k"),
    "times": (
        [datetime.datetime(2024, 1, 1, h) for h in (1, 2, 3, 7, 8, 9)],
        "c <= 2024-01-01 05:00:00: k",
    ),
    "digits as text": (["10", "10", "10", "9", "9", "9"], "c = 9: m"),
}
CONTAINERS = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda data: pd.DataFrame(data, dtype=object),
    "pandas nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
    "pandas arrow": lambda data: pl.DataFrame(data).to_pandas(use_pyarrow_extension_array=True),
    "polars": pl.DataFrame,
    "mapping": dict,
    "records": lambda data: [{"c": cell} for cell in data["c"]],
    "numpy": lambda data: np.array(data["c"], dtype=object).reshape(-1, 1),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("kind", COLUMNS)
def test_unencoded_input_with_nulls_is_read_and_never_altered(container, kind):
    cells, first_line = COLUMNS[kind]
    data = CONTAINERS[container]({"c": [*cells, None]})
    before = repr(data)
    model = TreeClassifier("id3", max_depth=1).fit(data, list("kkkmmmm"))
    assert str(model).replace("x0", "c").startswith(f"{first_line} (3.5")
    assert model.predict(data).tolist() == list("kkkmmmm")
    assert repr(data) == before


def test_categories_keep_their_declared_order():
    frame = pd.DataFrame({"c": pd.Categorical(["hi", "lo"], ["lo", "mid", "hi"])})
    lines = str(TreeClassifier("id3").fit(frame, ["k", "m"])).splitlines()
    assert lines == ["c = lo: m (1.0)", "c = mid: k (0.0)", "c = hi: k (1.0)"]


@pytest.mark.parametrize(
    "labels",
    [
        [1, 3],
        ["1", "3"],
        ["10", "9"],
        [True, False],
        [2.0, -1.0],
        ["true", "None"],
        [2**60, 2**60 + 1],
    ],
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_labels_keep_their_type(labels, container, tmp_path):
    model = TreeClassifier("id3").fit([[0], [1]], container(labels))
    model.save(tmp_path / "m.pl")
    for each in model, load(tmp_path / "m.pl"):
        assert repr(each.predict([[0], [1]]).tolist()) == repr(labels)
        assert each.classes_.tolist() == sorted(labels)
        assert each.classes_[each.predict_proba([[0]]).argmax()] == labels[0]


def test_a_class_weight_for_1_is_for_true():
    X, y = [[0]] * 10, [True] * 2 + [False] * 8
    assert TreeClassifier(class_weight={0: 1, 1: 10}).fit(X, y).predict([[0]]).tolist() == [True]


def test_rows_without_a_label_are_left_out():
    model = TreeClassifier("id3").fit([[0], [1], [2]], ["k", None, "m"])
    assert model.notes_ == ["left out 1 row with no 'class'"]
    assert model.classes_.tolist() == ["k", "m"]


def test_columns_match_by_name_and_ignored_ones_keep_their_place(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3, 4], "a": list("ppqq"), "b": list("uvuv")})
    TreeClassifier("id3", ignore="id").fit(frame, list("kkmm")).save(tmp_path / "m.pl")
    model = load(tmp_path / "m.pl")
    assert model.feature_importances_.tolist() == [0, 1, 0]
    assert (
        model.predict(frame[["b", "a"]]).tolist()
        == model.predict(frame.to_numpy()).tolist()
        == list("kkmm")
    )
    with pytest.raises(DataError, match="needs a column 'a'"):
        model.predict(frame[["b"]])
    with pytest.warns(DataWarning, match="never seen in training: 'z'"):
        model.predict([{"a": "z"}])


def test_a_loaded_model_is_fitted_again_as_it_was(tmp_path):
    y = ["no", "yes", "yes", "no"] * 10
    X = pd.DataFrame({"leak": y, "zone": [1, 2, 3, 4] * 10, "x": [-9, 1, 2, 3, 4] * 8})
    model = TreeClassifier(ignore="leak", nominal="zone", missing={"x": -9}).fit(X, y)
    model.save(tmp_path / "m.pl")
    assert load(tmp_path / "m.pl").fit(X, y).model_.file_text() == model.model_.file_text()


@pytest.mark.parametrize("data", ["golf", CASES / "tie.csv"], ids=["terms", "csv"])
def test_the_command_line_imports_no_heavy_library(data):
    heavy = {"sklearn", "scipy", "pandas", "pyarrow", "narwhals", "joblib", "webbrowser"}
    source = (
        "import sys; from pyid3.apps.cli import main;"
        f"main(['learn', '{data}'], standalone_mode=False);"
        f"print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True).endswith("set()\n")
