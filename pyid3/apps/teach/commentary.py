"""The working in words and sums, for lessons and exercises, and all of it in turn as a trace."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from textwrap import fill, indent
from typing import NamedTuple

from pyid3.apps.teach.working import Family, Method, Node, Path, Pruning, Step, Weights, Working
from pyid3.errors import count_of
from pyid3.printing import columns
from pyid3.terms import Term

STANDINGS = {"eligible": "", "below_average": "gain below average", "no_gain": "no gain left"}
_UNPLACED = {
    "fractional": "Each goes down every branch, with its weight shared as the other rows are: {}",
    "ignore": "Such rows go no further",
    "common": "Each goes where the commonest value here would, or for a number the mean",
    "random": "Each goes down one branch, drawn at random in these shares: {}",
    "all": "Each goes down every branch that has other rows, with its whole weight",
    "branch": "Such rows get a branch of their own",
    "surrogate": "Each goes where another tree guesses from its other values",
}
_GUESSED = {
    "common": "as the commonest value here, or for a number the mean",
    "surrogate": "by another tree, from the row's other values",
}
_MOST_CLASSES_SHOWN, _MOST_ROWS_SHOWN = 5, 30

_filled = partial(fill, width=96, break_long_words=False, break_on_hyphens=False)


def figure(number: float) -> str:
    return f"{number:z.3f}".replace("-", "−")


def amount(weight: float) -> str:
    """A number of rows, which may be a fraction of one."""
    return figure(weight).rstrip("0").rstrip(".")


def counts(weights: Weights) -> str:
    """A class that is a number would run into its count."""
    of = "" if all(label[0].isalpha() for label in weights) else "of class "
    return ", ".join(f"{amount(n)} {of}{label}" for label, n in weights.items()) or "no rows"


def brief_counts(weights: Weights) -> str:
    """For a box in a tree, which has room only for the commonest classes."""
    if len(weights) <= _MOST_CLASSES_SHOWN:
        return counts(weights)
    ranked = sorted(weights.items(), key=lambda each: -each[1])
    rest = sum(weight for _, weight in ranked[3:])
    return f"{counts(dict(ranked[:3]))}, {amount(rest)} of {len(ranked) - 3} other classes"


def _row_name(number: int, weight: float) -> str:
    return str(number) if weight == 1 else f"{number}×{amount(weight)}"


def row_list(rows: Mapping[int, float] | Sequence[int]) -> str:
    """The numbers of some rows, each with its weight unless that is 1."""
    weights = rows if isinstance(rows, Mapping) else dict.fromkeys(rows, 1)
    names = map(_row_name, weights, weights.values())
    return f"row{'s' * (len(rows) > 1)} {', '.join(names)}"


def place(path: Path) -> str:
    return " and ".join(path) or "the root"


def impurity_sum(weights: Weights, impurity: float, method: Method) -> str:
    if method.measure == "other":
        return figure(impurity)
    if method.measure == "gini":
        squares = (f"({share})²" for share in _shares(weights.values()))
        return " − ".join(["1", *squares]) + f" = {figure(impurity)}"
    return _entropy_sum(weights.values(), impurity)


def _shares(sizes: Iterable[float]) -> list[str]:
    parts = [size for size in sizes if amount(size) != "0"]
    return [f"{amount(size)}/{amount(sum(parts))}" for size in parts]


def _entropy_sum(sizes: Iterable[float], bits: float) -> str:
    return " ".join(f"− {share} log₂({share})" for share in _shares(sizes)) + f" = {figure(bits)}"


def family_sums(family: Family, step: Step, working: Working) -> Iterator[str]:
    """From the rows that the family's best test is judged on, to its score."""
    method, known, whole = working.method, amount(family.known), amount(family.whole)
    if family.least:
        classes = count_of(len(working.table.target.levels), "class", "classes")
        why = f", which is {known}/(10 × {classes}), up to 25" * (family.least > method.min_cases)
        yield f"A cut must leave {amount(family.least)} rows on each side{why}."
    if family.gap:
        among = "in the whole table" + ", or guessed here," * bool(family.filled)
        observed = f". It is written as the greatest value {among} up to halfway."
        where = observed if method.thresholds == "observed" else ", and lies halfway between them."
        yield f"The cut parts {' from '.join(family.gap)}{where}"
    if family.filled:
        guesses = ", ".join(f"{value} in row {row}" for row, _, value in family.filled)
        how = _GUESSED[method.unknown_scoring]
        yield f"Where the value is unknown it is guessed, {how}: {guesses}."
    _, branches, impurities = zip(*family.parts, strict=True)
    if known != amount(sum(step.node.weights.values())):
        placed = {c: n for c in step.node.weights if (n := sum(b.get(c, 0) for b in branches))}
        mixed = f"{method.impurity} = {impurity_sum(placed, family.before, method)}"
        yield f"The rows that it can place have {counts(placed)}, and {mixed}"

    sizes = [sum(each.values()) for each in branches]
    parts = zip(sizes, impurities, strict=True)
    after = " + ".join(f"{amount(size)}/{known} × {figure(left)}" for size, left in parts if size)
    fall = f"{figure(family.before)} − ({after})"
    if known != whole:
        fall = f"{known}/{whole} known × ({fall})"
    yield f"{method.title('gain')} = {fall} = {figure(family.fall)}"
    gain, split, score = figure(family.gain), figure(family.split), figure(family.score)
    if family.charge:
        tests, fall = len(family.candidates), figure(family.fall)
        yield f"charged for choosing among {tests}: {fall} − log₂({tests})/{whole} = {gain}"
    if method.rule == "gain" or (method.rule == "ratio" and family.standing == "no_gain"):
        return
    outcomes = _entropy_sum([*sizes, family.whole - family.known], family.split)
    yield f"split information{', with unknown as one more answer' * (known != whole)} = {outcomes}"
    lead = f"{gain} /" if method.rule == "ratio" else f"{figure(step.impurity)} − {gain} +"
    yield f"{method.title()} = {lead} split information {split} = {score}"


