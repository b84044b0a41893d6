"""The user's own predicates as tests."""

import hashlib
import itertools
import json
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from support import ROOT, grown, induced, swipl

from pyid3 import DataError, RuleListClassifier, TreeClassifier, decide, load, read_table

CREDIT, KNOWLEDGE = (str(ROOT / "docs/examples" / name) for name in ("credit.csv", "credit.pl"))
FAMILY = """
:- module(family, []).
background_test(ancestor(attr(elder), attr(younger))).
parent(N, M) :- M is 2 * N ; M is 2 * N + 1.
ancestor(A, B) :- A < B, parent(A, C), ( C =:= B -> true ; ancestor(C, B) ).
"""


def test_declarations_at_the_prompt_are_not_those_of_the_file(write):
    other = write("other.pl", "background_test(wet(attr(outlook))). wet(rain).")
    own = write("own.pl", "background_value(twice(attr(humidity))). twice(X, Y) :- Y is 2 * X.")
    goal = f"""use_module(library(pyid3)), consult('{other}'),
        pyid3_background:background_columns('{own}', Names), print(Names)"""
    assert swipl(goal) == "[humidity]"


def test_a_recursive_predicate(write):
    X = pd.DataFrame(itertools.product(range(1, 16), repeat=2), columns=["elder", "younger"])
    y = [a < b and bin(b).startswith(bin(a)) for a, b in X.itertuples(index=False)]
    model = TreeClassifier(background=write("family.pl", FAMILY)).fit(X, y)
    assert str(model).startswith("ancestor(elder, younger) = true: true (34.0)")
    assert model.predict([[5, 21], [5, 24], [None, 3]]).tolist() == [True, False, False]
    assert model.feature_importances_.tolist() == [0.5, 0.5]
    TreeClassifier(background=KNOWLEDGE).fit(read_table(CREDIT))  # another file in between
    assert pickle.loads(pickle.dumps(model)).score(X, y) == 1
    assert cross_val_score(model, X, y, cv=2, n_jobs=2).tolist() == [1, 1]


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "dix"}, {"prune": "reduced"}, {"algorithm": "c45"}]
)
def test_every_preset_and_interface(options):
    table = read_table(CREDIT)
    tree = grown(table, background=KNOWLEDGE, **options)
    assert tree == induced(table, background=KNOWLEDGE, **options)
    assert "holds(weekend(attr(1)))" in repr(tree)
    assert "value(ratio(attr(3), attr(2)))" in repr(tree)


def test_rules_explanations_overruling_and_refusals():
    table = read_table(CREDIT)
    rules = RuleListClassifier(background=KNOWLEDGE).fit(table)
    tree = TreeClassifier(background=KNOWLEDGE).fit(table)
    for model in rules, tree:
        assert model.predict(table).tolist() == table.target.cells()
        assert model.why({"day": "sat"}).conditions == ["weekend(day) = true"]
        with pytest.raises(DataError, match="background knowledge"):
            model.export("sql")
    with TreeClassifier(background=KNOWLEDGE).growing(table) as growth:
        below = growth.split(growth.open_nodes()[0])[-1]
        assert growth.candidates(below)[0].test == "ratio(debt, income) <= 0.4"
    forced = str(tree.edit(table, force={0: "income"}))
    assert forced.startswith("income <")
    assert "|   weekend(day) = true: refer" in forced
    with pytest.raises(DataError, match="background knowledge"):
        tree.regions("approve")


