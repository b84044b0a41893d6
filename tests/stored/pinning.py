"""The tables behind `0.1.0/`, and how that release stored models, pickles and term files of them.

To store them afresh, run this file with a release installed: `python pinning.py FOLDER`.
"""

import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from pyid3 import QueryBrowser, RuleListClassifier, TreeClassifier, query, read_table
from pyid3.apps.cli import main

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def loans():
    """A column of each type that a frame may have, and a class that needs them all."""
    rng = np.random.RandomState(0)  # whose stream NumPy never changes

    def pick(*values):
        return [values[index] for index in rng.randint(len(values), size=400)]

    start = pd.Timestamp("2024-01-01")
    X = pd.DataFrame(
        {
            "id": range(400),
            "job": pick("nurse", "it's", " cook ", "Zulässig", None),
            "debt": pick(0.5, 12.25, 40, 1e-7, None),
            "limit": pick(3, 20, 50),
            "vip": pick(True, False),
            "day": start + pd.to_timedelta(pick(0, 9, 40), "D"),
            "at": (start + pd.to_timedelta(pick(1, 7, 30), "h")).tz_localize("Asia/Tokyo"),
            "wait": pd.to_timedelta(pick(5, 90, 4000), "s"),
            "size": pd.Categorical(pick("S", "M", "L"), ["S", "M", "L"], ordered=True),
            "card": pick(4111111111111111, 12345678901234567, 7),
        }
    )
    points = [
        X.job == " cook ",
        X.debt < X.limit,
        X.vip,
        X.day > start,
        X["at"].dt.hour > 6,
        X.wait > pd.Timedelta("1min"),
        X["size"] > "S",
        X.card > 10**16,
    ]
    return X, sum(each.astype(int) for each in points)


def fitted():
    X, points = loans()
    reading = {"ignore": "id", "nominal": "card"}
    words = np.where(points > 4, "approve", np.where(points > 3, "refer", "refuse"))
    surrogates = {"unknown_partitioning": "surrogate", "unknown_classifying": "surrogate"}
    branches = {"unknown_partitioning": "branch", "unknown_classifying": "branch"}
    return {
        "c45": TreeClassifier(**reading).fit(X, words),
        "dix": TreeClassifier("dix", max_depth=4, **reading, **branches).fit(X, points > 4),
        "auto": TreeClassifier("auto", score="gini", **reading).fit(X, points // 3),
        "surrogates": TreeClassifier(max_depth=3, **reading, **surrogates).fit(X, points / 1),
        "rules": RuleListClassifier(splits="subsets", **reading).fit(X, words),
    }


def answers_of(model, X):
    return {
        "text": str(model),
        "labels": model.predict(X).tolist(),
        "probabilities": model.predict_proba(X).round(12).tolist(),
    }


def pin(folder):
    def run(*arguments):
        main(list(map(str, arguments)), standalone_mode=False)

    rows, stored = loans()[0][:60], {}
    for name, model in fitted().items():
        model.save(folder / f"{name}.pl")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        stored[name] = answers_of(model, rows)
    query(
        "load_examples(golf, _D), induce(_D, _T, [algorithm(id3)]),"
        "tree_model(_T, _D, _M, [algorithm(id3)]), save_model(File, _M)",
        File=str(folder / "by-prolog.pl"),
    )
    with QueryBrowser("golf") as browser:
        for row, label in enumerate(read_table("golf").target.cells()):
            browser.mark(row, label == "yes")
        browser.save(folder / "by-browsing.pl")
    shutil.copy(EXAMPLES / "credit.pl", folder / "knowledge.pl")
    shutil.copy(EXAMPLES / "credit.csv", folder / "credit.csv")
    knowledge = "--background", folder / "knowledge.pl"
    run("learn", folder / "credit.csv", *knowledge, "-o", folder / "with-background.pl")
    (folder / "sales.csv").write_text(
        "town;price;sold;ok\nKöln;1.234,50 €;31.01.2024;ja\nUlm;-;01.02.2024;nein\n", "utf-8"
    )
    run("convert", folder / "sales.csv", folder / "sales.terms", "--missing", "-")
    (folder / "sales.csv").unlink()
    (folder / "answers.json").write_text(json.dumps(stored), "utf-8")


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
