"""Public data files, and the layouts that other programs give a table."""

import datetime as dt
import gzip
import io
import random
import struct
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import CASES

from pyid3 import DataError, TreeClassifier, read_table
from pyid3.data.formats import Layout, delimited, read_raw


def notes(table):
    return "\n".join(table.notes)


SPACED = (CASES / "spaces_no_header.data").read_text()


@pytest.mark.parametrize(
    "text",
    [
        SPACED,
        "".join(f"  {line.replace(' ', '    ')} \r\n" for line in SPACED.splitlines()),
        SPACED.replace(" a", "\ta").replace(" b", "\t\tb"),
        SPACED.replace(" ", "   ").replace("   a", '\t"a"').replace("   b", '\t"b"'),
    ],
    ids=["single", "aligned", "tabs as well", "quoted"],
)
def test_blanks_may_part_the_columns(write, text):
    assert read_table(write("t.data", text), header=False).to_dict() == {
        "column_1": [1.5, 1.7, 1.9, 4.5, 4.9, 5.2],
        "column_2": [3, 4, 3, 3, 4, 5],
        "column_3": list("aaabbb"),
    }


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Report\n\n" + SPACED, "t.data:1: this line has 1 word and most have 3"),
        (SPACED + "1.0 a\n", "t.data:7: this line has 2 words and most have 3"),
        (SPACED + "\n1.0 3 New York\n", "t.data:8: this line has 4 words and most have 3"),
    ],
    ids=["title", "short row", "blank in a value"],
)
def test_the_line_that_spoils_a_table_of_blanks_is_named(write, text, found):
    assert found in notes(read_table(write("t.data", text), header=False))


def test_a_column_of_mostly_single_words_gets_no_note(write):
    assert not read_table(write("t.data", "town\nUlm\nNew York\nUlm\n")).notes


def test_words_with_a_space_are_still_one_cell(write):
    assert read_table(write("t.csv", "home town\nNew York\n")).to_dict() == {
        "home town": ["New York"]
    }
    assert read_table(write("t.tsv", "home town\ty\nNew York\tk\n")).schema.names == ["home town"]


@pytest.mark.parametrize("name", ["prose_names.data", "prose_names.names", "prose_names"])
@pytest.mark.parametrize("options", [{}, {"header": False}])
def test_a_names_file_in_prose_is_passed_over(name, options):
    table = read_table(CASES / name, **options)
    assert table.to_dict()["column_3"] == ["keep", "keep", "drop", "drop"]
    assert "prose_names.names does not declare the columns" in notes(table)


def test_such_a_data_file_may_still_have_a_header(write):
    write("t.names", "Paint tins, as sold.\n\nThey come in two colours.\n")
    assert read_table(write("t.data", "tin,y\nred,k\n"), header=True).schema.names == ["tin"]


def test_the_three_header_rows_of_orange():
    table = read_table(CASES / "three_header_rows.tab")
    assert (len(table), table.target.levels) == (12, ("no", "yes"))
    assert [each.kind for each in table.schema.attributes] == ["continuous", "discrete"]


ORANGE_ROWS = "yes\t1\tann\t1.5\t2\tlow\nno\t2\tbob\t~\t3\tvery high\n"


@pytest.mark.parametrize(
    "header",
    [
        "y\tzone\tname\tsize\tn\tgrade\nd\td\ts\tc\tc\tlow very\\ high\nc\t\tm\t\tw\n",
        "y\tzone\tname\tsize\tn\tgrade\ndiscrete\tdiscrete\tstring\tcontinuous\tcontinuous\t\n"
        "class\tunit=none\tignore\t\tweight\t\n",
        "cD#y\tD#zone\tmS#name\tC#size\twC#n\tgrade\n",
    ],
    ids=["letters", "words", "prefixes"],
)
def test_the_types_and_roles_of_orange_are_obeyed(write, header):
    table = read_table(write("t.tab", header + ORANGE_ROWS))
    expected = {
        "zone": [1, 2],
        "size": [1.5, None],
        "grade": ["low", "very high"],
        "y": ["yes", "no"],
    }
    assert table.to_dict() == expected
    assert table.schema.attributes[0].kind == "discrete"
    assert table.weights.tolist() == [2, 3]


def test_the_scale_of_fractional_weights_in_orange_changes_nothing(write):
    def weights(first, second):
        return read_table(write("t.tab", f"a\twC#n\ty\np\t{first}\tk\nq\t{second}\tm\n")).weights

    assert weights(0.1, 0.3) == pytest.approx(weights(0.5, 1.5))


ORANGE = "soil\tdepth\ty\nd\tc\td\n\t\tclass\nclay\t1\tno\nsand\t5\tyes\n"


