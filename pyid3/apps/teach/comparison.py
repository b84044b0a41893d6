"""Dix's ID3 in Pascal and in Prolog: one table learned by both, and their code side by side."""

import hashlib
import platform
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from pyid3 import driver
from pyid3.apps.teach.working import check_size, search_work
from pyid3.bridge import call, parsed
from pyid3.data.table import Table
from pyid3.data.write import terms_text
from pyid3.errors import DataError, Pyid3Error, count_of, install_command
from pyid3.files import CLASSROOM, PASCAL, ROOT
from pyid3.printing import columns, side_by_side
from pyid3.terms import Term, Written, format_term
from pyid3.terms.parser import parse_terms

_MAX_CLASSROOM_WORK = 200_000
_LEARN = """
learn(Tree) :-
    schema(Attributes, Target),
    findall(example(Values, Class), example(Values, Class), Examples),
    buildtree(schema(Attributes, Target), Examples, Tree).
"""
_DIX = {"algorithm": "dix"}
_PASCAL_FILES = sorted(PASCAL.glob("*.pas"))
_PASCAL_UNITS = [PASCAL / f"{name}.pas" for name in ("tables", "trees", "learning")]


@dataclass(frozen=True)
class Run:
    name: str
    tree: Term
    classes: list[Any]
    seconds: float
    lines: int = 0


class Comparison(NamedTuple):
    """The first of the `runs` is Pascal's, and the last is that of pyid3's own learner."""

    table: Table
    runs: list[Run]
    notes: list[str]

    @property
    def equal(self) -> bool:
        return all(run.tree == self.runs[0].tree for run in self.runs)

    @property
    def agreeing(self) -> int:
        """The number of examples to which all the trees give one class."""
        answers = zip(*(run.classes for run in self.runs), strict=True)
        return sum(len(set(classes)) == 1 for classes in answers)

    def handouts(self) -> dict[str, str]:
        """The text of both programs, and of the table as each of them reads it."""
        schema, examples = parsed(Written(format_term(self.table.term()))).args
        facts = [Term("schema", *schema.args), *examples]
        return {path.name: path.read_text("utf-8") for path in (*_PASCAL_FILES, CLASSROOM)} | {
            "table.terms": terms_text(self.table, _in_full),
            "table.pl": "".join(f"{format_term(each)}.\n" for each in facts) + _LEARN,
        }

    def report(self, width: int) -> str:
        first, *others = self.runs
        second = next((run for run in others if run.tree != first.tree), others[0])
        schema = self.table.schema.term()
        left, right = (
            f"{run.name}\n\n{call('models', 'model_text', schema, run.tree).rstrip()}"
            for run in (first, second)
        )
        figures = ([r.name, f"{r.seconds * 1000:,.1f} ms", str(r.lines or "")] for r in self.runs)
        return (
            f"{side_by_side(left, right, width)}\n\n"
            f"The trees are {'equal' if self.equal else 'NOT equal'}. "
            f"They agree on {self.agreeing:,} of {count_of(len(self.table), 'example')}.\n\n"
            + columns([["", "time", "lines of code"], *figures])
        )


def compare(table: Table) -> Comparison:
    for column in table.columns:
        if np.isinf(column.data).any():
            raise DataError(
                f"the Pascal version needs finite numbers, and {column.attribute.name!r} has an "
                "infinite one; leave it out with --ignore"
            )
    complete = np.logical_and.reduce([each.known for each in (*table.columns, table.target)])
    if not complete.any():
        raise DataError(
            "every row has an unknown value, which the Pascal version cannot use; "
            "leave out the columns that have them with --ignore"
        )
    notes = []
    if dropped := int((table.target.known & ~complete).sum()):
        notes.append(f"left out {count_of(dropped, 'row')} with unknown values, from both")
    if table.weights is not None:
        notes.append("the Pascal version has no weights, so both count each row once")
    table = table.with_kinds(ordered="discrete")  # Dix's ID3 knows no order among values
    table = replace(table.take(complete), weights=None)
    check_size(table, _DIX, "a comparison")
    runs = [_pascal_run(table)]
    if search_work(table, _DIX) <= _MAX_CLASSROOM_WORK:
        answers, seconds = _timed(call, "teaching", "classroom_tree", table.term(), outputs=2)
        runs.append(Run("Prolog, id3.pl", answers[0], answers[1], seconds, _code_lines(CLASSROOM)))
    else:
        notes.append("id3.pl would be slow on this table, so only pyid3's own learner ran")
    return Comparison(table, [*runs, _library_run(table)], notes)


