"""A Sphinx extension that adds to the pages what is made from the source.

The pages stay plain Markdown. A comment such as `<!-- generated: options -->` marks where a part
of the reference goes, and the lists of links on the front page give the site's contents.
"""

import re
import subprocess
from pathlib import Path
from typing import Any, ClassVar

import click
from pygments.lexer import inherit
from pygments.lexers import PrologLexer, TextLexer
from pygments.token import Operator
from sphinx.application import Sphinx

import pyid3
from pyid3.apps.cli import main
from pyid3.files import PROLOG
from pyid3.options import OPTIONS, Option


def options() -> str:
    flags = {flag.name: flag for flag in main.commands["learn"].params}
    return "\n".join(_option(option, flags[option.name]) for option in OPTIONS)


def _option(option: Option, flag: click.Parameter) -> str:
    spellings = " or ".join(f"`{each}`" for each in (*flag.opts, *flag.secondary_opts))
    facts = [f"The flag is {spellings}."]
    if option.type == "oneof":
        facts.append(f"The values are {', '.join(f'`{each}`' for each in option.arguments)}.")
    elif option.type == "above":
        facts.append(f"It must be above {' and at most '.join(option.arguments)}.")
    return f"## {option.name}\n\n{option.help}\n\n{' '.join(facts)}\n"


def commands() -> str:
    return _directive(".. click:: pyid3.apps.cli:main\n   :prog: pyid3\n   :nested: full")


def predicates() -> str:
    return (
        f"## The library\n\n{_pldoc('pyid3')}\n"
        f"## The shell\n\n`pyid3 shell` adds these.\n\n{_pldoc('pyid3/apps/shell')}"
    )


def _pldoc(library: str) -> str:
    script = Path(__file__).with_name("predicates.pl")
    goal = f"print_predicates(library({library}))"
    swipl = ["swipl", "-q", "-f", "none", "--on-warning=status", "-p", f"library={PROLOG}"]
    return subprocess.check_output([*swipl, "-g", goal, "-t", "halt", script], encoding="utf-8")


def python() -> str:
    first = ["TreeClassifier", "RuleListClassifier", "load", "read_table"]
    return "\n".join(_directive(_autodoc(name)) for name in dict.fromkeys(first + pyid3.__all__))


# A class shows the members that have a docstring. Most of a table's are for pyid3 itself.
_MEMBERS = {
    "TreeClassifier": ":members:\n   :inherited-members:",
    "Table": ":members: summary, to_dict, term\n   :undoc-members:",
}


def _autodoc(name: str) -> str:
    if not isinstance(getattr(pyid3, name), type):
        return f".. autofunction:: pyid3.{name}"
    return f".. autoclass:: pyid3.{name}\n   {_MEMBERS.get(name, ':members:')}"


def _skip_foreign(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """What scikit-learn adds to an estimator is left to its own manual."""
    is_foreign = str(getattr(member, "__module__", "")).startswith("sklearn")
    return True if is_foreign or name == "get_params" else None


def _list_options(app: Sphinx, kind: str, name: str, *rest: Any) -> None:
    """A docstring gives each option a line, and those lines would run together on a page."""
    lines, starts = rest[-1], tuple(f"{option.name}: " for option in OPTIONS)
    if name == "pyid3.TreeClassifier":
        lines[:] = [f"- {line}" if line.startswith(starts) else line for line in lines]


def _directive(text: str) -> str:
    return f"```{{eval-rst}}\n{text}\n```\n"


def contents(front_page: str) -> str:
    trees = []
    for section in front_page.split("\n## ")[1:]:
        caption = section.partition("\n")[0]
        if pages := re.findall(r"^- \[.*?\]\((.*?)\.md\)", section, re.MULTILINE):
            trees.append("\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", *pages]))
    return "".join(f"\n{tree}\n```\n" for tree in trees)


PARTS = {part.__name__: part for part in (options, commands, predicates, python)}


def _complete(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = re.sub(r"<!-- generated: (\w+) -->", lambda mark: PARTS[mark[1]](), source[0])
    if page == "index":
        source[0] += contents(source[0])


class ToplevelLexer(PrologLexer):
    """At SWI-Prolog's prompt, `$Name` is the value that a variable had in an earlier answer."""

    tokens: ClassVar = {"root": [(r"\$", Operator), inherit]}


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.add_lexer("prolog", ToplevelLexer)
    app.connect("autodoc-skip-member", _skip_foreign)
    app.connect("autodoc-process-docstring", _list_options)
    app.connect("source-read", _complete)