@pytest.mark.parametrize(
    "text",
    [
        "\n" + ORANGE,
        "Plots\n\n" + ORANGE,
        ORANGE.replace("\n", "\r\r\n"),
        ORANGE.replace("\n\t\tclass", "\n  \n\t\tclass"),
        ORANGE.replace("\t\tclass", ""),
        "Plots\nsoil\tC#depth\tcD#y\n" + ORANGE.partition("class\n")[2],
    ],
    ids=["empty line", "title", "double spaced", "gap", "no roles", "title over prefixes"],
)
def test_titles_and_empty_lines_do_not_hide_the_header_of_orange(write, text):
    expected = {"soil": ["clay", "sand"], "depth": [1, 5], "y": ["no", "yes"]}
    assert read_table(write("t.tab", text)).to_dict() == expected


@pytest.mark.parametrize("types", ["categorical\tnumeric\td", "d\tn\td"])
def test_the_other_names_of_the_types_of_orange(write, types):
    table = read_table(write("t.tab", ORANGE.replace("d\tc\td", types)))
    assert table.to_dict()["depth"] == [1, 5]


def test_a_misspelt_type_of_orange_is_named(write):
    with pytest.raises(DataError, match=r"t.tab:2: 'continous' is not one of Orange's types"):
        read_table(write("t.tab", ORANGE.replace("\tc\t", "\tcontinous\t")))
    with pytest.raises(DataError, match="'seen' is not one of Orange's types or roles"):
        read_table(write("t.tab", ORANGE.replace("\t\tclass", "seen\t\tclass")))


def test_a_role_in_full_marks_the_header_of_orange_under_any_name(write):
    assert read_table(write("t.csv", ORANGE)).to_dict()["y"] == ["no", "yes"]


def test_rows_of_single_letters_are_data(write):
    assert len(read_table(write("t.csv", "a,b,y\nc,d,s\nc,m,i\nd,d,s\n"))) == 3


def test_a_declared_value_may_be_spelt_another_way(write):
    write("t.names", "true, false.\ntown: Ko\u0308ln, Ulm.\nzone: 1, 2.\n")
    table = read_table(write("t.data", "K\xf6ln, 1.0, TRUE\nUlm, 2, false\n"))
    assert table.to_dict() == {
        "town": ["K\xf6ln", "Ulm"],
        "zone": [1, 2],
        "class": ["true", "false"],
    }


@pytest.mark.parametrize(
    "text", ["low,low,k\nhigh,low,m\n", "1.5,k\n2.5,k\n", "ann,3,0\nbob,4,0\n", "p,1,k\np,2,k\n"]
)
def test_a_first_row_of_data_is_not_lost(write, text):
    with pytest.raises(DataError, match=r"t.csv:1: this line looks like a row .* --no-header"):
        read_table(path := write("t.csv", text))
    assert [len(read_table(path, header=header)) for header in (False, True)] == [2, 1]


def test_a_header_may_look_a_little_like_data(write):
    assert "--no-header" in notes(read_table(write("t.csv", "5,1,0\n7,2,3\n")))
    for header in "0,1,2", "a,b,1":
        assert len(read_table(write("t.csv", f"{header}\n7,2,1\n7,2,2\n"))) == 2


def test_the_files_of_c45_may_be_named_in_capitals(write):
    write("T.NAMES", "k, m.\nsize: continuous.\n")
    assert read_table(write("T.DATA", "1, k\n")).to_dict() == {"size": [1], "class": ["k"]}


def test_a_class_that_is_not_last_and_a_small_identifier_get_notes(write):
    path = write("t.csv", "Class,size,odour\ne,1,none\np,2,foul\n")
    assert "took the last column, 'odour', as the target" in notes(read_table(path))
    assert read_table(path, target="odour").notes == read_table(path, target="Class").notes == ()
    assert "--ignore day" in notes(read_table(CASES / "small_id_column.csv"))


def test_leading_zeros_make_codes(write):
    table = read_table(path := CASES / "leading_zero_codes.csv")
    assert table.schema.attributes[0].values == (7, "007", "010", "07")
    assert "--numeric depot" in notes(table)
    assert TreeClassifier().fit(table).score(table) == 1
    assert read_table(path, numeric="depot").to_dict()["depot"][:4] == [7, 7, 7, 10]
    assert read_table(write("t.csv", "hour,y\n08,k\n09,k\n10,m\n")).to_dict()["hour"] == [8, 9, 10]


def test_predict_keeps_a_row_of_empty_cells(run, write):
    run("learn", "sunburn", "-o", "m.pl")
    write("new.csv", "who,hair,lotion\nLee,red,no\n,,\n\nKim,red,yes\n")
    assert run("predict", "m.pl", "new.csv").stdout.splitlines()[1:] == [
        "Lee,red,no,sunburned,0.6",
        ",,,none,0.625",
        "Kim,red,yes,none,1.0",
    ]


