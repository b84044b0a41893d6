"""A model in other languages, and as a picture."""

from collections.abc import Callable

from pyid3.data.raw import Note, warn_of
from pyid3.errors import DataError, suggestion
from pyid3.model import Model
from pyid3.plan.code import Program

FORMATS = ("prolog", "sql", "python", "dot", "svg", "png")


def export(
    model: Model,
    to: str,
    depth: int | None = None,
    dialect: str | None = None,
    tell: Callable[[list[Note]], None] = warn_of,
    *,
    gives: str | None = None,
    label: object = None,
    slide: bool = False,
) -> bytes:
    """`model` in the format `to`, as UTF-8 unless it is PNG.

    `depth` and `slide` are for a picture, and `dialect` names the database of SQL. Code `gives`
    the class or the number, the leaf, or the probability of the class `label`. `tell` gets notes.
    """
    from pyid3.plan import picture, prolog, python, sql

    if to not in FORMATS:
        raise DataError(f"cannot export to {to!r}; {suggestion(to, FORMATS)}")
    if dialect is not None and to != "sql":
        raise DataError("only SQL has a dialect")
    if to not in ("prolog", "sql", "python"):
        if gives is not None or label is not None:
            raise DataError("a picture shows the whole tree; only code gives one answer")
        dot = picture.to_dot(model, depth, picture.SLIDE) if slide else picture.to_dot(model, depth)
        return dot.encode() if to == "dot" else picture.rendered(dot, to)
    if depth is not None or slide:
        raise DataError("only a picture can be limited in depth; code must hold the whole tree")
    program = Program(model, gives, label)
    if program.gives == "probability" and label is None:
        tell([Note(f"this gives the probability of {program.label!r}; --class names another")])
    if to == "sql":
        text = sql.to_sql(program, dialect)
        tell(list(sql.sql_notes(model, dialect)))
        return text.encode()
    return (prolog.to_prolog if to == "prolog" else python.to_python)(program).encode()
