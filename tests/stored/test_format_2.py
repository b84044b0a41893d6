"""Format 2 models, the pickles of their time and browsing marks open, and answer as they did.

The files in `format-2/` were written by commit 88e030b. They must never be rewritten.
"""

import hashlib
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from stored.storing import MARKED, MARKS, MODELS, new_rows

from pyid3 import load
from pyid3.apps.browse.store import Browsers

FOLDER = Path(__file__).parent.resolve() / "format-2"
ROWS = {name: rows for name, (_, rows, _) in MODELS.items()} | {"relabelled": "new_loans.csv"}
PICKLED = json.loads((FOLDER / "pickles.answers.json").read_text())

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
    pytest.mark.filterwarnings("ignore::pyid3.DataWarning"),
]


@pytest.mark.parametrize("name", ROWS)
def test_a_model_file_gives_its_answers_and_still_does_when_saved_again(name, run):
    load(FOLDER / f"{name}.pl").save("again.pl")
    for model in FOLDER / f"{name}.pl", "again.pl":
        found = run("predict", model, FOLDER / ROWS[name], "--probabilities").stdout
        assert found == (FOLDER / f"{name}.answers.csv").read_text("utf-8")


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickle_gives_its_answers_and_still_does_when_saved(name, tmp_path):
    pickled, rows = pickle.loads((FOLDER / f"{name}.pickle").read_bytes()), new_rows(FOLDER, name)
    pickled.save(tmp_path / "again.pl")
    text, labels, probabilities = PICKLED[name]
    for model in pickled, load(tmp_path / "again.pl"):
        assert (str(model), model.predict(rows).tolist()) == (text, labels)
        assert np.allclose(model.predict_proba(rows), probabilities, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", MARKED)
def test_marks_are_found_where_they_were_kept_and_on_their_rows(name):
    def digest(value):
        return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()

    identity = digest((str(FOLDER / name), None)), MARKED[name].get("table", "")
    kept = Path(os.environ["XDG_STATE_HOME"], "pyid3", "marks", f"{digest(identity)}.json")
    kept.parent.mkdir(parents=True)
    kept.write_bytes((FOLDER / f"{name}.marks.json").read_bytes())
    assert Browsers(FOLDER / name, {**MARKED[name], "last_year": 2075}).browser().marks == MARKS
