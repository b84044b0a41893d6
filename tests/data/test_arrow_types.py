"""The rarer types of Parquet files and of Arrow's frames."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import table_of

from pyid3 import read_table


def test_the_old_timestamps_of_spark_reach_the_end_of_the_calendar(tmp_path):
    times = [datetime(1500, 1, 1), datetime(9999, 12, 31, 12), None]
    table = pa.table({"x": times, "y": list("kmk")})
    parquet.write_table(table, path := tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(path).to_dict()["x"] == times


@pytest.mark.parametrize("kind", [name for name in dir(pa) if name.startswith("decimal")])
def test_decimals_of_any_width_are_numbers(kind, tmp_path):
    cells = pa.array([Decimal("0.1"), None, Decimal("-12")], getattr(pa, kind)(5, 2))
    parquet.write_table(table := pa.table({"x": cells, "y": list("kmk")}), tmp_path / "t.parquet")
    for read in table_of(table), read_table(tmp_path / "t.parquet"):
        assert read.to_dict()["x"] == [0.1, None, -12]
        assert read.schema.attributes[0].kind == "continuous"


@pytest.mark.parametrize(
    ("kind", "texts", "expected"),
    [
        ("INTERVAL", ["3 days 02:00:00", "1 month"], [timedelta(3, 7200), timedelta(30)]),
        ("DATE", ["-infinity", "infinity"], [date.min, date.max]),
        ("UUID", [str(UUID(int=1)), str(UUID(int=2))], [str(UUID(int=1)), str(UUID(int=2))]),
    ],
)
def test_the_types_of_duckdb(kind, texts, expected, tmp_path):
    rows = duckdb.sql(f"SELECT unnest({texts} || [NULL])::{kind} AS x, 'k' AS y")
    rows.write_parquet(path := str(tmp_path / "t.parquet"))
    for read in table_of(rows), read_table(path):
        assert read.to_dict()["x"] == [*expected, None]


def test_runs_are_read_as_their_values():
    runs = pa.RunEndEncodedArray.from_arrays([2, 3], ["p", "q"])
    assert table_of({"x": runs, "y": list("kkm")}).to_dict()["x"] == ["p", "p", "q"]


def test_predict_keeps_the_columns_of_parquet_that_cannot_be_tested(run):
    run("learn", "sunburn", "-o", "m.pl")
    columns = [["red"], ["yes"], [[1, 2]], [b"\x01\xff"], ["x"]]
    parquet.write_table(pa.table(columns, ["hair", "lotion", "tags", "key", "key"]), "new.parquet")
    assert run("predict", "m.pl", "new.parquet").stdout.splitlines() == [
        "hair,lotion,tags,key,key_2,prediction,certainty",
        'red,yes,"[1, 2]",01ff,x,none,1.0',
    ]
