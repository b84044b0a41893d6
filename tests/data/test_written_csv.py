"""Every CSV that pyid3 writes is safe in a spreadsheet, and reads back as the same table."""

import csv
import random
from pathlib import Path

import pytest
from support import CASES, table_of

from pyid3 import DataError, TreeClassifier, read_table
from pyid3.data.formats import delimited
from pyid3.data.write import csv_text, write_table

SIGNS = "=test,change,y\n+ve,-5,@home\n-ve,-1.5,=1+1\n+ve,-2,@home\n-ve,-2,=1+1\n"
GUARDED = "'=test,change,y\n'+ve,-5,'@home\n'-ve,-1.5,'=1+1\n'+ve,-2,'@home\n'-ve,-2,'=1+1\n"


def test_convert_guards_formulas_and_not_numbers(run, write):
    assert "see --verbatim" in run("convert", write("t.csv", SIGNS), "out.csv").stderr
    assert Path("out.csv").read_text() == csv_text(read_table("t.csv")) == GUARDED
    run("convert", "t.csv", "bare.csv", "--verbatim")
    assert Path("bare.csv").read_text() == SIGNS


def test_guarded_text_is_learned_and_predicted_as_it_was(run, write):
    write("plain.csv", SIGNS), write("guarded.csv", GUARDED)
    learned = run("learn", "guarded.csv", "--algorithm", "id3", "-o", "m.pl")
    assert learned.stdout.startswith("=test = +ve: @home")
    for name in "plain.csv", "guarded.csv":
        assert run("predict", "m.pl", name).stdout.splitlines()[1:3] == [
            "'+ve,-5,'@home,'@home,1.0",
            "'-ve,-1.5,'=1+1,'=1+1,1.0",
        ]


def test_a_model_may_know_a_value_that_only_looks_guarded(run, write):
    table = table_of({"a": ["'=x", "'=x", "b", "b", "b"], "y": list("kkmmm")})
    TreeClassifier().fit(table).save("m.pl")
    result = run("predict", "m.pl", write("new.csv", "a\n'=x\n''=x\n"))
    assert result.stdout.splitlines()[1:] == ["''=x,k,1.0"] * 2


@pytest.mark.parametrize("seed", range(10))
def test_any_text_reads_back_and_none_would_run(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("''=+-@ \"", k=rng.randint(0, 3))) + "a" for _ in range(60)]
    columns = {"a": [text.strip() for text in texts], "y": ["k", "m"] * 30}
    write_table(table_of(columns), path := tmp_path / "t.csv")
    monkeypatch.setattr(delimited, "LARGE_SIZE", seed % 2 * 10**6)
    assert read_table(path).to_dict() == columns
    assert not any(row[0][0] in "=+-@" for row in csv.reader(path.read_text().splitlines()))


def test_the_weights_of_rows_are_a_column_or_the_file_is_refused(tmp_path):
    (source := tmp_path / "t.arff").write_text(
        "@relation t\n@attribute weight numeric\n@attribute y {k,m}\n@data\n70,k,{3}\n80,m,{0.5}\n"
    )
    [note] = write_table(table := read_table(source), written := tmp_path / "t.csv")
    assert written.read_text() == "row_weight,weight,y\n3,70,k\n0.5,80,m\n"
    assert note.endswith("--weight row_weight")
    with pytest.raises(DataError, match="could not hold the weights"):
        write_table(table, tmp_path / "t.pl")


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        ([">100", "100,1", "<0,5", "7", "?"], [">100", "100.1", "<0.5", "7", "?"]),
        (["\u22643", "3", "5+", "4"], ["<=3", "3", ">=5", "4"]),
        (["4", "5", "5+"], ["4", "5", ">5"]),
        ([">50%", "5%"], [">0.5", "0.05"]),
    ],
)
def test_a_bound_is_written_as_a_bound(run, write, cells, written):
    write("t.csv", "a;y\n" + "".join(f"{cell};k\n" for cell in cells))
    run("convert", "t.csv", "out.csv")
    assert [line.split(",")[0] for line in Path("out.csv").read_text().split()[1:]] == written
    assert read_table("out.csv").to_dict() == read_table("t.csv").to_dict()
    assert csv_text(read_table("t.csv").take([-1])).split()[1] == f"{written[-1]},k"


def test_bounds_are_kept_for_a_model_and_named_where_a_format_has_none(run):
    run("learn", path := CASES / "bounded_numbers.csv", "-o", "m.pl")
    run("convert", path, "out.csv", "--model", "m.pl")
    assert ">100,yes" in Path("out.csv").read_text()
    for name in "out.arff", "out.pl":
        assert "those of 'psa' were written as numbers" in run("convert", path, name).stderr
