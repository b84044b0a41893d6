"""Exercises, their marking, and the demos."""

import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import seeds

from pyid3.apps.teach.demos import DEMOS
from pyid3.apps.teach.exercise import make_exercise


def gain(rows, column):
    def entropy(some):
        counts = Counter(row[-1] for row in some).values()
        return -sum(n / len(some) * math.log2(n / len(some)) for n in counts)

    parts = [[row for row in rows if row[column] == value] for value in {r[column] for r in rows}]
    return entropy(rows) - sum(len(part) / len(rows) * entropy(part) for part in parts)


def by_hand(names, rows):
    """ID3 as a student does it, who must never meet a tie."""
    if len({row[-1] for row in rows}) == 1:
        return f"leaf({rows[0][-1]})"
    best, second, *_ = sorted(range(len(names) - 1), key=lambda column: -gain(rows, column))
    assert gain(rows, best) - gain(rows, second) > 0.005
    branches = (
        f"{value} - {by_hand(names, [row for row in rows if row[best] == value])}"
        for value in sorted({row[best] for row in rows}, reverse=True)
    )
    return f"switch(attr({names[best]}), [{', '.join(branches)}])"


@pytest.mark.parametrize("seed", range(12))
def test_a_student_meets_no_tie_and_is_marked_right(seed, run):
    lines = re.findall(r"^\|(.*)\|$", run("exercise", "--seed", seed).stdout, re.MULTILINE)
    names, _, *rows = (line.replace("|", " ").split()[1:] for line in lines)
    tree = by_hand(names, rows)
    assert "Right" in run("exercise", "--seed", seed, "--check", "-", input=tree).stdout


def test_seeds_give_different_tables():
    tables = [str(make_exercise(seed, "id3", 12, False).table.to_dict()) for seed in (1, 2, 3, 1)]
    assert len(set(tables)) == 3


@pytest.mark.parametrize("algorithm", ["id3", "dix", "c45"])
@pytest.mark.parametrize("more", [[], ["--numbers"], ["--rows", 20]])
def test_the_answers_pass_the_check_that_the_sheet_gives(algorithm, more, run):
    run("exercise", "--seed", 4, "--algorithm", algorithm, *more, "-o", "out")
    questions, answers = (Path(f"out/{name}.md").read_text() for name in ("questions", "answers"))
    assert "It ties" not in answers
    Path("tree.pl").write_text(re.search(r"```prolog\n(.*)```", answers, re.DOTALL)[1])
    assert "Right" in run(*re.search(r"`pyid3 (.*)`", questions)[1].split()).stdout


def test_a_wrong_tree_is_told_where_and_the_scores_there():
    exercise = make_exercise(1, "id3", 12, False)
    columns = exercise.table.to_dict()
    names, rows = list(columns), list(zip(*columns.values(), strict=True))
    right = by_hand(names, rows)
    root = re.match(r"switch\(attr\((\w+)", right)[1]
    inner = re.search(r"(\w+) - switch\([^\[]*\[[^\[\]]*\]\)", right)
    message = exercise.mistake(right.replace(inner[0], f"{inner[1]} - leaf(yes)"), "tree.pl")
    assert f"first difference is at {root} = {inner[1]}" in message
    assert "Your tree has the leaf yes" in message
    there = [row for row in rows if row[names.index(root)] == inner[1]]
    assert f"{max(gain(there, column) for column in range(4)):.3f}" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("switch(attr(1), [a - leaf(yes)", "tree.pl:1:"),
        ("switch(attr(nowhere), [a - leaf(yes)])", "nowhere"),
        ("leaf(maybe)", "maybe"),
        ("", "tree.pl"),
    ],
)
def test_a_malformed_tree(text, message, run, write):
    assert message in run("exercise", "--check", write("tree.pl", text), status=2).stderr


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("textbook", r"humidity <= 77.5: yes \(2.0\) .* humidity <= 75: yes \(2.0\)"),
        ("findbest", r"(?s)(Best = \(5, 5\), Value = 25.*){2}"),
        ("pairs", r"dix +3 +100.0% +100.0%"),
        ("entropy", r"a = x +0.551 +0.971 +1.522\n +b = x +0.649 +0.722 +1.371"),
    ],
)
def test_demos(name, expected, run):
    assert re.search(expected, run("demo", name).stdout)


