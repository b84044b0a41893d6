"""No command replaces one of its inputs, or a file of another kind than it writes."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import slow

from pyid3 import DataError, TreeClassifier, read_table

TABLE = "x,y\n1,a\n2,a\n8,b\n9,b\n"
HAND_WRITTEN = [
    "% My rules.\nrich(X) :- income(X, N), N > 100.\n",
    '"""My program."""\nimport os, sys\n',
    "SELECT * FROM customers;\n",
    "CASE WHEN age < 18 THEN 'no' ELSE 'yes' END\n",
    "<!doctype html>\n<title>My page</title>\n",
    "1,2,3\n4,5,6\n",
    b"SQLite format 3\0",
]
COMMANDS = [
    "learn golf -o out",
    "rules golf -o out",
    "edit m.pl -o out",
    "predict m.pl golf -o out",
    "convert golf out.pl",
    "convert golf out.arff.gz",
    "convert trains --related out.pl",
    "export m.pl --to prolog -o out",
    "export m.pl --to python -o out",
    "export m.pl --to sql --dialect standard -o out",
    "export m.pl --to dot -o out",
    slow("export m.pl --to svg -o out"),
    slow("export m.pl --to png -o out"),
    slow("report m.pl golf -o out"),
    slow("lesson golf -o out"),
    slow("evaluate golf --folds 2 --plot out.svg"),
    slow("evaluate golf --folds 2 --plot out.pdf"),
]


@pytest.fixture
def model(run):
    run("learn", "golf", "-o", "m.pl")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_only_what_it_could_have_written(command, model, run, write):
    *_, name = words = command.split()
    for content in TABLE, *HAND_WRITTEN:
        before = (path := write(name, content)).read_bytes()
        assert "so it was not replaced" in run(*words, status=2).stderr
        assert path.read_bytes() == before
    write(name, "")
    run(*words)
    assert path.stat().st_size
    run(*words)


@pytest.mark.parametrize("gives", ["class", "probability", "leaf"])
def test_the_sql_of_any_dialect_or_size_can_be_replaced(gives, dialect, model, run):
    run("learn", "golf", "--max-depth", 0, "-o", "leaf.pl")
    for each in "leaf.pl", "m.pl", "leaf.pl":
        run("export", each, "--to", "sql", "--dialect", dialect, "--gives", gives, "-o", "m.sql")


@pytest.mark.parametrize(
    "content",
    ["Sales,2024\n\nx,y\n1,a\n", "x;y\n1;a\n", "x,y\r\n1,a\r\n", "x,y\n1\n", HAND_WRITTEN[-1]],
)
def test_convert_replaces_only_csv_in_the_form_that_it_writes(content, run, write):
    before = (path := write("out.csv", content)).read_bytes()
    assert "so it was not replaced" in run("convert", "golf", path, status=2).stderr
    assert path.read_bytes() == before
    run("convert", "golf", write("out.csv", TABLE))


def test_a_model_is_not_replaced_by_its_export_or_by_a_table(model, run):
    run("learn", "golf", "-o", "other.pl")
    run("export", "m.pl", "--to", "prolog", "-o", "other.pl", status=2)
    run("convert", "golf", "other.pl", status=2)
    assert Path("other.pl").read_text() == Path("m.pl").read_text()


def test_linked_and_companion_files_are_kept(run, write):
    write("customers.csv", "id,y\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in range(20)))
    orders = "customer,prediction,certainty\n" + "".join(f"{n},k,1\n" for n in range(0, 20, 2))
    write("orders.csv", orders)
    learn = "learn", "customers.csv", "--link", "orders.customer=customers.id", "-o"
    run(*learn, "orders.csv", status=2)
    run(*learn, "m.pl")
    refusal = run("predict", "m.pl", "customers.csv", "-o", "orders.csv", status=2)
    assert "is the file being read" in refusal.stderr
    assert Path("orders.csv").read_text() == orders
    write("t.data", "1,a\n9,b\n")
    names = write("t.names", "a,b.\nx: continuous.\n")
    run("learn", "t.data", "-o", "t.names", status=2)
    assert names.read_text() == "a,b.\nx: continuous.\n"


def test_an_input_is_kept_under_any_name(run, write, tmp_path):
    table = write("t.csv", TABLE)
    (tmp_path / "link.csv").symlink_to(table)
    assert "being read" in run("convert", "t.csv", "link.csv", status=2).stderr
    with table.open() as stdin:
        command = [sys.executable, "-m", "pyid3", "convert", "-", "t.csv"]
        assert b"being read" in subprocess.run(command, stdin=stdin, capture_output=True).stderr


@pytest.mark.thorough
def test_force_does_not_replace_the_table_that_is_compared(run):
    run("compare", "sunburn", "-o", "handout")
    [table] = Path("handout").glob("*.terms")
    assert "being read" in run("compare", table, "-o", "handout", "--force", status=2).stderr


def test_the_output_is_checked_before_the_table_is_read(run, write):
    write("t.csv", TABLE)
    assert "t.csv is not a pyid3 model" in run("learn", "absent", "-o", "t.csv", status=2).stderr
    assert "there is no folder" in run("learn", "absent", "-o", "no/m.pl", status=2).stderr


def test_predictions_in_a_file_are_those_that_are_printed(model, run):
    assert not run("predict", "m.pl", "golf", "-o", "p.csv").stdout
    assert Path("p.csv").read_text() == run("predict", "m.pl", "golf").stdout
    assert "being read" in run("predict", "m.pl", "p.csv", "-o", "p.csv", status=2).stderr


def test_python_keeps_other_files_too(write):
    golf, table = read_table("golf"), write("t.csv", TABLE)
    model = TreeClassifier().fit(golf)
    with pytest.raises(DataError, match="not a pyid3 model"):
        model.save(table)
    with pytest.raises(DataError, match="not a report"):
        model.report(table, golf)
    assert table.read_text() == TABLE
