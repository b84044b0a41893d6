import json
from decimal import Decimal

import pandas as pd
import pytest

from pyid3 import load, read_table


def test_learn_prints_the_tree_then_its_size_and_accuracy(run):
    assert run("learn", "sunburn").stdout == (
        "lotion = no: sunburned (5.0/2.0)\n"
        "lotion = yes: none (3.0)\n\n"
        "Size: 2 leaves, 3 nodes\n"
        "Training accuracy: 75.0% (6 of 8)\n"
        "That figure flatters; `pyid3 evaluate` measures the accuracy on new rows\n"
    )


def test_predict_adds_two_columns(run, write):
    run("learn", "sunburn", "-o", "m.pl")
    write("new.csv", 'who,lotion\n"Lee, J",no\nKim,yes\nSam,\n')
    assert run("predict", "m.pl", "new.csv").stdout.splitlines() == [
        "who,lotion,prediction,certainty",
        '"Lee, J",no,sunburned,0.6',
        "Kim,yes,none,1.0",
        "Sam,,none,0.625",
    ]


def test_evaluate_on_a_test_file(run, write):
    write(
        "test.csv",
        "result,lotion,hair,height,weight\nnone,no,,,\nnone,yes,,,\ntan,no,,,\n?,no,,,\n",
    )
    figures = json.loads(run("evaluate", "sunburn", "--test", "test.csv", "--json").stdout)
    assert figures["accuracy"] == pytest.approx(1 / 3)
    assert figures["baseline"] == pytest.approx(2 / 3)
    assert figures["leaves"] == 2
    assert figures["classes"] == ["sunburned", "none", "tan"]
    assert figures["confusion"] == [[0, 0, 0], [1, 1, 0], [1, 0, 0]]
    assert figures["precision"] == {"sunburned": 0, "none": 1, "tan": None}
    assert figures["recall"] == {"sunburned": None, "none": 0.5, "tan": 0}


@pytest.mark.parametrize(
    ("table", "tree"),
    [
        ("a,y\n1,k\n2,k\n", ": k (2.0)"),
        ("a,y\n1,k\n", ": k (1.0)"),
        ("y\nk\nk\nm\n", ": k (3.0/1.0)"),
        ("a,b,y\nc,1,k\nc,1,k\nc,1,m\nc,1,m\n", ": k (4.0/2.0)"),
        ("a,b,y\n" + ",p,k\n?,q,m\n" * 4, "b = p: k (4.0)"),
        ("a,y\np,k\np,k\nq,m\nq,m\nq,?\n", "a = p: k (2.0)"),
    ],
    ids=["one class", "one row", "no attribute", "constant", "wholly unknown", "no class"],
)
@pytest.mark.parametrize("algorithm", ["c45", "id3", "dix", "auto"])
def test_odd_tables_get_a_sensible_tree(run, write, table, tree, algorithm):
    write("t.csv", table)
    assert run("learn", "t.csv", "--algorithm", algorithm, "-o", "m.pl").stdout.startswith(tree)
    assert run("predict", "m.pl", "t.csv").stdout.count("\n") == table.count("\n")


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        ("", [], "t.csv: the file is empty"),
        ("a,y\n", [], "t.csv: there are no examples"),
        ("a,b,y\n1,2,k\n1,k\n", [], "t.csv:3: this row has 2 values"),
        ("a,y\n1,k\n1,2,k\n1,k\n", [], "t.csv:3: this row has 3 values"),
        ('a,y\n"1,k\n2,k\n', [], "t.csv:2: a quoted value starts here"),
        ("a,y\n1,?\n", [], "has no known value"),
        ("outlook,y\n1,k\n", ["--target", "outlok"], "did you mean 'outlook'?"),
        ("a,y\n1,k\n", ["--ignore", "y"], "is the target"),
        ("a,y\n1,k\n", ["--confidence", "2"], "at most 0.5"),
        ("a,y\n1,k\n", ["--min-cases", "nan"], "above 0"),
        ("a,y\n1,k\n", ["-o", "no/such/m.pl"], "cannot write no/such/m.pl"),
        ("a,y\n1,k\n", ["-o", "t.csv"], "the file being read"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x81", [], "not text"),
    ],
)
def test_mistakes_get_one_message(run, write, table, arguments, message):
    write("t.csv", table)
    result = run("learn", "t.csv", *arguments, status=2)
    [error] = [line for line in result.stderr.splitlines() if not line.startswith("note:")]
    assert message in error
    assert not result.stdout


def test_wrong_files_are_named(run, write):
    assert "did you mean 'golf'" in run("learn", "glof", status=2).stderr
    assert "cannot read m.pl" in run("predict", "m.pl", "golf", status=2).stderr
    write("t.csv", "a,y\n1,k\n")
    assert "not a whole pyid3 model" in run("predict", "t.csv", "golf", status=2).stderr
    run("learn", "golf", "-o", "m.pl")
    assert "this is a model" in run("learn", "m.pl", status=2).stderr
    assert "needs a column 'outlook'" in run("predict", "m.pl", "t.csv", status=2).stderr


def test_interval_takes_a_number_but_not_a_file_as_its_value(run, write):
    write("t.csv", "x,y\n" + "".join(f"{n % 2},{n % 2 * 50 + n / 7}\n" for n in range(40)))
    run("learn", "t.csv", "-o", "9.pl")
    usual = run("predict", "9.pl", "t.csv", "--interval", "0.9").stdout
    for words in "--interval 9.pl t.csv", "9.pl --interval t.csv", "9.pl t.csv --interval":
        assert run("predict", *words.split()).stdout == usual
    assert run("predict", "--interval", "50", "9.pl", "t.csv").stdout != usual
    assert run("predict", "9.pl", "t.csv", "--interval", "90%").stdout == usual


def test_flags_that_were_learned_as_numbers_may_be_words(run, write):
    write("t.csv", "x,y\n" + "0,a\n1,b\n" * 10)
    run("learn", "t.csv", "-o", "m.pl")
    write("new.csv", "x\nTRUE\nfalse\n")
    lines = run("predict", "m.pl", "new.csv").stdout.split()
    assert [line.split(",")[1] for line in lines[1:]] == ["b", "a"]


def test_predict_keeps_the_index_and_every_digit_of_a_parquet_file(run):
    run("learn", "golf", "-o", "m.pl")
    row = read_table("golf").take([0]).to_dict() | {"sum": [Decimal("12345678901234567.89")]}
    pd.DataFrame(row, pd.RangeIndex(1001, 1002, name="who")).to_parquet("new.parquet")
    line = run("predict", "m.pl", "new.parquet").stdout.split()[1]
    assert line.startswith("1001,") and ",12345678901234567.89," in line


@pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
def test_python_uses_the_column_that_weighted_the_training_rows(run, write):
    write("t.csv", "x,w,y\n" + "u,1,a\nu,3,b\n" * 10)
    run("learn", "t.csv", "--weight", "w", "-o", "m.pl")
    rows, model = pd.read_csv("t.csv"), load("m.pl")
    assert model.score(rows, rows.y) == model.evaluate(rows, rows.y).accuracy == 0.75
