"""Reading the term syntax, by the grammar in `grammar/terms.lark`."""

import math
import re
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from pyid3.errors import MAX_DEPTH, TermSyntaxError
from pyid3.files import GRAMMAR
from pyid3.terms import Term, pair

_ESCAPE = re.compile(r"''|\\x[0-9a-fA-F]+\\|\\.")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LEAF_DEPTH = 5  # what a leaf with its facts, and the clause around a tree, add to its depth
_TOO_DEEP = f"pyid3 is limited to terms {MAX_DEPTH:,} deep"
_BRACKETS = re.compile(r"[][()]|'(?:[^'\\\n]|\\x[0-9a-fA-F]+\\|\\.)*+'|%.*|/\*(?s:.*?)(?:\*/|\Z)")
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}
_MOST_BRACKETS = 5 * MAX_DEPTH  # a level of a tree opens up to four
_PROLOG_SIGNS = {"<=": "=<", "=>": ">=", "!=": "\\=", "<>": "\\="}
_SIGN_SLIP = re.compile(r"<=|=>|!=|<>|([=<>\\:]+)([-?])")
_EXPECTED = {
    "COMMA": "','",
    "RPAR": "')'",
    "RSQB": "']'",
    "NAME": "a term",
    "_END": "a full stop",
    "WORD": "a name or a value",
    "SIGN": "a comparison",
    "_IS": "'is'",
    "_THEN": "'then'",
}


class Clause(NamedTuple):
    term: Any
    line: int


class _Parsed(NamedTuple):
    term: Any
    depth: int
    start: Token | None


class Refusal(Exception):
    """A token fits the grammar, but cannot be used."""

    def __init__(self, token: Token | None, reason: str) -> None:
        self.token, self.reason = token, reason


def parse(text: str, source: str = "term") -> Any:
    """The one term in `text`, as typed at Prolog's prompt. Its closing full stop is optional.

    It may be a tree, a criterion such as "humidity > 75", or an example such as
    "[outlook=sunny, humidity=70]".
    """
    return _parse_terms(text, "single", source)


def parse_terms(text: str, source: str = "terms") -> list[Any]:
    """The terms in `text`, each of which ends in a full stop."""
    return [clause.term for clause in parse_clauses(text, source)]


def parse_clauses(text: str, source: str) -> list[Clause]:
    clauses: list[Clause] = _parse_terms(text, "clauses", source)
    return clauses


def _parse_terms(text: str, start: str, source: str) -> Any:
    """The parser learns a term's depth only at its end, so far too deep a one is found first."""
    if len(text) > _MOST_BRACKETS:
        depth = 0
        for token in _BRACKETS.finditer(text):
            depth += _NESTING.get(token[0], 0)
            if depth > _MOST_BRACKETS:
                raise _syntax_error(text, token.start(), source, _TOO_DEEP)
    return run_parser(_parser(), text, start, source)


def run_parser(parser: Lark, text: str, start: str, source: str) -> Any:
    """Run `parser`, turning its errors into ones that point into `text`."""
    try:
        return parser.parse(text, start=start)
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(text.rstrip()) if at_end else error.pos_in_stream or 0
        raise _syntax_error(text, position, source, _explain(error, text[position:])) from None
    except Refusal as refusal:
        position = (refusal.token.start_pos if refusal.token else 0) or 0
        raise _syntax_error(text, position, source, refusal.reason) from None


def _explain(error: UnexpectedInput, rest: str) -> str:
    allowed = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    if "_DASH" in allowed:  # a whole term has been read, so nothing is missing from it
        allowed = set(allowed) - {"SIGN"}
    wanted = " or ".join(word for name, word in _EXPECTED.items() if name in allowed)
    wanted = wanted or "the end"
    if not rest.strip():
        return f"the text ends too soon; expected {wanted}"
    if rest[0] in '"‘’“”':  # noqa: RUF001
        return "write text in plain single quotes, as in 'New York'"
    if rest[0] == "'" and "NAME" in allowed:
        return "this quote is not closed on its line, or holds a backslash that is not doubled"
    if "_DASH" in allowed and (slip := _SIGN_SLIP.match(rest)):
        return f"Prolog needs {_PROLOG_SIGNS.get(slip[0]) or ' '.join(slip.groups())} here"
    return f"expected {wanted}"


