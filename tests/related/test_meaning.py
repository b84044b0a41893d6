"""A test on related rows means the same to a naive program, to predict, and to every export."""

import subprocess
from pathlib import Path

import pytest
from shop import random_test, shop, shop_file, store
from support import CASES, one, swipl

from pyid3 import DataError, Term, load, read_table
from pyid3.data.write import write_table

SEEDS = range(35)
CLASSES = {True: "yes", False: "no", None: "unknown"}


@pytest.fixture(scope="module")
def rows():
    found = shop(1, count=30)
    found["orders"] += [
        found["orders"][0] | {"id": 900 + n, "customer": c} for n, c in enumerate([None, 777])
    ]
    found["customers"][0]["loyal"] = "unknown"
    return found


@pytest.fixture(scope="module")
def database(rows, tmp_path_factory):
    return shop_file(tmp_path_factory.mktemp("shop") / "shop.db", rows)


@pytest.fixture(scope="module")
def table(database):
    return read_table(database, table="customers", related=True, as_of="none")


@pytest.fixture(scope="module")
def trials(rows, database, table):
    """For each random test, a saved model that gives its outcome as the class, and the truth."""

    def trial(test, outcome):
        leaves = {name: Term("leaf", name) for name in CLASSES.values()}
        facts = [
            Term("weights", []),
            Term("if_unknown", "branch"),
            Term("unknown_branch", leaves["unknown"]),
        ]
        tree = Term("seen", facts, Term("branch", test, leaves["yes"], leaves["no"]))
        path = str(database.with_name("model.pl"))
        one("tree_model(T, S, _M), save_model(F, _M)", T=tree, S=table.schema.term(), F=path)
        return load(path), [CLASSES[outcome(each)] for each in rows["customers"]]

    gaps = [
        (Term("missing", Term("attr", n)), lambda c, n=n: c[n] is None) for n in ("city", "joined")
    ]
    return [trial(*each) for each in [*(random_test(rows, seed) for seed in SEEDS), *gaps]]


def test_predict(trials, database, table):
    assert {label for _, truth in trials for label in truth} == {*CLASSES.values()}
    for model, truth in trials:
        assert model.predict(database).tolist() == truth, str(model)
        assert model.predict(table).tolist() == truth


def check_sql(engine, rows, trials, **options):
    def run(sql, cells=None):
        if cells and hasattr(engine.connection, "register"):
            return engine.connection.execute(sql, cells)
        return engine.run(sql, cells and [cells])

    store(rows, run, "?" if hasattr(engine.connection, "register") else engine.placeholder, False)
    for model, truth in trials:
        found = engine.run(f"SELECT {model.export('sql', **options)} FROM customers ORDER BY id")
        assert [label for (label,) in found] == truth, str(model)


def test_sql_in_each_dialect(trials, rows, engines, dialect):
    check_sql(engines(dialect), rows, trials, dialect=dialect)


@pytest.mark.parametrize("name", ["sqlite", "duckdb", "postgres"])
def test_standard_sql(trials, rows, engines, name):
    check_sql(engines(name), rows, trials, dialect="standard")


def test_prolog_clauses_over_one_predicate_for_each_table(trials, table, tmp_path):
    write_table(table, facts := tmp_path / "facts.pl")
    loads = []
    for number, (model, _) in enumerate(trials):
        (path := tmp_path / f"m{number}.pl").write_text(model.export("prolog"), encoding="utf-8")
        (own := tmp_path / f"f{number}.pl").write_bytes(facts.read_bytes())
        loads.append(f"m{number}:consult(['{path}', '{own}'])")
        loads.append(f"forall(m{number}:classified(_, C{number}), (write(C{number}), nl))")
    assert swipl(", ".join(loads)).split() == [label for _, truth in trials for label in truth]


def test_facts_for_a_model_have_its_types_and_its_columns(run):
    days = [f"2024-01-{n:02}" for n in range(1, 21)]
    Path("main.csv").write_text("id,y\n" + "".join(f"{n},{n > 9}\n" for n in range(20)))
    Path("kid.csv").write_text("main,day\n" + "".join(f"{n},{days[n]}\n" for n in range(20)))
    run("learn", "main.csv", "--link", "kid.main=main.id", "--as-of", "none", "-o", "m.pl")
    Path("main.csv").write_text("id\n1\n2\n")
    Path("kid.csv").write_text("day,extra,main\n2024-01-02 10:30,a,1\n2024-01-19,b,2\n")
    run("export", "m.pl", "--to", "prolog", "-o", "code.pl")
    run("convert", "main.csv", "facts.pl", "--model", "m.pl")
    found = swipl("forall(classified(_, C), writeln(C))", "code.pl", "facts.pl")
    assert found.split() == ["False", "True"]


def test_they_run_in_gnu_prolog(trials, table, tmp_path):
    write_table(table, facts := tmp_path / "facts.pl")
    for model, truth in trials[:7]:
        (path := tmp_path / "model.pl").write_text(model.export("prolog"), encoding="utf-8")
        goal = "findall(C, classified(_, C), L), write(L), nl"
        files = ["--consult-file", path, "--consult-file", facts]
        command = ["gprolog", *files, "--entry-goal", goal, "--entry-goal", "halt"]
        output = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert output.stdout.endswith(f"[{','.join(truth)}]\n")


def test_python_code_cannot_reach_other_tables(trials):
    with pytest.raises(DataError, match="export it to sql or prolog"):
        trials[0][0].export("python")


def test_the_search_counts_as_the_definition_does(table):
    """It counts exactly, and has the least and the greatest in the right order."""
    goal = r"""
        use_module(library(pyid3/related/routes), []),
        Table = data(_Schema, _Examples), maplist(arg(1), _Examples, _Rows),
        pyid3_routes:routes(_Schema, _Rows, _, _Routes),
        findall(_Pairs-_Name, (
            member(_Route, _Routes), _{conditions: _All, measures: _Ms, rows: _Set0} :< _Route,
            nth1(_Index, _All, candidate(_, _Condition, _)), _Index mod 13 =:= 0,
            pyid3_routes:written_query(_Route, [_Condition], _Query),
            pyid3_routes:route_rows(_Route, _Condition, _Set0, _Set),
            member(_Function, [count|_Ms]), functor(_Function, _Name, _),
            memberchk(_Name, [count, least, greatest]),
            pyid3_routes:route_values(_Route, _Function, _Set, values(_Known, _Planes)),
            findall([_Plain, _Quick], (
                nth0(_N, _Rows, _Row), getval(aggregate(_Function, _Query), _Row, _Plain),
                aggregate_all(sum(getbit(_P, _N) << _B), nth0(_B, _Planes, _P), _Code),
                ( _Known >> _N /\ 1 =:= 1 -> _Quick = _Code ; _Quick = (?) )
            ), _Pairs)
        ), Found)"""
    found = one(goal, Table=table.term())["Found"]
    assert len(found) > 200
    for pairs, name in (each.args for each in found):
        assert all(isinstance(plain, Term) == isinstance(quick, int) for plain, quick in pairs)
        known = sorted({(plain.args[0], quick) for plain, quick in pairs if isinstance(quick, int)})
        codes = [quick for _, quick in known]
        assert codes == ([plain for plain, _ in known] if name == "count" else sorted({*codes}))


def test_the_sample_of_the_format_opens():
    model = load(CASES / "format_2_related.pl")
    assert str(model).startswith("has car (length = short and roof = closed): east")
    assert model.predict("trains").tolist() == read_table("trains", table="train").target.cells()
