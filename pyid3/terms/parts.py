"""The terms that Python has no value of its own for. Stored pickles name this module."""

from dataclasses import dataclass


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