def _syntax_error(text: str, position: int, source: str, reason: str) -> TermSyntaxError:
    line_start = text.rfind("\n", 0, position) + 1
    line, column = text.count("\n", 0, position) + 1, position - line_start + 1
    before = text[max(line_start, position - 60) : position].expandtabs(1)
    after = text[position : position + 40].partition("\n")[0].rstrip()
    shown = "".join(char if char.isprintable() else " " for char in before + after)
    error = TermSyntaxError(
        f"{source}:{line}:{column}: {reason}\n    {shown}\n    {' ' * len(before)}^"
    )
    error.line, error.column = line, column
    return error


@cache
def _parser() -> Lark:
    return Lark.open(
        str(GRAMMAR / "terms.lark"),
        parser="lalr",
        start=["clauses", "single"],
        transformer=_Builder(),
        maybe_placeholders=False,
    )


class _Builder(Transformer[Token, Any]):
    """Builds terms as the parser goes, so that depth costs no recursion."""

    def clauses(self, clauses: list[Clause]) -> list[Clause]:
        return clauses

    def clause(self, children: list[_Parsed]) -> Clause:
        term, _, start = children[0]
        return Clause(term, (start.line if start else 1) or 1)

    def single(self, children: list[_Parsed]) -> Any:
        return children[0].term

    def arguments(self, children: list[_Parsed]) -> list[_Parsed]:
        return children

    def compound(self, children: list[Any]) -> _Parsed:
        functor, arguments = children
        name = atom_text(functor, functor[:-1])
        term = Term(name, *(argument.term for argument in arguments))
        return _nested(term, arguments, functor, _levels(term))

    def items(self, children: list[list[_Parsed]]) -> _Parsed:
        items = children[0] if children else []
        return _nested([item.term for item in items], items, items[0].start if items else None)

    def pair(self, children: list[_Parsed]) -> _Parsed:
        return _nested(pair(children[0].term, children[1].term), children, children[0].start)

    def comparison(self, children: list[Any]) -> _Parsed:
        left, sign, right = children
        return _nested(Term(str(sign), left.term, right.term), [left, right], left.start)

    def atom(self, children: list[Token]) -> _Parsed:
        return _Parsed(atom_text(children[0], children[0]), 0, children[0])

    def integer(self, children: list[Token]) -> _Parsed:
        if len(children[0]) > 4000:
            raise Refusal(children[0], "this number is too large")
        return _Parsed(int(children[0]), 0, children[0])

    def real(self, children: list[Token]) -> _Parsed:
        if math.isinf(number := float(children[0])):
            raise Refusal(children[0], "this number is too large")
        return _Parsed(number, 0, children[0])


def _levels(term: Term) -> int:
    """How much deeper `term` is than its arguments, counting a node of a tree as one level."""
    match term:
        case Term("seen", (_, Term("leaf" | "branch" | "switch"))):
            return 0
        case Term("switch", (_, [Term("-"), *_])):
            return -1  # its list and its pairs have been counted
    return 1


def _nested(term: Any, parts: list[_Parsed], start: Token | None, levels: int = 1) -> _Parsed:
    depth = max((part.depth for part in parts), default=0) + levels
    if depth > MAX_DEPTH + _LEAF_DEPTH:
        raise Refusal(start, _TOO_DEEP)
    return _Parsed(term, depth, start)


def atom_text(token: Token, spelling: str) -> str:
    if spelling[0] == "'":
        return _ESCAPE.sub(lambda match: _unescaped(token, match[0]), spelling[1:-1])
    if spelling[0] != spelling[0].lower():
        advice = f"needs quotes: '{spelling}'; if it was not meant to, write it in lower case"
        raise Refusal(token, f"a name that starts with a capital {advice}")
    return str(spelling)


def _unescaped(token: Token, escape: str) -> str:
    if not escape.startswith("\\x"):
        return _CONTROLS.get(escape[1], escape[1])
    code = int(escape[2:-1], 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Refusal(token, f"{escape} is not a character")
    return chr(code)
