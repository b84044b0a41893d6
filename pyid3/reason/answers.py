"""What reasoning gives back. `print` shows each in words."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pyid3.errors import printable


@dataclass(frozen=True)
class _Worded:
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True)
class Explanation(_Worded):
    """`conditions` held on the way to `prediction`.

    The values in `reason` guarantee it whatever the others are, even if those are missing. It is
    None for a model with background tests or related ones. `rows` has the related rows that
    each condition went by. A row has a dict of cells for each table on its way.
    """

    prediction: Any
    conditions: list[str]
    reason: dict[str, Any] | None
    rows: dict[str, list[dict[str, dict[str, Any]]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Obstacles(_Worded):
    """The `conditions` that fail on the nearest way to a class, or None if there is no way."""

    conditions: list[str] | None = None


@dataclass(frozen=True)
class Change(_Worded):
    """`changes` has the new values, or is None if no change will do. It is false then.

    `alternatives` has all the answers that were asked for, with `changes` first.
    """

    changes: dict[str, Any] | None
    alternatives: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def __bool__(self) -> bool:
        return self.changes is not None


@dataclass(frozen=True)
class Verdict(_Worded):
    """True if the claim is proved. If it is refuted, `counter_example` gets the class `prediction`.

    Against a monotonic claim, `prediction` is the class that loses by the change to `raised`.
    Against a claim that some columns never change the answer, `twin` differs only in those. Given
    data, `rows_changed` counts its rows that would get another answer.
    `holds_with` has the options, if any, under which the claim would be proved. `scope` names the
    rows that the verdict is about.
    """

    counter_example: dict[str, Any] | None = None
    prediction: Any = None
    raised: dict[str, Any] | None = field(default=None, repr=False)
    verdict: Literal["proved", "refuted", "undecided"] = "proved"
    holds_with: dict[str, Any] = field(default_factory=dict, repr=False)
    scope: str = field(default="", repr=False)
    twin: dict[str, Any] | None = field(default=None, repr=False)
    rows_changed: int | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@dataclass(frozen=True)
class Region:
    """All the examples that meet `conditions`, of which `example` is one."""

    conditions: list[str]
    example: dict[str, Any]
    _values: str = field(default="", repr=False, compare=False, kw_only=True)

    def __str__(self) -> str:
        parts = (f"({each})" if " is missing or " in each else each for each in self.conditions)
        return f"{' and '.join(parts) or 'always'}\n    for example {self._values}"


@dataclass(frozen=True)
class Disagreement(Region):
    """A region in which two models give these different `classes`."""

    classes: tuple[Any, Any]

    def __str__(self) -> str:
        first, second = map(printable, self.classes)
        return f"{first} against {second}: {super().__str__()}"


R = TypeVar("R", bound=Region)


class Regions(list[R]):
    """A list of regions. If it is empty, that is a proof that there are none.

    `scope` names the rows that were searched. `remark` says under which options the list would be
    empty, if there are any.
    """

    scope = remark = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [*map(str, self), self.remark])) or f"None, in {self.scope}."


@dataclass(frozen=True)
class Candidate:
    """A test on offer at a node. One with too little gain for C4.5 is not `eligible`."""

    test: str
    score: float
    gain: float
    eligible: bool
    term: Any = field(default=None, repr=False, compare=False)
