"""However a row reaches a model, it gets the same class.

The tables have a column of every type, with nulls. What each cell means is written down beside
it as a plain number or word, and `decide` on those gives the expected class.
"""

import csv
import datetime as dt
import io
import math
import random
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import seeds, slow

from pyid3 import RuleListClassifier, TreeClassifier, cts, decide, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

START = dt.datetime(2024, 3, 9, 20)  # the night that the clocks go forward in New York
SIZES = ["XS", "S", "M", "L", "XL", "XXL"]


class Kind(NamedTuple):
    """`cells` pairs each stored value with its meaning."""

    type: pa.DataType
    cells: list[tuple[Any, Any]]
    nominal: bool = False


def numbers(*values):
    return [(value, float(value)) for value in values]


def moments(zone):
    offsets = [dt.timedelta(hours=3 * n, microseconds=n % 3 * 499_999) for n in range(8)]
    in_utc = [(START + offset).replace(tzinfo=dt.UTC) for offset in offsets]
    return [(w.astimezone(zone) if zone else w.replace(tzinfo=None), w.timestamp()) for w in in_utc]


def spans(*seconds):
    return [(dt.timedelta(seconds=each), float(each)) for each in seconds]


WORDS = ["cook", "Cook", "it's", "back\\slash", "Zulässig 雪"]
KINDS = {
    "float32": Kind(pa.float32(), numbers(-0.7, 0.1, 0.2, 0.3, 1.2345678, 16.3, 3e-12, 2.5e20)),
    "infinite": Kind(pa.float64(), numbers(-math.inf, -2.5, 0, 0.1, 1 / 3, 1e300, math.inf)),
    "huge": Kind(pa.int64(), numbers(-(2**62), 0, 7, 2**53, 2**53 + 2, 2**60 + 1, 2**62)),
    "code": Kind(pa.int64(), [(n, n) for n in (7, 4111111111111111, 2**60, 2**60 + 1)], True),
    "rate": Kind(pa.float32(), [(0.1, "0.1"), (0.7, "0.7"), (2.0, 2), (1e-5, "1e-05")], True),
    "day": Kind(
        pa.date32(), [(dt.date(1970, 1, 1) + dt.timedelta(n), n) for n in (-9, 0, 1, 19_800)]
    ),
    "moment": Kind(pa.timestamp("us"), moments(None)),
    "zoned": Kind(pa.timestamp("us", "Asia/Kolkata"), moments(ZoneInfo("Asia/Kolkata"))),
    "duration": Kind(pa.duration("us"), spans(-90_000.5, -1, 0, 0.000001, 59.9, 3600, 200_000.25)),
    "time": Kind(
        pa.time64("us"),
        [((dt.datetime.min + span).time(), n) for span, n in spans(0, 0.5, 34_200, 43_200, 86_399)],
    ),
    "size": Kind(pa.dictionary(pa.int8(), pa.string(), True), [(each, each) for each in SIZES]),
    "flag": Kind(pa.bool_(), [(False, "false"), (True, "true")]),
    "word": Kind(
        pa.string(), [(pad + w + pad[::-1], w) for w in WORDS for pad in ("", " ", "\t\xa0")]
    ),
}
ONLY_IN_NEW_ROWS = {
    "word": [("COOK", "COOK"), (" ", None), ("NA", None), ("?", None)],
    "code": [(8, 8)],
}
MODELS = [
    TreeClassifier("id3"),
    TreeClassifier("dix", pairs=False),
    TreeClassifier(prune="none", min_cases=1),
    RuleListClassifier("id3"),
    TreeClassifier("dix", unknown_partitioning="branch", unknown_classifying="branch"),
]


def drawn(rng, kinds, count, extra):
    """An Arrow table, and the meaning of each of its rows."""
    pools = {name: [*KINDS[kind].cells, *extra.get(kind, ())] for name, kind in kinds.items()}
    rows = [
        {
            name: (None, None) if rng.random() < 0.1 else rng.choice(pool)
            for name, pool in pools.items()
        }
        for _ in range(count)
    ]

    def array(name):
        cells, kind = [row[name][0] for row in rows], KINDS[kinds[name]].type
        if pa.types.is_dictionary(kind):
            positions = pa.array([cell and SIZES.index(cell) for cell in cells], pa.int8())
            return pa.DictionaryArray.from_arrays(positions, SIZES, ordered=True)
        return pa.array(cells, kind)

    meanings = [[meaning for _, meaning in row.values()] for row in rows]
    return pa.table({name: array(name) for name in kinds}), meanings


