"""What the cells of frames, arrays and records mean. `test_routes.py` holds the routes together."""

import datetime as dt
import math
import random
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from support import CASES, induced, one, table_of

from pyid3 import DataError, DataWarning, TreeClassifier, load, read_table
from pyid3.data.frames import series_column
from pyid3.data.meaning import plain, readings

SIZES = ["XS", "S", "M", "L", "XL", "XXL"]


def exported(model):
    module = {}
    exec(model.export("python"), module)
    return module["predict"]


def test_a_float32_means_the_decimal_that_it_prints_as():
    X, y = load_iris(return_X_y=True)
    model = TreeClassifier().fit(X, y)
    narrow = X.astype(np.float32)
    for each in narrow, list(narrow), pd.DataFrame(narrow), pl.DataFrame(narrow).to_numpy():
        assert (model.predict(each) == model.predict(X)).all()
    assert str(TreeClassifier().fit(narrow, y)) == str(model)
    alarms = TreeClassifier().fit(read_table(CASES / "float32_threshold.csv"))
    assert alarms.predict({"level": np.float32(0.1)}).tolist() == ["off"]
    assert exported(alarms)({"level": np.float32(0.1)}) == alarms.why([np.float32(0.1)]).prediction


@pytest.mark.parametrize("dtype", ["f2", "f4", "m8[ns]", "m8[us]", "m8[s]", "M8[ns]", "M8[D]"])
def test_a_whole_column_means_what_each_of_its_cells_does(dtype):
    rng = np.random.default_rng(0)
    if dtype[0] == "f":
        cells = np.frombuffer(rng.bytes(8000), dtype)
    else:
        most = {"ns": 62, "us": 52, "s": 38, "D": 19}[dtype[3:-1]]
        cells = (rng.integers(-(2**most), 2**most, 2000) >> rng.integers(0, most, 2000)).astype(
            dtype
        )
    kind = {"f": "continuous", "m": "duration", "M": "datetime"}[dtype[0]]
    one_by_one = [readings(plain(cell), kind)[0] for cell in cells]
    np.testing.assert_array_equal(series_column("c", cells).numbers(), one_by_one)


def test_named_columns_of_any_container_are_matched_by_name():
    columns = {"a": [1, 1, 9, 9], "b": [9, 9, 1, 1]}
    swapped = dict(reversed(columns.items()))
    containers = [
        pa.table,
        pa.record_batch,
        lambda data: pd.DataFrame(data).to_records(index=False),
        lambda data: list(pd.DataFrame(data).itertuples(index=False)),
    ]
    for container in containers:
        model = TreeClassifier().fit(container(columns), list("kkmm"))
        assert model.feature_names_in_.tolist() == ["a", "b"]
        assert model.predict(container(swapped)).tolist() == list("kkmm")


def test_a_lone_record_is_one_row():
    model = TreeClassifier().fit({"job": ["none", "none", "cook", "cook"]}, list("nnyy"))
    assert model.predict({"job": "none"}).tolist() == ["n"]
    assert model.predict_proba({"job": None}).tolist() == [[0.5, 0.5]]
    with pytest.raises(DataError, match="'job' has one value, where others have a column"):
        model.predict({"job": "none", "age": [1, 2, 3, 4]})


def test_long_codes_stay_apart():
    codes = [2**60, 2**60 + 1] * 2
    model = TreeClassifier(nominal="card").fit(pd.DataFrame({"card": codes}), list("kmkm"))
    assert str(model) == f"card = {2**60}: k (2.0)\ncard = {2**60 + 1}: m (2.0)"
    assert exported(model)({"card": 2**60 + 1}) == model.why({"card": 2**60 + 1}).prediction == "m"
    assert str(TreeClassifier().fit(pd.DataFrame({"card": codes}), list("kmkm"))) == str(model)


