"""Reading the term syntax, by the grammar in `grammar/terms.lark`."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args
from lark.lark import PostLex

from pyid3.errors import MAX_DEPTH, TermSyntaxError
from pyid3.files import GRAMMAR
from pyid3.terms import Term, pair

_ESCAPE = re.compile(r"''|\\x[0-9a-fA-F]+\\|\\.")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LEAF_DEPTH = 5  # what a leaf with its facts, and the clause around a tree, add to its depth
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


class Refusal(Exception):
    """A token fits the grammar, but cannot be used."""

    def __init__(self, token: Token, reason: str) -> None:
        self.token, self.reason = token, reason


def parse(text: str, source: str = "term") -> Any:
    """The one term in `text`, as typed at Prolog's prompt. Its closing full stop is optional.

    It may be a tree, a criterion such as "humidity > 75", or an example such as
    "[outlook=sunny, humidity=70]".
    """
    return run_parser(_parser(), text, "single", source)


def parse_terms(text: str, source: str = "terms") -> list[Any]:
    """The terms in `text`, each of which ends in a full stop."""
    return [term for term, _ in parse_clauses(text, source)]


def parse_clauses(text: str, source: str) -> list[tuple[Any, int]]:
    """Each term with the line on which it starts."""
    return list(run_parser(_parser(), text, "clauses", source))


def run_parser(parser: Lark, text: str, start: str, source: str) -> Any:
    """Run `parser`, turning its errors into ones that point into `text`."""
    try:
        return parser.parse(text, start=start)
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(text.rstrip()) if at_end else error.pos_in_stream or 0
        raise _syntax_error(text, position, source, _explain(error, text[position:])) from None
    except Refusal as refusal:
        raise _syntax_error(text, refusal.token.start_pos or 0, source, refusal.reason) from None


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
        postlex=_Watcher(),
        transformer=_Builder(),
        maybe_placeholders=False,
    )


class _Watcher(PostLex):
    """Refuses too deep a term at once, and gives a full stop the first line of its clause."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depths, line = [0], None
        for token in stream:
            line = line or token.line
            if token.type in ("FUNCTOR", "LPAR", "LSQB"):
                # A node of a tree is one level, though it opens up to three brackets.
                depths.append(depths[-1] + (token not in ("seen(", "switch(")))
                if depths[-1] > MAX_DEPTH + _LEAF_DEPTH or len(depths) > 4 * MAX_DEPTH:
                    raise Refusal(token, f"pyid3 is limited to terms {MAX_DEPTH:,} deep")
            elif token.type in ("RPAR", "RSQB"):
                depths.pop()
            elif token.type == "_END":
                token.line, line = line, None
            yield token


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """Builds terms as the parser goes, so that depth costs no recursion."""

    pair = staticmethod(pair)

    def items(self, *items: Any) -> list[Any]:
        return list(items)

    clauses = items

    def clause(self, term: Any, end: Token) -> tuple[Any, int | None]:
        return term, end.line

    def compound(self, functor: Token, *arguments: Any) -> Term:
        return Term(_atom(functor, functor[:-1]), *arguments)

    def comparison(self, left: Any, sign: Token, right: Any) -> Term:
        return Term(str(sign), left, right)

    def atom(self, token: Token) -> str:
        return _atom(token, token)

    def integer(self, token: Token) -> int:
        if len(token) > 4000:
            raise Refusal(token, "this number is too large")
        return int(token)

    def real(self, token: Token) -> float:
        if math.isinf(float(token)):
            raise Refusal(token, "this number is too large")
        return float(token)


def _atom(token: Token, spelling: str) -> str:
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
