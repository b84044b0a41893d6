"""The tables behind `format-2/`, and how a release stores models, pickles and marks of them.

To store a release, run this file with that release installed: `python storing.py FOLDER`.
"""

import json
import os
import pickle
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from pyid3 import RuleListClassifier, TreeClassifier, read_table

# For each model: its data, the rows on which its answers are kept, and how it is learned.
MODELS = {
    "costs": ("loans.csv", "new_loans.csv", "--cost bad=5 --monotonic income=good"),
    "sums": ("loans.csv", "new_loans.csv", "--algorithm small --max-leaves 4"),
    "cells": ("cells.csv", "new_cells.csv", "--date-order dmy --cost yes=2"),
    "related": ("shop.db", "shop.db", "--table customers --related --max-leaves 4"),
}
MARKED = {"cells.csv": {}, "shop.db": {"table": "customers"}}
MARKS = {0: True, 1: False, 2: True, 5: False, 8: True, 13: False, 21: True}


def write_tables(folder):
    rng = np.random.RandomState(0)

    def pick(count, *values):
        return rng.choice(np.array(values, dtype=object), count)

    def loans(count):
        income, debt = rng.randint(100, 900, count) / 10, rng.randint(0, 500, count) / 10
        job = pick(count, "nurse", "cook", "clerk", None)
        is_bad = (debt - 0.4 * income > 8) ^ (rng.rand(count) < 0.05)
        outcome = np.where(is_bad, "bad", "good")
        return pd.DataFrame({"income": income, "debt": debt, "job": job, "outcome": outcome})

    def cells(count):
        table = pd.DataFrame(
            {
                "rate": pick(count, "5%", "12.5%", "20%", "31%"),
                "level": [*pick(count - 3, 3, 40, 70, 99), ">100", "<0.5", "5+"],
                "region": pick(count, "EU", "NA", "AS"),
                "town": pick(count, "Ko\u0308ln", "Ulm"),
                "born": pick(count, "25/03/64", "14/11/81", "30/06/99", "17/01/05"),
            }
        )
        points = [
            table.rate.isin(["20%", "31%"]),
            table.level.isin([70, 99]),
            table.region == "EU",
            table.town == "Ulm",
            table.born.isin(["25/03/64", "17/01/05"]),
        ]
        return table.assign(answer=np.where(sum(points) > 2, "yes", "no"))

    loans(200).to_csv(folder / "loans.csv", index=False)
    loans(40).mask(rng.rand(40, 4) < 0.15).to_csv(folder / "new_loans.csv", index=False)
    cells(200).to_csv(folder / "cells.csv", index=False)
    cells(40)[::-1].to_csv(folder / "new_cells.csv", index=False)
    orders = [(int(rng.randint(60)), int(rng.randint(200))) for _ in range(300)]
    large = np.bincount([who for who, amount in orders if amount > 100], minlength=60)
    with closing(sqlite3.connect(folder / "shop.db")) as shop, shop:
        shop.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT, loyal TEXT)")
        shop.execute("CREATE TABLE orders (customer INTEGER REFERENCES customers, amount REAL)")
        rows = zip(pick(60, "Ulm", "Bonn", None), np.where(large > 2, "yes", "no"), strict=True)
        shop.executemany(
            "INSERT INTO customers VALUES (?, ?, ?)", [(n, *row) for n, row in enumerate(rows)]
        )
        shop.executemany("INSERT INTO orders VALUES (?, ?)", orders)


def new_rows(folder, name):
    """What a pickled estimator is asked about."""
    path = folder / MODELS[name][1]
    return path if name == "related" else pd.read_csv(path, dtype=str, keep_default_na=False)


def store(folder):
    from click.testing import CliRunner

    from pyid3.apps.browse.server import create_app
    from pyid3.apps.browse.store import Browsers
    from pyid3.apps.cli import main

    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert result.exit_code == 0, result.output
        return result.stdout

    write_tables(folder)
    for name, (data, rows, flags) in MODELS.items():
        model = folder / f"{name}.pl"
        run("learn", folder / data, *flags.split(), "-o", model)
        answers = run("predict", model, folder / rows, "--probabilities")
        (folder / f"{name}.answers.csv").write_text(answers, "utf-8")
    run("edit", folder / "costs.pl", "--relabel", "1=good", "-o", folder / "relabelled.pl")
    answers = run("predict", folder / "relabelled.pl", folder / "new_loans.csv", "--probabilities")
    (folder / "relabelled.answers.csv").write_text(answers, "utf-8")

    loans = read_table(folder / "loans.csv")
    estimators = {
        "costs": TreeClassifier(costs={"bad": 5}, monotonic={"income": "good"}).fit(loans),
        "sums": TreeClassifier("small", max_leaves=4).fit(loans),
        "cells": RuleListClassifier().fit(read_table(folder / "cells.csv", date_order="dmy")),
        "related": TreeClassifier(max_leaves=4).fit(
            read_table(folder / "shop.db", table="customers", related=True)
        ),
    }
    answers = {}
    for name, model in estimators.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        rows = new_rows(folder, name)
        answers[name] = [str(model), model.predict(rows).tolist()]
        answers[name].append(model.predict_proba(rows).round(12).tolist())
    (folder / "pickles.answers.json").write_text(json.dumps(answers) + "\n")

    for name, options in MARKED.items():
        with tempfile.TemporaryDirectory() as state:
            os.environ["XDG_STATE_HOME"] = state
            client = create_app(Browsers(folder / name, options)).test_client()
            for row, wanted in MARKS.items():
                client.post("/api/mark", json={"row": row, "wanted": wanted})
            [kept] = Path(state).rglob("*.json")
            (folder / f"{name}.marks.json").write_bytes(kept.read_bytes())


if __name__ == "__main__":
    store(Path(sys.argv[1]))
