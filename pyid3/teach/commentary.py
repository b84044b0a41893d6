"""The working in words and sums, the same in a trace, a lesson and an exercise."""

from pyid3.errors import count_of
from pyid3.teach.working import Family, Pruning, Score, Step, Weights
from pyid3.terms import Term

STANDINGS = {"eligible": "", "below_average": "gain below average", "no_gain": "no gain left"}
# What each kind of pruning counts, and how it decides.
_PRUNINGS = {
    "training": ("training errors", "A test that corrects no training row is removed."),
    "estimated": (
        "estimated errors",
        "From the leaves up, each test is judged by a cautious estimate of its errors on new rows. "
        "The simpler tree wins unless it is worse by more than 0.1.",
    ),
    "corrected": (
        "corrected errors",
        "From the root down, each test is judged by its training errors plus 1/2 for each leaf. "
        "A leaf wins if it is within one standard error.",
    ),
    "held_out": (
        "held-out errors",
        "From the leaves up, each test is judged by its errors on rows that were kept out of "
        "growing. A leaf wins if it is no worse.",
    ),
}


def figure(number: float) -> str:
    return f"{number:z.3f}".replace("-", "−")


def amount(weight: float) -> str:
    """A number of rows, which may be a fraction of one."""
    return figure(weight).rstrip("0").rstrip(".")


def counts(weights: Weights) -> str:
    return ", ".join(f"{amount(weight)} {label}" for label, weight in weights.items()) or "no rows"


def place(path: tuple[str, ...]) -> str:
    return " and ".join(path) or "the root"


def impurity_sum(weights: Weights, impurity: float, score: Score) -> str:
    shares = [f"{amount(weight)}/{amount(sum(weights.values()))}" for weight in weights.values()]
    if score.measure is None:
        return figure(impurity)
    if score.measure == "gini":
        return " − ".join(["1", *(f"({share})²" for share in shares)]) + f" = {figure(impurity)}"
    return " ".join(f"− {share} log₂({share})" for share in shares) + f" = {figure(impurity)}"


def family_sums(family: Family, step: Step, score: Score) -> list[str]:
    """From the impurity of the branches to the score of the family's best test."""
    known, whole = amount(family.known), amount(family.whole)
    after = " + ".join(
        f"{amount(sum(part.weights.values()))}/{known} × {figure(part.impurity)}"
        for part in family.parts
        if part.weights
    )
    fall = f"{figure(family.before)} − ({after})"
    if known != whole:
        fall = f"{known}/{whole} known × ({fall})"
    sums = [f"{score.gain} = {fall} = {figure(family.fall)}"]
    gain, split, result = figure(family.gain), figure(family.split), figure(family.score)
    if family.charge:
        tests = len(family.candidates)
        sums.append(
            f"charged for choosing among {tests}: "
            f"{figure(family.fall)} − log₂({tests})/{whole} = {gain}"
        )
    if score.rule == "ratio" and family.standing != "no_gain":
        sums.append(f"{score.title()} = {gain} / split information {split} = {result}")
    if score.rule == "joint":
        before = figure(step.impurity)
        sums.append(f"{score.title()} = {before} − {gain} + split information {split} = {result}")
    return sums


def decision(step: Step, score: Score) -> str:
    if step.winner is None:
        return f"A leaf, {step.node.label}: {_leaf_reason(step.reason)}."
    [family] = (each for each in step.families if each.test == step.winner)
    best = f"the {'lowest' if score.rule == 'joint' else 'highest'} {score.title()}"
    text = f"Test {step.winner}: it has {best}, {figure(family.score)}"
    if step.least_gain is not None and len(step.families) > 1:
        least = figure(step.least_gain)
        text += f", of the tests that gain at least {least} (the average, less a margin of 0.001)"
    if step.rivals:
        text += f". It ties with {', '.join(step.rivals)}, and the first wins"
    return text + "."


def _leaf_reason(reason: object) -> str:
    match reason:
        case "pure":
            return "all its rows have that class"
        case "empty":
            return "no row comes here, so it takes the commonest class of its parent"
        case Term("max_depth", (depth,)):
            return f"a path may have only {count_of(depth, 'test')}"
        case Term("too_few", (minimum,)):
            return f"there are too few rows to put {amount(minimum)} in each of two branches"
        case Term("no_test", (minimum,)):
            return f"no test puts {count_of(minimum, 'row')} in each of two branches"
        case "many_valued":
            return "every test left has too many values for a table this small"
    return "no test gains anything"


def boundary_rule(families: list[Family]) -> str:
    best = (each for family in families for each in family.candidates if each.test == family.test)
    if all(each.cut and each.cut.on_boundary for each in best):
        return "Only a boundary can win."
    if families[0].rule == "joint":
        return "By gain only a boundary could win, but joint entropy prefers the ends."
    return "Only a boundary can win, unless a minimum size for branches rules it out, as here."


def pruning_method(pruning: Pruning) -> str:
    return _PRUNINGS[pruning.figures.name][1]


def pruning_figures(pruning: Pruning) -> tuple[str, dict[str, float]]:
    """What is counted, and how much of it each alternative has."""
    node, (as_leaf, *more) = pruning.node, pruning.figures.args
    alternatives = {"as a leaf": as_leaf}
    if more:
        alternatives["as it is"] = more[0]
    if len(more) == 3 and (heaviest := node.children[more[1] - 1]).children:
        alternatives[f"with its branch {node.subject} {heaviest.edge} raised"] = more[2]
    if pruning.figures.name == "corrected":
        alternatives["as it is, plus a standard error"] = more[0] + more[1]
    return _PRUNINGS[pruning.figures.name][0], alternatives


def pruning_verdict(pruning: Pruning) -> str:
    subject = pruning.node.subject
    if pruning.verdict == "stay":
        return f"Keep the test on {subject}."
    if pruning.verdict == "raise":
        return f"Replace the test on {subject} by its largest branch, and judge that again."
    if pruning.figures.name == "training":
        return (
            f"The test on {subject} corrects no row. Collapse it to a leaf, {pruning.node.label}."
        )
    return f"Prune the test on {subject} to a leaf, {pruning.node.label}."
