"""Each Pascal routine beside its Prolog predicates, cut from the source files that really run."""

import re
from dataclasses import dataclass

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from pyid3.files import PASCAL, PROLOG, ROOT


@dataclass(frozen=True)
class Listing:
    file: str
    code: str

    @property
    def html(self) -> Markup:
        lexer = get_lexer_by_name("delphi" if self.file.endswith(".pas") else "prolog")
        return Markup(highlight(self.code, lexer, HtmlFormatter(nowrap=True)))


@dataclass(frozen=True)
class Contrast:
    title: str
    note: str
    pascal: list[Listing]
    prolog: list[Listing]


def contrasts() -> list[Contrast]:
    return [
        Contrast(
            "Variant records and terms",
            "Pascal declares every shape that a node can have, with a tag to tell which it is, and "
            "links nodes by pointers that it must later free. A Prolog tree is a term such as "
            "branch(lt(attr(3), cts(75)), leaf(yes, 1.0), leaf(no, 1.0)). Its name is its tag, it "
            "needs no declaration, and it can be typed at the prompt.",
            [_pascal("trees", "TCriterion", "PNode", "free_tree")],
            [_prolog("models/nodes", "node")],
        ),
        Contrast(
            "satisfies: a case statement and clauses",
            "Pascal returns true or false. Prolog succeeds or fails, with one clause for each kind "
            "of criterion. Matching the head of a clause does the work of the case statement, and "
            "cts(X) both checks that a value is a number and unwraps it.",
            [_pascal("trees", "satisfies")],
            [_prolog("criteria/test", "satisfies")],
        ),
        Contrast(
            "classify: a loop and recursion",
            "Pascal moves one pointer down the tree, overwriting it at each step. A Prolog "
            "variable never changes, so descend/3 calls itself on the subtree. That call comes "
            "last, and so takes no more memory than the loop. Its first two clauses are all that "
            "Dix's trees need.",
            [_pascal("trees", "classify")],
            [_prolog("models/tree", "descend")],
        ),
        Contrast(
            "entropy: an accumulator, twice",
            "Pascal adds to Result again and again. Prolog hands each running total on to the next "
            "call under a new name. It sums n log n over the counts and divides once at the end, "
            "which comes to the same as summing p log p.",
            [_pascal("learning", "class_counts", "entropy")],
            [_prolog("impurity", "entropy", "class_information")],
        ),
        Contrast(
            "split_examples: filling arrays and filtering lists",
            "Pascal makes room, keeps count and trims. Prolog says which branch a case takes, "
            "and maplist/3 asks that of them all. The Prolog also serves tests with many "
            "branches, and keeps unknown values apart.",
            [_pascal("learning", "split_examples")],
            [_prolog("search/cases", "split_examples", "lot_number")],
        ),
        Contrast(
            "A running best and findbest",
            "Pascal threads a var parameter through its loops, and compares as it goes. findbest "
            "takes the search itself as an argument: any goal, and any expression to maximise. So "
            "the comparison is written once. Its one assignment is hidden inside, because "
            "backtracking would otherwise undo it.",
            [_pascal("learning", "TChoice", "consider")],
            [_prolog("findbest", "findbest", "challenge", "beats")],
        ),
        Contrast(
            "choose_single: nested loops and backtracking",
            "Pascal visits each attribute and each value with for loops. Prolog only says what a "
            "test looks like: member/2 and nextto/3 offer one value after another on backtracking, "
            "and findbest drives them to the end.",
            [_pascal("learning", "choose_single")],
            [_prolog("search/plain", "choose_within", "single_test")],
        ),
        Contrast(
            "choose_pair: three calls and three facts",
            "Both try a = b, a < b and b < a. The third is needed, because the opposite of a < b "
            "is a >= b, which parts the rows differently. Prolog lists the three as facts, and "
            "runs them through the same search as the thresholds.",
            [_pascal("learning", "choose_pair")],
            [
                _prolog("objective/score", "best_charged"),
                _prolog("search/pairs", "pair_criterion"),
            ],
        ),
        Contrast(
            "choose_criteria: a flag and failure",
            "When no test is of any use, Pascal must say so in a field, and every caller must "
            "remember to look. The Prolog predicate just fails. In both, a pair wins only if it is "
            "strictly better, because it is tried last.",
            [_pascal("learning", "choose_criteria")],
            [_prolog("learn/grow", "choose_criteria")],
        ),
        Contrast(
            "buildtree: pointers and unbound variables",
            "Pascal allocates a node, and fills in its pointers as the recursive calls return. "
            "Prolog builds the node at once, with unbound variables for its children, and binds "
            "them later. The open nodes can wait in a list, and be taken in any order.",
            [_pascal("learning", "buildtree")],
            [_prolog("learn/grow", "buildtree", "grow", "expand")],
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


def _prolog(module: str, *names: str) -> Listing:
    path = PROLOG / "pyid3" / f"{module}.pl"
    paragraphs = path.read_text("utf-8").rstrip().split("\n\n")
    pieces = []
    for name in names:
        first, *more = (each for each in paragraphs if re.match(rf"(%.*\n)*{name}\(", each))
        pieces += [first, *more]
    return Listing(path.relative_to(ROOT).as_posix(), "\n\n".join(pieces))


def highlighting_css() -> str:
    css: str = HtmlFormatter(style="xcode").get_style_defs(".code")  # type: ignore[no-untyped-call]
    return css
