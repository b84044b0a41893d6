"""Saved models open whole, in Python and in Prolog, and damaged ones are refused."""

import subprocess
import sys

import pytest
from support import AWKWARD_TEXT, CASES, TESTS, one, random_columns, table_of

from pyid3 import DataError, TreeClassifier, load, read_table

SAMPLE = TESTS / "stored" / "0.1.0" / "tree-v1.pl"


def test_format_version_1_opens():
    model = load(SAMPLE)
    rows = [["sunny", 85, 85, False], ["sunny", 85, 75, False], [None, 70, 80, True]]
    assert model.predict(rows).tolist() == ["no", "yes", "no"]
    assert model.predict_proba(rows)[2] == pytest.approx([10 / 14, 4 / 14])
    assert model.get_params()["min_cases"] == 2
    assert one("load_model(File, model(_, _, Tree))", File=str(SAMPLE))["Tree"] == model.tree_


def test_format_version_2_opens():
    model = load(path := CASES / "format_2.pl")
    rows = [["M", "03:00", None, 0.5], ["M", "03:30", None, 0.5], ["XL", "12:00", None, 0.5]]
    assert model.predict(rows).tolist() == ["a", "b", "a"]
    assert str(model).startswith("size <= M\n|   at <= 03:15:00: a (4.0)")
    assert one("load_model(File, model(_, _, Tree))", File=str(path))["Tree"] == model.tree_


@pytest.mark.parametrize("seed", range(12))
def test_round_trip(seed, tmp_path):
    columns = random_columns(
        seed, rows=60, unknown=0.2, words=AWKWARD_TEXT[seed:] + AWKWARD_TEXT[:seed]
    )
    table = table_of(dict(zip(AWKWARD_TEXT[seed % 7 :], columns.values(), strict=False)))
    strategy = ["fractional", "branch", "common", "surrogate"][seed % 4]
    model = TreeClassifier(
        "id3", pairs=True, unknown_partitioning=strategy, unknown_classifying=strategy
    ).fit(table)
    model.save(path := tmp_path / "model.pl")
    loaded = load(path)
    assert loaded.tree_ == model.tree_
    assert loaded.get_params() == model.get_params()
    assert (loaded.predict_proba(table) == model.predict_proba(table)).all()
    assert one("load_model(File, model(_, _, Tree))", File=str(path))["Tree"] == model.tree_


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pyid3_model(1).", "", "exactly one pyid3_model"),
        ("pyid3_model(1)", "pyid3_model(99)", "newer pyid3"),
        ("attr(4)", "attr(9)", "no column 9"),
        ("leaf(no, 1.0)", "leaf(perhaps, 1.0)", "no class perhaps"),
        ("cts(75)", "warm", "not a valid test"),
        ("no - 5.0", "no - five", "not a valid fact"),
        ("attribute(humidity, continuous)", "attribute(humidity, wet)", "not a valid attribute"),
        ("target(play, discrete([no, yes]))", "target(play, string)", "not a valid target"),
        ("tree(", ":- shell(ls).\ntree(", r"model.pl:8:1"),
    ],
)
def test_damage_is_named(write, old, new, message):
    with pytest.raises(DataError, match=message):
        load(write("model.pl", SAMPLE.read_text().replace(old, new)))


def test_a_part_of_a_scorecard_needs_a_list_of_facts(write):
    text = """pyid3_model(3). attribute(x, continuous). target(y, continuous).
    scorecard([], 0, [seen(effect(1), branch(le(attr(x), 1), leaf(1, 1), leaf(2, 1)))])."""
    with pytest.raises(DataError, match="not a valid scorecard"):
        load(write("model.pl", text))


def test_every_truncation_is_refused(write):
    text = SAMPLE.read_text().rstrip()
    for length in range(0, len(text), 13):
        with pytest.raises(DataError, match=r"model\.pl"):
            load(write("model.pl", text[:length]))


def test_a_failed_save_keeps_the_old_file(write, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = write("model.pl", old := SAMPLE.read_text())
    model = TreeClassifier().fit(read_table("golf"))
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(DataError, match="No space"):
        model.save(path)
    assert [each.read_text() for each in path.parent.iterdir()] == [old]


def test_a_hand_written_tree_may_name_attributes(write):
    head = SAMPLE.read_text().partition("tree(")[0]
    model = load(
        write("m.pl", head + "tree(branch(le(attr(humidity), 80), leaf(yes, 0.75), leaf(no, 1))).")
    )
    assert model.predict_proba([["rain", 1, 80, True]]).tolist() == [[0.25, 0.75]]


def test_prolog_loses_nothing_of_a_model_that_it_saves_again(tmp_path):
    X = {"id": [1, 2, 3, 4], "job": ["cook", "cook", "-", "none"]}
    model = TreeClassifier("id3", ignore="id", missing="-").fit(X, [True, True, True, False])
    model.save(first := tmp_path / "first.pl")
    again = tmp_path / "again.pl"
    one("load_model(First, _M), save_model(Again, _M)", First=str(first), Again=str(again))
    assert again.read_text() == first.read_text()
    assert load(again).predict([[9, "none"], [9, "-"]]).tolist() == [False, True]


def test_the_shell_keeps_the_type_of_the_labels(tmp_path):
    TreeClassifier().fit([[1], [2], [8], [9]], [True, True, False, False]).save(tmp_path / "m.pl")
    command = [sys.executable, "-m", "pyid3", "shell", "m.pl"]
    subprocess.run(command, input=b"save('again.pl').", cwd=tmp_path, capture_output=True)
    assert (tmp_path / "again.pl").read_text() == (tmp_path / "m.pl").read_text()


def test_the_shell_does_not_save_over_its_table(write, tmp_path):
    table = write("t.csv", text := "x,y\n1,a\n2,a\n8,b\n9,b\n")
    command = [sys.executable, "-m", "pyid3", "shell", "t.csv"]
    result = subprocess.run(command, input=b"save('./t.csv').", cwd=tmp_path, capture_output=True)
    assert b"so it was not replaced" in result.stderr
    assert table.read_text() == text
