"""What stands around a table is left out of learning, and nothing else. Predicting keeps it all."""

import csv
import random

import openpyxl
import pytest

from pyid3 import DataError, read_table
from pyid3.data.formats import delimited

HEADER = "tree,height,side,felled\n"
ROWS = """\
oak,12,north,yes
ash,3,south,no
elm,15,north,yes
fir,2,south,no
yew,11,south,yes
box,4,north,no
"""
TREES = {
    "tree": ["oak", "ash", "elm", "fir", "yew", "box"],
    "height": [12, 3, 15, 2, 11, 4],
    "side": ["north", "south", "north", "south", "south", "north"],
    "felled": ["yes", "no"] * 3,
}


@pytest.fixture(params=["csv", "large csv", "xlsx"])
def saved(request, write, tmp_path, monkeypatch):
    """Saves lines of CSV in each of the ways that find the table by the same rules."""
    if request.param == "large csv":
        monkeypatch.setattr(delimited, "LARGE_SIZE", 0)

    def as_workbook(text):
        book = openpyxl.Workbook()
        for row in csv.reader(text.splitlines()):
            book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        book.save(path := tmp_path / "t.xlsx")
        return path

    return as_workbook if request.param == "xlsx" else lambda text: write("t.csv", text)


def notes(table):
    return "\n".join(table.notes)


ABOVE = {
    "wide note": "Site,Hill farm,Checked,March\n",
    "wider note": "Site,Hill farm,Checked,March,By,Ann\n",
    "two notes": "Site,Hill farm,Area,12\nBy,Ann,On,2024-03-01\n\n",
    "title at both ends": "Survey,,,Page 1\n",
    "groups": "What,Size,Size,Fate\n",
}
BELOW = {
    "second table": ("\n\n,,side,rate,band\n,,north,5,a\n,,south,7,b\n", ":10: left out a second"),
    "alike table": ("\nshrub,width,aspect,kept\nholly,3,north,no\n", ":9: left out a second"),
    "titled table": (
        ",,,\nRates\naspect,rate,band\nnorth,5,a\n",
        ":9: left out a second table, of 3",
    ),
    "footnotes": ("\nSource: the estate\nRows:,6\n", ":9: left out 2 lines of notes"),
    "totals": ("Total,47,,\n", ":8: left out 1 row of totals"),
    "totals and a footnote": ("Sum:,47,-,\n\nIn metres\n", ":8: left out 1 row of totals"),
    "header again": (HEADER, ":8: left out a repeat of the header"),
}


@pytest.mark.parametrize("name", ABOVE)
def test_notes_above_the_header(saved, name):
    table = read_table(saved(ABOVE[name] + HEADER + ROWS))
    assert table.to_dict() == TREES
    assert "above the table" in notes(table)


def test_a_note_above_a_table_of_words(saved):
    text = "Site,Hill farm,Ann\nsoil,side,felled\n" + "clay,north,yes\nsand,south,no\n" * 3
    assert list(read_table(path := saved(text)).to_dict()) == ["soil", "side", "felled"]
    assert list(read_table(path, header=True).to_dict()) == ["Site", "Hill farm", "Ann"]


def test_a_lone_unit_below_the_last_heading(saved):
    table = read_table(saved("kind,area\n,m2\nflat,40\nhouse,90\nflat,55\n"), target="kind")
    assert table.to_dict()["area"] == [40, 90, 55]


@pytest.mark.parametrize("units", [",m,,", "name,(m),(compass),(y/n)"])
def test_units_below_the_header(saved, units):
    table = read_table(saved(f"{HEADER}{units}\n{ROWS}"))
    assert table.to_dict() == TREES
    assert ":2: left out a second line of headings" in notes(table)


@pytest.mark.parametrize("units", ["-,EUR", "no.,kg"])
def test_units_that_fill_the_line_do_not_replace_the_header(saved, units):
    table = read_table(saved(f"rooms,price\n{units}\n1,40\n2,90\n1,55\n"), target="rooms")
    assert table.to_dict() == {"price": [40, 90, 55], "rooms": [1, 2, 1]}


@pytest.mark.parametrize("name", BELOW)
def test_what_follows_the_table(saved, name):
    text, note = BELOW[name]
    table = read_table(saved(HEADER + ROWS + text))
    assert table.to_dict() == TREES
    assert note in notes(table)


def test_a_second_table_at_the_side(saved):
    lines = (HEADER + ROWS).splitlines()
    beside = ["aspect,rate", "north,5", "south,7", *[","] * 4]
    table = read_table(saved("\n".join(map(",,".join, zip(lines, beside, strict=True)))))
    assert table.to_dict() == TREES
    assert "left out 'rate'" in notes(table)


