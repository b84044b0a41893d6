"""The header of Orange's tables, which gives each column a type and a role.

It is either three rows, of names, types and roles, or one row of names such as `cD#iris`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pyid3.data.formats.grid import Top
from pyid3.data.formats.rows import Line
from pyid3.data.meaning import USUAL_MISSING
from pyid3.data.raw import Conventions, Declared, Note, RawTable
from pyid3.data.weights import column_weights
from pyid3.errors import DataError, listing
from pyid3.files import suffix_of

# Times are left to be recognised, since Orange has one type for all kinds of them.
_TYPES = {
    **dict.fromkeys(["continuous", "numeric", "c", "n"], Declared("continuous")),
    **dict.fromkeys(["discrete", "categorical", "d"], Declared("discrete")),
    **dict.fromkeys(["string", "text", "s"], Declared("string")),
    **dict.fromkeys(["time", "t"]),
}
_ROLES = ("class", "meta", "ignore", "weight")
_ROLE_LETTERS = {role[0]: role for role in _ROLES}
_PREFIXED = re.compile(
    r"(?=\w)(?P<role>[cmiw]?)(?P<type>[CDST]?)(?P<late_role>[cmiw]?)#(?P<name>.+)"
)


@dataclass(frozen=True)
class Header:
    """`top` has the plain names, and the last line of the header. The others are by name."""

    top: Top
    types: dict[str, Declared | None]
    roles: dict[str, str]

    def applied_to(self, table: RawTable) -> RawTable:
        by_role = {role: [n for n in table.names if self.roles.get(n) == role] for role in _ROLES}
        aside = [*by_role["meta"], *by_role["ignore"], *by_role["weight"]]
        types = self.types | dict.fromkeys(aside, Declared("ignored"))
        for column in table.columns:
            column.declared = types.get(column.name)
        if aside:
            table.notes.append(Note(f"left out {listing(aside)}, as the header asks"))
        last = next((name for name in reversed(table.names) if name not in aside), table.names[-1])
        *others, target = by_role["class"] or [last]
        if others:
            text = f"the header marks {listing(others)} as a class too; see --target"
            table.notes.append(Note(text))
        table = replace(table, target=target, blanks=(*USUAL_MISSING, "~"))
        for name in by_role["weight"]:
            table.weights = column_weights(table, name, Conventions())
        return table


def header_rows(lines: Iterable[Line], top: Top) -> Header | None:
    below = islice((line for line in lines if line[0] > top.line and any(line[1])), 2)
    return _three_rows(top, list(below)) or _one_row(top)


def _three_rows(top: Top, below: Sequence[Line]) -> Header | None:
    """`below` are the next two lines that are not empty, as the row of roles may well be.

    Letters alone could be two rows of data, so they count only in a file named `.tab`.
    """
    if len(below) < 2:
        return None
    (types_line, types), (last_line, flags) = below
    is_tab = suffix_of(top.source) == ".tab"
    spelt_out = "continuous" in types or "discrete" in types
    if not (spelt_out or is_tab) or _TYPES.keys().isdisjoint(types):
        return None
    if last_line > types_line + 1 and not _are_roles(flags):
        last_line, flags = types_line + 1, []
    try:
        declared = dict(zip(top.cells, map(_declared, types), strict=False))
        roles = dict(zip(top.cells, map(_role, flags), strict=False))
    except KeyError as word:
        if not (is_tab and set(flags) & set(_ROLES) and "" in flags):
            return None
        raise DataError(
            f"{top.source}:{types_line}: {word} is not one of Orange's types or roles; use "
            "continuous, discrete, string or time, and below them class, meta, ignore or weight"
        ) from None
    return Header(replace(top, line=last_line), declared, roles)


def _are_roles(cells: Sequence[str]) -> bool:
    """Whether a row holds nothing but roles, and spells one of them out."""
    return set(cells) <= {"", *_ROLES, *_ROLE_LETTERS} and not set(cells).isdisjoint(_ROLES)


def _declared(word: str) -> Declared | None:
    """A list of values, parted by spaces, declares a discrete column."""
    if len(values := re.split(r"(?<!\\) +", word)) > 1:
        return Declared.of(value.replace("\\ ", " ") for value in values)
    return _TYPES[word] if word else None


def _role(words: str) -> str:
    flags = [word for word in re.split(r"(?<!\\) +", words) if word and "=" not in word]
    return next((flag if flag in _ROLES else _ROLE_LETTERS[flag] for flag in flags), "")


def _one_row(top: Top) -> Header | None:
    found = [each for each in map(_PREFIXED.fullmatch, top.cells) if each]
    types = {each["name"]: _declared(each["type"].lower()) for each in found}
    roles = {each["name"]: _role(each["role"] or each["late_role"]) for each in found}
    if not any(each["type"] and roles[each["name"]] for each in found):
        return None
    names = {each[0]: each["name"] for each in found}
    return Header(replace(top, cells=[names.get(cell, cell) for cell in top.cells]), types, roles)
