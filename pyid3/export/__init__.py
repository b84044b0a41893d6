"""A model in other languages, and as a picture."""

from collections.abc import Callable

from pyid3.data.raw import Note, warn_of
from pyid3.errors import DataError, suggestion
from pyid3.model import Model

FORMATS = ("prolog", "sql", "python", "dot", "svg", "png")


def export(
    model: Model,
    to: str,
    depth: int | None = None,
    dialect: str | None = None,
    tell: Callable[[list[Note]], None] = warn_of,
) -> bytes:
    """`model` in the format `to`, as UTF-8 unless it is PNG.

    `depth` limits a picture, and `dialect` names the database of SQL. `tell` gets any notes.
    """
    from pyid3.export import picture, prolog, python, sql

    if to not in FORMATS:
        raise DataError(f"cannot export to {to!r}; {suggestion(to, FORMATS)}")
    if dialect is not None and to != "sql":
        raise DataError("only SQL has a dialect")
    if depth is not None and to in ("prolog", "sql", "python"):
        raise DataError("only a picture can be limited in depth; code must hold the whole tree")
    if to == "sql":
        text = sql.to_sql(model, dialect)
        tell(sql.sql_notes(model, dialect))
        return text.encode()
    if to in ("prolog", "python"):
        return (prolog.to_prolog if to == "prolog" else python.to_python)(model).encode()
    dot = picture.to_dot(model, depth)
    return dot.encode() if to == "dot" else picture.rendered(dot, to)
