"""A model in other languages, and as a picture."""

from pyid3.errors import DataError, suggestion
from pyid3.model import Model

FORMATS = ("prolog", "sql", "python", "dot", "svg", "png")


def export(model: Model, to: str, depth: int | None = None) -> bytes:
    """`model` in the format `to`, as UTF-8 unless it is PNG. `depth` limits a picture."""
    from pyid3.export import picture, prolog, python, sql

    if to not in FORMATS:
        raise DataError(f"cannot export to {to!r}; {suggestion(to, FORMATS)}")
    code = {"prolog": prolog.to_prolog, "sql": sql.to_sql, "python": python.to_python}
    if to in code:
        if depth is not None:
            raise DataError("only a picture can be limited in depth; code must hold the whole tree")
        return code[to](model).encode()
    dot = picture.to_dot(model, depth)
    return dot.encode() if to == "dot" else picture.rendered(dot, to)
