"""A fresh table to learn by hand, its sheets in Markdown, and the marking of a student's tree."""

import random
from collections.abc import Iterator
from itertools import product
from textwrap import fill
from typing import Any, NamedTuple

from pyid3 import driver
from pyid3.apps.teach import commentary as say
from pyid3.apps.teach.lesson import lesson_page
from pyid3.apps.teach.working import Family, Method, Step, Working, working_of
from pyid3.bridge import call
from pyid3.data.infer import infer_table
from pyid3.data.raw import Declared, RawColumn, RawTable
from pyid3.data.table import Table
from pyid3.data.write import csv_text
from pyid3.errors import DataError, TermSyntaxError, explained
from pyid3.printing import columns
from pyid3.terms import Term
from pyid3.terms.parser import parse, parse_terms

# Each theme has three categories, one quantity in both forms, and a class of no or yes.
_THEMES = [
    ("soil light fed water flowers", "clay loam sand, shade sun, no yes, little some much"),
    ("sky hills luggage distance cycle", "clear cloudy wet, flat steep, no yes, short medium long"),
    (
        "genre subtitles time price watch",
        "comedy drama thriller, no yes, afternoon evening, low medium high",
    ),
    ("flour yeast kneaded warmth rises", "rye spelt wheat, dried fresh, no yes, cool mild warm"),
]
_CLASSES = "no", "yes"
# A winner is this far ahead, so that sums to three decimals cannot pick another.
_CLEAR_LEAD = 0.01
_ATTEMPTS = 3_000

_METHODS = {
    "id3": "ID3: a test has one branch for each value, and the highest information gain wins",
    "dix": "Dix's binary ID3: every test is a yes/no question, such as whether an attribute has "
    "one value, and the highest information gain wins",
    "c45": "C4.5: a test has one branch for each value, and is allowed only if two branches have "
    "at least two rows each. Average the gains of the allowed tests. Among those with at least "
    "that gain, less 0.001, the highest gain ratio wins. Pruning would leave this tree as it is",
}
_NUMBER_RULES = {
    "id3": "A number is tested with <=, at the midpoint of two neighbouring values.",
    "dix": "A number is tested with <, at the midpoint of two neighbouring values.",
    "c45": "A number is tested with <=, at the allowed cut of highest gain. That gain is then "
    "lowered by log2(number of allowed cuts) / rows at the node. If no gain is left, the number "
    "neither competes nor counts in the average.",
}
_MARKING = (
    "A node whose rows all have one class is a leaf of that class. A test is marked right if it "
    "asks about the right attribute, and parts the node's rows in the right way. So the order of "
    "the branches is free, a threshold may lie anywhere in its gap, and a branch that no row takes "
    "may be left out."
)


class Exercise(NamedTuple):
    seed: int
    algorithm: str
    numeric: bool
    table: Table
    working: Working

    @property
    def command(self) -> str:
        """The command that makes this exercise."""
        flags = [f"--seed {self.seed}"]
        flags += [f"--algorithm {self.algorithm}"] * (self.algorithm != "id3")
        flags += [f"--rows {len(self.table)}"] * (len(self.table) != 12)
        return " ".join(["pyid3 exercise", *flags, *["--numbers"] * self.numeric])

    def handouts(self) -> dict[str, str]:
        """The text of each file."""
        page = lesson_page(self.table, {"algorithm": self.algorithm}, f"exercise {self.seed}")
        sheets = {"questions.md": self.questions() + "\n", "answers.md": self.answers() + "\n"}
        return {"table.csv": csv_text(self.table), **sheets, "answers.html": page + "\n"}

    def questions(self) -> str:
        (header, rows), score = self.working.shown, self.working.method.title()
        lines = [["row", *header], *([str(n), *row] for n, row in enumerate(rows, start=1))]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        grid = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
        task = f"Learn a tree that predicts `{header[-1]}`, by {_METHODS[self.algorithm]}. "
        task += f"{_NUMBER_RULES[self.algorithm]} " * self.numeric
        families = (family for step in self.working.steps for family in step.families)
        left = " and ".join(dict.fromkeys(f"`{f.name}`" for f in families if not f.is_averaged))
        if left and self.algorithm == "c45":
            task += (
                f"The average leaves out {left}, as it does any attribute with at least 0.3 values "
                "for each row of the whole table, but such a test may still win. "
            )
        _, pair, _, quantity = self.table.schema.attributes
        (first, second), sign = pair.values, "le"
        test = f"switch(attr({pair.name}), [{first} - Tree, {second} - Tree])"
        if self.algorithm == "dix":
            test, sign = f"branch(eq(attr({pair.name}), {first}), TreeIfSo, TreeIfNot)", "lt"
        cut = f"\n    branch({sign}(attr({quantity.name}), 12.5), TreeIfSo, TreeIfNot)"
        return f"""\
# Exercise {self.seed}

{fill(task + "Work to three decimals, with logarithms to base 2.", 96)}

{fill(_MARKING, 96)}

{grid}

1. What is the entropy of `{header[-1]}` over all the rows?
2. What is the {score} of each attribute's best test at the root, and which test wins?
3. Do the same at each node that still has both classes, and draw the tree.
4. Write the tree as a term in `tree.pl`, and check it with
   `{self.command} --check tree.pl`

A term is built from these forms. They show the syntax, and are not the answer.

    leaf(yes)
    {test}{cut * self.numeric}"""

    def answers(self) -> str:
        model = driver.learn(self.table, {"algorithm": self.algorithm})
        term = call("teaching", "as_written", model.schema.term(), model.body)
        return (
            f"# Answers to exercise {self.seed}\n\n"
            f"## The working\n\n```\n{say.trace_text(self.working)}\n```\n\n"
            f"## The tree\n\n```\n{model}\n```\n\n```prolog\n{term}```"
        )

    def mistake(self, text: str, source: str) -> str | None:
        """The first node at which the tree in `text` is wrong, and the scores there."""
        right = driver.learn(self.table, {"algorithm": self.algorithm}).body
        written = _written_tree(text, source)
        against = f"It was marked against `{self.command}`, so check those options too."
        with explained(source, against):
            difference = call("teaching", "first_difference", self.table.term(), right, written)
        if difference == "none":
            return None
        rows, kind, found = difference.args
        [step] = (each for each in self.working.steps if list(each.rows) == rows)
        return "\n".join(_correction(step, kind, found.text, self.working.method))


