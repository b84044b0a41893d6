"""Links between tables, and how a user writes them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from pyid3.data.schema import Heading
from pyid3.errors import DataError, suggestion
from pyid3.terms import Term

WrittenLinks = str | Collection[str] | Mapping[str, str]


class Link(NamedTuple):
    """Each row of `child` names a row of `parent`: its `columns` hold that row's `key`."""

    child: str
    columns: tuple[str, ...]
    parent: str
    key: tuple[str, ...]

    def term(self) -> Term:
        return Term("link", *self)

    def __str__(self) -> str:
        return f"{self.child}.{','.join(self.columns)}={self.parent}.{','.join(self.key)}"


def resolved(link: Link, heading: Callable[[str], Heading], parent: str) -> Link:
    def columns(table: str, names: tuple[str, ...]) -> tuple[str, ...]:
        known = heading(table).columns
        names = (",".join(names),) if ",".join(names) in known else names
        return tuple(named(name.strip(), known, f"column of {table!r} called") for name in names)

    own, key = columns(link.child, link.columns), columns(parent, link.key)
    if len(own) != len(key):
        raise DataError("the two sides of a link must have as many columns")
    if (link.child, own) == (parent, key):
        raise DataError("a column cannot be linked to itself")
    return Link(link.child, own, parent, key)


def named(given: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `given` means. SQL ignores letter case, so this may too."""
    alike = [name for name in names if name.lower() == given.lower()]
    if given not in names and not alike:
        raise DataError(f"there is no {what} {given!r}; {suggestion(given, list(names))}")
    return given if given in names else alike[0]


def table_and_column(text: str, tables: Collection[str]) -> tuple[str, str]:
    """The two parts of TABLE.COLUMN, either of which may have dots of its own."""
    starts = (name for name in tables if text.lower().startswith(f"{name.lower()}."))
    end = len(max(starts, key=len, default=text.partition(".")[0]))
    return text[:end], text[end + 1 :]


def written_links(
    written: WrittenLinks, tables: Collection[str], heading: Callable[[str], Heading]
) -> Iterator[Link]:
    if isinstance(written, Mapping):
        written = [f"{child}={parent}" for child, parent in written.items()]
    for text in [written] if isinstance(written, str) else written:
        sides = [table_and_column(side.strip(), tables) for side in str(text).split("=")]
        if len(sides) != 2 or not all(all(side) for side in sides):
            raise DataError(
                "a link is CHILD.COLUMN=PARENT.COLUMN, as in orders.customer=customers.id; "
                f"found {text!r}"
            )
        (child, columns), (parent, key) = sides
        try:
            child, parent = named(child, tables, "table"), named(parent, tables, "table")
            link = Link(child, tuple(columns.split(",")), parent, tuple(key.split(",")))
            yield resolved(link, heading, parent)
        except DataError as error:
            raise DataError(f"the link {text}: {error}") from None
