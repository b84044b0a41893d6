"""The commands, the shell through a terminal, consultation and overruling."""

import datetime
import json
import sys

import pandas as pd
import pexpect
import pytest
from support import TESTS, one

from pyid3 import DataError, RuleListClassifier, Term, TreeClassifier, cts, load, query, read_table

GOLF = TESTS / "stored/0.1.0/tree-v1.pl"
SUNNY = ["outlook=sunny", "humidity=85", "windy=true"]


@pytest.fixture
def golf():
    return TreeClassifier().fit(read_table("golf"))


def test_an_ignored_column_may_be_given_and_held(run):
    run("learn", "golf", "--ignore", "temperature", "-o", "golf.pl")
    values = [*SUNNY, "day=d1", "temperature=70"]
    held = ["--fixed", "temperature", "--fixed", "day", "--fixed", "humidity"]
    changed = run("whatif", "golf.pl", *values, "--to", "yes", *held, "--json")
    assert json.loads(changed.stdout) == {"changes": {"outlook": "overcast"}}


def test_commands(run):
    assert json.loads(run("why", GOLF, *SUNNY, "--json").stdout) == {
        "prediction": "no",
        "conditions": ["outlook = sunny", "humidity > 75"],
        "reason": {"outlook": "sunny", "humidity": 85},
    }
    assert "every branch counts" in run("why", GOLF, "windy=true").stdout
    assert "but humidity = 85" in run("why", GOLF, *SUNNY, "--not", "yes").stdout
    changed = run("whatif", GOLF, *SUNNY, "--to", "yes", "--fixed", "humidity", "--json")
    assert json.loads(changed.stdout) == {"changes": {"outlook": "overcast"}}
    run("whatif", GOLF, "outlook=overcast", "--to", "no", "--fixed", "outlook", status=1)
    assert run("regions", GOLF, "windy=false", "--to", "no").stdout.startswith(
        "outlook = sunny and h"
    )
    run("verify", GOLF, "if outlook = overcast the class is never no")
    assert (
        "no example meets"
        in run("verify", GOLF, "if humidity < 1 and humidity > 2, never no").stdout
    )
    assert (
        "windy = true"
        in run("verify", GOLF, "IF outlook = 'rain' THEN play = yes", status=1).stdout
    )
    run("diff", GOLF, GOLF)
    run("learn", "golf", "--max-depth", 0, "-o", "leaf.pl")
    assert run("diff", GOLF, "leaf.pl", "--complete", status=1).stdout.count("no against yes") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["why", "outlok=sunny"], "did you mean 'outlook'"),
        (["why", "sunny"], "expected NAME=VALUE"),
        (["whatif", "--to", "yess"], "did you mean yes"),
        (["whatif", "--to", "yes", "--fixed", "wind"], "did you mean windy"),
        (["verify", "if outlook = suny then never no"], "did you mean sunny"),
        (["verify", "if humidity < wet then never no"], "wet is no value of humidity"),
        (["verify", "if outlook < sunny then never no"], "outlook holds categories"),
        (["verify", "if windy = true then outlook = rain"], "must conclude about the target"),
        (["verify", "shell(ls), never no"], "claim:1:6"),
    ],
)
def test_mistakes(run, arguments, message):
    assert message in run(arguments[0], GOLF, *arguments[1:], status=2).stderr


def test_changes_keep_the_style_of_the_column():
    days = pd.to_datetime(["2024-01-01", "2024-01-05", "2024-03-01", "2024-03-09"])
    by_day = TreeClassifier().fit(pd.DataFrame({"day": days}), list("kkmm"))
    assert by_day.what_if({"day": "2024-01-01"}, "m").changes == {"day": datetime.date(2024, 1, 6)}
    assert by_day.verify("if day > 2024-02-01 then always m")
    by_price = TreeClassifier().fit([[1.25], [2.5], [7.75], [9.0]], [False, False, True, True])
    assert by_price.what_if([1.25], True).changes == {"x0": 2.51}


def test_string_attributes_are_compared():
    names = [f"n{index}" for index in range(30)]
    X = pd.DataFrame({"a": names, "b": [*names[:15], *names[16:], "z"]})
    model = TreeClassifier("dix").fit(X, X.a == X.b)
    assert model.what_if({"a": "p", "b": "q"}, True, fixed="a").changes == {"b": "p"}
    assert [region.conditions for region in model.regions(False, complete=True)] == [["a != b"]]


def test_a_rule_list_is_reasoned_about_as_a_tree_is(run):
    rules = RuleListClassifier().fit(read_table("golf"))
    assert rules.why({"outlook": "overcast"}).conditions == ["outlook = overcast"]
    saved = TESTS / "stored/0.1.0/rules-v1.pl"
    assert "outlook = sunny" in run("verify", saved, "never no", status=1).stdout
    assert "Proved" in run("verify", saved, "if outlook = overcast then never no").stdout


