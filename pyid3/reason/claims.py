"""Claims, which `grammar/claims.lark` reads into terms and never goals, and rows that break one."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, Tree

from pyid3.data.formats import decoded, read_bytes
from pyid3.data.meaning import plain
from pyid3.data.raw import Note, RawTable
from pyid3.data.schema import Array, Mask
from pyid3.data.table import Column
from pyid3.errors import DataError, explained, listing
from pyid3.files import GRAMMAR, PathLike
from pyid3.model import Model
from pyid3.plan.flow import Asked, First
from pyid3.terms import Term
from pyid3.terms.parser import Refusal, run_parser

_MOST_PREDICTIONS = 200_000_000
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


def parse_claim(text: str, model: Model) -> Term:
    """The claim may call the target by its name, or "class" or "prediction".

    Columns that the model has ignored never change anything, so Prolog need not hear of them.
    """
    target, ignored = model.schema.target, model.ignored
    with explained(advice=_EXAMPLE):
        premise, (subject, conclusion) = run_parser(_parser(), text, "claim", "claim")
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
    lines = map(str.strip, decoded(read_bytes(Path(path)), str(path)).text.splitlines())
    claims = {line: f"{path}, line {n}" for n, line in enumerate(lines, 1) if line[:1] not in "#"}
    if not claims:
        raise DataError(f"{path} holds no claim; write one on each line")
    return claims


def parse_aim(aim: object) -> object:
    """A number, or a range: ">= 200", "100..200", or a pair in which None is no end."""
    if isinstance(aim, str) and (found := re.fullmatch(r"\s*(<=|=<|>=|<|>)\s*(.*)", aim)):
        return _compared(found[1], found[2])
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

    def __default__(self, rule: str, children: list[Any], meta: Any) -> Any:
        """A conclusion comes with its subject, if it names one."""
        match rule, *children:
            case "or" | "in" | "missing" | "probability", *operands:
                return Term(str(rule), *operands)
            case "not_in" | "not_missing", *operands:
                return Term("not", Term(rule.removeprefix("not_"), *operands))
            case "comparison", left, sign, right:
                return _compared(sign, left, right)
            case "sum", before, sign, times, name:
                return Term(
                    str(sign), before, Term("*", float(times[:-1]), name) if times else name
                )
            case "always" | "never", *subject, label:
                return next(iter(subject), None), Term(str(rule), label)
            case "equation", subject, "=" | "==" | "!=" | "<>" as sign, label:
                return subject, Term("always" if sign[0] == "=" else "never", label)
            case "equation", subject, sign, bound:
                return subject, _compared(sign, bound)
            case ("monotonic", name, label) | ("monotonic", name, "=", label):
                return None, Term("monotonic", Term("=", name, label))
            case "monotonic", *_:
                raise Refusal(children[1], "a constraint is COLUMN=CLASS")
            case "steady", name, verb, subject:
                way = "up" if "lower" in verb.lower() else "down"
                return subject, Term("monotonic", Term("=", name, way))
            case "likely", label, "<" | "<=" | "=<" | ">" | ">=" as sign, bound:
                return None, _compared(sign, Term("probability", label), share(bound))
            case "likely", *_:
                raise Refusal(children[1], "a probability is bounded by <, <=, > or >=")
            case "unchanged", names, Term() as answer:
                return None, Term("never_changes", names, answer)
            case "unchanged", names, answer if answer.lower() in ("probability", "probabilities"):
                return None, Term("never_changes", names, "probability")
            case "unchanged", names, subject:
                return subject, Term("never_changes", names, "class")
        return Tree(rule, children)

    claim = both = values = names = list


def _compared(sign: str, *operands: object) -> Term:
    return Term(_SIGNS.get(sign, str(sign)), *operands)


def changed_rows(model: Model, raw: RawTable, claim: dict[str, Any]) -> tuple[int, list[Note]]:
    """The rows that get another answer with other values in the `varied` columns of `claim`.

    Every category is tried, and every number in `raw`. A row must meet the premise both before and
    after. `claim` is from counted_claim/3. The notes are on how the rows were read.
    """
    schema, count = model.schema, raw.length
    reads = sorted({number - 1 for number in claim["reads"]})
    needed = model.needed | {schema.names[index] for index in reads}
    reader = model.reader(raw)
    columns = reader.columns(schema.attributes, needed)
    premise = First(claim["test"], schema.attributes)

    def answers(rows: Sequence[Column]) -> tuple[Array, Mask]:
        met = premise.of_rows(Asked(schema, rows, count, reads), np.arange(count)) > 0
        return _answers(model, rows, count, claim["watched"]), met

    varied = [number - 1 for number in claim["varied"] if schema.names[number - 1] in model.needed]
    choices = [_values(model, columns[index], index in reads) for index in varied]
    if math.prod(map(len, choices)) * count > _MOST_PREDICTIONS:
        names = listing([schema.names[index] for index in varied])
        raise DataError(f"{names} have too many values to try on every row; use a sample of them")
    (before, counts), changed = answers(columns), np.zeros(count, dtype=np.bool_)
    for values in product(*choices):
        twins = list(columns)
        for index, value in zip(varied, values, strict=True):
            twins[index] = replace(columns[index], data=np.full(count, value))
        after, met = answers(twins)
        changed |= met & ~np.isclose(before, after, rtol=1e-12, atol=1e-9).all(axis=1)
    return int((changed & counts).sum()), reader.notes


def _answers(model: Model, columns: Sequence[Column], count: int, watched: Any) -> Array:
    predictions, codes = model.predict(columns, count), model.schema.target.codes
    if isinstance(watched[0], Term):
        return predictions.probabilities[:, [codes[each.args[0]] for each in watched]]
    return predictions.classes[:, None] if watched == ["class"] else predictions.probabilities


def _values(model: Model, column: Column, is_in_premise: bool) -> list[Any]:
    """Of the numbers between two thresholds, one stands for all."""
    if not column.attribute.numeric:
        return list(range(len(column.levels)))
    numbers = np.unique(column.data[column.known])
    if not is_in_premise and (edges := model.edges(column.attribute.name)) is not None:
        numbers = numbers[np.unique(np.searchsorted(sorted(edges), numbers), return_index=True)[1]]
    return list(numbers)