def _pascal_run(table: Table) -> Run:
    """The program prints the tree, and then `class(Class).` for each example."""
    command, text = [str(_program()), "--classify", "-"], terms_text(table, _in_full).encode()
    result, seconds = _timed(subprocess.run, command, input=text, capture_output=True)
    if result.returncode:
        raise Pyid3Error(f"the Pascal version failed: {result.stderr.decode(errors='replace')}")
    tree, *classes = parse_terms(result.stdout.decode(), "the Pascal version's output")
    answers, lines = [each.args[0] for each in classes], sum(map(_code_lines, _PASCAL_UNITS))
    return Run("Pascal", call("teaching", "without_facts", tree), answers, seconds, lines)


def _library_run(table: Table) -> Run:
    driver.learn(table.take(table.shuffled_rows(1)[:8]), _DIX)  # so that loading is not timed
    model, seconds = _timed(driver.learn, table, _DIX)
    classes = [table.target.levels[n] for n in model.predict(table.columns, len(table)).classes]
    return Run("pyid3, dix", call("teaching", "without_facts", model.body), classes, seconds)


def _timed(work: Callable[..., Any], *arguments: Any, **settings: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments, **settings), time.perf_counter() - start


def _code_lines(file: Path) -> int:
    """Lines that are neither blank nor comments."""
    comment = {".pas": r"\{[^$].*?\}", ".pl": r"/\*.*?\*/|%[^\n]*"}[file.suffix]
    code = re.sub(comment, "", file.read_text("utf-8"), flags=re.DOTALL)
    return sum(bool(line.strip()) for line in code.split("\n"))


