"""A fresh table to learn by hand, and the marking of a student's tree."""

import random
from itertools import product
from textwrap import fill
from typing import Any, NamedTuple

from pyid3 import driver
from pyid3.apps.teach import commentary as say
from pyid3.apps.teach.lesson import lesson_page
from pyid3.apps.teach.trace import trace_text
from pyid3.apps.teach.working import Family, Method, Step, Working, shown_rows, working_of
from pyid3.bridge import call
from pyid3.data.infer import infer_table
from pyid3.data.raw import Declared, RawColumn, RawTable
from pyid3.data.table import Table
from pyid3.data.write import csv_text
from pyid3.errors import DataError, TermSyntaxError
from pyid3.printing import columns
from pyid3.terms import Term
from pyid3.terms.parser import parse, parse_terms

# Each theme has three categories, one quantity in both forms, and a class.
_THEMES: list[dict[str, str]] = [
    {
        "soil": "clay loam sand",
        "light": "shade sun",
        "fed": "no yes",
        "water": "little some much",
        "flowers": "no yes",
    },
    {
        "sky": "clear cloudy wet",
        "hills": "flat steep",
        "luggage": "no yes",
        "distance": "short medium long",
        "cycle": "no yes",
    },
    {
        "genre": "comedy drama thriller",
        "subtitles": "no yes",
        "time": "afternoon evening",
        "price": "low medium high",
        "watch": "no yes",
    },
    {
        "flour": "rye spelt wheat",
        "yeast": "dried fresh",
        "kneaded": "no yes",
        "warmth": "cool mild warm",
        "rises": "no yes",
    },
]
# A winner is this far ahead, so that sums to three decimals cannot pick another.
_CLEAR_LEAD = 0.01
_ATTEMPTS = 3_000


class Exercise(NamedTuple):
    seed: int
    algorithm: str
    numeric: bool
    table: Table
    options: dict[str, Any]
    working: Working

    @property
    def command(self) -> str:
        """The command that makes this exercise."""
        flags = [f"--seed {self.seed}"]
        flags += [f"--algorithm {self.algorithm}"] * (self.algorithm != "id3")
        flags += [f"--rows {len(self.table)}"] * (len(self.table) != 12)
        return " ".join(["pyid3 exercise", *flags, *["--numbers"] * self.numeric])

    def mistake(self, text: str, source: str) -> str | None:
        """The first node at which the tree in `text` is wrong, and the scores there."""
        right = driver.learn(self.table, self.options).body
        written = _written_tree(text, source)
        try:
            difference = call("teaching", "first_difference", self.table.term(), right, written)
        except DataError as error:
            against = f"It was marked against `{self.command}`, so check those options too."
            raise DataError(f"{source}: {error}\n{against}") from None
        if difference == "none":
            return None
        rows, kind, found = difference.args
        [step] = (each for each in self.working.steps if list(each.rows) == rows)
        method = self.working.method
        lines = [
            f"The first difference is at {say.place(step.path)} ({say.counts(step.node.weights)}).",
            f"Your tree has the {kind} {found.text}.",
        ]
        if found.text == step.winner:
            lines.append("That is the right attribute, but it needs one branch for each value.")
        if step.families:
            lines += ["", _score_table(step, method), ""]
        lines += _other_cuts(step, found.text, method)
        return "\n".join([*lines, say.decision(step, method)])


def _score_table(step: Step, method: Method) -> str:
    """The score that the questions ask for, of the best test on each attribute."""
    rows = [["test", method.title(), ""]]
    for each in step.families:
        score = "" if each.standing == "no_gain" else say.figure(each.score)
        rows.append([each.test, score, say.STANDINGS[each.standing]])
    return columns(rows)


def _other_cuts(step: Step, test: str, method: Method) -> list[str]:
    """For a student whose test is not the best of its attribute."""
    for family in step.families:
        values = {each.test: say.figure(each.value) for each in family.candidates}
        if test in values and test != family.test:
            return [
                f"Among the tests on {family.name}, {family.test} has the highest "
                f"{method.title(family.rule)}, {values[family.test]}, and yours has {values[test]}."
            ]
    return []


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
    theme, options = rng.choice(_THEMES), {"algorithm": algorithm}
    for _ in range(_ATTEMPTS):
        table = _random_table(rng, theme, rows, numeric)
        if table is not None and _is_good(working := working_of(table, options), numeric):
            return Exercise(seed, algorithm, numeric, table, options, working)
    raise DataError("found no table without ties; try another --seed, or more --rows")