def test_without_a_header_sparse_first_rows_are_kept(write):
    table = read_table(
        write("t.csv", "Exported today\n,,,k\n1,,,k\n2,3,4,m\n5,6,7,m\n"), header=False
    )
    assert table.to_dict()["column_1"] == [None, 1, 2, 5]


def test_a_guessed_encoding_gets_a_note(write):
    table = read_table(write("t.csv", "town,y\nKöln,k\n".encode() + b"Z\xfcrich,m\n"))
    assert "read as Windows-1252" in notes(table)


CELLS = [
    "",
    "1",
    " 2.5 ",
    "a b",
    "é雪",
    '"q,r"',
    '"say ""hi"""',
    '"two\nlines"',
    '""',
    "5'11\"",
    "?",
]
SLIPS = ['"open', ' "padded, quote"', "one,too many", '"closed"early']


@pytest.mark.parametrize("seed", range(80))
def test_arrow_and_the_csv_module_read_alike(seed, write, monkeypatch):
    rng = random.Random(seed)
    rows = [",".join(rng.choices(CELLS, k=3)) for _ in range(12)]
    rows += rng.sample(["", "   ", ",,", "a,b,y", "Total,3,", f"1,2,{rng.choice(SLIPS)}"], seed % 3)
    rng.shuffle(rows)
    lines = [*rng.choice([[], ["Title", ""], ['"Two\nlines",,']]), "a,b,y", *rows]
    path = write("t.csv", rng.choice(["\n", "\r\n", "\r"]).join(lines))

    def outcome():
        try:
            raw = read_raw(path, Layout(keep_all=bool(seed % 2)))
        except DataError as error:
            return str(error)
        places = list(map(raw.place, range(raw.length)))
        return {column.name: column.cells() for column in raw.columns}, places, raw.notes

    expected = outcome()
    monkeypatch.setattr(delimited, "LARGE_SIZE", 0)
    if seed % 3 == 0:  # a regular file, which must not be left to the csv module
        monkeypatch.delattr(delimited, "grid_of")
    assert outcome() == expected


def saved(book, tmp_path):
    book.save(path := tmp_path / "t.xlsx")
    return path


def workbook():
    book = openpyxl.Workbook()
    for row in (
        ["team", "size", "ok"],
        ["red", 1, "no"],
        ["red", 2, "no"],
        ["blue", 3, "yes"],
        ["blue", 4, "yes"],
    ):
        book.active.append(row)
    return book


def hide_a_longer_sheet(book):
    sheet = book.create_sheet("lists", 0)
    sheet.sheet_state = "hidden"
    for number in range(50):
        sheet.append([number, "k"])


def merge_cells(book):
    for cells in "A2:A3", "A4:A5", "C2:C3":
        book.active.merge_cells(cells)


def format_the_last_cell(book):
    book.active["XFD1048576"].number_format = "0.00"


def merge_a_title(book):
    book.active.insert_rows(1)
    book.active["A1"] = "Teams"
    book.active.merge_cells("A1:C1")


def writing(place, text):
    return lambda book: book.active.__setitem__(place, text)


@pytest.mark.parametrize(
    "change",
    [
        hide_a_longer_sheet,
        merge_cells,
        merge_a_title,
        writing("D3", "check"),
        writing("E1", "draft"),
        writing("D1", "sizes are in metres"),
        writing("F9", "sent in March"),
        writing("Z5000", "x"),
        format_the_last_cell,
    ],
)
def test_a_workbook_gives_its_visible_table(change, tmp_path):
    book = workbook()
    expected = read_table(saved(book, tmp_path)).to_dict()
    change(book)
    table = read_table(saved(book, tmp_path))
    assert table.to_dict() == expected
    assert ("left out" in notes(table)) == (change.__name__ == "<lambda>")


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576"])
def test_a_cell_that_would_make_a_sheet_vast_is_named(cell, tmp_path):
    book = workbook()
    expected = read_table(saved(book, tmp_path)).to_dict()
    book.copy_worksheet(book.active).title = "copy"
    book.active[cell] = "x"
    with pytest.raises(DataError, match=f"sheet '{book.active.title}': the cell {cell} stands far"):
        read_table(path := saved(book, tmp_path))
    assert read_table(path, sheet="copy").to_dict() == expected


def test_an_arrow_file_is_named_as_one(tmp_path):
    pd.DataFrame({"a": [1], "y": ["k"]}).to_feather(path := tmp_path / "t.arrow")
    with pytest.raises(DataError, match="Arrow or Feather file; save it as Parquet"):
        read_table(path)