def test_a_model_file_runs_nothing_by_itself(run, write):
    run("learn", CREDIT, "--background", KNOWLEDGE, "-o", "m.pl")
    text = Path("m.pl").read_text()
    assert "credit.pl" not in text
    assert (
        run("predict", "m.pl", CREDIT, "--background", KNOWLEDGE).stdout.count("refer,refer") == 57
    )
    trap = write("trap.pl", ":- open(ran, write, S), close(S).\nbackground_test(atom(attr(day))).")
    text = text.replace("options([]", f"options([background('{trap}')]")
    write("m.pl", text.replace("weekend(attr(1))", "shell('touch ran')"))
    for model in load("m.pl"), load("m.pl", background=KNOWLEDGE):
        with pytest.raises(DataError, match="calls shell, and the background file"):
            model.predict(read_table(CREDIT))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("background_test(p(attr(day))). p(X) :- p(X).", r"p\(\w+\) did not end"),
        ("background_test(p(attr(day))). p(X) :- X > 1.", r"p\(\w+\) threw type_error"),
        ("background_test(p(attr(day))).", r"p\(\w+\) threw existence_error"),
        ("background_value(p(attr(day))). p(X, X).", "a finite number is needed"),
        ("background_test(p(attr(dey))). p(_).", "no column dey"),
        ("background_test(p(day)). p(_).", "whole argument"),
        ("background_test(attr(day) > 2*attr(day)).", "whole argument"),
        ("p(_).", "needs from 1 to"),
        ("background_test(p(attr(day))). p(_", "has errors"),
        (":- repeat, fail.", "did not end"),
    ],
)
def test_faults_are_reported_by_name(write, source, message):
    with pytest.raises(DataError, match=message):
        TreeClassifier(background=write("k.pl", source)).fit(read_table(CREDIT))


DAYS = pd.DataFrame({"day": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] * 4})
DECLARATION = "background_test(off(attr(day))).\n"
WEEKEND, MIDWEEK = ["sat", "sun"], ["tue", "wed", "thu"]


def facts(days):
    return "".join(f"off({day}).\n" for day in days)


def fitted(path, days, estimator=TreeClassifier):
    model = estimator(background=path, splits="binary").fit(DAYS, DAYS.day.isin(days))
    assert "off(day)" in str(model)
    return model


def days_off(model):
    return DAYS.day[:7][model.predict(DAYS[:7])].tolist()


@pytest.mark.parametrize("header", ["", ":- module(days, []).\n"])
@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_each_model_keeps_its_own_background(write, header, estimator):
    first = fitted(write("a.pl", header + DECLARATION + facts(WEEKEND)), WEEKEND, estimator)
    second = fitted(write("b.pl", header + DECLARATION + facts(MIDWEEK)), MIDWEEK, estimator)
    assert (days_off(first), days_off(second)) == (WEEKEND, MIDWEEK)
    terms = [getattr(each, "tree_", None) or each.rules_ for each in (first, second)]
    assert [decide(each, ["sat"]) for each in terms] == ["true", "false"]
    assert first.why(["sat"]).prediction


def test_trees_with_different_backgrounds_are_learned_and_used_in_threads(write):
    for name, days in ("a", WEEKEND), ("b", MIDWEEK):
        write(f"{name}.pl", DECLARATION + facts(days))
        csv = DAYS.assign(off=DAYS.day.isin(days).map({True: "y", False: "n"})).to_csv(index=False)
        folder = write(f"{name}.csv", csv).parent
    program = """
        :- use_module(library(pyid3)).
        answer(Name, Class) :-
            file_name_extension(Name, csv, File), load_examples(File, Data),
            file_name_extension(Name, pl, Background),
            induce(Data, Tree, [background(Background), splits(binary)]),
            setof(Each, N^( between(1, 50, N), decide(Tree, [sat], Each) ), [Class]).
    """
    goal = "concurrent_maplist(answer, [a, b, a, b], Classes), print(Classes)"
    assert swipl(goal, write("main.pl", program), cwd=folder) == "[y,n,y,n]"


def test_a_loaded_model_takes_only_the_background_that_is_named(write):
    first, second = (
        write(f"{days[0]}.pl", DECLARATION + facts(days)) for days in (WEEKEND, MIDWEEK)
    )
    fitted(first, WEEKEND).save(path := first.with_name("model.pl"))
    named = load(path, background=first)
    fitted(second, MIDWEEK)
    assert days_off(named) == WEEKEND
    goal = (
        f"use_module(library(pyid3)), load_background('{first}'), load_model('{path}', Model),"
        f"load_background('{second}'), why(Model, [sat], Class, [step(_, _)]), print(Class),"
        "satisfies(holds(off(attr(1))), [tue])"
    )
    assert swipl(goal) == "true"


