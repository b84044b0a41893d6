"""Running a model's exports, each in its own language."""

import sqlite3
import subprocess

import duckdb
import pandas as pd
from support import swipl

from pyid3 import format_term


def by_sqlite(model, frame, **options):
    database = sqlite3.connect(":memory:")
    frame.to_sql("t", database, index=False)
    query = f"SELECT {model.export('sql', **{'dialect': 'standard'} | options)} FROM t"
    return [label for (label,) in database.execute(query)]


def by_duckdb(model, frame):
    database = duckdb.connect()
    database.register("frame", frame.assign(row_number=range(len(frame))))
    database.execute("CREATE TABLE t AS SELECT * FROM frame")
    query = f"SELECT {model.export('sql', dialect='standard')} FROM t ORDER BY row_number"
    return [label for (label,) in database.execute(query).fetchall()]


def by_python(model, frame, **options):
    module = {}
    exec(model.export("python", **options), module)
    return [module["predict"](row) for row in frame.to_dict("records")]


def check_in_prolog(model, frame, expected, folder, **options):
    """Both systems must load the file in silence, and give each answer exactly once."""

    def value(cell):
        return None if pd.isna(cell) else cell

    rows = [[value(cell) for cell in row] for row in frame.itertuples(index=False)]
    cases = "".join(
        f"case({format_term(r)}, {format_term(c)}).\n" for r, c in zip(rows, expected, strict=True)
    )
    (path := folder / "model.pl").write_text(
        model.export("prolog", **options) + cases, encoding="utf-8"
    )
    same = "( float(C) -> abs(A - C) < 1.0e-9 ; A == C )"
    right = f"case(R, C), findall(Each, classify(R, Each), [A]), {same}"
    goal = f"findall(x, ({right}), L), length(L, N), write(N), nl"
    assert swipl(goal, path) == f"{len(rows)}\n"
    command = ["gprolog", "--consult-file", path, "--entry-goal", goal, "--entry-goal", "halt"]
    output = subprocess.run(
        command, capture_output=True, text=True, stdin=subprocess.DEVNULL
    ).stdout
    assert output.endswith(f"\n{len(rows)}\n")
    assert "warning" not in output
