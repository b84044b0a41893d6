"""Everything that pyid3 imports is declared, with a lowest version for CI to try."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from support import ROOT


def imported_packages():
    for path in ROOT.glob("pyid3/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_dependencies_are_just_what_is_imported():
    providers = packages_distributions()
    packages = set(imported_packages()) - {"pyid3", *sys.stdlib_module_names}
    needed = {providers[package][0].lower().replace("_", "-") for package in packages}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert needed == {re.fullmatch(r"(.+)[>=]=[\d.]+", each)[1] for each in project["dependencies"]}
