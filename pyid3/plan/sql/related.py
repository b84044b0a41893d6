"""A test on related rows as one subquery, which names the main table to reach its row."""

from dataclasses import replace

from pyid3.data.related.joins import child_first, link_of
from pyid3.data.schema import Attribute, Join
from pyid3.plan.code import Comparison, Field, Missing, Query, RelatedComparison
from pyid3.plan.sql.dialect import Dialect, Spelt, indented

_FUNCTIONS = {
    "sum": "COALESCE(SUM({}), 0)",
    "mean": "AVG({})",
    "least": "MIN({})",
    "greatest": "MAX({})",
}


def missing_condition(part: Missing, dialect: Dialect) -> str:
    return f"{dialect.value(part.attribute)} IS {'NOT ' * part.negated}NULL"


def related_condition(part: RelatedComparison, dialect: Dialect) -> str:
    subquery = _Subquery(part.query, dialect)
    if part.exists is not None:
        return f"{'' if part.exists else 'NOT '}EXISTS {subquery.select('1')}"
    if part.field is None:
        result = Spelt("", "continuous", sql=subquery.select("COUNT(*)"))
    else:
        cell = subquery.placed(part.field)
        is_added = part.function in ("sum", "mean")
        total = _FUNCTIONS[part.function].format(dialect.double(cell) if is_added else cell.sql)
        result = replace(cell, sql=subquery.select(total))
    return dialect.condition(Comparison(result, part.operator, part.right))


class _Subquery:
    def __init__(self, query: Query, dialect: Dialect) -> None:
        self._query, self._dialect = query, dialect
        self._joins: list[Join] = [step.join for step in query.steps if step.join]
        main = self._joins[0].start.name
        letter = "s" if main.lower().startswith("r") else "r"
        self._tables = [dialect.name(main), *(f"{letter}{n + 1}" for n in range(len(self._joins)))]

    def placed(self, attribute: Attribute) -> Spelt:
        """A field has its full name, by which the conventions know it."""
        step = attribute.step if isinstance(attribute, Field) else 0
        name = f"{self._joins[step - 1].end.name}.{attribute.name}" if step else attribute.name
        typed = Attribute(name, attribute.kind, attribute.values)
        return Spelt(
            **vars(typed), sql=self._dialect.read(self._column(step, attribute.name), typed)
        )

    def _column(self, step: int, name: str) -> str:
        return f"{self._tables[step]}.{self._dialect.name(name)}"

    def select(self, result: str) -> str:
        (first, tie), *others = map(self._step, range(1, len(self._tables)))
        lines = [
            f"SELECT {result} FROM {first}",
            *(f"JOIN {table} ON {keys}" for table, keys in others),
            f"WHERE {tie}",
            *(f"  AND {self._condition(each)}" for each in self._query.conditions),
        ]
        return "(\n" + indented("\n".join(lines)) + "\n)"

    def _step(self, step: int) -> tuple[str, str]:
        join = self._joins[step - 1]
        link, (child, parent) = link_of(join), child_first(join, step - 1, step)
        keys = (
            self._dialect.same_key(
                self._column(parent, key), self._column(child, name), f"{link.child}.{name}"
            )
            for name, key in zip(link.columns, link.key, strict=True)
        )
        return f"{self._dialect.name(join.end.name)} AS {self._tables[step]}", " AND ".join(keys)

    def _condition(self, part: Comparison | Missing) -> str:
        if isinstance(part, Missing):
            return missing_condition(
                Missing(self.placed(part.attribute), part.negated), self._dialect
            )
        right = self.placed(part.right) if isinstance(part.right, Attribute) else part.right
        return self._dialect.condition(Comparison(self.placed(part.left), part.operator, right))
