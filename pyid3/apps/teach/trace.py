"""The working as plain text."""

from functools import partial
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
_filled = partial(fill, width=96, break_long_words=False, break_on_hyphens=False)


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
    method, weights = working.method, step.node.weights
    lines = [_rows(step, header, rows)] if step.rows else []
    if len(weights) > 1:
        sum_text = say.impurity_sum(weights, step.impurity, method)
        lines.append(f"{method.impurity} = {sum_text}")
    lines += [_family(family, step, working) for family in step.families]
    remarks = [*say.idle_notes(step, method), *say.average_sum(step)]
    lines += map(_filled, [*remarks, say.decision(step, method)])
    lines += map(_filled, say.unplaced_note(step, method))
    return _at_node(step, ("\n\n" if step.families else "\n").join(lines))


def _at_node(at: Step | Pruning, text: str) -> str:
    heading = f"Node {at.node.step}, {say.place(at.path)}: {say.counts(at.node.weights)}"
    return f"{heading}\n{indent(text, '  ')}"


def _rows(step: Step, header: list[str], rows: list[list[str]]) -> str:
    if len(step.rows) > _ROWS_IN_FULL or not step.families:
        return _filled(say.row_list(step.rows))
    lines = ([say.row_name(n, weight), *rows[n - 1]] for n, weight in step.rows.items())
    return columns([["row", *header], *lines])


def _family(family: Family, step: Step, working: Working) -> str:
    method, lines = working.method, []
    if len(family.candidates) > 1:
        listed = [
            [each.test, say.figure(each.value), "*" if each.test == family.test else ""]
            for each in family.candidates
        ]
        lines.append(columns([["test", method.title(family.rule), ""], *listed]))
    for part in family.parts:
        impurity = f"; {method.impurity} {say.figure(part.impurity)}"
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
    return _at_node(pruning, "\n".join(lines))
