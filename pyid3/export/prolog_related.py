"""The part of a Prolog export that reads related rows, from one predicate for each table."""

from pyid3.data.related.facts import declaration, predicate_name
from pyid3.data.schema import Attribute, Heading
from pyid3.export.conditions import Comparison, Field, Missing, Query, RelatedComparison
from pyid3.model import Model
from pyid3.terms.printer import format_atom, format_term

SIGNS = {"=": "=:=", "!=": "=\\=", "<=": "=<"}

_SUMMARIES = """\
% The mean, the least and the greatest of no numbers fail.
summary(count, Numbers, Count) :-
    length(Numbers, Count).
summary(sum, [], 0).
summary(sum, [First|Others], Sum) :-
    summary(sum, Others, Rest),
    Sum is First + Rest.
summary(mean, [First|Others], Mean) :-
    summary(sum, [First|Others], Sum),
    length([First|Others], Count),
    Mean is float(Sum) / Count.
summary(least, [First|Others], Least) :-
    (   summary(least, Others, Rival),
        Rival < First
    ->  Least = Rival
    ;   Least = First
    ).
summary(greatest, [First|Others], Greatest) :-
    (   summary(greatest, Others, Rival),
        Rival > First
    ->  Greatest = Rival
    ;   Greatest = First
    ).
"""


def tables(model: Model) -> list[str]:
    """The declarations of the tables, and a way in by the main one."""
    steps = (each for name, each in model.schema.full_names.items() if name in model.needed)
    main = model.schema.main_table
    assert main
    headings = dict.fromkeys([main, *(each.join.end for each in steps if each.join)])
    cells = [f"V{number}" for number, _ in enumerate(main.columns, start=1)]
    row = _goal(main, cells)
    return [
        "% The facts of these tables are yours to load; `pyid3 convert --model` writes them.\n"
        + "".join(map(declaration, headings)),
        "% classified(?Fact, -Answer) classifies each row of the main table in turn.\n"
        f"classified({row}, Answer) :-\n    {row},\n    classify([{', '.join(cells)}], Answer).\n",
        _SUMMARIES,
    ]


def goals(part: RelatedComparison, number: str) -> str:
    """`number` keeps the variables apart from those of other parts of the clause."""
    join = _Join(part.query, number)
    cell = "1" if part.field is None else join.variable(part.field)
    body = join.goals() + ([] if part.field is None else [f"{cell} \\== (?)"])
    text = "(" + ",\n        ".join(body) + ")"
    if part.exists is not None:
        return ("\\+ \\+ " if part.exists else "\\+ ") + text
    found, total, sign = f"Ns{number}", f"N{number}", SIGNS.get(part.operator, part.operator)
    return (
        f"findall({cell}, {text}, {found}),\n    summary({part.function}, {found}, {total}), "
        f"{total} {sign} {format_term(part.right)}"
    )


class _Join:
    def __init__(self, query: Query, number: str) -> None:
        self._query, self._prefix = query, f"R{number}_"
        self._variables: dict[tuple[int, str], str] = {}

    def variable(self, attribute: Attribute) -> str:
        return self._cell(attribute.step if isinstance(attribute, Field) else 0, attribute.name)

    def _cell(self, step: int, column: str) -> str:
        return self._variables.setdefault((step, column), f"{self._prefix}{len(self._variables)}")

    def goals(self) -> list[str]:
        checks = list(map(self._check, self._query.conditions))
        joins = [each.join for each in self._query.steps if each.join]
        for step, join in enumerate(joins):
            self._variables |= {(step + 1, b): self._cell(step, a) for a, b in join.keys}
        own = (pair for pair in self._variables.items() if pair[0][0] == 0)
        found = [f"value({format_atom(name)}, Row, {cell})" for (_, name), cell in own]
        for step, join in enumerate(joins):
            found += [f"{self._cell(step, key)} \\== (?)" for key, _ in join.keys if step]
            cells = [self._variables.get((step + 1, name), "_") for name in join.end.columns]
            found.append(_goal(join.end, cells))
        return [*found, *checks]

    def _check(self, part: Comparison | Missing) -> str:
        if isinstance(part, Missing):
            return f"{self.variable(part.attribute)} {_same(not part.negated)} (?)"
        cells = [
            self.variable(each) for each in (part.left, part.right) if isinstance(each, Attribute)
        ]
        left, right, *_ = *cells, format_term(None if cells[1:] else part.right)
        if part.left.numeric:
            sign = SIGNS.get(part.operator, part.operator)
            return ", ".join([*(f"{each} \\== (?)" for each in cells), f"{left} {sign} {right}"])
        is_equal = part.operator == "="
        known = [f"{each} \\== (?)" for each in cells if cells[1:] or not is_equal]
        return ", ".join([*known, f"{left} {_same(is_equal)} {right}"])


def _same(is_same: bool) -> str:
    return "==" if is_same else "\\=="


def _goal(table: Heading, cells: list[str]) -> str:
    return f"{format_atom(predicate_name(table), functor=True)}({', '.join(cells)})"