def test_a_pickled_model_finds_its_background_in_another_process(write):
    model = fitted(path := write("a.pl", DECLARATION + facts(WEEKEND)), WEEKEND)
    path.write_text(DECLARATION + facts(WEEKEND) + "% a remark\n")
    code = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).predict([['sat'], ['tue']]))"
    ran = in_another_process(code, input=pickle.dumps(model))
    assert ran.stdout.split() == [b"True", b"False"], ran.stderr


def in_another_process(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, **options)


def line_to_add(message):
    return re.search(r"background_replaces\('\w+'\)\.", str(message))[0]


@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_other_knowledge_is_refused_unless_it_says_what_it_replaces(write, run, estimator):
    fitted(write("a.pl", DECLARATION + facts(WEEKEND)), WEEKEND, estimator).save("m.pl")
    other, data = write("b.pl", DECLARATION + facts(MIDWEEK)), write("d.csv", "day\ntue\n")
    with pytest.raises(DataError, match=r"b\.pl: this is not the background") as refusal:
        load("m.pl", background=other)
    line = line_to_add(refusal.value)
    assert line in run("predict", "m.pl", data, "--background", other, status=2).stderr
    goal = (
        "use_module(library(pyid3)), load_background('b.pl'), catch((load_model('m.pl', M),"
        "decide(M, [tue], Class), print(Class)), E, (message_to_string(E, S), write(S)))"
    )
    assert line in swipl(goal)

    other.write_text(other.read_text() + line)
    assert days_off(load("m.pl", background=other)) == MIDWEEK
    assert "tue,true" in run("predict", "m.pl", data, "--background", other).stdout
    assert swipl(goal) == "true"


def test_prolog_does_not_take_a_file_that_it_has_only_learned_with(write, run):
    fitted(write("a.pl", DECLARATION + facts(WEEKEND)), WEEKEND).save("m.pl")
    write("b.pl", DECLARATION + facts(MIDWEEK))
    goal = (
        "use_module(library(pyid3)), examples(member(D-C, [tue-y, sat-n]), [day=D, c=C], Data),"
        "induce(Data, _, [background('b.pl')]), load_model('m.pl', M),"
        "catch(decide(M, [sat], _), error(pyid3(Why), _), print(Why)),"
        "load_background('a.pl'), decide(M, [sat], Class), print(Class)"
    )
    assert swipl(goal) == "needs_background(off)true"


def test_a_pickle_refuses_a_file_that_has_changed(write):
    model = fitted(path := write("a.pl", DECLARATION + facts(WEEKEND)), WEEKEND)
    path.write_text(DECLARATION + facts(MIDWEEK))
    code = "import pickle, sys; pickle.load(sys.stdin.buffer).predict([['sat']])"
    assert b"is not the background" in in_another_process(code, input=pickle.dumps(model)).stderr


def test_only_the_terms_of_the_knowledge_count(write, run):
    rule = "off(Day) :- maplist([D]>>(D = sat), [Day]) ; Day = sun, 0.1 < 1.0e22, \"é\" \\= 'ü'.\n"
    fitted(write("a.pl", DECLARATION + rule), WEEKEND).save("m.pl")
    retyped = f"\ufeff% Days off\n{DECLARATION}\n/* two */ {rule}".replace("Day", "X")
    write("b.pl", retyped.replace(":- ", ":-\n\t").replace("\n", "\r\n"))
    assert days_off(load("m.pl", background="b.pl")) == WEEKEND
    goal = "load_background('b.pl'), load_model('m.pl', M), decide(M, [sun], C), print(C)"
    libraries = "maplist(use_module, [library(yall), library(apply_macros), library(pyid3)])"
    assert swipl(f"{libraries}, {goal}") == "true"  # which compile the file differently


