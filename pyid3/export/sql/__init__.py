"""A model as one SQL expression over the columns of a table."""

from pyid3.data.raw import Caution, Note
from pyid3.errors import DataError, listing, suggestion
from pyid3.export.plan import Wanted
from pyid3.export.sql.databases import DATABASES
from pyid3.export.sql.expression import expression
from pyid3.export.sql.standard import Standard
from pyid3.model import Model


def to_sql(model: Model, dialect: str | None, wanted: Wanted) -> str:
    if dialect is not None and dialect not in DATABASES:
        raise DataError(f"no SQL dialect {dialect!r}; {suggestion(dialect, list(DATABASES))}")
    database = DATABASES[dialect] if dialect else Standard
    return expression(model, database(model.conventions), wanted)


def sql_notes(model: Model, dialect: str | None) -> list[Note]:
    """What the user must see to, if the SQL is to read a table as `predict` does."""
    notes = []
    if dialect is None:
        notes.append(
            Note(
                "this is standard SQL, which needs clean columns; for SQL that reads your "
                f"database as predict does, give --dialect {'|'.join(DATABASES)}"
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
            Caution(
                f"in training, {listing(dressed, 20)} had numbers or times written in a way that "
                "SQL does not read, such as $1,200 or 31/01/2024; the table must hold real "
                "numbers and times there"
            )
        )
    return notes
