"""The learning options, as `prolog/pyid3/options.pl` declares them.

Its facts are read as text, so that listing the options need not wait for Prolog to start.
"""

import re
from typing import NamedTuple

from pyid3.files import PROLOG

_FACT = re.compile(r"^learning_option\((\w+),\s+(\w+)(\(.*\))?, (\S+),\s+'(.*)'\)\.$", re.MULTILINE)


class Option(NamedTuple):
    """`arguments` are those of its Prolog `type`, such as the choices of `oneof`."""

    name: str
    type: str
    arguments: list[str]
    help: str


OPTIONS = [
    Option(
        name,
        kind,
        re.findall(r"[\w.]+", arguments),
        text if default in ("unset", "[]") else f"{text} Default: {default}.",
    )
    for name, kind, arguments, default, text in _FACT.findall(
        (PROLOG / "pyid3" / "options.pl").read_text("utf-8")
    )
]