def idle_notes(step: Step, method: Method) -> list[str]:
    """Why some attributes have no test here, with those that share a reason together."""
    names: dict[str, list[str]] = {}
    for name, why in step.idle:
        text = "it names the rows" if why == "identifier" else "the rows here do not differ in it"
        if isinstance(why, Term):
            gains = " and gains something" * (method.splits == "subsets")
            text = f"no split leaves {count_of(why.args[0], 'row')} in each of two branches{gains}"
        names.setdefault(text, []).append(name)
    return [f"No test on {' or '.join(each)}: {why}." for why, each in names.items()]


def average_sum(step: Step) -> list[str]:
    """How C4.5 comes by the least gain that it asks for."""
    if not step.has_average:
        return []
    gaining = [each for each in step.families if each.standing != "no_gain"]
    gains = [figure(each.gain) for each in gaining if each.is_averaged]
    lines = [f"least gain = ({' + '.join(gains)})/{len(gains)} − 0.001 = {figure(step.least_gain)}"]
    if left := " and ".join(each.name for each in gaining if not each.is_averaged):
        lines.append(f"The average leaves out {left}, with too many values for so few rows.")
    return lines


def unplaced_note(step: Step, method: Method) -> list[str]:
    if not step.unplaced:
        return []
    rule = _UNPLACED[method.unknown_partitioning].format(", ".join(_shares(step.known_sizes)))
    return [f"The test cannot place {row_list(step.unplaced)}, for want of a value. {rule}."]


def _tie_note(node: Node) -> str:
    """A sentence on why a leaf gives its label though other classes tie with it, if any do."""
    weights, label = node.weights, node.label
    tied = [other for other, n in weights.items() if other != label and weights[label] - n < 1e-6]
    text = f" The class {label} ties with {' and '.join(tied)}, and wins as the earlier class."
    return text if tied else ""


