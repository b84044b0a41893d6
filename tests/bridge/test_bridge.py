"""The door to Prolog."""

import math
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from textwrap import dedent

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import AWKWARD_TEXT, ROOT, grown, one, random_table, tree_of

from pyid3 import (
    DataError,
    Growth,
    PrologError,
    Term,
    Text,
    Var,
    best_criterion,
    cts,
    decide,
    parse,
    query,
    read_table,
    satisfies,
)
from pyid3.bridge import parsed
from pyid3.terms import Written


def python(source, **options):
    command = [sys.executable, "-c", dedent(source)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@given(st.text() | st.sampled_from(AWKWARD_TEXT))
@example("\0\\\r\n\"'\x7f\x85\u2028\ufeff\U000d8000\U0010ffff")
def test_any_text_survives(text):
    goal = "atom_codes(A, Codes), A2 = A, S2 = S, pyid3_bridge:term_written(f(A), W)"
    found = one(goal, A=text, S=Text(text))
    assert (found["A2"], found["S2"]) == (text, Text(text))
    assert found["Codes"] == list(map(ord, text))
    assert parsed(Written(found["W"].text)) == Term("f", text)


@pytest.mark.parametrize(
    "value", [0, -7, 2**200, 1e-320, -1.5e300, 0.1, math.inf, Fraction(1, 3), [], [[1.5, 2] * 9]]
)
def test_numbers_and_lists_survive(value):
    found = one("Y = X", X=value)["Y"]
    assert found == value
    assert type(found) is type(value)


def test_deep_terms_survive():
    term = "end"
    for _ in range(20_000):
        term = Term("f", [term])
    assert one("Y = X", X=term)["Y"] == term


def test_solutions_and_variables():
    assert query("between(1, inf, X)", limit=2) == [{"X": 1}, {"X": 2}]
    assert query("fail") == []
    assert query(Term("append", Var("a b"), [Var()], [1, 2])) == [{"a b": [1]}]
    first, second, third = one("T = f(_A, _A, _)")["T"].args
    assert first == second != third


def test_an_error_becomes_an_exception_and_the_next_call_works():
    with pytest.raises(PrologError, match="zero_divisor") as raised:
        query("X is 1 / 0")
    assert raised.value.term.args[0] == Term("evaluation_error", "zero_divisor")
    with pytest.raises(PrologError, match="Syntax error"):
        query("foo(")
    with pytest.raises(PrologError, match="oops"):
        query("throw(oops)")
    with pytest.raises(DataError, match="not Unicode"):
        query("atom(A)", A="\ud800")
    assert query("true") == [{}]


def test_typed_calls():
    tree = parse("branch(lt(attr(2), cts(75)), leaf(yes, 1.0), leaf(7, 1.0))")
    assert decide(tree, ["sunny", 70.0]) == "yes"
    assert decide(tree, ["sunny", cts(80)]) == 7
    assert satisfies(parse("eq(attr(1), true)"), [True])
    assert not satisfies(parse("eq(attr(1), attr(2))"), [None, None])
    golf = read_table("golf")
    assert best_criterion(golf, algorithm="dix") == parse("eq(attr(1), overcast)")
    assert best_criterion(golf, max_depth=0) is None


def test_growth_can_be_stepped_and_stopped_early():
    with Growth(read_table("golf"), prune="none") as growth:
        first = next(iter(growth))
        tree = tree_of(growth)
    assert first.criteria == [parse("switch(attr(1), [sunny, overcast, rain])")]
    assert (first.open_nodes, first.done) == (2, pytest.approx(4 / 14))
    assert one("tree_size(T, Leaves, _)", T=tree) == {"Leaves": 3}


def test_threads_do_not_disturb_each_other():
    tables = [random_table(seed, rows=90) for seed in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(grown, tables)) == list(map(grown, tables))


@pytest.mark.thorough
def test_ctrl_c_stops_a_goal_or_a_fit_and_the_next_works():
    result = python("""
        import os, signal, threading
        import numpy as np
        from pyid3 import TreeClassifier, query

        def interrupted(work, after):
            threading.Timer(after, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                work()
            except KeyboardInterrupt:
                print("stopped")

        rng = np.random.default_rng(0)
        X, y = rng.random((2000, 50)), rng.integers(0, 50, 2000)  # minutes of work
        interrupted(lambda: query("repeat, fail"), 1)
        for step in range(20):  # at many points of a fit
            interrupted(lambda: TreeClassifier("dix").fit(X, y), 0.05 + step / 50)
        print(TreeClassifier().fit([[1], [2], [8], [9]], list("aabb")).predict([[9]]))
        print(query("pyid3_bridge_session:session(_, _)"))
    """)
    assert (result.stdout, result.stderr) == ("stopped\n" * 21 + "['b']\n[]\n", "")


def test_python_is_left_as_it_was():
    result = python("""
        import locale, sys
        from pyid3 import PrologError, query
        before = locale.setlocale(locale.LC_ALL), sys.exit
        try:
            query("halt")
        except PrologError:
            pass
        assert before == (locale.setlocale(locale.LC_ALL), sys.exit)
        sys.exit("still here")
    """)
    assert result.returncode == 1
    assert result.stderr.endswith("still here\n")
    assert "Traceback" not in result.stderr


def test_a_forked_child_can_query():
    result = python("""
        import os
        from pyid3 import query
        query("true")
        if not os.fork():
            print(query("X is 6 * 7"), flush=True)
            os._exit(0)
        os.wait()
    """)
    assert result.stdout == "[{'X': 42}]\n"


def test_missing_prolog_gives_the_install_command(write):
    stand_in = write("pyswip.py", "raise RuntimeError('SWI-Prolog not found')")
    environment = {**os.environ, "PYTHONPATH": str(stand_in.parent)}
    result = python("from pyid3.apps.cli import main; main(['learn', 'golf'])", env=environment)
    assert result.returncode == 2
    for advice in "install swi-prolog", "9 or later", "LIBSWIPL_PATH", "SWI_HOME_DIR":
        assert advice in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("library", ["", "libswipl.so"])
def test_a_wrong_home_folder_is_named(library, tmp_path):
    environment = {**os.environ, "SWI_HOME_DIR": str(tmp_path), "LIBSWIPL_PATH": library}
    result = python("from pyid3.apps.cli import main; main(['learn', 'golf'])", env=environment)
    assert result.returncode == 2
    assert f"SWI_HOME_DIR is {tmp_path}" in result.stderr


def test_prolog_starts_within_the_limits_of_windows():
    result = python("""
        import os, threading

        def stack_size(size=0, usual=threading.stack_size):
            if size >= 256 * 2**20:
                raise ValueError(f"size not valid: {size} bytes")
            return usual(size)

        threading.stack_size = stack_size
        import concurrent.futures.thread, logging, random  # which know that this is not Windows
        del os.fork, os.register_at_fork
        from pyid3 import query
        print(query("X is 6 * 7"))
    """)
    assert result.stdout == "[{'X': 42}]\n", result.stderr


def test_the_bundled_library_is_used_whatever_else_is_installed(tmp_path):
    pack = tmp_path / "swi-prolog/pack/pyid3"
    shutil.copytree(ROOT / "prolog", pack / "prolog")
    shutil.copy(ROOT / "pack.pl", pack)
    (tmp_path / "swi-prolog/init.pl").write_text(":- use_module(library(pyid3)), print(hello).")
    knowledge = ":- use_module(library(pyid3)).\n" + (ROOT / "docs/examples/credit.pl").read_text()
    (tmp_path / "credit.pl").write_text(knowledge)
    folders = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    source = f"""
        from pyid3 import TreeClassifier, query, read_table
        table = read_table("{ROOT}/docs/examples/credit.csv")
        print(TreeClassifier(background="credit.pl").fit(table).get_n_leaves())
        print(query("load_examples(golf, _D), induce(_D, _T), tree_size(_T, Leaves, _)"))
        print(query("source_file(F), sub_atom(F, 0, _, _, Pack)", Pack="{pack}"))
    """
    result = python(source, env={**os.environ, **folders}, cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("3\n[{'Leaves': 5}]\n[]\n", "")


@pytest.mark.thorough
def test_another_copy_that_is_loaded_already_is_named(tmp_path):
    shutil.copytree(ROOT / "prolog", tmp_path / "prolog")
    result = python(f"""
        import pyswip, pyid3
        list(pyswip.Prolog.query("use_module('{tmp_path}/prolog/pyid3')"))
        pyid3.query("true")
    """)
    assert f"already loaded another pyid3, {tmp_path}" in result.stderr


@pytest.mark.thorough
def test_calls_do_not_hoard_their_text():
    result = python("""
        import resource
        from pyid3 import Text, query

        def peak_after(calls):
            for _ in range(calls):
                query("Copy = Text", Text=Text("☃" * 200_000))
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        print(peak_after(20), peak_after(400))
    """)
    before, after = map(int, result.stdout.split())
    assert after < 1.5 * before  # the text alone would come to 500 MB


def test_only_the_bridge_imports_pyswip():
    users = [path for path in ROOT.glob("pyid3/**/*.py") if "import pyswip" in path.read_text()]
    assert users == [ROOT / "pyid3/bridge/__init__.py"]


@pytest.mark.thorough
@pytest.mark.parametrize("variables", [{"LC_ALL": "C"}, {"LC_ALL": "POSIX"}, {"LANG": "xx_XX"}])
def test_any_locale_works_in_a_folder_with_any_name(variables, tmp_path):
    (folder := tmp_path / "Köln 雪").mkdir()
    for name in "credit.csv", "credit.pl":
        shutil.copy(ROOT / "docs/examples" / name, folder / f"é{name}")
    source = """
        import glob, os, pyid3
        [table], [knowledge] = glob.glob("*.csv"), glob.glob("*.pl")
        print(pyid3.TreeClassifier(background=knowledge).fit(pyid3.read_table(table)).get_depth())
        print(os.environ.get("LC_ALL"))
    """
    place = {"cwd": folder, "env": {"PATH": os.environ["PATH"], **variables}}
    result = python(source, **place)
    assert (result.stdout, result.stderr) == (f"2\n{variables.get('LC_ALL')}\n", "")
    result = python("from pyid3.apps.cli import main; main(['shell'])", input="show.\n", **place)
    assert "humidity <= 75: yes (2.0)" in result.stdout


@pytest.mark.parametrize("first", ["import pyswip", "pass"])
def test_a_program_may_use_pyswip_itself(first):
    result = python(f"""
        {first}
        from pyid3 import TreeClassifier, query
        TreeClassifier().fit([[1], [2], [8], [9]], list("aabb"))
        from pyswip import Functor, Prolog, call
        call(Functor("assertz", 1)(Functor("likes", 2)("ann", "trees")))
        print(list(Prolog.query("likes(ann, X)")), query("likes(ann, X)"))
    """)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == "[{'X': 'trees'}] [{'X': 'trees'}]\n"
