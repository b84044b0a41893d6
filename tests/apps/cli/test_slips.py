"""Slips that newcomers make. Each gets what was meant, or is told the cause."""

import pandas as pd
import pytest

from pyid3 import DataError, DataWarning, TreeClassifier, read_table


@pytest.fixture
def golf():
    frame = pd.DataFrame(read_table("golf").to_dict())
    return TreeClassifier().fit(frame.iloc[:, :-1], frame.iloc[:, -1]), frame


def test_a_claim_that_orders_categories(run):
    run("learn", "golf", "-o", "m.pl")
    said = run("verify", "m.pl", "if outlook >= rain then never yes", status=2).stderr
    assert "outlook holds categories" in said


@pytest.mark.parametrize(("given", "meant"), [("ID3", "id3"), ("c4.5", "c45")])
def test_a_preset_as_a_textbook_spells_it(given, meant, run):
    assert f"did you mean {meant}?" in run("learn", "golf", "--algorithm", given, status=2).stderr


def test_a_row_of_a_frame_is_read_as_predict_reads_the_frame(golf):
    model, frame = golf
    wider = frame.assign(spare=1)
    for row in wider.iloc[0], wider.iloc[[0]]:
        assert model.predict(row).tolist() == [model.why(row).prediction] == ["no"]
    with pytest.raises(DataError, match="did you mean 'outlook'"):
        model.why(frame.rename(columns={"outlook": "outlok"}).iloc[0])


def test_habits_from_other_libraries(golf):
    model, frame = golf
    with pytest.raises(DataError, match="read_table"):
        model.predict("later.csv")
    with pytest.raises(TypeError, match="did you mean 'seed'"):
        TreeClassifier(random_state=0)
    with pytest.warns(DataWarning, match="no label of y"):
        model.score(frame, ["play", "stay"] * 7)


def test_names_joined_by_commas(run):
    said = run("learn", "golf", "--ignore", "outlook,windy", status=2).stderr
    assert "repeating the option" in said


def test_why_says_when_costs_overrule_the_likelier_class(run):
    run("learn", "golf", "--cost", "no=10", "--max-depth", "0", "-o", "m.pl")
    assert "yes is likelier, but" in run("why", "m.pl").stdout
    run("learn", "golf", "--cost", "yes=10", "--max-depth", "0", "-o", "m.pl")
    assert "likelier" not in run("why", "m.pl").stdout


def test_what_if_on_a_row_of_a_file(run):
    run("learn", "golf", "-o", "m.pl")
    said = run("whatif", "m.pl", "--data", "golf", "day=d1", "--to", "yes").stdout
    assert "humidity from 85 to 75" in said


def test_notes_on_an_empty_column_and_a_copy_of_the_class(run, write):
    write("t.csv", "gap,copy,size,y\n" + ",in,1,a\n,out,1,b\n,in,2,a\n" * 10)
    said = run("learn", "t.csv").stderr
    assert "no row has a value for 'gap'" in said
    assert "'copy' alone all but gives the target away" in said


def test_the_table_in_place_of_the_model(run, golf):
    golf[1].to_excel("t.xlsx")
    assert "not a pyid3 model" in run("predict", "t.xlsx", "golf", status=2).stderr


@pytest.mark.parametrize(
    "command",
    ["learn golf", "edit m.pl", "lesson golf", "report m.pl golf", "export m.pl --to svg"],
)
def test_an_output_named_like_another_format(command, run):
    assert "named like" not in run("learn", "golf", "-o", "m.pl").stderr
    assert "named like a .png" in run(*command.split(), "-o", "out.png").stderr


def test_related_forgotten(run):
    assert "--related would" in run("learn", "trains", "--table", "train").stderr
    assert "--related would" not in run("learn", "trains", "--table", "train", "--related").stderr
