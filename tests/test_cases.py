"""Small inputs that other tree learners get wrong. Pictures are in `test_exports.py`."""

import itertools

import pandas as pd
import pytest
from support import CASES, induced, one, swipl

from pyid3 import TreeClassifier, best_criterion, load, parse, read_table


def fitted(case, algorithm="id3", **reading):
    table = read_table(CASES / f"{case}.csv", **reading)
    return TreeClassifier(algorithm).fit(table), table


def all_right(model, table):
    return model.predict(table).tolist() == table.target.cells()


def root_gain(table):
    return one(
        "pyid3_induce:data_job(Data, [algorithm(id3)], job(_S, _Cases, _)),"
        "pyid3_plain:offers(_Cases, _S, _Offers, _),"
        "findall(_G, member(offer(_, _G, _), _Offers), Gains)",
        Data=table.term(),
    )["Gains"]


def predicted(run, write, case, new, *options):
    run("learn", CASES / f"{case}.csv", "--algorithm", "id3", "-o", "m.pl", *options)
    return run("predict", "m.pl", write("new.csv", new))


def test_unseen_value(run, write):
    result = predicted(run, write, "unseen_value", "soil\nsand\n")
    assert result.stdout.endswith("sand,yes,0.6\n")
    assert "never seen in training: 'sand'" in result.stderr


def test_integer_labels():
    frame = pd.read_csv(CASES / "integer_labels.csv")
    model = TreeClassifier("id3").fit(frame[["kind"]], frame.grade)
    assert repr(model.predict([["a"]]).tolist()) == "[1]"
    assert model.predict_proba([["a"]])[0, 0] == pytest.approx(2 / 3)


def test_column_order(run, write):
    result = predicted(run, write, "column_order", "right,left\nq,p\n", "--target", "ok")
    assert result.stdout.endswith("q,p,yes,1.0\n")


def test_reuse_number():
    model, table = fitted("reuse_number")
    assert model.get_n_leaves() == 3
    assert all_right(model, table)


def test_twelve_classes():
    model, table = fitted("twelve_classes")
    assert all_right(model, table)
    assert model.predict_proba([[None]]).tolist() == [pytest.approx([1 / 12] * 12)]


def test_separators_in_values(tmp_path):
    model, table = fitted("separators_in_values")
    model.save(tmp_path / "m.pl")
    assert all_right(loaded := load(tmp_path / "m.pl"), table)
    assert str(loaded) == "band = (0,5]: no (2.0)\nband = a: b|c;d: yes (2.0)"


def test_blank_text(run, write):
    assert read_table(CASES / "blank_text.csv").to_dict()["plan"].count(None) == 2
    result = predicted(run, write, "blank_text", "plan\nNone\n?\n")
    assert [line.split(",")[1] for line in result.stdout.splitlines()[1:]] == ["no", "yes"]
    assert result.stdout.endswith(f"{4 / 7:.6f}\n")


def test_a_blank_row_of_a_single_column_is_an_unknown_value(run, write):
    assert predicted(run, write, "blank_text", 'plan\ngold\n""\ngold\n').stdout.count("\n") == 4


def test_coded_categories():
    model, table = fitted("coded_categories", nominal="zone")
    assert model.get_depth() == 1
    assert root_gain(table) == pytest.approx([0.918], abs=5e-4)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "dix"])
def test_precision(algorithm):
    model, table = fitted("precision", algorithm)
    assert model.get_n_leaves() == 2
    assert all_right(model, table)
    assert 2e-8 <= float(str(model).split()[2].rstrip(":")) < 8e-8


def test_same_leaves():
    assert str(fitted("same_leaves", "c45")[0]) == ": yes (6.0/1.0)"


@pytest.mark.parametrize("algorithm", ["id3", "c45", "dix"])
def test_tie(algorithm):
    table = read_table(CASES / "tie.csv")
    for order in itertools.permutations(range(4)):
        reordered = table.take(list(order))
        assert str(TreeClassifier(algorithm).fit(reordered)).startswith("zeta")
        assert "attr(1)" in repr(induced(reordered, algorithm=algorithm))


def test_to_prolog(write):
    path = write("model.pl", fitted("to_prolog")[0].export("prolog"))
    assert swipl("findall(C, classify([yes, 8], C), Cs), print(Cs)", path) == "[yes]"


def test_lopsided():
    table = read_table(CASES / "lopsided.csv")
    assert best_criterion(table, algorithm="id3") == parse("switch(attr(2), [g0, g1])")
    assert root_gain(table) == pytest.approx([0.052, 0.531], abs=5e-4)
