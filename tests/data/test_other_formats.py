"""Workbooks, SQLite, C4.5's files, and conversion between formats."""

import datetime
import sqlite3
from pathlib import Path

import openpyxl
import pytest
from support import AWKWARD_TEXT, one, table_of

from pyid3 import DataError, TreeClassifier, read_table
from pyid3.data.write import write_table


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "cover"
    sheet = book.create_sheet("loans")
    day = datetime.date(2024, 2, 1)
    for row in [
        ["Loans"],
        [],
        ["amount", 2024, "due", "ok"],
        [5, " a ", day, True],
        [2.5, 7, None, False],
    ]:
        sheet.append([None, *row])
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    assert table.to_dict() == {
        "amount": [5, 2.5],
        "2024": ["a", 7],
        "due": [day, None],
        "ok": ["true", "false"],
    }
    assert "read the sheet 'loans'" in " ".join(table.notes)
    with pytest.raises(DataError, match="did you mean 'loans'"):
        read_table(path, sheet="loan")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match="cannot read this as a workbook"):
        read_table(path)


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "odd name?#.db"
    connection = sqlite3.connect(path)
    connection.executescript("""
        CREATE TABLE "my ""t" (n REAL, zip TEXT, day TEXT, photo BLOB, y INTEGER);
        INSERT INTO "my ""t" VALUES (1.5, '10', '2024-02-01', x'00', 1),
            (NULL, '20', NULL, NULL, 0);
        CREATE TABLE other (a, y);
    """)
    connection.close()
    return path


def test_sqlite(database):
    table = read_table(database, table='my "t')
    assert [each.kind for each in table.schema.attributes] == ["continuous", "discrete", "date"]
    assert table.to_dict()["n"] == [1.5, None]
    assert read_table(database, query='SELECT zip, y FROM "my ""t" WHERE y').to_dict() == {
        "zip": [10],
        "y": [1],
    }
    with pytest.raises(DataError, match="with --table"):
        read_table(database)


def test_dates_that_sqlite_holds_day_first(database):
    query = "SELECT '31/01/2024' AS x, 'a' AS y UNION ALL SELECT '01/02/2024', 'b'"
    assert "not ordered" in read_table(database, query=query).notes[0]
    dates = read_table(database, query=query, date_order="dmy").to_dict()["x"]
    assert dates == [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)]


@pytest.mark.parametrize("query", ["DROP TABLE other", "VACUUM INTO '{}'", "ATTACH '{}' AS new"])
def test_sqlite_is_only_read(database, query):
    before, new = database.read_bytes(), database.with_name("new.db")
    with pytest.raises(DataError, match="only a SELECT"):
        read_table(database, query=query.format(new))
    assert database.read_bytes() == before
    assert not new.exists()


NAMES = r"""good, bad.              | the classes
id: ignore.
size: continuous
shift: 8\:00,
   late   night.  town: discrete 2.
| no final newline"""
DATA = "17, 5., 8\\:00, St\\. Ives, good.\r\n\r\n18, ?, late night, Leeds, bad | a comment"


def test_c45(write):
    write("s.names", NAMES)
    path = write("s.data", DATA)
    for name in "s.data", "s.names", "s":
        table = read_table(path.with_name(name))
        assert table.to_dict() == {
            "size": [5, None],
            "shift": ["8:00", "late night"],
            "town": ["St. Ives", "Leeds"],
            "class": ["good", "bad"],
        }
    assert table.schema.attributes[2].values == ("St. Ives", "Leeds")


@pytest.mark.parametrize(
    ("names", "data", "message"),
    [
        (NAMES, DATA + "\n19, 1, late night, York, bad", "more than its declared 2"),
        (NAMES, DATA + "\n19, 1, bad", "s.data:4: this row has 3 values"),
        (NAMES, DATA.replace("bad", "ugly"), "s.data:3: 'ugly' is not among"),
        (NAMES.replace("continuous", "real"), DATA, "s.names:3: 'real' is no type"),
    ],
)
def test_c45_mistakes(write, names, data, message):
    write("s.names", names)
    with pytest.raises(DataError, match=message):
        read_table(write("s.data", data))


def test_every_c45_file_of_the_corpus_loads(corpus):
    rows = {path.name: len(read_table(path)) for path in (corpus / "data/c45").iterdir()}
    assert len(rows) == 28
    assert (rows["adult.names"], rows["adult.test.gz"], rows["hypo.data"]) == (32561, 16281, 2514)
    assert TreeClassifier("c45").fit(read_table(corpus / "data/c45/soybean")).get_n_leaves() == 61


@pytest.mark.parametrize("name", ["t.csv", "t.arff", "t.pl", "t.arff.gz"])
def test_conversion_keeps_the_table(tmp_path, name):
    count = len(AWKWARD_TEXT)
    start = datetime.datetime(2024, 1, 1)
    table = table_of(
        {
            "it's a {name}": [*AWKWARD_TEXT, None],
            "n": [None, 1e-300, *(k / 3 for k in range(count - 1))],
            "day": [None, *(start + datetime.timedelta(days=k) for k in range(count))],
            "time": [None, *(start + datetime.timedelta(hours=k) for k in range(count))],
            "y": [1, 2, None] * 5,
        }
    )
    write_table(table, path := tmp_path / name)
    assert read_table(path).term() == table.term()
    if name == "t.pl":
        assert str(one("load_examples(File, Data)", File=str(path))["Data"]) == str(table.term())


def test_convert(run, write):
    write("t.csv", "zone;price\n10;1,5\n20;2,5\n10;3,5\n30;4,5\n")
    assert "--nominal" in run("convert", "t.csv", "clean.csv", "--nominal", "zone").stderr
    assert Path("clean.csv").read_text().startswith("zone,price\n10,1.5\n")
    assert "end it in one of" in run("convert", "t.csv", "t.docx", status=2).stderr


@pytest.mark.parametrize("command", ["learn", "browse"])
def test_a_table_and_a_query_are_refused_together(run, database, command):
    result = run(command, database, "--table", "other", "--query", "SELECT 1", status=2)
    assert result.stderr == "pyid3: give --table or --query, not both\n"
