"""How the tree and the table of a lesson are cut up to fit a page. Widths are in characters."""

import re
import textwrap
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from pyid3.apps.teach.commentary import brief_counts
from pyid3.apps.teach.working import Family, Node, Score, Step, shown_rows
from pyid3.data.table import Table
from pyid3.files import CLASSROOM, PASCAL, ROOT
from pyid3.printing import side_by_side

_WIDEST_CELL, _WIDEST_HEADING, _WIDEST_PANEL = 20, 12, 96
_WIDEST_DRAWING = 66
_MOST_PRINTED_LINES = 20


def can_draw(tree: Node) -> bool:
    """Whether it fits across its column when drawn from the top down."""

    def width(node: Node) -> int:
        texts = node.subject, node.label, node.edge, brief_counts(node.weights)
        return max(max(map(len, texts)) + 3, sum(map(width, node.children)))

    return width(tree) <= _WIDEST_DRAWING


def in_focus(root: Node, current: Node) -> set[int]:
    """The nodes on the way to `current`, and those below it."""
    below = {node.step for node, _ in current.walk()}
    above = (n for n, _ in root.walk() if any(each.step == current.step for each, _ in n.walk()))
    return below | {node.step for node in above}


def ranked(step: Step, score: Score) -> list[Family]:
    """The winner first, and then the others from the best down."""
    way = 1 if score.rule == "joint" else -1
    return sorted(step.families, key=lambda each: (each.test != step.winner, way * each.score))


def candidate_labels(family: Family) -> list[str]:
    return [e.test.removeprefix(family.name) if e.cut else e.test for e in family.candidates]


@dataclass(frozen=True)
class Sheet:
    """A table as text. The class is its last column."""

    header: list[str]
    rows: list[list[str]]
    every_row: dict[int, float]

    @classmethod
    def of(cls, table: Table) -> Self:
        weights = [1.0] * len(table) if table.weights is None else table.weights.tolist()
        return cls(*shown_rows(table), dict(enumerate(weights, start=1)))

    @cached_property
    def widths(self) -> list[int]:
        """What is wider than its column wraps."""
        return [
            min(_WIDEST_CELL, max(min(len(name), _WIDEST_HEADING), *map(len, cells)))
            for name, *cells in zip(self.header, *self.rows, strict=True)
        ]

    @cached_property
    def _panels(self) -> list[list[int]]:
        *widths, last = (width + 2 for width in self.widths)
        room = _WIDEST_PANEL - last - len("row × weight")
        panels: list[list[int]] = [[]]
        for column, width in enumerate(widths):
            if sum(widths[each] for each in panels[-1]) + width > room:
                panels.append([])
            panels[-1].append(column)
        return panels

    def panels(self, tested: str) -> list[list[int]]:
        """The columns in groups that each fit on paper, first that with the one `tested`."""
        return sorted(self._panels, key=lambda panel: all(self.header[n] != tested for n in panel))

    def is_long(self, rows: Sized) -> bool:
        return len(self._panels) > 1 or len(rows) > _MOST_PRINTED_LINES


def hanging(plain: str, marked: Iterable[str]) -> Markup:
    """The lines of `marked`, each knowing how far that line of `plain` is indented."""
    line = Markup('<span class="line" style="--indent: {}">{}</span>')
    indents = (len(text) - len(text.lstrip(" |")) for text in plain.split("\n"))
    return Markup().join(map(line.format, indents, marked))


# Each Pascal routine beside its Prolog predicates, cut from the source files that really run.


@dataclass(frozen=True)
class Listing:
    file: str
    code: str

    @property
    def html(self) -> Markup:
        lexer = get_lexer_by_name("delphi" if self.file.endswith(".pas") else "prolog")
        lines = highlight(self.code, lexer, HtmlFormatter(nowrap=True)).split("\n")
        return hanging(self.code, map(Markup, lines))


@dataclass(frozen=True)
class Contrast:
    title: str
    note: str
    pascal: Listing
    prolog: Listing

    def text(self, width: int) -> str:
        left, right = (f"{each.file}\n\n{each.code}" for each in (self.pascal, self.prolog))
        return (
            f"{self.title}\n\n{textwrap.fill(self.note, 80)}\n\n{side_by_side(left, right, width)}"
        )


