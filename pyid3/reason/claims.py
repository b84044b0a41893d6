"""Claims and conditions as text, read by `grammar/claims.lark` into terms. Never into goals."""

import math
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer

from pyid3.data.meaning import plain
from pyid3.data.schema import Attribute
from pyid3.errors import DataError
from pyid3.files import GRAMMAR, PathLike
from pyid3.terms import Term
from pyid3.terms.parser import Refusal, run_parser

_SIGNS = {"<=": "=<", "!=": "\\=", "<>": "\\=", "==": "="}
_EXAMPLE = (
    "A claim looks like: if age < 18 and job = none then the class is never approve\n"
    "               or: more income never makes approve less likely\n"
    "               or: if income is missing then the probability of approve <= 0.2\n"
    "               or: sex never changes the class\n"
    "and for a number:  if area >= 2000 then price >= 150000\n"
    "               or: more area never lowers price\n"
    "Put quotes around a name or value that has spaces or signs."
)


def parse_claim(text: str, target: Attribute, ignored: Collection[str] = ()) -> Term:
    """The claim may call the `target` by its name, or "class" or "prediction".

    Columns that the model has `ignored` never change anything, so Prolog need not hear of them.
    """
    try:
        premise, (subject, conclusion) = run_parser(_parser(), text, "claim", "claim")
    except DataError as error:
        error.args = (f"{error}\n{_EXAMPLE}",)
        raise
    if subject not in (None, target.name) and subject.lower() not in ("class", "prediction"):
        raise DataError(
            f"a claim must conclude about the target, {target.name!r}, and not {subject!r}"
        )
    if conclusion.name == "never_changes":
        names, answer = conclusion.args
        conclusion = Term("never_changes", [each for each in names if each not in ignored], answer)
    elif conclusion.name in ("<", "=<", ">", ">=") and subject:
        if not target.numeric:
            raise DataError("a class can only be compared by = or !=")
        conclusion = Term(conclusion.name, target.name, *conclusion.args)
    return Term("if", premise or [], conclusion)


def claim_lines(path: PathLike) -> dict[str, str]:
    """The claims in a file, each with its place. A line that starts with # is a comment."""
    from pyid3.data.formats import decoded, read_bytes

    lines = map(str.strip, decoded(read_bytes(Path(path)), str(path)).text.splitlines())
    claims = {line: f"{path}, line {n}" for n, line in enumerate(lines, 1) if line[:1] not in "#"}
    if not claims:
        raise DataError(f"{path} holds no claim; write one on each line")
    return claims


def parse_aim(aim: object) -> object:
    """A number, or a range: ">= 200", "100..200", or a pair in which None is no end."""
    if isinstance(aim, str) and (found := re.fullmatch(r"\s*(<=|=<|>=|<|>)\s*(.*)", aim)):
        return Term(_SIGNS.get(found[1], found[1]), found[2])
    if isinstance(aim, str) and ".." in aim:
        aim = tuple(end.strip() or None for end in aim.split("..", 1))
    match aim:
        case (low, None):
            return Term(">=", plain(low))
        case (None, high):
            return Term("=<", plain(high))
        case (low, high):
            return Term("between", plain(low), plain(high))
    return plain(aim)


def share(given: object) -> Any:
    """0.2, "0.2" or "20%". What is no number is passed on, for Prolog's check to name."""
    text = str(given).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        return text
    return number / (100 if text.endswith("%") else 1) if math.isfinite(number) else text


def parse_step(step: str) -> Any:
    """A condition, or the name of an attribute."""
    return run_parser(_parser(), step, "step", "condition")


@cache
def _parser() -> Lark:
    path = str(GRAMMAR / "claims.lark")
    return Lark.open(path, parser="lalr", start=["claim", "step"], transformer=_Builder())


class _Builder(Transformer[Token, Any]):
    """Every word stays an atom. Prolog reads it by the type of its attribute."""

    def word(self, children: list[Token]) -> str:
        [token] = children
        return token[1:-1].replace(token[0] * 2, token[0]) if token.type == "QUOTED" else str(token)

    def comparison(self, children: list[Any]) -> Term:
        left, sign, right = children
        return Term(_SIGNS.get(sign, str(sign)), left, right)

    def sum(self, children: list[Any]) -> Term:
        before, sign, times, name = children
        return Term(str(sign), before, Term("*", float(times[:-1]), name) if times else name)

    def member(self, children: list[Any]) -> Term:
        return Term("in", *children)

    def non_member(self, children: list[Any]) -> Term:
        return Term("not", self.member(children))

    def missing(self, children: list[str]) -> Term:
        return Term("missing", *children)

    def known(self, children: list[str]) -> Term:
        return Term("not", self.missing(children))

    def either(self, children: list[Any]) -> Term:
        return Term("or", *children)

    def always(self, children: list[str]) -> tuple[str | None, Term]:
        return children[0] if children[1:] else None, Term("always", children[-1])

    def never(self, children: list[str]) -> tuple[str | None, Term]:
        return children[0] if children[1:] else None, Term("never", children[-1])

    def equation(self, children: list[Any]) -> tuple[str | None, Term]:
        subject, sign, label = children
        if sign not in ("=", "==", "!=", "<>"):
            return subject, Term(_SIGNS.get(sign, str(sign)), label)
        return (self.always if sign[0] == "=" else self.never)([subject, label])

    def monotonic(self, children: list[str]) -> tuple[None, Term]:
        return None, Term("monotonic", Term("=", children[0], children[-1]))

    def steady(self, children: list[Any]) -> tuple[str, Term]:
        name, verb, subject = children
        return subject, self.monotonic([name, "up" if "lower" in verb.lower() else "down"])[1]

    def constraint(self, children: list[Any]) -> tuple[None, Term]:
        if children[1] != "=":
            raise Refusal(children[1], "a constraint is COLUMN=CLASS")
        return self.monotonic(children)

    def likely(self, children: list[Any]) -> tuple[None, Term]:
        label, sign, bound = children
        if sign not in ("<", "<=", "=<", ">", ">="):
            raise Refusal(sign, "a probability is bounded by <, <=, > or >=")
        return None, Term(_SIGNS.get(sign, str(sign)), Term("probability", label), share(bound))

    def probability(self, children: list[str]) -> Term:
        return Term("probability", *children)

    def unchanged(self, children: list[Any]) -> tuple[str | None, Term]:
        names, answer = children
        if isinstance(answer, Term):
            return None, Term("never_changes", names, answer)
        if answer.lower() in ("probability", "probabilities"):
            return None, Term("never_changes", names, "probability")
        return answer, Term("never_changes", names, "class")

    def step(self, children: list[Any]) -> Any:
        return children[0]

    subject = answer = step
    claim = both = values = names = list