def test_infinity_is_beyond_every_threshold(run, write):
    learned = run("learn", CASES / "infinite_ratio.csv", "-o", "m.pl").stdout
    assert learned.startswith("ratio <= 0.6: low (6.0)\nratio > 0.6: high (4.0)")
    words, labels = ["inf", "-inf", "Infinity", "1e999"], ["high", "low", "high", "high"]
    lines = run("predict", "m.pl", write("new.csv", "\n".join(["ratio", *words]))).stdout.split()
    assert [line.split(",")[1] for line in lines[1:]] == labels
    model = load("m.pl")
    assert model.predict([[float(word)] for word in words]).tolist() == labels
    assert [exported(model)({"ratio": word}) for word in words] == labels
    assert '"ratio": "inf"' in run("why", "m.pl", "ratio=inf", "--json").stdout
    assert run("verify", "m.pl", "if ratio = inf then always high").stdout.startswith("Proved for")
    path = str(CASES / "infinite_ratio.csv")
    assert one("load_examples(File, _D), induce(_D, Tree)", File=path)["Tree"] == model.tree_


@pytest.mark.parametrize("algorithm", ["c45", "id3", "dix", "auto"])
def test_a_cut_beside_infinity_is_finite(algorithm):
    X = {"x": [-math.inf] * 4 + [1, 1, 2, 2] + [math.inf] * 4}
    model = TreeClassifier(algorithm, unknown_scoring="common").fit(X, list("aaaabbbbcccc"))
    assert model.predict([[-1e308], [1.5], [1e308]]).tolist() == list("abc")


@pytest.mark.parametrize(
    ("cells", "lines"),
    [
        ([dt.time(h, 30) for h in (7, 8, 15, 16)], "c <= 08:30:00"),
        (pd.to_timedelta([5, 26, 80, 99], "h"), "c <= 1 day 02:00:00"),
        ([dt.timedelta(seconds=s) for s in (-9, -0.5, 3, 4)], "c <= -00:00:00.5"),
        (pd.period_range("2024Q1", periods=4, freq="Q"), "c <= 2024-04-01"),
        (pd.cut([1, 3, 5, 7], [0, 2, 4, 6, 8]), "c <= (2, 4]"),
        (pd.Categorical([1, 2, "3+", "9+"], [1, 2, "3+", "9+"], ordered=True), "c <= 2"),
    ],
    ids=["times", "durations", "negative", "periods", "bands", "mixed"],
)
def test_times_durations_periods_and_bands_are_ordered(cells, lines, tmp_path):
    X = pd.DataFrame({"c": cells})
    model = TreeClassifier().fit(X, list("kkmm"))
    assert str(model).startswith(f"{lines}: k (2.0)\n")
    limit = lines.removeprefix("c <= ")
    assert model.verify(f"if c <= '{limit}' then always k")
    assert not model.verify(f"if c > '{limit}' then always k")
    model.save(path := tmp_path / "m.pl")
    X.to_csv(rows := tmp_path / "new.csv", index=False)
    assert load(path).predict(pd.read_csv(rows)).tolist() == list("kkmm")


def sizes():
    frame = pd.read_csv(CASES / "ordered_sizes.csv")
    return frame[["size"]].astype(pd.CategoricalDtype(SIZES, ordered=True)), frame.fits


@pytest.mark.parametrize("algorithm", ["c45", "id3", "dix", "auto"])
@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_cuts_follow_the_order_of_ordered_categories(algorithm, library):
    X, y = sizes()
    X = (
        X
        if library is not pl.DataFrame
        else {"size": pl.Series(list(X["size"]), dtype=pl.Enum(SIZES))}
    )
    model = TreeClassifier(algorithm).fit(library(X), y)
    assert str(model) == "size <= M: no (6.0)\nsize >= L: yes (6.0)"
    assert model.predict([["XXL"], ["M"]]).tolist() == ["yes", "no"]


def test_reasoning_knows_the_order():
    model = TreeClassifier().fit(*sizes())
    assert model.what_if({"size": "XXL"}, "no").changes == {"size": "M"}
    assert model.verify("if size > M then always yes")
    assert model.verify("if size >= M then always yes").counter_example == {"size": "M"}
    assert str(TreeClassifier(nominal="size").fit(*sizes())).startswith("size = XS: no (3.0)")