def contrasts() -> list[Contrast]:
    return [
        Contrast(
            "Variant records and terms",
            "Pascal declares every shape that a node can have, with a tag to tell which it is, and "
            "links nodes by pointers that it must later free. A Prolog tree is a term such as "
            "branch(lt(attr(3), cts(75)), leaf(yes, 1.0), leaf(no, 1.0)). Its name is its tag, it "
            "needs no declaration, and it can be typed at the prompt.",
            _pascal("trees", "TCriterion", "PNode", "free_tree"),
            _prolog("getval"),
        ),
        Contrast(
            "satisfies: a case statement and clauses",
            "Pascal returns true or false. Prolog succeeds or fails, with one clause for each kind "
            "of criterion. Matching the head of a clause does the work of the case statement, and "
            "cts(X) both checks that a value is a number and unwraps it.",
            _pascal("trees", "satisfies"),
            _prolog("satisfies"),
        ),
        Contrast(
            "classify: a loop and recursion",
            "Pascal moves one pointer down the tree, overwriting it at each step. A Prolog "
            "variable never changes, so decide/3 calls itself on the subtree. That call comes "
            "last, and so takes no more memory than the loop.",
            _pascal("trees", "classify"),
            _prolog("decide"),
        ),
        Contrast(
            "entropy: an accumulator and a list of terms",
            "Pascal adds to Result again and again. Prolog says what one term of the sum is, and "
            "findall/3 collects that term for every class that is present.",
            _pascal("learning", "class_counts", "entropy"),
            _prolog("entropy", "share"),
        ),
        Contrast(
            "split_examples: filling arrays and describing lists",
            "Pascal makes room, keeps count and trims. Prolog describes each of the two lists, "
            "and pays for that by asking every example twice.",
            _pascal("learning", "split_examples"),
            _prolog("split_examples"),
        ),
        Contrast(
            "A running best and findbest",
            "Pascal threads a var parameter through its loops, and compares as it goes. findbest "
            "takes the search itself as an argument: any goal, and any expression to maximise. So "
            "the comparison is written once, and serves to find the commonest class as well.",
            _pascal("learning", "TChoice", "consider"),
            _prolog("entropy_after", "findbest", "greatest"),
        ),
        Contrast(
            "choose_single: nested loops and backtracking",
            "Pascal visits each attribute and each value with for loops. Prolog only says what a "
            "test looks like. Its goals offer one value after another on backtracking, and "
            "findbest drives them to the end.",
            _pascal("learning", "choose_single"),
            _prolog("single"),
        ),
        Contrast(
            "choose_pair: three calls and a list of three",
            "Both try a = b, a < b and b < a. The third is needed, because the opposite of a < b "
            "is a >= b, which parts the rows differently. Prolog need not ask whether the "
            "attributes are numbers: if they are not, lt fails for every row, and is dropped.",
            _pascal("learning", "choose_pair"),
            _prolog("pair"),
        ),
        Contrast(
            "choose_criteria: a flag and failure",
            "When no test is of any use, Pascal must say so in a field, and every caller must "
            "remember to look. The Prolog predicate just fails. In both, a pair wins only if it is "
            "strictly better, because it is tried last.",
            _pascal("learning", "choose_criteria"),
            _prolog("choose_criteria"),
        ),
        Contrast(
            "buildtree: pointers and terms",
            "Pascal allocates a node, and fills in its fields as the recursive calls return. "
            "Prolog writes the node down as a term, and frees it when nothing refers to it.",
            _pascal("learning", "buildtree"),
            _prolog("buildtree"),
        ),
    ]


def _pascal(unit: str, *names: str) -> Listing:
    path = PASCAL / f"{unit}.pas"
    text = path.read_text("utf-8")
    implementation = text.partition("\nimplementation\n")[2]
    comment = r"(?:^ *\{[^}]*\}\n)?"
    pieces = []
    for name in names:
        routine = rf"{comment}^(?:function|procedure) {name}\((?s:.*?)^end;"
        record = rf"{comment}^  {name} = (?s:.*?)^  end;"
        [piece] = re.findall(routine, implementation, re.M) or re.findall(record, text, re.M)
        pieces.append(piece)
    return Listing(path.relative_to(ROOT).as_posix(), "\n\n".join(pieces))


def _prolog(*names: str) -> Listing:
    paragraphs = CLASSROOM.read_text("utf-8").rstrip().split("\n\n")
    pieces = []
    for name in names:
        [piece] = (each for each in paragraphs if re.match(rf"(%.*\n)*{name}\(", each))
        pieces.append(piece)
    return Listing(CLASSROOM.relative_to(ROOT).as_posix(), "\n\n".join(pieces))


def highlighting_css() -> str:
    css: str = HtmlFormatter(style="xcode").get_style_defs(".code")  # type: ignore[no-untyped-call]
    return css