def _program() -> Path:
    """The executable, which is compiled into the user's cache when its source is new."""
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, _PASCAL_FILES))).hexdigest()
    path = platformdirs.user_cache_path("pyid3") / f"id3-{platform.machine()}-{digest[:16]}.exe"
    if path.exists():
        return path
    if not shutil.which("fpc"):
        command = install_command("fpc", apt="fp-compiler", winget="FreePascal.FreePascalCompiler")
        problem = "the Pascal version needs the Free Pascal compiler, fpc"
        raise Pyid3Error(f"{problem}. Install it with:\n    {command}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            for source in _PASCAL_FILES:
                shutil.copy(source, scratch)
            command_line = ["fpc", "-O2", "-oid3.exe", "id3.pas"]
            result = subprocess.run(command_line, cwd=scratch, capture_output=True, text=True)
            if result.returncode:
                raise Pyid3Error(f"fpc could not compile the Pascal version:\n{result.stdout}")
            return Path(scratch, "id3.exe").replace(path)
    except OSError as error:
        raise Pyid3Error(
            f"cannot compile into {path.parent}: {error.strerror}; "
            "set XDG_CACHE_HOME to a folder that you can write"
        ) from None


def _in_full(value: Any) -> Any:
    """Free Pascal rounds twice as it reads, and only 17 digits are sure to survive that."""
    return Written(f"cts({value.args[0]:.16e})") if isinstance(value, Term) else value


# Each Pascal routine beside its Prolog predicates, cut from the source files that really run.


class Listing(NamedTuple):
    file: str
    code: str


class Contrast(NamedTuple):
    title: str
    note: str
    pascal: Listing
    prolog: Listing

    def text(self, width: int) -> str:
        left, right = (f"{each.file}\n\n{each.code}" for each in (self.pascal, self.prolog))
        return "\n\n".join([self.title, fill(self.note, 80), side_by_side(left, right, width)])


# A note for each title, with the names of its Pascal routines and of its Prolog predicates.
_CONTRASTS = {
    ("Variant records and terms", "TCriterion PNode free_tree", "getval"): (
        "Pascal declares every shape that a node can have, with a tag to tell which it is, and "
        "links nodes by pointers that it must later free. A Prolog tree is a term such as "
        "branch(lt(attr(3), cts(75)), leaf(yes, 1.0), leaf(no, 1.0)). Its name is its tag, it "
        "needs no declaration, and it can be typed at the prompt."
    ),
    ("satisfies: a case statement and clauses", "satisfies", "satisfies"): (
        "Pascal returns true or false. Prolog succeeds or fails, with one clause for each kind of "
        "criterion. Matching the head of a clause does the work of the case statement, and cts(X) "
        "both checks that a value is a number and unwraps it."
    ),
    ("classify: a loop and recursion", "classify", "decide"): (
        "Pascal moves one pointer down the tree, overwriting it at each step. A Prolog variable "
        "never changes, so decide/3 calls itself on the subtree. That call comes last, and so "
        "takes no more memory than the loop."
    ),
    ("entropy: an accumulator and a list of terms", "class_counts entropy", "entropy share"): (
        "Pascal adds to Result again and again. Prolog says what one term of the sum is, and "
        "findall/3 collects that term for every class that is present."
    ),
    ("split_examples: filling arrays and describing lists", "split_examples", "split_examples"): (
        "Pascal makes room, keeps count and trims. Prolog describes each of the two lists, and "
        "pays for that by asking every example twice."
    ),
    ("A running best and findbest", "TChoice consider", "entropy_after findbest greatest"): (
        "Pascal threads a var parameter through its loops, and compares as it goes. findbest takes "
        "the search itself as an argument: any goal, and any expression to maximise. So the "
        "comparison is written once, and serves to find the commonest class as well."
    ),
    ("choose_single: nested loops and backtracking", "choose_single", "single"): (
        "Pascal visits each attribute and each value with for loops. Prolog only says what a test "
        "looks like. Its goals offer one value after another on backtracking, and findbest drives "
        "them to the end."
    ),
    ("choose_pair: three calls and a list of three", "choose_pair", "pair"): (
        "Both try a = b, a < b and b < a. The third is needed, because the opposite of a < b is "
        "a >= b, which parts the rows differently. Prolog need not ask whether the attributes are "
        "numbers: if they are not, lt fails for every row, and is dropped."
    ),
    ("choose_criteria: a flag and failure", "choose_criteria", "choose_criteria"): (
        "When no test is of any use, Pascal must say so in a field, and every caller must remember "
        "to look. The Prolog predicate just fails. In both, a pair wins only if it is strictly "
        "better, because it is tried last."
    ),
    ("buildtree: pointers and terms", "buildtree", "buildtree"): (
        "Pascal allocates a node, and fills in its fields as the recursive calls return. Prolog "
        "writes the node down as a term, and frees it when nothing refers to it."
    ),
}


def contrasts() -> list[Contrast]:
    return [
        Contrast(title, note, _listing(routines, *_PASCAL_UNITS), _listing(predicates, CLASSROOM))
        for (title, routines, predicates), note in _CONTRASTS.items()
    ]


def _listing(names: str, *files: Path) -> Listing:
    """The definitions of `names`, from the one of the `files` that has them all."""
    found = ((f, [_definition(name, f) for name in names.split()]) for f in files)
    [(file, pieces)] = (each for each in found if all(each[1]))
    return Listing(file.relative_to(ROOT).as_posix(), "\n\n".join(pieces))


def _definition(name: str, file: Path) -> str:
    """With the comment above it."""
    text, comment = file.read_text("utf-8"), r"(?:^ *\{[^}]*\}\n)?"
    if file == CLASSROOM:
        return "".join(p for p in text.rstrip().split("\n\n") if re.match(rf"(%.*\n)*{name}\(", p))
    routine = rf"{comment}^(?:function|procedure) {name}\((?s:.*?)^end;"
    record = rf"{comment}^  {name} = (?s:.*?)^  end;"
    implementation = text.partition("\nimplementation\n")[2]
    return "".join(re.findall(routine, implementation, re.M) or re.findall(record, text, re.M))
