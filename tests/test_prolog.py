"""The plunit suites, and the library as a pack, with no Python present."""

import shutil

import pytest
from support import ROOT, TESTS, swipl

from pyid3 import errors as limits
from pyid3 import query


@pytest.mark.parametrize("suite", sorted(TESTS.rglob("*.plt")), ids=lambda path: path.stem)
def test_plunit(suite):
    swipl(f"load_files('{suite}', []), run_tests")


def test_installs_as_a_pack(tmp_path):
    source, packs = tmp_path / "pyid3", tmp_path / "packs"
    shutil.copytree(ROOT / "prolog", source / "prolog")
    for name in "pack.pl", "GNUmakefile":
        shutil.copy(ROOT / name, source)
    packs.mkdir()
    where = f"package_directory('{packs}'), pack_directory('{packs}')"
    offline = (
        "use_module(library(prolog_pack)),"
        "wrap_predicate(prolog_pack:query_pack_server(_, _, _), offline, _, halt(1))"
    )
    install = f"pack_install('.', [register(false), interactive(false), {where}])"
    swipl(f"{offline}, {install}", cwd=source)
    library = packs / "pyid3" / "prolog" / "pyid3"
    goal = "load_examples(golf, D), induce(D, T), decide(T, [overcast, ?, ?, ?], C), print(C)"
    assert swipl(f"use_module('{library}'), {goal}") == "yes"


def test_python_and_prolog_state_the_same_limits():
    stated = {each["What"]: each["Most"] for each in query("pyid3_limits:limit(What, Most)")}
    assert stated["cells"] == limits.MAX_CELLS == 50_000_000
    assert stated["columns"] == limits.MAX_COLUMNS == 5_000
    assert stated["classes"] == limits.MAX_CLASSES == 1_000
    assert stated["depth"] == limits.MAX_DEPTH == 5_000
