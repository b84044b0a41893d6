"""The working in words and sums, the same in a trace, a lesson and an exercise."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pyid3.apps.teach.working import Family, Method, Node, Path, Pruning, Step, Weights, Working
from pyid3.errors import count_of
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
_MOST_CLASSES_SHOWN = 5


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


def row_name(number: int, weight: float) -> str:
    return str(number) if weight == 1 else f"{number}×{amount(weight)}"


def row_list(rows: Mapping[int, float] | Sequence[int]) -> str:
    """The numbers of some rows, each with its weight unless that is 1."""
    weights = rows if isinstance(rows, Mapping) else dict.fromkeys(rows, 1)
    names = map(row_name, weights, weights.values())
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


def family_sums(family: Family, step: Step, working: Working) -> list[str]:
    """From the impurity of the branches to the score of the family's best test."""
    method, sizes = working.method, [sum(part.weights.values()) for part in family.parts]
    known, whole = amount(family.known), amount(family.whole)
    sums = [*_threshold_notes(family, working), *_unknown_notes(family, step, method)]
    after = " + ".join(
        f"{amount(size)}/{known} × {figure(part.impurity)}"
        for size, part in zip(sizes, family.parts, strict=True)
        if part.weights
    )
    fall = f"{figure(family.before)} − ({after})"
    if known != whole:
        fall = f"{known}/{whole} known × ({fall})"
    sums.append(f"{method.title('gain')} = {fall} = {figure(family.fall)}")
    gain, split, result = figure(family.gain), figure(family.split), figure(family.score)
    if family.charge:
        tests = len(family.candidates)
        sums.append(
            f"charged for choosing among {tests}: "
            f"{figure(family.fall)} − log₂({tests})/{whole} = {gain}"
        )
    if method.rule == "gain" or (method.rule == "ratio" and family.standing == "no_gain"):
        return sums
    outcomes = _entropy_sum([*sizes, family.whole - family.known], family.split)
    unknown = ", with unknown as one more answer" * (known != whole)
    sums.append(f"split information{unknown} = {outcomes}")
    if method.rule == "ratio":
        return [*sums, f"{method.title()} = {gain} / split information {split} = {result}"]
    before = figure(step.impurity)
    return [*sums, f"{method.title()} = {before} − {gain} + split information {split} = {result}"]


def _threshold_notes(family: Family, working: Working) -> Iterable[str]:
    classes = len(working.table.target.levels)
    if family.least:
        rule = f"A cut must leave {amount(family.least)} rows on each side"
        share = f"{amount(family.known)}/(10 × {count_of(classes, 'class', 'classes')})"
        is_raised = family.least > working.method.min_cases
        yield f"{rule}, which is {share}, up to 25." if is_raised else f"{rule}."
    if family.gap:
        cut = "The cut parts {} from {}".format(*family.gap)
        if working.method.thresholds == "observed":
            among = "in the whole table" + ", or guessed here," * bool(family.filled)
            yield f"{cut}. It is written as the greatest value {among} up to halfway."
        else:
            yield f"{cut}, and lies halfway between them."


def _unknown_notes(family: Family, step: Step, method: Method) -> Iterable[str]:
    if family.filled:
        guesses = ", ".join(f"{value} in row {row}" for row, _, value in family.filled)
        how = _GUESSED[method.unknown_scoring]
        yield f"Where the value is unknown it is guessed, {how}: {guesses}."
    if amount(family.known) != amount(sum(step.node.weights.values())):
        known = {
            label: sum(p.weights.get(label, 0) for p in family.parts) for label in step.node.weights
        }
        known = {label: weight for label, weight in known.items() if weight}
        yield (
            f"The rows that it can place have {counts(known)}, and "
            f"{method.impurity} = {impurity_sum(known, family.before, method)}"
        )


def idle_notes(step: Step, method: Method) -> list[str]:
    """Why some attributes have no test here, with those that share a reason together."""

    def reason(why: Term | str) -> str:
        if isinstance(why, Term):
            gains = " and gains something" * (method.splits == "subsets")
            return f"no split leaves {count_of(why.args[0], 'row')} in each of two branches{gains}"
        return "it names the rows" if why == "identifier" else "the rows here do not differ in it"

    names: dict[str, list[str]] = {}
    for name, why in step.idle:
        names.setdefault(reason(why), []).append(name)
    return [f"No test on {' or '.join(each)}: {why}." for why, each in names.items()]


