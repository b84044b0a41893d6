"""Tables that are linked by keys. Each row of the main one is given its related rows."""

from pyid3.bridge import call
from pyid3.terms import Term


def is_so(question: str, *arguments: object) -> bool:
    """Ask one of the questions of `is_so/1` in `prolog/pyid3/bridge/models.pl`."""
    return bool(call("models", "truth", Term(question, *arguments)) == "true")
