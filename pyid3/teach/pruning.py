"""A decision of the pruning in words and sums, the same in a trace and a lesson."""

from typing import NamedTuple

from pyid3.teach.commentary import amount, figure, row_list, tie_note
from pyid3.teach.working import JudgedLeaf, Method, Pruning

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


class Alternative(NamedTuple):
    """What the node might become, what counts against that, and the `sum` over its `leaves`."""

    name: str
    value: float
    sum: str
    leaves: list[JudgedLeaf]


def counted(pruning: Pruning) -> str:
    return _PRUNINGS[pruning.figures.name][0]


def rule(pruning: Pruning) -> str:
    return _PRUNINGS[pruning.figures.name][1]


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
    return [text] if _may_raise(pruning) else []


def _may_raise(pruning: Pruning) -> bool:
    """A raised branch is the third alternative, after a leaf and the subtree as it is."""
    return len(pruning.leaves) == 3


def held_out_note(pruning: Pruning) -> list[str]:
    if pruning.figures.name != "held_out":
        return []
    if not pruning.held_out:
        return ["No held-out row reaches this node."]
    return [f"Held out, and reaching this node: {row_list(pruning.held_out)}."]


def alternatives(pruning: Pruning) -> list[Alternative]:
    node, kind, (as_leaf, *more) = pruning.node, pruning.figures.name, pruning.figures.args
    values = {"as a leaf": as_leaf}
    if more:
        values["as it is"] = more[0]
    if _may_raise(pruning):
        values[f"with its branch {node.subject} {node.children[more[1] - 1].edge} raised"] = more[2]
    found = [
        Alternative(name, value, f"{_terms(kind, leaves)} = {figure(value)}", leaves)
        for (name, value), leaves in zip(values.items(), pruning.leaves, strict=True)
    ]
    if kind == "corrected":
        total, errors, limit = amount(sum(node.weights.values())), figure(more[0]), sum(more)
        text = f"{errors} + √({errors} × ({total} − {errors})/{total}) = {figure(limit)}"
        if more[1] == 0:
            text = f"{errors} + 0 = {errors}"
        found.append(Alternative("as it is, plus a standard error", limit, text, []))
    return found


def _terms(kind: str, leaves: list[JudgedLeaf]) -> str:
    terms = [
        figure(each.estimate) if kind == "estimated" else amount(each.wrong) for each in leaves
    ]
    return " + ".join(terms + [f"{len(leaves)}/2"] * (kind == "corrected"))


def verdict(pruning: Pruning) -> str:
    subject, label = pruning.node.subject, pruning.node.label
    if pruning.verdict == "stay":
        return f"Keep the test on {subject}."
    if pruning.verdict == "raise":
        return f"Replace the test on {subject} by its largest branch, and judge that again."
    tie = tie_note(pruning.node.weights, label)
    if pruning.figures.name == "training":
        return f"The test on {subject} corrects no row. Collapse it to a leaf, {label}.{tie}"
    return f"Prune the test on {subject} to a leaf, {label}.{tie}"
