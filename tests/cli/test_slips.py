"""Slips that newcomers make. Each gets what was meant, or is told the cause."""

import pandas as pd
import pytest

from pyid3 import TreeClassifier, read_table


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