def test_times_and_durations_in_a_workbook_are_ordered(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["start", "length", "late"])
    for hours, late in zip([7, 8, 15, 16], ["no", "no", "yes", "yes"], strict=True):
        book.active.append([dt.time(hours, 30), dt.timedelta(hours=3 * hours), late])
    path = saved(book, tmp_path)
    assert str(TreeClassifier().fit(read_table(path))).startswith("start <= 08:30:00: no")
    model = TreeClassifier().fit(read_table(path, ignore="start"))
    assert str(model).startswith("length <= 1 day: no")


def binary_workbook():
    """An .xlsb file with a chart on its first sheet, and a table on its second."""

    def record(kind, body=b""):
        return (
            (bytes([kind & 127 | 128, kind >> 7]) if kind > 127 else bytes([kind]))
            + bytes([len(body)])
            + body
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    folders = {"Chart": "chartsheets", "Data": "worksheets"}
    sheets = (record(156, struct.pack("<II", 0, 1) + wide(name) + wide(name)) for name in folders)
    links = "".join(f'<Relationship Id="{n}" Target="{f}/sheet1.bin"/>' for n, f in folders.items())
    cells = b"".join(
        record(0, struct.pack("<I", row) + bytes(21))
        + b"".join(record(6, struct.pack("<II", n, 0) + wide(text)) for n, text in enumerate(texts))
        for row, texts in enumerate(["ay", "pk", "qm"])
    )
    extent = record(148, struct.pack("<4I", 0, 2, 0, 1))
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="r" Target="xl/workbook.bin" Type="http://'
        'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
        "xl/workbook.bin": record(131)
        + record(143)
        + b"".join(sheets)
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "xl/chartsheets/sheet1.bin": record(129) + record(130),
        "xl/worksheets/sheet1.bin": record(129)
        + extent
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    return data.getvalue()


def test_a_chart_sheet_is_passed_over(write):
    path = write("t.xlsb", binary_workbook())
    assert read_table(path).to_dict() == {"a": ["p", "q"], "y": ["k", "m"]}
    with pytest.raises(DataError, match="no sheet 'Chart'"):
        read_table(path, sheet="Chart")


def test_parquet(run, tmp_path):
    golf = pd.DataFrame(read_table("golf").to_dict())
    golf.to_csv("t.csv", index=False)
    golf.sample(frac=1, random_state=0).to_parquet("t.parquet")  # which stores its index
    assert run("learn", "t.parquet").stdout == run("learn", "t.csv").stdout
    data = (tmp_path / "t.parquet").read_bytes()
    assert run("learn", "-", input=gzip.compress(data)).stdout == run("learn", "t.csv").stdout
    assert "cannot read this as Parquet" in run("learn", "-", input=data[:500], status=2).stderr
    parquet.write_table(pa.table({"tags": [[1], []], "x": [1, 2], "y": ["k", "m"]}), "t.parquet")
    assert read_table("t.parquet").to_dict() == {"x": [1, 2], "y": ["k", "m"]}


ODD_CELLS = [
    "",
    "?",
    "NA",
    "007",
    " 2.5",
    "1.500",
    "-999",
    "1e3",
    "inf",
    "nan",
    "9" * 17,
    "n/k",
    '"1,5"',
]


@pytest.mark.parametrize("seed", range(3 * len(ODD_CELLS)))
def test_numbers_that_are_read_straight_mean_what_their_text_does(seed, write, monkeypatch):
    rng = random.Random(seed)
    rows = [[str(rng.randrange(999)), f"{rng.random():.3f}", rng.choice("pq")] for _ in range(300)]
    rows[rng.choice([5, 290])][seed % 2] = ODD_CELLS[seed % len(ODD_CELLS)]
    tail = rng.choice([[], [["", "", ""]], [["Total", "3", ""]], [["a", "b", "y"]]])
    path = write("t.csv", "\n".join(map(",".join, [["a", "b", "y"], *rows, *tail])))
    options = rng.choice(
        [{}, {}, {"nominal": "b"}, {"decimal": ","}, {"missing": "-999"}, {"target": "a"}]
    )

    def outcome():
        try:
            table = read_table(path, **options)
        except DataError as error:
            return str(error)
        cells = [each.cells() for each in read_raw(path, Layout()).columns]
        return table.to_dict(), table.notes, table.conventions, cells

    expected = outcome()
    monkeypatch.setattr(delimited, "LARGE_SIZE", 0)
    monkeypatch.setattr("pyid3.data.arrow._BLOCK_BYTES", 1000)
    assert outcome() == expected


def test_a_large_file_that_changes_before_its_text_is_needed(write, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_SIZE", 0)
    raw = read_raw(path := write("t.csv", "a,y\n1.5,p\n2.5,q\n"), Layout())
    path.write_text("a,y\n1.5,p\n")
    with pytest.raises(DataError, match="changed while it was being read"):
        raw.columns[0].cells()
