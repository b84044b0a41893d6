"""Files as people save them read like clean ones, or get a message that names the cause."""

import datetime
import gzip
import random

import pytest

from pyid3 import DataError, read_table

CLEAN = """\
town,price,sold,ok
Köln,1234.5,2024-01-31,ja
"Bad Ems, Lahn",-0.25,2024-02-01,nein
Köln,,2023-12-13,ja
"""
EXPECTED = {
    "town": ["Köln", "Bad Ems, Lahn", "Köln"],
    "price": [1234.5, -0.25, None],
    "sold": [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1), datetime.date(2023, 12, 13)],
    "ok": ["ja", "nein", "ja"],
}
GERMAN = """\
town;price;sold;ok
Köln;1.234,50 €;31.01.2024;ja
Bad Ems, Lahn;-0,25 €;01.02.2024;nein
Köln;N/A;13.12.2023;ja
"""
AMERICAN = """\
town, price, sold, ok
Köln , "$1,234.50", 1/31/24, ja
"Bad Ems, Lahn", (0.25), 2/1/24, nein
 Köln, null, 12/13/23, ja
"""
VARIANTS = {
    "clean": CLEAN,
    "german": GERMAN,
    "american": AMERICAN,
    "tabs": GERMAN.replace(";", "\t"),
    "bars": GERMAN.replace(";", "|"),
    "excel hint": "sep=;\n" + GERMAN,
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": GERMAN.encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Sales, 2024\n\n" + CLEAN,
    "padded title": "Sales;;;\n;;;\n" + GERMAN,
    "labelled lines": "Sales,,,\nExported by:,Ann,today,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("ja\n", "ja\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN + CLEAN.splitlines()[0],
    "named months": CLEAN.replace("2024-01-31", "31 Jan 2024").replace(
        "2024-02-01", '"Feb 1, 2024"'
    ),
    "totals": CLEAN + "Total,1234.25,,\n",
    "typeset minus": CLEAN.replace("-0.25", "\N{MINUS SIGN}0.25"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants(write, variant):
    assert read_table(write("t.csv", VARIANTS[variant])).to_dict() == EXPECTED


def test_stdin(run, write):
    assert (
        run("learn", "-", input=VARIANTS["gzip"]).stdout
        == run("learn", write("t.csv", CLEAN)).stdout
    )


@pytest.mark.parametrize("seed", range(40))
def test_valid_utf8_is_never_taken_for_another_encoding(write, seed):
    rng = random.Random(seed)
    letters = rng.choice(["éàü", "°±µ§", "Ãß€", "雪日本", "жук", "—“”"]) + "abc#_" * rng.choice(
        [0, 1, 40]
    )
    words = [
        "".join(rng.choices(letters, k=rng.randint(1, 9))) for _ in range(rng.choice([1, 9, 900]))
    ]
    path = write("t.csv", "a,y\n" + "".join(f"{word},k\n" for word in words))
    assert read_table(path).to_dict()["a"] == words


def test_another_encoding_can_be_named(write):
    path = write("t.csv", "город,y\nЛжд,да\n".encode("cp1251"))
    assert read_table(path, encoding="cp1251").to_dict() == {"город": ["Лжд"], "y": ["да"]}


def test_bytes_that_fit_no_usual_encoding_are_never_replaced(write, monkeypatch):
    monkeypatch.setattr("bs4.dammit.chardet_module", None)  # as when pyid3 is installed alone
    path = write("t.csv", "town,y\nZürich,k\n".encode("cp850"))
    for options in {}, {"encoding": "ascii"}, {"encoding": "utf-8"}:
        with pytest.raises(DataError, match="name its encoding with --encoding"):
            read_table(path, **options)
    assert read_table(path, encoding="cp850").to_dict()["town"] == ["Zürich"]


def test_a_term_file_may_have_the_line_endings_of_an_old_mac(write):
    text = "% Tins.\rattribute(y, discrete).\rexample([k]).\r"
    assert read_table(write("t.pl", text)).to_dict() == {"y": ["k"]}


def column(write, cells, separator=",", **options):
    text = f"a{separator}y\n" + "".join(f'"{cell}"{separator}k\n' for cell in cells)
    table = read_table(write("t.csv", text), **options)
    return table.to_dict()["a"], " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "separator", "option", "expected"),
    [
        (["01/02/2024"], ",", {"date_order": "dmy"}, datetime.date(2024, 2, 1)),
        (["01/02/2024"], ",", {"date_order": "mdy"}, datetime.date(2024, 1, 2)),
        (["1,234", "5"], ",", {"decimal": ","}, 1.234),
        (["1,234", "5"], "\t", {"decimal": "."}, 1234),
        (["1.234", "5"], ";", {"decimal": ","}, 1234),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(write, cells, separator, option, expected):
    [flag] = (name.replace("_", "-") for name in option)
    with pytest.raises(DataError, match=f"t.csv:2: cannot tell whether '{cells[0]}' .* --{flag}"):
        column(write, cells, separator)
    assert column(write, cells, separator, **option)[0][0] == expected


def test_two_conventions_in_one_column_are_an_error(write):
    with pytest.raises(DataError, match=r"t.csv:3: .*'13/01/2024' and '01/13/2024'"):
        column(write, ["13/01/2024", "01/13/2024"])


def test_words_for_unknown(write):
    words = ["", "?", "NA", "N/A", "NaN", "null", "None", "-"]
    assert column(write, words)[0] == [None] * 6 + ["None", "-"]
    assert column(write, words, missing="-")[0] == [None, None, *words[2:7], None]


def test_stray_words_among_numbers_are_named(write):
    cells, notes = column(write, [*range(0, 90, 10), "tbd"])
    assert cells[-2:] == [80, None]
    assert "t.csv:11: column 'a' is mostly numbers, but also has 'tbd'" in notes
    assert column(write, [*range(0, 90, 10), "tbd"], nominal="a")[0][-1] == "tbd"
    assert column(write, [1, 2, "more"]) == ([1, 2, "more"], "")
    assert column(write, [1, 2, "more"], numeric="a")[0] == [1, 2, None]


def test_other_things_worth_a_note(write):
    assert "differ only in letter case" in column(write, ["Yes", "yes", "no"])[1]
    assert "just counts the rows" in column(write, range(1, 13))[1]
    assert "identifier" in column(write, [f"id{n}" for n in range(20)])[1]
    assert "identifier" not in column(write, [f"id{n % 18}" for n in range(20)])[1]
    assert "identifier" not in column(write, [f"id{n}" for n in range(20)], nominal="a")[1]


def test_an_identifier_is_never_split_on(run, write):
    write("t.csv", "id,y\n" + "".join(f"id{n},{n % 2}\n" for n in range(30)))
    assert run("learn", "t.csv", "--algorithm", "id3").stdout.startswith(": 0 (30.0/15.0)")


def test_a_target_with_fractions_is_a_number_unless_the_user_insists(write):
    path = write("t.csv", "a,price\n" + "".join(f"{n % 2},{n}.5\n" for n in range(8)))
    assert read_table(path).schema.target.numeric
    assert len(read_table(path, nominal="price").target.levels) == 8


def test_new_rows_are_read_by_the_model(run, write):
    rows = ["007;1,5;13/01/2024;-;a", "007;1,5;14/01/2024;x;a", "7;1,5;15/02/2024;x;b"]
    write("t.csv", "\n".join(["code;size;day;mark;y", *rows]))
    learned = run(
        "learn", "t.csv", "--algorithm", "id3", "--ignore", "code", "--missing", "-", "-o", "m.pl"
    )
    assert learned.stdout.startswith("day <= 2024-01-30: a")
    result = run("predict", "m.pl", write("new.csv", "day\n01/02/2024\n02/01/2024\n-\nsoon\n"))
    assert [line.split(",")[1] for line in result.stdout.splitlines()[1:]] == ["b", "a", "a", "a"]
    assert "new.csv:5: column 'day' should hold dates; took 'soon' as unknown" in result.stderr


def test_predictions_are_safe_to_open_in_a_spreadsheet(run, write):
    run("learn", "sunburn", "-o", "m.pl")
    write("new.csv", "lotion,note\nno,=1+1\nno,-5\nno,+\n")
    assert [
        line.split(",")[1] for line in run("predict", "m.pl", "new.csv").stdout.splitlines()
    ] == ["note", "'=1+1", "-5", "+"]
    assert ",=1+1," in run("predict", "m.pl", "new.csv", "--verbatim").stdout
