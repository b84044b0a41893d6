"""Things worth saying about a column that has been given its type."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyid3.data.cells import Cells
from pyid3.data.raw import Caution, Note, Tip
from pyid3.data.schema import Attribute
from pyid3.errors import listing

_SORTABLE_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+Z?)?")


def case_variants(name: str, values: Iterable[object]) -> Iterator[Note]:
    alike = defaultdict(list)
    for value in values:
        alike[" ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())].append(value)
    if variants := [value for group in alike.values() if len(group) > 1 for value in group]:
        yield Caution(
            f"column {name!r} has values that differ only in letter case or spaces, "
            f"and are kept apart: {listing(variants, 6)}"
        )


def lost_digits(cells: Cells) -> Iterator[Note]:
    if rounded := [each for each in cells.values if isinstance(each, int) and float(each) != each]:
        yield Caution(
            f"column {cells.raw.name!r} has numbers with too many digits to keep, such as "
            f"{rounded[0]}; if they are codes, use --nominal or --ignore"
        )


def misread_by_sql(cells: Cells, attribute: Attribute) -> Iterator[Note]:
    """A model does not know how a database spelt its values, so neither does its SQL."""
    known = set(cells.known)

    def suits(index: int, text: str) -> bool:
        if index not in known or attribute.kind == "continuous":
            return False
        return not attribute.numeric or _SORTABLE_TIME.fullmatch(text) is not None

    texts = ((index, cell) for index, cell in enumerate(cells.levels) if isinstance(cell, str))
    if unsuitable := [text for index, text in texts if not suits(index, text)]:
        yield Tip(
            f"column {attribute.name!r} stores the text {unsuitable[0]!r}; exported SQL needs "
            "real NULLs, real numbers and ISO times in UTC, so run it on a view that has those"
        )
