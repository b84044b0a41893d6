"""The sheets of an exercise, as Markdown."""

from pathlib import Path
from textwrap import fill

from pyid3.data.write import csv_text
from pyid3.engine.bridge import call
from pyid3.errors import DataError
from pyid3.files import write_atomically
from pyid3.learn import driver
from pyid3.teach.exercise import Exercise
from pyid3.teach.lesson import lesson_page
from pyid3.teach.trace import trace_text
from pyid3.teach.working import shown_rows
from pyid3.terms.printer import format_term

_METHODS = {
    "id3": "ID3: a test has one branch for each value, and the highest information gain wins",
    "dix": "Dix's binary ID3: every test is a yes/no question, such as whether an attribute has "
    "one value, and the highest information gain wins",
    "c45": "C4.5: a test has one branch for each value, and two branches must have two rows each. "
    "Among the tests with at least average gain, the highest gain ratio wins. A number with no "
    "gain left does not count towards the average. Pruning would leave this tree as it is",
}
_NUMBER_RULES = {
    "id3": "A number is tested with <=, at the midpoint of two neighbouring values.",
    "dix": "A number is tested with <, at the midpoint of two neighbouring values.",
    "c45": "A number is tested with <=, at the cut of highest gain. That gain is then lowered by "
    "log2(number of cuts allowed) / rows.",
}


def question_sheet(exercise: Exercise) -> str:
    header, rows = shown_rows(exercise.table)
    lines = [["row", *header], *([str(n), *row] for n, row in enumerate(rows, start=1))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    grid = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
    task = f"Learn a tree that predicts `{header[-1]}`, by {_METHODS[exercise.algorithm]}. "
    task += f"{_NUMBER_RULES[exercise.algorithm]} " * exercise.numeric
    score = exercise.working.score.title()
    return f"""\
# Exercise {exercise.seed}

{fill(task + "Work to three decimals, with logarithms to base 2.", 96)}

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
    term = format_term(call("teaching", "as_written", model.schema.term(), model.body), indent=True)
    return (
        f"# Answers to exercise {exercise.seed}\n\n"
        f"## The working\n\n```\n{trace_text(exercise.working)}\n```\n\n"
        f"## The tree\n\n```\n{model}\n```\n\n```prolog\n{term}.\n```"
    )


def handouts(exercise: Exercise) -> dict[str, str]:
    """The text of each file."""
    sheets = {
        "questions.md": question_sheet(exercise),
        "answers.md": answer_sheet(exercise),
        "answers.html": lesson_page(exercise.table, exercise.options, f"exercise {exercise.seed}"),
    }
    return {"table.csv": csv_text(exercise.table)} | {n: text + "\n" for n, text in sheets.items()}


def would_replace(files: dict[str, str], folder: Path) -> list[str]:
    """Those that are there already, with something else in them."""
    there = (name for name in files if (folder / name).is_file())
    return [name for name in there if (folder / name).read_bytes() != files[name].encode()]


def write_handouts(files: dict[str, str], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, text in files.items():
        write_atomically(folder / name, text)