def decision(step: Step, method: Method) -> str:
    if (family := step.best) is None:
        return f"A leaf, {step.node.label}: {_leaf_reason(step, method)}.{_tie_note(step.node)}"
    best = f"the {'lowest' if method.rule == 'joint' else 'highest'} {method.title()}"
    text = f"Test {step.winner}: it has {best}, {figure(family.score)}"
    if step.has_average:
        least = figure(step.least_gain)
        text += f", of the tests that gain at least {least} (the average, less a margin of 0.001)"
    if step.rivals:
        text += f". It ties with {', '.join(step.rivals)}, and the first wins"
    return text + "."


def _leaf_reason(step: Step, method: Method) -> str:
    match step.reason:
        case "pure":
            return "all its rows have that class"
        case "empty":
            return "no row comes here, so it takes the commonest class of its parent"
        case Term("max_depth", (depth,)):
            return f"a path may have only {count_of(depth, 'test')}"
        case Term("too_few", (minimum,)):
            return f"there are too few rows to put {amount(minimum)} in each of two branches"
        case None if not step.families and method.min_cases == 1:
            return "no test can divide these rows"
        case None if not step.families:
            return f"no test puts {count_of(method.min_cases, 'row')} in each of two branches"
    if step.least_gain == math.inf and any(f.standing == "below_average" for f in step.families):
        return "every test left has too many values for a table this small"
    return "no test gains anything"


def boundary_rule(families: list[Family]) -> str:
    if all(each.best.place == "boundary" for each in families):
        return "Only a boundary can win."
    if families[0].rule == "joint":
        return "By gain only a boundary could win, but joint entropy prefers the ends."
    return "Only a boundary can win, unless a minimum size for branches rules it out, as here."


# How each kind of pruning decides, by the errors that it counts: its rule, and any formula.
_PRUNINGS = {
    "training": ["A test that corrects no training row is removed."],
    "estimated": [
        "From the leaves up, each test is judged by a cautious estimate of its errors on new rows. "
        "The simpler tree wins unless it is worse by more than 0.1.",
        "A leaf with N rows, of which E are wrong, gets the upper limit of a confidence interval, "
        "with the confidence c = {confidence:g} and its normal deviate z = {z:.4f}.",
        "If E is 0, that is N × (1 − c^(1/N)).",
        "If E is 1 or more, it is N × (f + z²/2N + z × √(f/N − f²/N + z²/4N²)) / (1 + z²/N), "
        "where f = (E + 0.5)/N. But it is N itself if f is 1 or more.",
        "If E is between 0 and 1, it lies as far between the figures for those two.",
    ],
    "corrected": [
        "From the root down, each test is judged by its training errors plus 1/2 for each leaf. "
        "A leaf wins if it is within one standard error."
    ],
    "held_out": [
        "From the leaves up, each test is judged by its errors on rows that were kept out of "
        "growing. A leaf wins if it is no worse."
    ],
}


class Alternative(NamedTuple):
    """What the node might become, what counts against that, and the `sum` over its `leaves`."""

    name: str
    value: float
    sum: str
    leaves: list[tuple[Node, Path]]


def counted(pruning: Pruning) -> str:
    return f"{pruning.kind.replace('_', '-')} errors"


def pruning_rules(kind: str, method: Method) -> list[str]:
    return [each.format_map(method._asdict()) for each in _PRUNINGS[kind]]


def raising_note(pruning: Pruning) -> list[str]:
    text = "A branch that is raised takes the node's place, so all the node's rows go down it."
    return [text] if "raise" in pruning.outcomes else []


def held_out_note(pruning: Pruning) -> list[str]:
    if rows := pruning.node.held_out:
        return [f"Held out, and reaching this node: {row_list(rows)}."]
    return ["No held-out row reaches this node."] * (pruning.kind == "held_out")


