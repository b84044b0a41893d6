"""Rows that would give each other's class away are held out together."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from support import CASES, one, seeds, shuffled, table_of

from pyid3 import Term, TreeClassifier, read_table
from pyid3.evaluate.folds import deal

COPIED = pd.read_csv(CASES / "copied_rows.csv")
PEOPLE = CASES / "repeat_people.db"


def figures(run, *arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


def drawn(seed, rows, *sizes, words=False):
    """Columns with so many values each, and a class that has nothing to do with them."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{n}": rng.integers(size, size=rows) for n, size in enumerate(sizes)})
    return (frame.map("v{}".format) if words else frame).assign(y=rng.choice(["a", "b"], rows))


def stay_together(folds, keys):
    return pd.Series(folds).groupby(np.asarray(keys)).nunique().max() == 1


def test_copies_do_not_flatter_random_labels(run):
    found = figures(run, CASES / "copied_rows.csv")
    assert found["accuracy"] < 0.6
    assert (found["folds"], found["together"], found["groups"]) == (10, ["copies"], 150)
    assert figures(run, CASES / "copied_rows.csv", "--group", "none")["accuracy"] > 0.8


@pytest.mark.parametrize(
    ("original", "times"),
    [
        (drawn(1, 150, 10**6), 3),
        (drawn(2, 150, 10**5, 4, 2), 2),
        (drawn(3, 150, *[2] * 20), 4),
        (drawn(4, 150, *[5] * 5, words=True), 3),
        (drawn(4, 150, 10**6, 3, 3, words=True), 2),
        (drawn(5, 500, 900, 900, 900), [25] * 20 + [1] * 480),
    ],
    ids=[
        "one number",
        "a number and codes",
        "flags",
        "categories",
        "names",
        "a rare class sampled up",
    ],
)
@pytest.mark.parametrize("ids", [False, True])
def test_copies_stay_in_one_fold(original, times, ids):
    frame = original.loc[original.index.repeat(times)]
    if ids:
        frame.insert(0, "name", [f"n{n}" for n in range(len(frame))])
        frame.insert(0, "serial", range(len(frame)))
    assert stay_together(deal(table_of(frame), {}).folds, frame.index)


@pytest.mark.parametrize(
    "own", [np.arange(200) ** 2 + 20_000, pd.date_range("2024", periods=200)], ids=["income", "day"]
)
def test_an_amount_or_a_date_that_never_repeats_tells_rows_apart_if_their_targets_do(own):
    areas = drawn(1, 40, 10**6, 10**6)
    frame = areas.loc[areas.index.repeat(5)]
    frame.insert(0, "own", own)
    assert not deal(table_of(frame.assign(y=[*"ab"] * 100)), {}).together
    assert deal(table_of(frame.assign(y=frame.index % 2)), {}).together


@pytest.mark.parametrize("seed", seeds(20, quick=2))
def test_rows_that_agree_by_chance_are_dealt_singly(seed):
    towns = drawn(seed, 600, 12, 2, words=True)
    for frame in (
        drawn(seed, 400, 2, 3, 4, words=True),
        drawn(seed, 200, *[2] * 10),
        drawn(seed, 300, 70, 2),
        towns.assign(region=towns.x0.str[-1], code=towns.x0 + "!")[["region", "code", *towns]],
    ):
        dealt = deal(table_of(frame), {})
        assert str(dealt) == "Stratified 10-fold cross-validation"
        assert np.ptp(pd.crosstab(dealt.folds, frame.y).to_numpy(), axis=0).max() <= 1


def test_one_very_common_row_is_spread_over_the_folds():
    frame = drawn(1, 200, *[900] * 6)
    frame.iloc[:120, :6] = 0
    assert len(set(deal(table_of(frame), {}).folds[:120])) == 10


def test_rows_of_one_parent_stay_in_one_fold():
    with closing(sqlite3.connect(PEOPLE)) as database:
        people = [person for (person,) in database.execute("SELECT person FROM checks")]
    dealt = deal(read_table(PEOPLE, table="checks", related=True), {})
    assert stay_together(dealt.folds, people)
    assert "rows that share a parent in 'people' kept in one fold (60 groups)" in str(dealt)


@pytest.mark.thorough
def test_parents_do_not_flatter_random_labels(run):
    command = PEOPLE, "--table", "checks", "--related", "--folds", 2
    usual = figures(run, *command)["accuracy"]
    assert usual == figures(run, *command, "--group", "person")["accuracy"] < 0.7
    assert figures(run, *command, "--group", "none")["accuracy"] > 0.85