def average_sum(step: Step) -> list[str]:
    """How C4.5 comes by the least gain that it asks for."""
    if step.least_gain is None or len(step.families) < 2:
        return []
    gaining = [each for each in step.families if each.standing != "no_gain"]
    gains = [figure(each.gain) for each in gaining if each.is_averaged]
    lines = [f"least gain = ({' + '.join(gains)})/{len(gains)} − 0.001 = {figure(step.least_gain)}"]
    if left := [each.name for each in gaining if not each.is_averaged]:
        lines.append(
            f"The average leaves out {' and '.join(left)}, with too many values for so few rows."
        )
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
    if step.least_gain is not None and len(step.families) > 1:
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
    if step.least_gain is None and any(each.standing == "below_average" for each in step.families):
        return "every test left has too many values for a table this small"
    return "no test gains anything"


def boundary_rule(families: list[Family]) -> str:
    if all(each.best.place == "boundary" for each in families):
        return "Only a boundary can win."
    if families[0].rule == "joint":
        return "By gain only a boundary could win, but joint entropy prefers the ends."
    return "Only a boundary can win, unless a minimum size for branches rules it out, as here."


# How each kind of pruning decides, by the errors that it counts.
_PRUNINGS = {
    "training": "A test that corrects no training row is removed.",
    "estimated": "From the leaves up, each test is judged by a cautious estimate of its errors on "
    "new rows. The simpler tree wins unless it is worse by more than 0.1.",
    "corrected": "From the root down, each test is judged by its training errors plus 1/2 for each "
    "leaf. A leaf wins if it is within one standard error.",
    "held_out": "From the leaves up, each test is judged by its errors on rows that were kept out "
    "of growing. A leaf wins if it is no worse.",
}


class Alternative(NamedTuple):
    """What the node might become, what counts against that, and the `sum` over its `leaves`."""

    name: str
    value: float
    sum: str
    leaves: list[tuple[Node, Path]]


def counted(pruning: Pruning) -> str:
    return f"{pruning.figures.name.replace('_', '-')} errors"


def rule(pruning: Pruning) -> str:
    return _PRUNINGS[pruning.figures.name]


def formula(pruning: Pruning, method: Method) -> list[str]:
    if pruning.figures.name != "estimated":
        return []
    return [
        "A leaf with N rows, of which E are wrong, gets the upper limit of a confidence interval, "
        f"with the confidence c = {method.confidence:g} and its normal deviate z = {method.z:.4f}.",
        "If E is 0, that is N × (1 − c^(1/N)).",
        "If E is 1 or more, it is N × (f + z²/2N + z × √(f/N − f²/N + z²/4N²)) / (1 + z²/N), "
        "where f = (E + 0.5)/N. But it is N itself if f is 1 or more.",
        "If E is between 0 and 1, it lies as far between the figures for those two.",
    ]


def raising_note(pruning: Pruning) -> list[str]:
    text = "A branch that is raised takes the node's place, so all the node's rows go down it."
    return [text] if "raise" in pruning.outcomes else []


def held_out_note(pruning: Pruning) -> list[str]:
    if pruning.figures.name != "held_out":
        return []
    if not pruning.node.held_out:
        return ["No held-out row reaches this node."]
    return [f"Held out, and reaching this node: {row_list(pruning.node.held_out)}."]


def alternatives(pruning: Pruning) -> list[Alternative]:
    node, kind, (as_leaf, *more) = pruning.node, pruning.figures.name, pruning.figures.args

    def judged(verdict: str, name: str, value: float) -> Alternative:
        leaves = [each for each in pruning.outcomes[verdict].walk() if not each[0].children]
        terms = [figure(n.estimate) if kind == "estimated" else amount(n.wrong) for n, _ in leaves]
        terms += [f"{len(leaves)}/2"] * (kind == "corrected")
        return Alternative(name, value, f"{' + '.join(terms)} = {figure(value)}", leaves)

    found = [judged("leaf", "as a leaf", as_leaf)]
    if more:
        found.append(judged("stay", "as it is", more[0]))
    if "raise" in pruning.outcomes:
        branch = f"{node.subject} {node.children[more[1] - 1].edge}"
        found.append(judged("raise", f"with its branch {branch} raised", more[2]))
    if kind == "corrected":
        total, errors, limit = amount(sum(node.weights.values())), figure(more[0]), sum(more)
        text = f"{errors} + √({errors} × ({total} − {errors})/{total}) = {figure(limit)}"
        if more[1] == 0:
            text = f"{errors} + 0 = {errors}"
        found.append(Alternative("as it is, plus a standard error", limit, text, []))
    return found


def verdict(pruning: Pruning) -> str:
    subject, label, tie = pruning.node.subject, pruning.node.label, _tie_note(pruning.node)
    if pruning.verdict == "stay":
        return f"Keep the test on {subject}."
    if pruning.verdict == "raise":
        return f"Replace the test on {subject} by its largest branch, and judge that again."
    if pruning.figures.name == "training":
        return f"The test on {subject} corrects no row. Collapse it to a leaf, {label}.{tie}"
    return f"Prune the test on {subject} to a leaf, {label}.{tie}"
