"""A model as one SQL expression over the columns of a table."""

from pyid3.data.raw import Note, WarningNote
from pyid3.errors import DataError, listing, suggestion
from pyid3.model import Model
from pyid3.plan.code import Wanted, check_depth, program_of
from pyid3.plan.sql.databases import DATABASES
from pyid3.plan.sql.dialect import Dialect
from pyid3.plan.sql.expression import expression
from pyid3.plan.sql.standard import Standard

_MAX_DEPTH = 400
_DIALECTS: dict[str, type[Dialect]] = {**DATABASES, "standard": Standard}


def to_sql(model: Model, dialect: str | None, wanted: Wanted) -> str:
    check_depth(model, _MAX_DEPTH, "SQL")
    plan = program_of(model, wanted)  # first, since no dialect helps a model that has none
    if dialect is None:
        raise DataError(
            "name the database that is to run the SQL, with --dialect or dialect=: "
            f"{', '.join(DATABASES)}, or standard for a clean, typed table in any other"
        )
    if dialect not in _DIALECTS:
        raise DataError(f"no SQL dialect {dialect!r}; {suggestion(dialect, list(_DIALECTS))}")
    return expression(model, plan, _DIALECTS[dialect](model.conventions), wanted)


def sql_notes(model: Model, dialect: str | None) -> list[Note]:
    """What the user must see to, if the SQL is to read a table as `predict` does."""
    notes = []
    if dialect == "standard":
        notes.append(
            Note(
                "standard SQL is for a clean, typed table; for SQL that checks each cell, give "
                f"--dialect {'|'.join(DATABASES)}"
            )
        )
    joins = {name: a.join for name, a in model.schema.full_names.items() if name in model.needed}
    if (main := model.schema.main_table) and any(joins.values()):
        notes.append(
            Note(
                f"select this FROM {main.name} with no alias, since its subqueries name that "
                "table; an index on each foreign key makes them quick"
            )
        )
    steps = (name.rpartition(".") for name in joins)
    read = {*joins, *(f"{join.end.name}.{own}" for up, _, own in steps if (join := joins.get(up)))}
    if dressed := [name for name in model.conventions.dressed or () if name in read]:
        notes.append(
            WarningNote(
                f"in training, {listing(dressed, 20)} had cells that SQL may not read, such as "
                "$1,200, 20% or 31/01/2024; "
                + (
                    "the table must hold plain values there"
                    if dialect == "standard"
                    else "the database will raise an error on any that it cannot"
                )
            )
        )
    return notes
