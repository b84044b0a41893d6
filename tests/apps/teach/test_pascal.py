"""The Pascal program, and its agreement with Prolog."""

import datetime
import random
import shutil
import subprocess
from dataclasses import replace

import pytest
from support import AWKWARD_TEXT, CASES, ROOT, random_table, shuffled, table_of

from pyid3 import Term, cts, parse, read_table
from pyid3.apps.teach import comparison
from pyid3.apps.teach import comparison as pascal
from pyid3.apps.teach.comparison import compare
from pyid3.data.write import terms_text

GOLF = ROOT / "prolog/pyid3/tables/golf.terms"


@pytest.fixture(scope="module")
def checked_program(tmp_path_factory):
    """Compiled with notes as errors, range and overflow checks, and a trace of the heap."""
    folder = shutil.copytree(ROOT / "pascal", tmp_path_factory.mktemp("build") / "pascal")
    flags = ["-B", "-vwn", "-Sewn", "-Cr", "-Co", "-gh"]
    result = subprocess.run(["fpc", *flags, "id3.pas"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout

    def run(text):
        log = folder / "heap.log"
        log.unlink(missing_ok=True)
        result = subprocess.run(
            [folder / "id3", "-"], input=text.encode(), capture_output=True,
            env={"HEAPTRC": f"log={log}"},
        )  # fmt: skip
        assert "\n0 unfreed memory blocks" in log.read_text()
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    return run


def assert_equal_trees(table):
    result = compare(table)
    assert len(result.runs) == 3
    assert result.equal, result.report(100)
    assert result.agreeing == len(result.table)
    return result.runs[0].tree


@pytest.mark.parametrize("seed", range(40))
def test_random_tables(seed):
    words = random.Random(seed).sample(AWKWARD_TEXT, 6) if seed % 2 else "abcdef"
    assert_equal_trees(random_table(seed, unknown=0, words=words))


@pytest.mark.parametrize("seed", range(20))
def test_awkward_numbers_dates_names_and_classes(seed):
    rng = random.Random(seed)
    scale = 10.0 ** rng.choice([-300, -9, 0, 0, 5, 17, 300])
    makers = [
        lambda: rng.uniform(-1, 1) * scale,
        lambda: 1 + rng.randrange(4) * 2.0**-52,
        lambda: rng.randrange(-99, 99) / 10,
        lambda: datetime.date(1969, 12, 20) + datetime.timedelta(rng.randrange(30)),
        lambda: datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=rng.randrange(99)),
        lambda: rng.random() < 0.5,
    ]
    *names, target = rng.sample(AWKWARD_TEXT, 4)
    chosen = dict(zip(names, rng.choices(makers, k=3), strict=True))
    columns = {name: [make() for _ in range(25)] for name, make in chosen.items()}
    classes = rng.choices(rng.sample(AWKWARD_TEXT, 3), k=25)
    assert_equal_trees(table_of({**columns, target: classes}))


@pytest.mark.parametrize("seed", range(3))
def test_the_first_column_wins_a_tie(seed):
    tree = assert_equal_trees(shuffled(read_table(CASES / "tie.csv"), seed))
    assert tree.args[0] == Term("lt", Term("attr", 1), cts(0.5))


def test_a_midpoint_is_the_decimal_that_a_person_would_write():
    tree = assert_equal_trees(table_of({"x": [7.7, 7.9], "y": ["a", "b"]}))
    assert tree.args[0].args[1] == cts(7.8)


def test_it_runs_alone_on_a_term_file_and_frees_its_memory(checked_program):
    status, output, _ = checked_program(GOLF.read_text())
    assert status == 0
    # Overcast days are all yes, and that gains 0.226, more than any other yes/no question.
    assert parse(output).args[:2] == (
        parse("eq(attr(1), overcast)"),
        parse("leaf(yes, 1.0)"),
    )
    windows = "\ufeff" + GOLF.read_text().replace("\n", "\r\n")
    assert checked_program(windows)[1] == output
    text = terms_text(random_table(1, rows=300, unknown=0), pascal._in_full)
    assert checked_program(text)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cts(96)", "?", "unknown"),
        ("cts(96)", "cts(96", "stdin:13"),
        ("d4, rain", "d4, snow", "snow"),
    ],
)
def test_bad_input_is_named(checked_program, old, new, message):
    status, _, errors = checked_program(GOLF.read_text().replace(old, new))
    assert status == 2
    assert message in errors


def test_compare_leaves_out_unknown_rows(run, write):
    result = run("compare", write("t.csv", "x,y\n1,a\n2,a\n?,b\n8,b\n"))
    assert "left out 1 row with unknown values" in result.stderr
    assert "The trees are equal. They agree on 3 of 3 examples." in result.stdout
    assert result.stdout.count("x < 5: a") == 2


def test_compare_reports_a_difference(run, monkeypatch):
    honest = comparison._pascal_run

    def stump(table):
        return replace(honest(table), tree=Term("leaf", "yes", 1.0), classes=["yes"] * len(table))

    monkeypatch.setattr(comparison, "_pascal_run", stump)
    assert "NOT equal. They agree on 9 of 14" in run("compare", "golf", status=1).stdout


def test_without_a_compiler(run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name: name if name == "apt-get" else None)
    assert "fp-compiler" in run("compare", "golf", status=2).stderr


def test_both_programs_run_from_the_folder_that_is_handed_out(run, write):
    write("t.csv", "debt,job,y\n1,cook,yes\n2,,yes\n3,cook,yes\n9,cook,no\n5,cook,\n")
    assert run("compare", "t.csv", "-o", "both").stderr.count("left out 1 row") == 2

    def output(*command):
        return subprocess.run(
            command, cwd="both", capture_output=True, check=True, text=True
        ).stdout

    output("fpc", "id3.pas")
    by_prolog = output("swipl", "-g", "learn(T), writeq(T)", "-t", "halt", "id3.pl", "table.pl")
    leaves = Term("leaf", "yes", 1.0), Term("leaf", "no", 1.0)
    expected = Term("branch", Term("lt", Term("attr", 1), cts(6)), *leaves)
    assert parse(by_prolog) == parse(output("./id3", "table.terms")) == expected
