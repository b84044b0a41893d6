"""The shapes that a term can have, which are all that the printer needs to know."""

from dataclasses import dataclass
from typing import Any

UNKNOWN = "?"


class Compound:
    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = args


@dataclass(frozen=True)
class Var:
    """A variable. Those with one name are the same, except that each `_` is new."""

    name: str = "_"


@dataclass(frozen=True)
class Text:
    """A Prolog string, as opposed to an atom."""

    text: str


@dataclass(frozen=True)
class Written:
    """A term as pyid3 itself wrote it, kept as text to go back to Prolog unparsed."""

    text: str