@pytest.mark.parametrize("seed", range(12))
def test_an_ordered_column_is_cut_as_its_ranks_would_be(seed):
    rng = random.Random(seed)
    ranks = [None if rng.random() < 0.1 else rng.randrange(6) for _ in range(80)]
    labels = [
        rng.choice("abc") if rank is None or rng.random() < 0.3 else "aabbca"[rank]
        for rank in ranks
    ]
    cells = pd.Categorical([None if r is None else SIZES[r] for r in ranks], SIZES, ordered=True)
    by_rank = TreeClassifier("id3").fit({"c": ranks}, labels).predict_proba({"c": ranks})
    ordered = TreeClassifier("id3").fit({"c": cells}, labels)
    assert ordered.predict_proba({"c": cells}) == pytest.approx(by_rank)
    table = table_of({"c": cells, "x": [rng.choice("uvw") for _ in ranks], "y": labels})
    for options in {}, {"algorithm": "dix"}, {"score": "gini", "splits": "subsets"}:
        assert induced(table, **options) == induced(table, **options, method="plain")


def test_padding_is_no_part_of_a_value_but_is_part_of_a_label():
    model = TreeClassifier().fit(
        {"job": ["cook", " cook ", "nurse\n", "nurse"]}, ["k", "k", " m", " m"]
    )
    assert str(model) == "job = cook: k (2.0)\njob = nurse:  m (2.0)"
    assert exported(model)({"job": "nurse\t"}) == model.predict({"job": " nurse"})[0] == " m"


def test_a_number_may_mean_unknown():
    X = {"x": [1, 2, 8, 9, -999.0], "code": [-999, 1, 1, 2, 2]}
    model = TreeClassifier("id3", missing="-999", nominal="code").fit(X, list("kkmmm"))
    assert model.model_.schema.attributes[1].values == (1, 2)
    assert model.predict_proba({"x": -999, "code": None}).tolist() == [pytest.approx([0.4, 0.6])]
    assert exported(model)({"x": "-999.0", "code": -999.0}) == "m"


def test_the_python_export_reads_cells_as_they_were_written_in_training(run, write):
    rows = [
        f"{price};{day}.01.2024;{y}"
        for price, day, y in [
            ("1.000,5 €", 13, "a"),
            ("2.000,5 €", 13, "b"),
            ("1.000,5 €", 20, "c"),
        ]
    ]
    run(
        "learn",
        write("t.csv", "\n".join(["price;day;y", *rows])),
        "--algorithm",
        "id3",
        "-o",
        "m.pl",
    )
    run("export", "m.pl", "--to", "python", "-o", "exported.py")
    rows = [{"price": "1.900 €", "day": "02.01.2024"}, {"price": 1, "day": "01.02.2024"}]
    source = f"import exported; print(*map(exported.predict, {rows}))"
    assert subprocess.check_output([sys.executable, "-S", "-c", source], text=True) == "b c\n"


def test_columns_may_be_named_in_any_collection():
    X = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 1, 2, 2], "c": [5, 5, 9, 9]})
    for ignore in (
        X.columns[:2],
        X.columns[:2].to_numpy(),
        np.array([0, 1]),
        {"a", -2},
        (-3, np.int64(1)),
    ):
        assert str(TreeClassifier(ignore=ignore).fit(X, list("kkmm"))).startswith("c <= 5")
    model = TreeClassifier(ignore=["a", "b"]).fit(X, list("kkmm"))
    assert model.what_if(X[:1], "m", fixed=X.columns[:2]).changes == {"c": 6}


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(DataError, match="two columns are named 'a'"):
        TreeClassifier().fit(pd.DataFrame([[1, 2]], columns=["a", "a"]), ["k"])


def test_amounts_given_as_classes_get_a_warning_but_numbered_classes_do_not():
    X = np.arange(60).reshape(-1, 1) // 2
    with pytest.warns(DataWarning, match="'price' looks continuous, with 30 different numbers"):
        TreeClassifier().fit(X, pd.Series(X[:, 0] ** 2 * 500, name="price"))
    with warnings.catch_warnings(action="error"):
        TreeClassifier().fit(X, X[:, 0])
