"""Tables that are linked by keys. Each row of the main one is given its related rows."""

from pyid3.bridge import call
from pyid3.terms import Term


def is_so(question: str, *arguments: object) -> bool:
    """Ask one of the rules of `prolog/pyid3/python/related.pl`."""
    return bool(call("models", "truth", Term(question, *arguments)) == "true")
