from collections import Counter

import numpy as np
import pytest
from support import TESTS, one, random_table

from pyid3 import DataError, RuleListClassifier, Term, Var, load, query, read_table
from pyid3.data.table import examples

GOLF = """\
Rule 1: outlook = sunny and humidity > 75 -> no (3.0) [63.0%]
Rule 2: outlook = rain and windy = true -> no (2.0) [50.0%]
Rule 3: outlook = overcast -> yes (4.0) [70.7%]
Rule 4: outlook = rain and windy = false -> yes (3.0) [63.0%]
Default: yes"""
OPTIONS = [{}, {"splits": "subsets"}, {"algorithm": "dix"}, {"unknown_partitioning": "branch"}]


def test_golf(run):
    assert run("rules", "golf", "-o", "r.pl").stdout.startswith(GOLF)
    assert str(load("r.pl")) == str(load(TESTS / "stored/0.1.0/rules-v1.pl")) == GOLF
    assert "d14,rain,71,80,true,no,no,1.0" in run("predict", "r.pl", "golf").stdout


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(32))
def test_rule_lists_mean_what_they_say(seed, tmp_path):
    table, options = random_table(seed, rows=150), OPTIONS[seed % 4]
    model = RuleListClassifier(**options).fit(table)
    terms = [Term(name, value) for name, value in options.items()]
    assert one(Term("induce_rules", table.term(), Var("Rules"), terms))["Rules"] == model.rules_

    rows, labels = examples(table.columns, len(table)), table.target.cells()
    decided = query("member(_E, Es), decide(Rules, _E, Class)", Es=rows, Rules=model.rules_)
    model.save(tmp_path / "r.pl")
    predicted = load(tmp_path / "r.pl").predict(table)
    assert predicted.tolist() == [each["Class"] for each in decided]
    assert (model.classes_[model.predict_proba(table).argmax(axis=1)] == predicted).all()

    for conditions, leaf in (rule.args for rule in model.rules_.args[0]):
        goal = "nth0(I, Es, _E), forall(member(_C, Cs), pyid3_conditions:is_met(_C, _E))"
        covered = Counter(labels[each["I"]] for each in query(goal, Es=rows, Cs=conditions))
        assert dict(pair.args for pair in leaf.args[0][0].args[0]) == covered
        bounds = [repr(each).partition("cts(")[0] for each in conditions if "cts(" in repr(each)]
        assert len(bounds) == len(set(bounds))


def test_an_integer_weight_is_a_repeated_row():
    table, counts = random_table(5, rows=90, unknown=0), np.arange(90) % 4
    weighted = RuleListClassifier().fit(table, sample_weight=counts)
    assert weighted.get_n_rules() > 1
    assert str(weighted) == str(RuleListClassifier().fit(table.take(np.repeat(range(90), counts))))


def test_many_rules_recover_a_known_concept(corpus):
    # Tic-tac-toe is won by one of eight lines, which the tree spreads over 139 leaves.
    table = read_table(corpus / "data/tic-tac-toe.arff")
    lines = str(RuleListClassifier().fit(table)).splitlines()
    wins = [line for line in lines if line.count("= x") == 3 == line.count(" = ")]
    assert len(wins) == 8


def test_other_ways_of_classifying_unknowns_are_refused():
    with pytest.raises(DataError, match="fails every condition"):
        RuleListClassifier(unknown_classifying="halt").fit(read_table("golf"))
