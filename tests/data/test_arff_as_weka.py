"""The corners of ARFF. What each file should give is what Weka reads from it."""

import datetime as dt

import pytest
from support import CASES, table_of

from pyid3 import DataError, TreeClassifier, read_table
from pyid3.data.write import write_table


def cells(write, declaration, *rows):
    lines = ["@relation r", f"@attribute a {declaration}", "@attribute y {k}", "@data", *rows]
    return read_table(write("t.arff", "\n".join(lines))).to_dict()["a"]


def test_each_date_attribute_has_its_own_pattern():
    columns = read_table(CASES / "date_two_orders.arff").to_dict()
    assert columns["a"] == [dt.date(2024, 2, 1), dt.date(2024, 4, 3)]
    assert columns["b"] == [dt.date(2024, 1, 2), dt.date(2024, 3, 4)]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("", "2024-02-01T09:30:00", dt.datetime(2024, 2, 1, 9, 30)),
        ("yy-MM-dd", "01-02-03", dt.date(2001, 2, 3)),
        ("yy-MM-dd", "70-02-03", dt.date(1970, 2, 3)),
        ("yyyyMMdd", "20240201", dt.date(2024, 2, 1)),
        ("yyyy-MM", "2024-02", dt.date(2024, 2, 1)),
        ("yyyy", "1987", dt.date(1987, 1, 1)),
        ("HH:mm:ss", "09:30:05", dt.time(9, 30, 5)),
        ('"EEE, d MMM yyyy"', "Thu, 1 February 2024", dt.date(2024, 2, 1)),
        ("\"d/M/yyyy 'at' h:mm a\"", "1/2/2024 at 9:30 PM", dt.datetime(2024, 2, 1, 21, 30)),
        (
            '"yyyy-MM-dd HH:mm:ss.SSSZ"',
            "2024-02-01 09:30:00.250+0100",
            dt.datetime(2024, 2, 1, 8, 30, 0, 250_000),
        ),
    ],
)
def test_date_patterns(write, pattern, text, expected):
    assert cells(write, f"date {pattern}", f"'{text}',k", "?,k") == [expected, None]


def test_a_date_that_breaks_its_pattern_is_named(write):
    with pytest.raises(DataError, match=r"t.arff:6: '02/13/2024' does not follow the pattern"):
        cells(write, "date dd/MM/yyyy", "01/02/2024,k", "02/13/2024,k")
    with pytest.raises(DataError, match=r"t.arff:2: cannot read the letter w"):
        cells(write, "date yyyy-ww", "2024-05,k")


@pytest.mark.parametrize(
    ("declaration", "rows", "expected"),
    [
        ("{'?', '', x}", ["'?',k", "'',k", "?,k", "x,k"], ["'?'", "", None, "x"]),
        ("{x, z}", ["'?',k", "x,k"], [None, "x"]),
        ("numeric", ["NaN,k", "1,k", "-Infinity,k"], [None, 1, float("-inf")]),
        ("{x, z,}", ["x,k,", "z,,k", "x,k,{2}"], ["x", "z", "x"]),
        (r"{'\101\60', 'a\tb', '\7'}", ["A0,k", r"'a\11b',k", r"'\a',k"], ["A0", "a\tb", "\a"]),
        ("{' x', x}", ["' x',k", "x,k"], [" x", "x"]),
    ],
)
def test_values(write, declaration, rows, expected):
    assert cells(write, declaration, *rows) == expected


def test_a_quoted_question_mark_is_a_branch_and_survives_conversion(write, tmp_path):
    rows = [
        "@relation r",
        "@attribute a {'?',x}",
        "@attribute y {k,m}",
        "@data",
        *["'?',k", "x,m"] * 2,
    ]
    table = read_table(write("t.arff", "\n".join(rows)))
    assert str(TreeClassifier().fit(table)) == "a = '?': k (2.0)\na = x: m (2.0)"
    write_table(table, path := tmp_path / "again.arff")
    assert path.read_text().endswith("@data\n'?',k\nx,m\n'?',k\nx,m\n")


def test_what_is_written_follows_its_own_pattern(tmp_path):
    table = table_of(
        {
            "at": [dt.datetime(2024, 2, 1, 9, 30, 0, 250_001), dt.datetime(2024, 2, 2)],
            "clock": [dt.time(9, 30), None],
            "wait": [dt.timedelta(minutes=2), None],
            "ratio": [float("inf"), 1],
            "y": ["k", "m"],
        }
    )
    notes = write_table(table, path := tmp_path / "t.arff")
    assert path.read_text().splitlines()[2:] == [
        '@attribute at date "yyyy-MM-dd HH:mm:ss.SSS"',
        '@attribute clock date "HH:mm:ss"',
        "@attribute wait numeric",
        "@attribute ratio numeric",
        "@attribute y {k,m}",
        "",
        "@data",
        "'2024-02-01 09:30:00.250','09:30:00',120,Infinity,k",
        "'2024-02-02 00:00:00.000',?,?,1,m",
    ]
    assert notes == [
        "ARFF holds times to the millisecond, so those of 'at' were cut short",
        "ARFF has no durations, so 'wait' was written in seconds",
    ]