def test_consultation_asks_only_what_is_needed(golf):
    def consulted(**values):
        goal = "load_model(File, _M), pyid3_interview:next_question(_M, Answers, N, Why)"
        names, answers, asked = list(golf.feature_names_in_), [], {}
        while found := query(goal, File=str(GOLF), Answers=answers):
            name, why = names[found[0]["N"] - 1], found[0]["Why"].text
            asked[name] = values[name]
            value = "?" if values[name] is None else values[name]
            answers.append(Term("=", found[0]["N"], cts(value) if name == "humidity" else value))
        return list(asked), golf.why(asked).prediction, why

    assert consulted(outlook="overcast")[:2] == (["outlook"], "yes")
    assert consulted(outlook="rain", windy=True)[2].startswith("Given that outlook = rain")
    assert consulted(outlook=None, humidity=90, windy=True)[:2] == (
        ["outlook", "humidity", "windy"],
        "no",
    )


def test_overruling(golf):
    table = read_table("golf")
    with TreeClassifier().growing(table) as growth:
        [best, *others] = growth.candidates(growth.split(growth.open_nodes()[0])[0])
    assert (best.test, best.gain) == ("humidity <= 75", pytest.approx(0.77095, abs=1e-5))
    assert not any(each.eligible for each in others)
    forced = golf.edit(table, force={0: "windy"})
    assert str(forced).startswith("windy = false: yes (8.0/2.0)\nwindy = true\n|   outlook = sunny")
    assert golf.edit(table, force={5: "windy"}).tree_ == golf.tree_
    goal = "load_model(File, _M), load_examples(Name, _D), candidates(_D, _M, [windy = true], _)"
    with pytest.raises(DataError, match="no branch here"):
        query(goal, File=str(GOLF), Name="golf")
    with pytest.raises(DataError, match="not the table"):
        query(goal, File=str(GOLF), Name="sunburn")


def test_prolog_predicates(golf):
    found = one(
        "load_model(File, _M), _E = [outlook=rain, windy=true], why(_M, _E, Class, Steps),"
        "sufficient_reason(_M, _E, Reason), why_not(_M, _E, yes, Obstacles),"
        "verify(_M, if((windy = false, humidity < 9 ; outlook = overcast), always(yes)),"
        "Verdict),"
        "equivalent(_M, _M), once(region(_M, no, [], Where, _))",
        File=str(GOLF),
    )
    assert {name: repr(value).replace("'", "") for name, value in found.items()} == {
        "Class": "no",
        "Steps": "[step(=(outlook, rain), [no - 2.0, yes - 3.0]), "
        "step(=(windy, true), [no - 2.0])]",
        "Reason": "[=(outlook, rain), =(windy, true)]",
        "Obstacles": "[=(outlook, overcast)]",
        "Verdict": "proved",
        "Where": "[=(outlook, sunny), >(humidity, 75)]",
    }


def test_the_shell_through_a_terminal(write, tmp_path):
    data = write("t.csv", "größe;it's;ok\n1,5;+;ja\n2,5;+;ja\n1,5;x;nein\n7,5;+;nein\n8,5;+;nein\n")
    command = ["-m", "pyid3", "shell", str(data), "--algorithm", "id3"]
    shell = pexpect.spawn(sys.executable, command, encoding="utf-8", cwd=tmp_path, timeout=60)
    shell.expect_exact("show.")
    for prompt, typed in [
        ("?- ", "why([gröse = 1])."),
        ("no column gröse", "classify(['it\\'s' = y], _)."),
        ("has the value y, which training saw just once or never", "ask."),
        ("größe (a number)? ", "quit"),
        ("false", "ask."),
        ("größe (a number)? ", "why"),
        ("if größe > 5, the class is nein", "lots"),
        ("Please give a value", "2."),
        ("it's (+, x)? ", "don't know"),
        ("The class is ja, with certainty 67%.", "tree(T)."),
        ("größe > 5: nein (2.0)", "save('saved.pl'), X is 6*7."),
        ("X = 42", "help(induce)."),
        ("induce(+Data, -Tree, +Options:list) is det", "classify([größe = 2, 'it\\'s' = S], ja)."),
        ("S = (+)", ""),
        ("?- ", "halt."),
    ]:
        shell.expect_exact(prompt)
        shell.sendline(typed)
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0
    assert load(tmp_path / "saved.pl").predict([[2, "+"], [2, "x"]]).tolist() == ["ja", "nein"]