class Trial:
    """A model, new rows for it, and the class that each of them should get."""

    def __init__(self, seed):
        rng, names = random.Random(seed), list(KINDS)
        first = names[seed % len(names)]
        chosen = [first, first, rng.choice(names)]  # two of a kind, for tests on a pair
        self.kinds = {f"{kind} {index}": kind for index, kind in enumerate(chosen)}
        self.training, meanings = drawn(rng, self.kinds, 70, {})
        self.labels = [
            rng.choice("abc") if rng.random() < 0.4 else "ab"[row[0] == row[1]] for row in meanings
        ]
        self.roles = {
            "nominal": [name for name, kind in self.kinds.items() if KINDS[kind].nominal],
            "numeric": [name for name, kind in self.kinds.items() if kind == "huge"],
        }
        model = MODELS[seed % len(MODELS)].set_params(**self.roles)
        self.model = model.fit(self.training, self.labels)
        self.rows, meanings = drawn(rng, self.kinds, 50, ONLY_IN_NEW_ROWS)
        body = model.tree_ if isinstance(model, TreeClassifier) else model.rules_
        self.expected = [decide(body, self.example(row)) for row in meanings]

    def example(self, meanings):
        days = (kind == "day" for kind in self.kinds.values())
        return [
            cts(m) if day and m is not None else m for m, day in zip(meanings, days, strict=True)
        ]


SEEDS = range(2 * len(KINDS))
TREE_SEEDS = [s for s in SEEDS if isinstance(MODELS[s % len(MODELS)], TreeClassifier)]


@pytest.fixture(params=seeds(len(SEEDS), quick=len(MODELS)))
def trial(request):
    return Trial(request.param)


def as_pandas(table):
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


def as_records(table):
    """With the scalars of NumPy and pandas in them."""
    frame = as_pandas(table)
    return [{name: frame[name].iloc[row] for name in frame} for row in range(len(frame))]


def test_frames_of_every_library(trial):
    reordered = trial.rows.select(trial.rows.column_names[::-1])
    frames = {
        "arrow": reordered,
        "batch": reordered.to_batches()[0],
        "pandas": as_pandas(reordered),
        "pandas with arrow": reordered.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.from_arrow(reordered),
        "lazy": pl.from_arrow(reordered).lazy(),
        "series": dict(as_pandas(reordered).items()),
        "records": as_records(reordered),
        "lists": [list(record.values()) for record in as_records(trial.rows)],
    }
    for route, frame in frames.items():
        assert trial.model.predict(frame).tolist() == trial.expected, route


def test_the_same_model_is_learned_by_every_route(trial, tmp_path):
    text, labelled = str(trial.model), trial.training.append_column("y", [trial.labels])
    assert str(trial.model.fit(as_pandas(trial.training), trial.labels)) == text
    parquet.write_table(labelled, path := tmp_path / "t.parquet")
    assert str(trial.model.fit(read_table(path, **trial.roles))) == text
    kinds = set(trial.kinds.values())
    if "size" not in kinds:  # whose order records cannot hold
        assert str(trial.model.fit(as_records(trial.training), trial.labels)) == text
    if not kinds & {"size", "flag", "rate"}:  # a file's categories keep its spelling: True, 2.0
        as_pandas(labelled).to_csv(path := tmp_path / "t.csv", index=False)
        assert str(trial.model.fit(read_table(path, **trial.roles))) == text


def test_one_row_at_a_time(trial):
    exported, frame = {}, as_pandas(trial.rows)
    exec(trial.model.export("python"), exported)
    records = as_records(trial.rows)
    assert list(map(exported["predict"], records)) == trial.expected
    for row, (record, expected) in enumerate(zip(records[:8], trial.expected, strict=False)):
        assert trial.model.predict(record).tolist() == [expected]
        assert trial.model.why(record).prediction == expected
        assert trial.model.why(frame[row : row + 1]).prediction == expected


def test_files_and_the_command(trial, run):
    trial.model.save("m.pl")
    assert load("m.pl").predict(trial.rows).tolist() == trial.expected
    as_pandas(trial.rows).to_csv("new.csv", index=False)
    parquet.write_table(trial.rows, "new.parquet")
    for name in "new.csv", "new.parquet":
        printed = run("predict", "m.pl", name, "--verbatim").stdout
        rows = list(csv.DictReader(io.StringIO(printed)))
        assert [row["prediction"] for row in rows] == trial.expected, name
    exported = {}
    exec(run("export", "m.pl", "--to", "python").stdout, exported)
    assert list(map(exported["predict"], rows)) == trial.expected
    values = [f"{name}={rows[0][name]}" for name in trial.kinds]
    assert f"The class is {trial.expected[0]}," in run("why", "m.pl", *values).stdout


def test_sql(trial, engines, dialect):
    engine = engines(dialect)
    engine.store(trial.rows)
    assert engine.classes(trial.model.export("sql", dialect=dialect)) == trial.expected


@pytest.mark.parametrize("seed", [s if s < len(KINDS) else slow(s) for s in TREE_SEEDS])
def test_a_change_that_is_suggested_gives_the_class(seed):
    trial = Trial(seed)
    model = trial.model
    for record, label in zip(as_records(trial.rows), "abcabc", strict=False):
        if change := model.what_if(record, label):
            assert model.predict(record | change.changes).tolist() == [label]
    for region in model.regions("a", limit=5):
        assert model.predict(region.example).tolist() == ["a"]