def test_the_pruning_demo_shows_overfitting(run):
    scores = re.findall(r"([\d.]+)% +([\d.]+)%", run("demo", "pruning").stdout)
    (training, test), *pruned = ([float(each) for each in pair] for pair in scores)
    assert all(other[0] < training and other[1] > test for other in pruned)


def test_demos_are_listed(run):
    assert re.findall(r"pyid3 demo (\w+)", run("demo").stdout) == list(DEMOS)
    assert "did you mean 'pairs'" in run("demo", "pair", status=2).stderr


def test_a_teachers_edits_are_not_replaced_unasked(run):
    for _ in range(2):
        run("exercise", "-o", "out")
    Path("out/questions.md").write_text("mine")
    Path("out/table.csv").unlink()
    assert "'questions.md'" in run("exercise", "-o", "out", status=2).stderr
    assert (Path("out/questions.md").read_text(), Path("out/table.csv").exists()) == ("mine", False)
    run("exercise", "-o", "out", "--force")
    assert Path("out/questions.md").read_text().startswith("# Exercise 1")


def test_the_questions_the_answers_and_the_marking_have_the_same_names_and_score(run):
    command = ["exercise", "--seed", 3, "--algorithm", "c45", "--numbers"]
    questions, answers = run(*command).stdout, run(*command, "--answers").stdout
    marking = run(*command, "--check", "-", input="leaf(no)", status=1).stdout
    assert "What is the gain ratio of each" in questions
    assert re.search(r"^test +gain ratio$", marking, re.MULTILINE)
    root = answers.split("Node 2")[0]
    worked = re.findall(r"gain ratio = .* = ([\d.]+)$", root, re.MULTILINE)
    assert re.findall(r"  (0\.\d{3})", marking) == worked != []
    names = re.search(r"^\| row(.*)", questions, re.MULTILINE)[1].replace("|", " ").split()
    assert set() < set(re.findall(r"attr\((\w+)\)", answers)) <= set(names)


def test_a_whole_class_is_marked_at_once(run, write):
    [right] = re.findall(r"```prolog\n(.*?)```", run("exercise", "--answers").stdout, re.S)
    texts = {"right.pl": right, "other.pl": "switch(attr(nowhere), [a - leaf(no)])"}
    checks = [word for name in texts for word in ("--check", write(name, texts[name]).name)]
    said = run("exercise", *checks, status=1).stdout
    assert "right.pl\nRight" in said
    assert "marked against `pyid3 exercise --seed 1`" in said


@pytest.mark.parametrize("seed", [56, *seeds(10, quick=1)])
def test_the_sheet_states_every_rule_of_c45(run, write, seed):
    """This student knows only what the sheet says."""

    def entropy(column):
        shares = column.value_counts(normalize=True)
        return -(shares * np.log2(shares)).sum()

    def tree(rows):
        if rows[target].nunique() == 1:
            return f"leaf({rows[target].iloc[0]})"
        gains = {
            name: entropy(rows[target])
            - sum(len(p) * entropy(p[target]) for _, p in rows.groupby(name)) / len(rows)
            for name in names
            if (rows[name].value_counts() >= 2).sum() >= 2
        }
        least = np.mean([gain for name, gain in gains.items() if name not in left_out]) - 0.001
        best = max(
            (n for n in gains if gains[n] >= least), key=lambda n: gains[n] / entropy(rows[n])
        )
        branches = (f"{value} - {tree(part)}" for value, part in rows.groupby(best))
        return f"switch(attr({best}), [{', '.join(branches)}])"

    command = "exercise", "--seed", seed, "--algorithm", "c45", "--rows", 10 + seed % 2 * 4
    sheet = run(*command).stdout
    header, _, *lines = (
        line.replace("|", "").split()[1:] for line in sheet.splitlines() if line.startswith("|")
    )
    *names, target = header
    left_out = re.findall(
        r"`(\w+)`", "".join(re.findall(r"leaves out (.*?),", " ".join(sheet.split())))
    )
    run(*command, "--check", write("tree.pl", tree(pd.DataFrame(lines, columns=header))))