def alternatives(pruning: Pruning) -> Iterator[Alternative]:
    node, kind, (as_leaf, *more) = pruning.node, pruning.kind, pruning.figures

    def judged(verdict: str, name: str, value: float) -> Alternative:
        leaves = [each for each in pruning.outcomes[verdict].walk() if not each[0].children]
        terms = [figure(n.estimate) if kind == "estimated" else amount(n.wrong) for n, _ in leaves]
        terms += [f"{len(leaves)}/2"] * (kind == "corrected")
        return Alternative(name, value, f"{' + '.join(terms)} = {figure(value)}", leaves)

    yield judged("leaf", "as a leaf", as_leaf)
    if more:
        yield judged("stay", "as it is", more[0])
    if "raise" in pruning.outcomes:
        branch = f"{node.subject} {node.children[more[1] - 1].edge}"
        yield judged("raise", f"with its branch {branch} raised", more[2])
    if kind == "corrected":
        total, errors, limit = amount(sum(node.weights.values())), figure(more[0]), sum(more)
        spread = f"√({errors} × ({total} − {errors})/{total})" if more[1] else "0"
        text = f"{errors} + {spread} = {figure(limit)}"
        yield Alternative("as it is, plus a standard error", limit, text, [])


def verdict(pruning: Pruning) -> str:
    subject, label, tie = pruning.node.subject, pruning.node.label, _tie_note(pruning.node)
    if pruning.verdict == "stay":
        return f"Keep the test on {subject}."
    if pruning.verdict == "raise":
        return f"Replace the test on {subject} by its largest branch, and judge that again."
    if pruning.kind == "training":
        return f"The test on {subject} corrects no row. Collapse it to a leaf, {label}.{tie}"
    return f"Prune the test on {subject} to a leaf, {label}.{tie}"


# The trace: all of the working, as plain text.


def trace_text(working: Working) -> str:
    blocks = [_block(step, _step_lines(step, working)) for step in working.steps]
    for kind, prunings in groupby(working.prunings, lambda each: each.kind):
        rules = map(_filled, pruning_rules(kind, working.method))
        blocks.append("Pruning\n" + indent("\n".join(rules), "  "))
        for each in prunings:
            figures = "; ".join(f"{figure(a.value)} {a.name}" for a in alternatives(each))
            lines = [*held_out_note(each), f"{counted(each)}: {figures}", verdict(each)]
            blocks.append(_block(each, lines))
    return "\n\n".join(blocks)


def _block(at: Step | Pruning, lines: Iterable[str]) -> str:
    text = indent(("\n\n" if isinstance(at, Step) and at.families else "\n").join(lines), "  ")
    return f"Node {at.node.step}, {place(at.path)}: {counts(at.node.weights)}\n{text}"


def _step_lines(step: Step, working: Working) -> Iterator[str]:
    method, weights, (header, cells) = working.method, step.node.weights, working.shown
    if step.families and len(step.rows) <= _MOST_ROWS_SHOWN:
        rows = ([_row_name(n, weight), *cells[n - 1]] for n, weight in step.rows.items())
        yield columns([["row", *header], *rows])
    elif step.rows:
        yield _filled(row_list(step.rows))
    if len(weights) > 1:
        yield f"{method.impurity} = {impurity_sum(weights, step.impurity, method)}"
    for family in step.families:
        lines = "\n".join([*_family_lines(family, method), *family_sums(family, step, working)])
        standing = STANDINGS[family.standing]
        yield f"{family.test}{standing and f' ({standing})'}\n{indent(lines, '    ')}"
    remarks = *idle_notes(step, method), *average_sum(step), decision(step, method)
    yield from map(_filled, [*remarks, *unplaced_note(step, method)])


def _family_lines(family: Family, method: Method) -> Iterator[str]:
    if len(family.candidates) > 1:
        rows = ([c.test, figure(c.value), "*" * (c.test == family.test)] for c in family.candidates)
        yield columns([["test", method.title(family.rule), ""], *rows])
    for answer, weights, impurity in family.parts:
        mixed = f"; {method.impurity} {figure(impurity)}" if weights else ""
        yield f"{answer}: {counts(weights)}{mixed}"