def _random_table(
    rng: random.Random, theme: dict[str, str], count: int, numeric: bool
) -> Table | None:
    """Distinct rows, classed by a hidden tree of two levels."""
    values = {name: tuple(words.split()) for name, words in theme.items()}
    *domains, classes = values.values()
    first = rng.randrange(len(domains))
    others = [index for index in range(len(domains)) if index != first]
    hidden = {
        value: (rng.choice(others), [rng.choice(classes) for _ in range(3)])
        for value in domains[first]
    }
    rows: list[list[Any]] = []
    for row in rng.sample(list(product(*domains)), count):
        second, labels = hidden[row[first]]
        rows.append([*row, labels[domains[second].index(row[second])]])
        if numeric:
            rows[-1][3] = 5 * (1 + 2 * domains[3].index(row[3]) + rng.randrange(2))
    cells = dict(zip(values, zip(*rows, strict=True), strict=True))
    if min(map([*cells.values()][-1].count, classes)) < count / 3:
        return None
    declared = {name: Declared("discrete", words) for name, words in values.items()}
    if numeric:
        declared[list(values)[3]] = Declared("continuous")
    raw_columns = [RawColumn.of(name, cells[name], declared[name]) for name in values]
    return infer_table(RawTable("the exercise", raw_columns, count))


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
        and (step.least_gain is None or not rivals or best.gain - step.least_gain >= _CLEAR_LEAD)
    )


# The sheets of an exercise, as Markdown.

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


def question_sheet(exercise: Exercise) -> str:
    header, rows = shown_rows(exercise.table)
    lines = [["row", *header], *([str(n), *row] for n, row in enumerate(rows, start=1))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    grid = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
    task = f"Learn a tree that predicts `{header[-1]}`, by {_METHODS[exercise.algorithm]}. "
    task += f"{_NUMBER_RULES[exercise.algorithm]} " * exercise.numeric
    steps, score = exercise.working.steps, exercise.working.method.title()
    left = dict.fromkeys(
        f"`{f.name}`" for step in steps for f in step.families if not f.is_averaged
    )
    if left and exercise.algorithm == "c45":
        task += (
            f"The average leaves out {' and '.join(left)}, as it does any attribute with at least "
            "0.3 values for each row of the whole table, but such a test may still win. "
        )
    return f"""\
# Exercise {exercise.seed}

{fill(task + "Work to three decimals, with logarithms to base 2.", 96)}

{fill(_MARKING, 96)}

{grid}

1. What is the entropy of `{header[-1]}` over all the rows?
2. What is the {score} of each attribute's best test at the root, and which test wins?
3. Do the same at each node that still has both classes, and draw the tree.
4. Write the tree as a term in `tree.pl`, and check it with
   `{exercise.command} --check tree.pl`

A term is built from these forms. They show the syntax, and are not the answer.

{_forms(exercise)}"""


def _forms(exercise: Exercise) -> str:
    _, pair, _, quantity = exercise.table.schema.attributes
    first, second = pair.values
    forms = ["leaf(yes)"]
    if exercise.algorithm == "dix":
        forms.append(f"branch(eq(attr({pair.name}), {first}), TreeIfSo, TreeIfNot)")
    else:
        forms.append(f"switch(attr({pair.name}), [{first} - Tree, {second} - Tree])")
    if exercise.numeric:
        sign = "lt" if exercise.algorithm == "dix" else "le"
        forms.append(f"branch({sign}(attr({quantity.name}), 12.5), TreeIfSo, TreeIfNot)")
    return "\n".join(f"    {form}" for form in forms)


def answer_sheet(exercise: Exercise) -> str:
    model = driver.learn(exercise.table, exercise.options)
    term = call("teaching", "as_written", model.schema.term(), model.body)
    return (
        f"# Answers to exercise {exercise.seed}\n\n"
        f"## The working\n\n```\n{trace_text(exercise.working)}\n```\n\n"
        f"## The tree\n\n```\n{model}\n```\n\n```prolog\n{term}```"
    )


def handouts(exercise: Exercise) -> dict[str, str]:
    """The text of each file."""
    sheets = {
        "questions.md": question_sheet(exercise),
        "answers.md": answer_sheet(exercise),
        "answers.html": lesson_page(exercise.table, exercise.options, f"exercise {exercise.seed}"),
    }
    return {"table.csv": csv_text(exercise.table)} | {n: text + "\n" for n, text in sheets.items()}