def test_a_digest_is_the_same_on_every_machine(write):
    """Saved models hold it, so it may never change."""
    fitted(write("a.pl", DECLARATION + facts(WEEKEND)), WEEKEND).save(path := write("m.pl", ""))
    spelt = "background_test(off(attr('day',)))off('sat',)off('sun',)"
    assert f"{hashlib.sha256(spelt.encode()).hexdigest():.16}" in path.read_text()


SHARING = [
    ":- include(facts).",
    ":- consult(facts).",
    ":- ensure_loaded(facts).",
    ":- dynamic off/1.\n:- prolog_load_context(directory, D), atom_concat(D, '/facts.pl', F),"
    "   read_file_to_terms(F, Facts, []), maplist(assertz, Facts).",
]


@pytest.mark.parametrize("sharing", SHARING)
def test_edited_facts_give_a_new_tree_and_leave_the_old_one(write, sharing):
    write("facts.pl", facts(WEEKEND))
    path = write("a.pl", f"{DECLARATION}{sharing}\n")
    other = write("b.pl", f"{DECLARATION}{sharing}\nanother.\n")
    before, beside = fitted(path, WEEKEND), fitted(other, WEEKEND)
    write("facts.pl", facts(MIDWEEK))
    assert days_off(fitted(path, MIDWEEK)) == MIDWEEK
    assert days_off(before) == days_off(beside) == WEEKEND
    before.save(saved := path.with_name("model.pl"))
    with pytest.raises(DataError, match="is not the background"):
        load(saved, background=path)


def test_a_module_that_the_background_uses_is_brought_up_to_date(write):
    path = write("a.pl", f"{DECLARATION}:- use_module(rota).\n")
    models = []
    for moment, days in enumerate([WEEKEND, MIDWEEK], 1):
        rota = write("rota.pl", ":- module(rota, [off/1]).\n" + facts(days))
        os.utime(rota, (moment * 10, moment * 10))
        models.append(fitted(path, days))
        assert days_off(models[-1]) == days
    with pytest.raises(DataError, match="is not the background"):
        days_off(models[0])


VIPS = """
background_test(vip(attr(customer))).
vip(Customer) :- sub_atom(Customer, _, 1, 0, Digit), memberchk(Digit, ['1', '2', '3']).
"""


@pytest.mark.parametrize("algorithm", ["id3", "c45", "dix"])
def test_an_ignored_key_is_read_by_goals_and_never_tested(algorithm, write, run):
    rows = [f"c{n},{'ab'[n % 2]},{'yes' if n % 10 in (1, 2, 3) else 'no'}\n" for n in range(15)]
    data, vips = write("t.csv", "".join(["customer,shop,buys\n", *rows])), write("vips.pl", VIPS)
    frame = pd.read_csv(data)
    model = TreeClassifier(algorithm, background=vips, ignore="customer")
    model.fit(frame.drop(columns="buys"), frame.buys)
    assert {line.split(" ")[0] for line in str(model).splitlines()} == {"vip(customer)"}
    assert model.predict([["c91", "a"], ["c97", "a"]]).tolist() == ["yes", "no"]

    flags = ["--algorithm", algorithm, "--background", vips]
    assert str(model) in run("learn", data, "--ignore", "customer", *flags, "-o", "m.pl").stdout
    assert (
        "c91,a,yes"
        in run("predict", "m.pl", write("n.csv", "customer,shop\nc91,a\n"), *flags[2:]).stdout
    )
    report = run("evaluate", data, "--ignore", "customer", "--folds", "3", "--json", *flags).stdout
    assert json.loads(report)["accuracy"] == 1

    options = f"[algorithm({algorithm}), background('{vips}'), ignore([customer])]"
    goal = f"load_examples('{data}', D, {options}), induce(D, T, {options}), print_tree(T, D)"
    assert swipl(f"use_module(library(pyid3)), {goal}").strip() == str(model).strip()
