"""ID3 on a page runs alone in two Prologs, and gives the tree of the `dix` preset."""

import re
import subprocess

import pytest
from support import ROOT, bare, grown, random_table, swipl

from pyid3 import format_term, parse_terms, read_table

SOURCE = ROOT / "prolog/classroom/id3.pl"


def in_swi(goal, *files):
    return swipl(f"set_prolog_flag(autoload, false), {goal}", *files)


def in_gnu(goal, *files):
    consults = [part for file in files for part in ("--consult-file", file)]
    command = ["gprolog", *consults, "--entry-goal", goal, "--entry-goal", "halt"]
    output = subprocess.run(
        command, capture_output=True, text=True, stdin=subprocess.DEVNULL
    ).stdout
    assert not re.search("warning|error", output), output
    return output


@pytest.mark.thorough
@pytest.mark.parametrize("prolog", [in_swi, in_gnu])
def test_the_trees_are_those_of_dix(prolog, write):
    tables = [random_table(seed, unknown=0) for seed in range(40)]
    tables += map(read_table, ["golf", "sunburn", "lays_eggs", "buys_computer", "commute"])
    facts = write("tables.pl", "".join(f"{format_term(table.term())}.\n" for table in tables))
    each = "buildtree(S, E, T), writeq(tree(T)), write('.'), nl, fail"
    goal = f"open('{facts}', read, In), repeat, read(In, D), (D = data(S, E) -> {each} ; !)"
    written = re.findall(r"^tree\(.*", prolog(goal, SOURCE), re.M)
    trees = [each.args[0] for each in parse_terms("\n".join(written))]
    assert trees == [bare(grown(table, algorithm="dix")) for table in tables]


@pytest.mark.parametrize("prolog", [in_swi, in_gnu])
def test_the_query_in_its_first_comment(prolog):
    query, answer = re.search(r"\?- (.*?)\.\n\n(.*?)\.\n\*/", SOURCE.read_text(), re.S).groups()
    check = answer.replace(" = ", " == ")
    assert "as shown\n" in prolog(f"{query}, {check}, write('as shown'), nl", SOURCE)


def test_it_loads_nothing_and_is_a_third_of_the_pascal(run):
    assert ":- " not in [line[:3] for line in SOURCE.read_text().splitlines()]
    output = run("compare", "sunburn", "--code").stdout
    assert "decide(leaf(Class, _), _, Class)." in output
    assert "function classify(" in output
    pascal, prolog = map(int, re.findall(r" ms +(\d+)$", output, re.M))
    assert 3 * prolog < pascal
