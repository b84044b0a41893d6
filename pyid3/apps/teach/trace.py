"""The working as plain text."""

from itertools import groupby
from textwrap import fill, indent
from typing import Any

from pyid3.apps.teach import commentary as say
from pyid3.apps.teach.working import (
    Family,
    Pruning,
    Step,
    Working,
    check_size,
    shown_rows,
    working_of,
)
from pyid3.data.table import Table
from pyid3.printing import columns

MAX_ROWS, MAX_WORK = 1_000, 1_000_000
_ROWS_IN_FULL = 30
_WIDTH = 96


def trace_of(table: Table, options: dict[str, Any]) -> str:
    check_size(table, options, "a trace", MAX_ROWS, MAX_WORK)
    return trace_text(working_of(table, options))


def trace_text(working: Working) -> str:
    shown = shown_rows(working.table)
    blocks = [_step(step, working, *shown) for step in working.steps]
    for rule, group in groupby(working.prunings, say.rule):
        prunings = list(group)
        method = map(_filled, [rule, *say.formula(prunings[0], working.method)])
        blocks += ["Pruning\n" + indent("\n".join(method), "  "), *map(_pruning, prunings)]
    return "\n\n".join(blocks)


def _step(step: Step, working: Working, header: list[str], rows: list[list[str]]) -> str:
    score = working.score
    weights = step.node.weights
    lines = [_rows(step, header, rows)] if step.rows else []
    if len(weights) > 1:
        sum_text = say.impurity_sum(weights, step.impurity, score)
        lines.append(f"{score.impurity} = {sum_text}")
    lines += [family_text(family, step, working) for family in step.families]
    remarks = [*say.idle_notes(step, working.method), *say.average_sum(step)]
    lines += map(_filled, [*remarks, say.decision(step, score)])
    lines += map(_filled, say.unplaced_note(step, working.method))
    heading = f"Node {step.node.step}, {say.place(step.path)}: {say.counts(weights)}"
    return heading + "\n" + indent(("\n\n" if step.families else "\n").join(lines), "  ")


def _rows(step: Step, header: list[str], rows: list[list[str]]) -> str:
    names = {
        number: str(number) if weight == 1 else f"{number}×{say.amount(weight)}"
        for number, weight in step.rows.items()
    }
    if len(names) > _ROWS_IN_FULL or not step.families:
        return _filled(say.row_list(step.rows))
    return columns([["row", *header], *([name, *rows[n - 1]] for n, name in names.items())])


def family_text(family: Family, step: Step, working: Working) -> str:
    score, lines = working.score, []
    if len(family.candidates) > 1:
        listed = [
            [each.test, say.figure(each.value), "*" if each.test == family.test else ""]
            for each in family.candidates
        ]
        lines.append(columns([["test", score.title(family.rule), ""], *listed]))
    for part in family.parts:
        impurity = f"; {score.impurity} {say.figure(part.impurity)}"
        lines.append(f"{part.answer}: {say.counts(part.weights)}{impurity * bool(part.weights)}")
    lines += say.family_sums(family, step, working)
    standing = say.STANDINGS[family.standing]
    return f"{family.test}{standing and f' ({standing})'}\n" + indent("\n".join(lines), "    ")


def _pruning(pruning: Pruning) -> str:
    alternatives = say.alternatives(pruning)
    figures = "; ".join(f"{say.figure(each.value)} {each.name}" for each in alternatives)
    lines = [
        *say.held_out_note(pruning),
        f"{say.counted(pruning)}: {figures}",
        say.verdict(pruning),
    ]
    heading = (
        f"Node {pruning.node.step}, {say.place(pruning.path)}: {say.counts(pruning.node.weights)}"
    )
    return heading + "\n" + indent("\n".join(lines), "  ")


def _filled(text: str) -> str:
    return fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
