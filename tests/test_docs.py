"""The examples in the manual do what it says. In an expected output, `...` matches anything."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, slow

from pyid3.apps.cli import main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SWIPL = f"swipl -q -f none -p library={ROOT / 'prolog'}"
MARK = "@@@"
MORE = " ;\n"


def check(command, expected, found):
    assert doctest.OutputChecker().check_output(expected.strip(), found.strip(), FLAGS), (
        f"{command}\nexpected:\n{expected}\nfound:\n{found}"
    )


def shell(command, input=""):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(
        command, shell=True, input=input, capture_output=True, text=True, env=environment
    )


def run_console(block):
    joined = block.replace("\\\n", "")
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", joined, re.MULTILINE):
        result = shell(command)
        assert result.returncode in (0, 1), result.stderr
        check(command, expected, result.stdout)


def queries_and_answers(text):
    return re.findall(r"^\?- ((?:.*\n)*?.*\.)\n((?:(?!\?- ).*\n)*)", text, re.MULTILINE)


def run_toplevel(command, text):
    """Type all the queries into one toplevel, with a mark between the answers.

    Where an answer ends in a semicolon, that is typed too. The toplevel does not echo it.
    """
    pairs = queries_and_answers(text)
    mark = f"format('{MARK}'), fail.\n"
    hide = "set_prolog_flag(toplevel_print_anon, false).\n"
    typed = [f"{mark}{query}\n" + ";\n" * expected.count(MORE) for query, expected in pairs]
    result = shell(command, hide + "".join(typed))
    answers = re.split(rf"{MARK}\s*false\.", result.stdout)[1:]
    assert "ERROR" not in result.stderr, result.stderr
    for (query, expected), found in zip(pairs, answers, strict=True):
        check(query, expected.replace(MORE, " "), found)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that Markdown gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [slow(page) if page.parent.name == "how-to" else page for page in PAGES],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "docs", "prolog":
        Path(folder).symlink_to(ROOT / folder)
    text = page.read_text(encoding="utf-8")
    python, toplevels = "", {SWIPL: ""}
    for language, name, block in BLOCK.findall(text):
        if name:
            Path(name).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            python += block + "\n"
        elif language == "prolog":  # a first line of `% $ COMMAND` starts another toplevel
            if started := re.match(r"% \$ (.*)", block):
                toplevels[started[1]] = ""
            toplevels[list(toplevels)[-1]] += block
    for command, queries in toplevels.items():
        if queries:
            run_toplevel(command, queries)
    examples = doctest.DocTestParser().get_doctest(python, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            assert not anchor or anchor in anchors(target), f"{page}: {path}#{anchor}"


def test_the_prolog_tutorial_is_short_and_needs_no_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prolog").symlink_to(ROOT / "prolog")
    text = (ROOT / "docs/tutorials/prolog.md").read_text(encoding="utf-8")
    (_, name, facts), *blocks = BLOCK.findall(text)
    Path(name).write_text(facts, encoding="utf-8")
    queries = "".join(block for _, _, block in blocks)
    assert queries.count("?- ") < 10
    run_toplevel(f"PATH= {shutil.which('swipl')} -f none -p library=prolog {name}", queries)


def test_help_gives_every_command_under_a_kind_of_user(run):
    groups = run("--help").stdout.split("\nFor ")[1:]
    listed = [re.findall(r"^  (\w+)", each, re.MULTILINE) for each in groups]
    assert sorted(name for names in listed for name in names) == sorted(main.commands)
    assert groups[-1].startswith("teachers")
    assert "lesson" in listed[-1]