def test_subtotals_of_a_table_of_numbers(saved):
    text = "id,n,y\na,1,0\nb,2,1\nSubtotal,3,1\nc,4,1\nd,5,1\nSubtotal,9,2\nTotal,12,3\n"
    assert read_table(saved(text)).to_dict()["n"] == [1, 2, 4, 5]


def test_a_header_that_names_few_columns(saved):
    table = read_table(saved("a,,,,y\n1,2,3,4,k\n5,6,7,8,m\n"))
    assert list(table.to_dict().items())[::2] == [
        ("a", [1, 5]),
        ("column_3", [3, 7]),
        ("y", ["k", "m"]),
    ]


def test_merged_headings_and_footnotes(tmp_path):
    book = openpyxl.Workbook()
    lines = "tree,Place,,felled\n,height,side,\n" + ROWS + "\nSource: the estate"
    for row in csv.reader(lines.splitlines()):
        book.active.append(row)
    for cells in "A1:A2", "B1:C1", "D1:D2", "A10:D10":
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "t.xlsx")
    assert read_table(path).to_dict() == TREES


@pytest.mark.parametrize(
    "text",
    [
        "loss,age,ok\npartial,3,yes\npartial,4,yes\ntotal,9,\n",
        "loss,age,ok\npartial,3,yes\npartial,4,no\ntotal,,no\n",
        "loss,age,ok\npartial,3,yes\npartial,4,no\ntotal,7,no\n",
        "loss,age,ok\npartial,3,yes\npartial,4,no\ntotal,,maybe\n",
        "film,year,good\nUp,2009,0\nHer,2013,0\nTotal Recall,1990,0\n",
        "name,age,ok\nann,tbd,yes\nbob,3,no\ncy,4,yes\ndi,5,no\n",
        "a,y\nrare,odd\nb,m\nb,m\n",
        "a,y\np,k\np,k\n\nq,m\nq,m\n\nr,n\n",
        "a,y\n\np,k\n\np,k\n\nq,m\n\nr,n\n",
        HEADER + ROWS + "\nBy the river\n" + ROWS,
    ],
)
def test_rows_that_only_look_like_something_else_are_learned_from(saved, text):
    header, *rows = text.split("\n")
    table = read_table(saved(text))
    assert (list(table.to_dict()), len(table)) == (header.split(","), sum(map(bool, rows)))


def test_a_row_may_equal_the_header(saved):
    assert len(read_table(saved("home,away\nhome,away\naway,away\nhome,home\n"), header=True)) == 3


@pytest.mark.parametrize("seed", range(5))
def test_no_order_of_clean_rows_loses_one(write, seed):
    rng = random.Random(seed)
    pools = [["total", "sum", "a"], ["1", "2", "4", "b"], ["", "0", "3"], ["k", "m", "n"]]
    for _ in range(40):
        rows = [list(map(rng.choice, pools)) for _ in range(rng.randint(1, 8))]
        lines = list(map(",".join, rows * 2))
        rng.shuffle(lines)
        path = write("t.csv", "\n".join(["a,b,c,y", *lines]))
        assert len(read_table(path)) == len(lines)


@pytest.mark.parametrize("below", [text for text, _ in BELOW.values()][1:])
def test_predict_keeps_every_row(run, write, below):
    run("learn", write("trees.csv", HEADER + ROWS), "-o", "m.pl")
    result = run("predict", "m.pl", write("new.csv", HEADER + ROWS + below))
    given = [row[0] for row in csv.reader((HEADER + ROWS + below).splitlines()) if row]
    assert [row[0] for row in csv.reader(result.stdout.splitlines())] == given
    assert "kept what looks like" in result.stderr


def test_predict_keeps_every_column(run, write, saved):
    run("learn", write("trees.csv", HEADER + ROWS), "-o", "m.pl")
    new = saved("height,to be filled in,,draft\n12,,,\n3,,,\n2,,,\n")
    assert run("predict", "m.pl", new).stdout.splitlines()[:2] == [
        "height,to be filled in,draft,prediction,certainty",
        "12,,,yes,1.0",
    ]


def test_a_column_that_the_model_reads_is_never_a_remark(run, write):
    run(
        "learn",
        write("t.csv", "y,height in metres\n" + "k,1\nm,9\n" * 3),
        "--target",
        "y",
        "-o",
        "m.pl",
    )
    new = write("new.csv", "y,height in metres\nk,\nm,\n")
    assert "50.0%" in run("evaluate", new, "--model", "m.pl").stdout