def _correction(step: Step, kind: str, found: str, method: Method) -> Iterator[str]:
    yield f"The first difference is at {say.place(step.path)} ({say.counts(step.node.weights)})."
    yield f"Your tree has the {kind} {found}."
    if found == step.winner:
        yield "That is the right attribute, but it needs one branch for each value."
    if scores := [
        [f.test, "" if f.standing == "no_gain" else say.figure(f.score), say.STANDINGS[f.standing]]
        for f in step.families
    ]:
        yield "\n" + columns([["test", method.title(), ""], *scores]) + "\n"
    for family in step.families:
        values = {each.test: say.figure(each.value) for each in family.candidates}
        if found in values and found != family.test:
            best = f"the highest {method.title(family.rule)}, {values[family.test]}"
            among = f"Among the tests on {family.name}, {family.test} has {best}"
            yield f"{among}, and yours has {values[found]}."
    yield say.decision(step, method)


def _written_tree(text: str, source: str) -> Any:
    """A tree alone, with or without its full stop, or that of a model file."""
    try:
        terms = [parse(text, source)]
    except TermSyntaxError:
        if "tree(" not in text:
            raise
        terms = parse_terms(text, source)
    wrapped = (t.args[0] for t in terms if isinstance(t, Term) and t.name == "tree")
    return next(wrapped, terms[0])


def make_exercise(seed: int, algorithm: str, rows: int, numeric: bool) -> Exercise:
    rng = random.Random(seed)
    names, values = rng.choice(_THEMES)
    domains = [tuple(each.split()) for each in values.split(",")]
    kinds = [Declared("discrete", each) for each in (*domains, _CLASSES)]
    if numeric:
        kinds[3] = Declared("continuous")
    for _ in range(_ATTEMPTS):
        cells = list(zip(*_random_rows(rng, domains, rows, numeric), strict=True))
        if min(map(cells[-1].count, _CLASSES)) >= rows / 3:
            raw_columns = list(map(RawColumn.of, names.split(), cells, kinds))
            table = infer_table(RawTable("the exercise", raw_columns, rows))
            if _is_good(working := working_of(table, {"algorithm": algorithm}), numeric):
                return Exercise(seed, algorithm, numeric, table, working)
    raise DataError("found no table without ties; try another --seed, or more --rows")


def _random_rows(rng: random.Random, domains: Any, count: int, numeric: bool) -> Iterator[Any]:
    """Distinct rows, classed by a hidden tree of two levels."""
    first = rng.randrange(len(domains))
    others = [index for index in range(len(domains)) if index != first]
    hidden = [(rng.choice(others), list(map(rng.choice, [_CLASSES] * 3))) for _ in domains[first]]
    for row in rng.sample(list(product(*domains)), count):
        places = list(map(tuple.index, domains, row))
        second, labels = hidden[places[first]]
        quantity = 5 * (1 + 2 * places[3] + rng.randrange(2)) if numeric else row[3]
        yield *row[:3], quantity, labels[places[second]]


def _is_good(working: Working, numeric: bool) -> bool:
    """Two or three clear decisions, pure leaves, and nothing to prune."""
    tests = [(step, step.best) for step in working.steps if step.best]
    return (
        2 <= len(tests) <= 3
        and all(step.winner or step.reason == "pure" for step in working.steps)
        and all(_is_clear(step, family) for step, family in tests)
        and all(pruning.verdict == "stay" for pruning in working.prunings)
        and numeric == any(family.best.cut for _, family in tests)
    )


def _is_clear(step: Step, best: Family) -> bool:
    rivals = [each.score for each in step.families if each is not best]
    top, *lower = sorted((each.value for each in best.candidates), reverse=True)
    return (
        all(best.score - score >= _CLEAR_LEAD for score in rivals)
        and (best.is_mirrored or all(top - value >= _CLEAR_LEAD for value in lower))
        and (not step.has_average or best.gain - step.least_gain >= _CLEAR_LEAD)
    )