def visits(people, days, homes=None):
    """Each of the people is seen on each of the days, and always has the same class."""
    rng, rows = np.random.default_rng(1), np.arange(people * days)
    frames = {
        "visits": {"person": rows // days, "day": rows % days, "pulse": rng.random(len(rows))},
        "people": {"id": range(people), "age": rng.random(people)},
        "days": {"id": range(days), "heat": rng.random(days)},
    }
    frames["visits"]["y"] = np.where(rows // days % 2, "a", "b")
    links = ["visits.day=days.id", "visits.person=people.id"]
    if homes:
        frames["people"]["home"] = np.arange(people) % homes
        frames["homes"] = {"id": range(homes), "rooms": rng.random(homes)}
        links.append("people.home=homes.id")
    frames = {name: pd.DataFrame(columns) for name, columns in frames.items()}
    return read_table(frames, table="visits", links=links), rows // days


def test_of_two_crossed_parents_the_one_that_tells_the_class_is_kept():
    table, people = visits(12, 30)
    assert stay_together(deal(table, {}).folds, people)


def test_a_shared_grandparent_counts_and_a_few_parents_do_not():
    table, people = visits(40, 3, homes=20)
    assert stay_together(deal(table, {}).folds, people % 20)
    assert not deal(visits(4, 5)[0], {}).together


@pytest.mark.parametrize("ignored", [[], ["--ignore", "ward"]])
def test_a_column_names_the_groups(ignored, run):
    frame = drawn(1, 60, 10**6)
    frame.insert(0, "ward", [f"w{n % 4}" for n in range(57)] + [None] * 3)
    found = run("evaluate", "-", "--group", "ward", *ignored, input=frame.to_csv(index=False))
    assert found.stdout.startswith(
        "Stratified 7-fold cross-validation, with rows of the same 'ward' kept in one fold "
        "(7 groups), 60 rows"
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--group wrd", "did you mean 'ward'"),
        ("--group ward", "every example has the same ward"),
        ("--group ward --test t.csv", "--test and --model make none"),
    ],
)
def test_mistaken_groups(flags, message, run, write):
    write("t.csv", "ward,y\nw,a\nw,b\nw,a\n")
    assert message in run("evaluate", "t.csv", *flags.split(), status=2).stderr


@pytest.mark.parametrize("group", [None, "none", "d"])
def test_prolog_gives_the_figures_of_the_command_in_any_order(group, run):
    frame = COPIED[COPIED.a < 300].assign(d=COPIED.d % 9)
    frame.to_csv("t.csv", index=False)
    found = figures(run, "t.csv", "--folds", 4, "--seed", 3, *(["--group", group] if group else []))
    options = [Term("folds", 4), Term("seed", 3), *([Term("group", group)] if group else [])]
    goal = "cross_validate(D, _R, O), memberchk(accuracy(A), _R), memberchk(leaves(L), _R)"
    prolog = one(goal, D=shuffled(read_table("t.csv"), 1).term(), O=options)
    assert [prolog["A"], prolog["L"]] == pytest.approx([found["accuracy"], found["leaves"]])


@pytest.mark.thorough
def test_sizes_are_tested_on_the_same_folds(run):
    found = figures(run, CASES / "copied_rows.csv", "--sizes")
    assert "with copies kept in one fold" in found["method"]
    assert max(each["accuracy"] for each in found["sizes"]) < 0.6


def test_a_test_file_is_rid_of_the_training_rows(run):
    old, new = drawn(1, 100, 900, 900), drawn(2, 40, 900, 900)
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    pd.concat([old[:60], new]).to_csv("both.csv", index=False)
    found, fair = (figures(run, "old.csv", "--test", each) for each in ("both.csv", "new.csv"))
    assert found["method"] == "Tested on both.csv without its 60 copies of training rows"
    assert found["confusion"] == fair["confusion"]
    assert figures(run, "old.csv", "--test", "both.csv", "--group", "none")["rows"] == 100
    assert "was learned from" in run("evaluate", "old.csv", "--test", "old.csv").stderr


def test_pruning_is_not_fooled_by_copies():
    frame = drawn(1, 100, *[900] * 4).loc[np.arange(800) // 8]
    X, y = frame.drop(columns="y"), frame.y
    assert TreeClassifier(prune="reduced").fit(X, y).score(X, y) < 0.85


def drifting(rows=200):
    """The class follows x, but the other way round in the last tenth of the days."""
    frame = drawn(3, rows, 2).assign(day=np.arange(rows) // 2)
    frame["y"] = np.where((frame.x0 == 1) == (frame.day < 0.45 * rows), "a", "b")
    return frame[["day", "x0", "y"]].sample(frac=1, random_state=0)


def test_rows_in_order_are_tested_on_what_earlier_ones_taught(run):
    drifting().to_csv("t.csv", index=False)
    assert figures(run, "t.csv")["accuracy"] > 0.95
    found = figures(run, "t.csv", "--order", "day")
    assert (found["rows"], found["accuracy"], found["order"]) == (100, 0.8, "day")
    assert figures(run, "t.csv", "--order", "day", "--ignore", "day")["accuracy"] == 0.8
    goal = "cross_validate(D, _R, [order(day)]), memberchk(accuracy(A), _R)"
    assert one(goal, D=read_table("t.csv").term())["A"] == pytest.approx(0.8)


@pytest.mark.parametrize("seed", range(6))
def test_no_fold_learns_from_its_own_time_or_a_later_one(seed):
    frame = drawn(seed, 60, [2, 7, 90][seed % 3], 3)
    parts = list(deal(table_of(frame), {}, 2 + seed, order="x0").parts())
    assert all(frame.x0[known].max() < frame.x0[tested].min() for known, tested in parts)
    assert (parts[-1][0] | parts[-1][1]).all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--order ward", "a date or a number"),
        ("--order n", "a date or a number in each"),
        ("--order day --group ward", "only one of the two"),
        ("--order day --test t.csv", "--test and --model make none"),
    ],
)
def test_a_mistaken_order(flags, message, run, write):
    write("t.csv", "ward,n,day,y\nw,1,2024-01-01,a\nv,,2024-01-02,b\nw,3,2024-01-03,a\n")
    assert message in run("evaluate", "t.csv", *flags.split(), status=2).stderr