def test_the_names_of_a_model_find_the_header(run, write):
    run("learn", "sunburn", "-o", "m.pl")
    result = run("predict", "m.pl", write("new.csv", "Site,Beach\nhair,lotion\nred,yes\n"))
    assert result.stdout.splitlines()[1:] == ["red,yes,none,1.0"]


def test_predict_keeps_the_rows_of_related_files(run, write):
    write("people.csv", "id,y\n" + "".join(f"p{n},{'km'[n % 2]}\n" for n in range(8)))
    write("pets.csv", "owner,kind\n" + "".join(f"p{n},cat\n" for n in range(0, 8, 2)))
    run("learn", "people.csv", "--link", "pets.owner=people.id", "--ignore", "id", "-o", "m.pl")
    write("people.csv", "id,y\np0,k\n,\np1,m\nTotal,\n")
    lines = run("predict", "m.pl", "people.csv").stdout.splitlines()
    assert [line.split(",")[0] for line in lines] == ["id", "p0", "", "p1", "Total"]


def test_repeated_headings_are_numbered(saved):
    table = read_table(saved("note,note,note_2,note\n" + ROWS))
    assert table.to_dict() == dict(
        zip(["note", "note_3", "note_2", "note_4"], TREES.values(), strict=True)
    )
    assert "'note' heads another column, now 'note_3'" in notes(table)


@pytest.fixture(params=[0, 10**6], ids=["large", "small"])
def any_size(request, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_SIZE", request.param)


def test_short_rows_end_in_unknown_cells(write, any_size):
    text = "Sales, 2024\nkind;size;sold;remark\na;1,5;yes;ok\nb;2,5;no;\na;3,5;yes\nb;4,5\n"
    table = read_table(write("t.csv", text), target="kind")
    assert table.to_dict() == {
        "size": [1.5, 2.5, 3.5, 4.5],
        "sold": ["yes", "no", "yes", None],
        "remark": ["ok", None, None, None],
        "kind": list("abab"),
    }
    assert "t.csv:5: this row has 3 values, but line 2 has 4" in notes(table)


def test_a_row_that_lacks_a_cell_in_the_middle_is_refused(write, any_size):
    with pytest.raises(DataError, match=r"t.csv:8: this row has 3 values, but line 1 has 4"):
        read_table(write("t.csv", HEADER + ROWS + "bay,north,yes\n"))
    with pytest.raises(DataError, match=r"t.data:251: this row has 2 values, but the first has 3"):
        read_table(write("t.data", "1 2 3\n" * 250 + "1 3\n"), header=False)


@pytest.mark.parametrize(
    "texts",
    [
        ["at six", '"never mind', "win"],
        ["at six", "win", '"never mind'],
        ['"never mind', 'say "no" now', '"or else'],
        ['"never mind', "win", 'a disc of 5"'],
    ],
)
@pytest.mark.parametrize("separator", "\t|")
def test_an_open_quote_between_tabs_or_bars_is_text(write, any_size, texts, separator):
    text = "".join(f"{each}{separator}k\n" for each in ["text", *texts])
    assert read_table(write("t.tsv", text)).to_dict()["text"] == texts


def test_quotes_between_tabs_may_still_hold_a_line_break(write, any_size):
    table = read_table(write("t.tsv", 'text\ty\n"two\nlines"\tk\n"a\tb"\tm\n'))
    assert table.to_dict()["text"] == ["two\nlines", "a\tb"]


def test_a_line_break_in_quotes_does_not_make_blanks_the_separator(write):
    table = read_table(write("t.tsv", 'n\ty\n1\t"one\nmore line"\n2\tk\n3\tk\n'))
    assert table.to_dict() == {"n": [1, 2, 3], "y": ["one\nmore line", "k", "k"]}


def test_a_decimal_comma_in_one_column_puts_the_points_of_another_in_doubt(saved):
    path = saved('share,units,y\n"0,25",1.500,k\n"0,5",12,m\n')
    with pytest.raises(DataError, match=r"cannot tell whether '1.500' .* --decimal"):
        read_table(path)
    assert read_table(path, decimal=",").to_dict()["units"] == [1500, 12]
    assert "'0,25', '0,5', taken as unknown under --decimal" in notes(read_table(path, decimal="."))
    assert read_table(saved('share,units,y\n"0,25",1.5,k\n')).to_dict()["units"] == [1.5]
