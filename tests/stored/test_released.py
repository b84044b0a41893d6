"""What users stored with the first release still opens.

The files in `0.1.0/` were written by that release. They must never be rewritten.
"""

import datetime
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from stored import pinning
from support import one

from pyid3 import load, read_table

FOLDER = Path(__file__).parent / "0.1.0"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def check_answers(model, name):
    found, expected = pinning.answers_of(model, pinning.loans()[0][:60]), ANSWERS[name]
    assert found["text"] == expected["text"]
    assert repr(found["labels"]) == repr(expected["labels"])
    assert np.allclose(found["probabilities"], expected["probabilities"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ANSWERS)
def test_model_files_give_the_same_answers_and_still_do_when_saved_again(name, tmp_path):
    check_answers(model := load(FOLDER / f"{name}.pl"), name)
    model.save(path := tmp_path / "again.pl")
    check_answers(again := load(path), name)
    assert again.get_params() == model.get_params()


@pytest.mark.parametrize("name", ANSWERS)
def test_pickled_estimators_predict_explain_save_and_learn_again(name, tmp_path):
    check_answers(model := pickle.loads((FOLDER / f"{name}.pickle").read_bytes()), name)
    X, points = pinning.loans()
    assert model.why(X[:1]).prediction == ANSWERS[name]["labels"][0]
    model.save(path := tmp_path / "again.pl")
    check_answers(load(path), name)
    assert clone(model).get_params() == model.get_params()
    assert model.fit(X, points > 4).score(X, points > 4) > 0.7


@pytest.mark.parametrize("name", [*ANSWERS, "by-prolog", "by-browsing", "tree-v1", "rules-v1"])
def test_prolog_opens_the_same_model(name):
    path = FOLDER / f"{name}.pl"
    model = load(path)
    body = model.rules_ if "rules" in name else model.tree_
    assert one("load_model(File, model(_, _, Body))", File=str(path))["Body"] == body


@pytest.mark.parametrize("name", ["by-prolog", "by-browsing", "tree-v1", "rules-v1"])
def test_the_models_of_golf_get_every_day_right(name):
    golf = read_table("golf")
    assert load(FOLDER / f"{name}.pl").predict(golf).tolist() == golf.target.cells()


def test_a_tree_of_the_first_auto_is_edited_by_the_options_that_it_chose():
    model, (X, points) = load(FOLDER / "auto.pl"), pinning.loans()
    assert {"splits", "pairs"} <= model.chosen_options_.keys()
    assert str(model.edit(X, points // 3)) == str(model)
    forced = model.edit(X, points // 3, force={0: "debt"})
    assert "missing" not in str(forced)
    assert "smooth" not in repr(forced.tree_)


def test_a_model_with_background_knowledge():
    model = load(FOLDER / "with-background.pl", background=FOLDER / "knowledge.pl")
    credit = pd.read_csv(FOLDER / "credit.csv")
    assert "weekend(day)" in str(model)
    assert model.score(credit.iloc[:, :-1], credit.iloc[:, -1]) == 1


def test_a_term_file_of_examples():
    table = read_table(FOLDER / "sales.terms")
    assert table.to_dict() == {
        "town": ["Köln", "Ulm"],
        "price": [1234.5, None],
        "sold": [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)],
        "ok": ["ja", "nein"],
    }
    by_prolog = one("load_examples(File, Data)", File=str(FOLDER / "sales.terms"))["Data"]
    assert str(by_prolog) == str(table.term())
