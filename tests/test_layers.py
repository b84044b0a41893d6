"""Imports go only downwards, in both languages, and the plain learner stands alone."""

import ast
import graphlib
import re

import pytest
from support import ROOT, swipl

# From the bottom. A module is in the layer that has the longest start of its path.
PROLOG_LAYERS = [
    "data tables target core/findbest limits messages options workers related/paths",
    "criteria core/satisfies related/joins related/queries",
    "models core/decide data/columns data/csv data/load related/links",
    "search",
    "search/tuned",
    "core learn related",
    "reason apps",
    "pyid3",
    "bridge apps/shell apps/playground",
]
PYTHON_LAYERS = [
    "errors files printing options",
    "terms",
    "bridge",
    "data",
    "plan/flow plan/card",
    "model",
    "reason plan",
    "driver settings",
    "evaluate",
    "estimators scoring imported queries apps",
    "apps/cli",
    "__init__ __main__",
]


def prolog_imports():
    def name(path):
        return str(path.resolve().relative_to(ROOT / "prolog").with_suffix(""))

    directive = re.compile(r"^:- (?:use_module|autoload|reexport)\((?!library\()'?([\w./]+)", re.M)
    return {
        name(path): {
            name(path.parent / f"{each}.pl") for each in directive.findall(path.read_text())
        }
        for path in [ROOT / "prolog/pyid3.pl", *ROOT.glob("prolog/pyid3/**/*.pl")]
    }


def python_imports():
    """Those within functions and for type checking count too."""
    files = {str(path.relative_to(ROOT))[:-3]: path for path in ROOT.glob("pyid3/**/*.py")}

    def imported(node):
        for alias in node.names:
            whole = (
                f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            )
            path = whole.replace(".", "/")
            parent = path.rpartition("/")[0]
            choices = [path, f"{path}/__init__", parent, f"{parent}/__init__"]
            yield from [each for each in choices if each in files][:1]

    return {
        name: {
            module
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Import | ast.ImportFrom)
            for module in imported(node)
        }
        for name, path in files.items()
    }


@pytest.mark.parametrize(
    ("imports", "layers"), [(prolog_imports, PROLOG_LAYERS), (python_imports, PYTHON_LAYERS)]
)
def test_imports_go_down_and_never_round(imports, layers):
    graph = imports()
    height = {part: number for number, layer in enumerate(layers) for part in layer.split()}
    level = {}
    for name in graph:
        path = f"{name.removeprefix('pyid3/')}/"
        level[name] = height[max((p for p in height if path.startswith(f"{p}/")), key=len)]
    assert sum(map(len, graph.values())) > len(graph)
    assert [(a, b) for a in graph for b in graph[a] if level[b] > level[a]] == []
    graphlib.TopologicalSorter(graph).prepare()


def tuned_modules_after(options):
    goal = f"""use_module(library(pyid3)), load_examples(golf, D), induce(D, T, {options}),
        decide(T, [?, ?, ?, ?], _), with_output_to(string(_), print_tree(T, D)),
        forall((source_file(F), sub_atom(F, _, _, _, '/tuned/')), writeln(F))"""
    return swipl(goal).split()


@pytest.mark.parametrize(
    "options",
    [
        *(f"algorithm({preset})" for preset in ["c45", "id3", "dix", "auto"]),
        "splits(subsets), prune(reduced), unknown_classifying(surrogate)",
    ],
)
def test_the_plain_learner_loads_nothing_tuned(options):
    assert tuned_modules_after(f"[method(plain), {options}]") == []


def test_the_default_learner_does():
    assert tuned_modules_after("[]")
