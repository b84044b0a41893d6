"""A model as ISO Prolog clauses that need no library."""

from collections.abc import Sequence
from itertools import chain, count, starmap

from pyid3.data.meaning import Categories, as_value, unknown_numbers, unknown_words
from pyid3.data.numbers import is_plain
from pyid3.data.related.facts import declaration, predicate_name
from pyid3.data.schema import Attribute, Heading, held_number
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.plan.code import (
    Card,
    Comparison,
    Condition,
    Field,
    Fixed,
    Leaf,
    Line,
    Missing,
    Part,
    Program,
    Query,
    RelatedComparison,
    Since,
    SumComparison,
    Wanted,
    has_spaces,
    program_of,
    respelling_marks,
)
from pyid3.terms import Term, format_atom, format_term

_NUMERIC = {"=": "=:=", "!=": "=\\=", "<=": "=<"}
_NOMINAL = {"=": "==", "!=": "\\=="}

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
summary(least, [Only], Only).
summary(least, [First, Second|Others], Least) :-
    Lesser is min(First, Second),
    summary(least, [Lesser|Others], Least).
summary(greatest, [Only], Only).
summary(greatest, [First, Second|Others], Greatest) :-
    Greater is max(First, Second),
    summary(greatest, [Greater|Others], Greatest).
"""


_SINCE = """\
% since(Time, AsOf, Seconds): Seconds is ? unless Time is earlier. A bare date counts whole days.
since(Time, AsOf, Seconds) :-
    microseconds(AsOf, Now),
    (   microseconds(Time, Then),
        ( Time = date(_) -> Age is Now - Now mod 86400000000 - Then ; Age is Now - Then ),
        Age > 0
    ->  Seconds is Age / 1.0e6
    ;   Seconds = (?)
    ).

time_since(Type, Name, Row, Seconds) :-
    as_of(Row, AsOf),
    value(Name, Row, Number),
    Time =.. [Type, Number],
    since(Time, AsOf, Seconds),
    Seconds \\== (?).

microseconds(date(Days), Count) :-
    number(Days),
    Count is floor(float(Days)) * 86400000000.
microseconds(datetime(Seconds), Count) :-
    number(Seconds),
    Count is round(Seconds * 1.0e6).
"""


def _as_of_clause(as_of: Attribute, main: Heading) -> str:
    if isinstance(as_of, Fixed):
        time = format_term(Term(as_of.kind, held_number(as_of.number)))
        return f"% Related rows are seen as of this time.\nas_of(_, {time}).\n"
    if as_of.name not in main.columns:
        raise DataError(
            f"{main.name!r} had no column {as_of.name!r} in training, so its facts have none"
        )
    return (
        f"as_of(Row, {as_of.kind}(Time)) :-\n"
        f"    (   {_value(as_of, 'Known')}\n    ->  Time = Known\n"
        "    ;   throw(error(domain_error(as_of_time, Row), _))\n    ).\n"
    )


def _table_clauses(model: Model, as_of: Attribute | None) -> list[str]:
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
        *([_as_of_clause(as_of, main), _SINCE] if as_of else []),
    ]


def _related_goals(part: RelatedComparison, number: str) -> str:
    """`number` keeps the variables apart from those of other parts of the clause."""
    join = _Join(part.query, number)
    cell = "1" if part.field is None else join.variable(part.field)
    body = join.goals() + ([] if part.field is None else [f"{cell} \\== (?)"])
    text = "(" + ",\n        ".join(body) + ")"
    if part.exists is not None:
        return ("\\+ \\+ " if part.exists else "\\+ ") + text
    found, total = f"Ns{number}", f"N{number}"
    summed = f"findall({cell}, {text}, {found}),\n    summary({part.function}, {found}, {total})"
    return f"{summed}, {_limited(total, part)}"


class _Join:
    def __init__(self, query: Query, number: str) -> None:
        self._query, self._prefix = query, f"R{number}_"
        self._variables: dict[tuple[int, str], str] = {}
        self._elapsed: dict[Since, str] = {}

    def variable(self, attribute: Attribute) -> str:
        if isinstance(attribute, Since):
            self.variable(attribute.time)
            return self._elapsed.setdefault(attribute, f"{self._prefix}T{len(self._elapsed)}")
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
        for since, seconds in self._elapsed.items():
            time = f"{since.time.kind}({self.variable(since.time)})"
            found += [f"as_of(Row, {seconds}_), since({time}, {seconds}_, {seconds})"]
        return [*found, *checks]

    def _check(self, part: Comparison | Missing) -> str:
        if isinstance(part, Missing):
            return f"{self.variable(part.attribute)} {_NOMINAL['!=' if part.negated else '=']} (?)"
        cells = {each: self.variable(each) for each in _compared(part)}
        return ", ".join([*(f"{each} \\== (?)" for each in cells.values()), _test(part, cells)])


def _goal(table: Heading, cells: list[str]) -> str:
    return f"{format_atom(predicate_name(table), functor=True)}({', '.join(cells)})"


_HEAD = """\
% A decision model exported by pyid3.
%
% classify(+Row, -Answer) gives {wanted}.
% Row lists the values in the order of column/2.
% A number may be plain or cts(Number), and ? is unknown. A date counts days since 1970, a date
% with a time counts seconds, and so do a time of day and a duration. A category is an atom or an
% integer. A cell that might be another spelling of a value raises a domain error.
"""
_ENCODING = """\
:- if(current_prolog_flag(dialect, swi)).
:- encoding(utf8).
:- endif.
"""
_EXPOSED = """\
classify(Row, Count) :-
    rate(Row, Rate),
    (   {value}
    ->  ( Time >= 0 -> Count is Rate * Time ; throw(error(domain_error(exposure, Row), _)) )
    ;   Count = Rate
    ).
"""

_ONE_LEAF = """\
{name}(Row, Answer) :-
    reaches(0, Row, Leaf),
    leaf(Leaf, Answer).

reaches(Node, Row, Leaf) :-
    (   branch(Node, Row, Child)
    ->  reaches(Child, Row, Leaf)
    ;   Leaf = Node
    ).
"""
_HEAVIEST = """\
classify(Row, Class) :-
    findall(Label-Part, reaches(0, Row, Label, Part), Parts),
    findall(Label, class(Label), [First|Others]),
    total(Parts, First, 0, Weight),
    heaviest(Others, Parts, First, Weight, Class).

heaviest([], _, Class, _, Class).
heaviest([Next|Others], Parts, Best, Most, Class) :-
    total(Parts, Next, 0, Weight),
    (   Weight > Most + 1.0e-6
    ->  heaviest(Others, Parts, Next, Weight, Class)
    ;   heaviest(Others, Parts, Best, Most, Class)
    ).
"""
_TOTAL = """\
{name}(Row, Sum) :-
    findall(Label-Part, reaches(0, Row, Label, Part), Parts),
    class(Class),
    total(Parts, Class, 0.0, Sum).
"""
_MIXING = """\
% Where no branch fits, each counts by its share of the training cases.
reaches(Node, _, Class, Probability) :-
    leaf(Node, Class, Probability).
reaches(Node, Row, Class, Part) :-
    (   branch(Node, Row, Child)
    ->  Share = 1
    ;   share(Node, Child, Share)
    ),
    reaches(Child, Row, Class, Probability),
    Part is Share * Probability.

total([], _, Sum, Sum).
total([Label-Part|Parts], Class, Sum0, Sum) :-
    (   Label == Class
    ->  Sum1 is Sum0 + Part
    ;   Sum1 = Sum0
    ),
    total(Parts, Class, Sum1, Sum).
"""
_ADDING = """\
added(Part, Row, Sums0, Sums) :-
    (   points(Part, Row, Points)
    ->  plus_times(Sums0, 1, Points, Sums1),
        Earlier is Part - 1,
        added(Earlier, Row, Sums1, Sums)
    ;   Sums = Sums0
    ).

line(Row, Name, Slopes, Low, Middle, High, Points) :-
    ( value(Name, Row, X) -> Offset is max(Low, min(High, X)) - Middle ; Offset = 0 ),
    findall(0, each_of(Slopes, _), Zeros),
    plus_times(Zeros, Offset, Slopes, Points).

plus_times([], _, [], []).
plus_times([X|Xs], Factor, [Y|Ys], [Z|Zs]) :-
    Z is X + Factor * Y,
    plus_times(Xs, Factor, Ys, Zs).
"""
_HELPERS = """\
% Fails if the value is unknown.
value(Name, Row, Value) :-
    column(Name, Position),
    (   cell(Position, Row, Cell),
        nonvar(Cell),
        cell_meaning(Name, Cell, Meaning)
    ->  Meaning \\== (?),
        Value = Meaning
    ;   throw(error(domain_error(Name, Row), _))
    ).

cell(Position, [First|Others], Cell) :-
    (   Position =:= 1
    ->  Cell = First
    ;   Next is Position - 1,
        cell(Next, Others, Cell)
    ).

cell_meaning(Name, Cell, Value) :-
    (   Cell = cts(Number)
    ->  number(Number),
        cell_meaning(Name, Number, Value)
    ;   column_reading(Name, Unknown, Type)
    ->  (   one_of(Cell, [(?)|Unknown])
        ->  Value = (?)
        ;   typed_cell(Type, Cell, Value)
        )
    ;   Value = Cell
    ).

typed_cell(number, Cell, Value) :-
    number(Cell),
    Cell =:= Cell,
    Value is float(max(-1.7976931348623157e308, min(1.7976931348623157e308, Cell))).
typed_cell(category(Values, _), Cell, Cell) :-
    one_of(Cell, Values).
typed_cell(category(_, Doubtful), Cell, Cell) :-
    integer(Cell),
    Doubtful \\== [''].
typed_cell(category(_, Doubtful), Cell, Cell) :-
    atom(Cell),
    \\+ ( each_of(Doubtful, Part), sub_atom(Cell, _, _, _, Part) ),
    \\+ ( padding_atom(Space), atom_concat(Space, _, Cell) ),
    \\+ ( padding_atom(Space), atom_concat(_, Space, Cell) ).

% The last is a no-break space to a Prolog that reads UTF-8 as bytes.
padding_atom(Space) :-
    each_of([' ', '\\t', '\\r', '\\n', '\\xa0\\', '\\xc2\\\\xa0\\'], Space).

each_of([Each|_], Each).
each_of([_|Others], Each) :-
    each_of(Others, Each).

one_of(Value, Values) :-
    \\+ \\+ each_of(Values, Value).
"""


def to_prolog(model: Model, wanted: Wanted) -> str:
    main = model.schema.main_table
    names = enumerate(main.columns if main else model.schema.names, start=1)
    columns = _predicate([_fact("column", name, number) for number, name in names], "column(_, _)")
    program = program_of(model, wanted)
    name = "rate" if program.exposure else "classify"
    parts = (
        _card(program, wanted, name) if isinstance(program, Card) else _nodes(program, wanted, name)
    )
    if program.exposure:
        parts.append(_EXPOSED.format(value=_value(program.exposure, "Time")))
    tables = _table_clauses(model, program.as_of) if main else []
    text = "\n".join([*tables, columns, _readings(model, program), *parts, _HELPERS])
    return "\n".join([_HEAD.format(wanted=wanted), *([] if text.isascii() else [_ENCODING]), text])


def _readings(model: Model, program: Program | Card) -> str:
    def reading(attribute: Attribute) -> str:
        missing = model.conventions.missing_in(attribute.name, attribute.values)
        numbers = [form(each) for each in unknown_numbers(missing) for form in (held_number, float)]
        if attribute.numeric:
            words = sorted(unknown_words(missing) - {"?"})
            return _fact("column_reading", attribute.name, [*words, *numbers], "number")
        categories = Categories(attribute.values, missing, model.conventions.version)
        words = sorted(categories.unknown - {"?"})
        is_coded = any(is_plain(str(each)) for each in (*categories.spellings, *words))
        doubtful = [*respelling_marks(attribute), *"0123456789" * is_coded]
        doubtful += ["\xa0"] * has_spaces(attribute, model.conventions)
        if {"true", "false"} & {*categories.spellings}:
            doubtful = [""]
        category = Term("category", list(attribute.values), doubtful)
        return _fact("column_reading", attribute.name, list(map(as_value, words)), category)

    return (
        "% column_reading(Name, Unknown, Type): Type is number or category(Values, Doubtful).\n"
        "% A new category must have none of the Doubtful parts.\n"
    ) + _predicate(list(map(reading, program.cells)), "column_reading(_, _, _)")


def _nodes(program: Program, wanted: Wanted, name: str) -> list[str]:
    leaves = {index: node for index, node in enumerate(program.nodes) if isinstance(node, Leaf)}
    forks = {index: node for index, node in enumerate(program.nodes) if isinstance(node, list)}
    edges = [(index, edge) for index, node in forks.items() for edge in node]
    clauses = [
        f"branch({index}, {'Row' if premise else '_'}, {child}){_body(premise)}."
        for index, (premise, _, child) in edges
        if premise is not None
    ]
    branches = "% branch(Node, Row, Child)\n" + _predicate(clauses, "branch(_, _, _)")
    if not program.mixes:
        answers = [_fact("leaf", index, leaf.answer) for index, leaf in leaves.items()]
        return [
            branches,
            "% leaf(Node, Answer)\n" + _predicate(answers, ""),
            _ONE_LEAF.format(name=name),
        ]
    parts = [_fact("leaf", n, *pair) for n, leaf in leaves.items() for pair in leaf.parts.items()]
    shares = [_fact("share", index, child, share) for index, (_, share, child) in edges if share]
    return [
        _predicate([_fact("class", key) for key in program.keys], ""),
        branches,
        "% leaf(Node, Answer, Weight)\n" + _predicate(parts, ""),
        "% share(Node, Child, Share)\n" + _predicate(shares, "share(_, _, _)"),
        _HEAVIEST if wanted.gives == "class" else _TOTAL.format(name=name),
        _MIXING,
    ]


def _card(card: Card, wanted: Wanted, name: str) -> list[str]:
    names = [f"Total{n}" for n, _ in enumerate(card.plan.base, start=1)]
    if wanted.gives == "class":
        labels = [f"Answer = ({format_term(each)})" for each in card.plan.classes]
        contests = card.contests(names, format_term)
        ways = [
            f"{', '.join(each)}\n    ->  {own}" for each, own in zip(contests, labels, strict=False)
        ]
        result = "(   " + "\n    ;   ".join([*ways, labels[-1]]) + "\n    )"
    else:
        result = f"Answer is float({card.formula(names, wanted, '2.0 ** min(1000, {})')})"
    clauses = []
    for number, part in enumerate(card.parts, start=1):
        if isinstance(part, Line):
            line = map(format_term, (part.attribute.name, *part[1:]))
            clauses.append(
                f"points({number}, Row, Points) :- line(Row, {', '.join(line)}, Points)."
            )
            continue
        clauses += [
            f"points({number}, {'Row' if premise else '_'}, {format_term(points)}){_body(premise)}."
            for premise, points in zip(*part, strict=True)
            if premise is not None
        ]
    start = f"added({len(card.parts)}, Row, {format_term(card.plan.base)}, Totals)"
    totals = f"[{', '.join(names if any(each in result for each in names) else '_' * len(names))}]"
    return [
        "% points(Part, Row, Points): the first clause that fits counts.\n"
        + _predicate(clauses, "points(_, _, _)"),
        f"{name}(Row, Answer) :-\n    {start},\n    Totals = {totals},\n    {result}.\n",
        _ADDING,
    ]


def _predicate(clauses: list[str], head: str) -> str:
    return "\n".join(clauses or [f"{head} :- fail."]) + "\n"


def _fact(name: str, *arguments: object) -> str:
    return format_term(Term(name, *arguments)) + "."


def _body(premise: Sequence[Condition]) -> str:
    numbers = chain([""], map(str, count(2)))

    def goal(condition: Condition) -> str:
        text = condition.written(lambda each: _part(each, next(numbers)), ", ".join, " ; ".join)
        return f"\\+ ({text})" if condition.negated else text

    if len(premise) == 1:
        return f" :- {goal(premise[0])}"
    return " :-\n    " + ",\n    ".join(map(goal, premise)) if premise else ""


def _part(part: Part, number: str) -> str:
    match part:
        case Missing(attribute, negated):
            return "\\+ " * (not negated) + _value(attribute, "_")
        case Comparison(left, "=", str() | int() as value) if not left.numeric:
            return _value(left, format_term(value))
        case Comparison():
            cells = {each: x + number for each, x in zip(_compared(part), "XY", strict=False)}
            test = _test(part, cells)
        case SumComparison():
            cells = {each: f"S{number}_{index}" for index, (_, each) in enumerate(part.terms)}
            test = _limited(part.sum(lambda each: f"float({cells[each]})", format_term), part)
        case _:
            return _related_goals(part, number)
    return ", ".join([*starmap(_value, cells.items()), test])


def _value(attribute: Attribute, variable: str) -> str:
    if isinstance(attribute, Since):
        date = attribute.time
        return f"time_since({date.kind}, {format_term(date.name)}, Row, {variable})"
    return f"value({format_term(attribute.name)}, Row, {variable})"


def _compared(part: Comparison) -> list[Attribute]:
    return [each for each in (part.left, part.right) if isinstance(each, Attribute)]


def _test(part: Comparison, cells: dict[Attribute, str]) -> str:
    """The known value of each attribute is in its variable among `cells`."""
    left, signs = cells[part.left], _NUMERIC if part.left.numeric else _NOMINAL
    right = cells[part.right] if isinstance(part.right, Attribute) else format_term(part.right)
    if part.operator == "in":
        return f"one_of({left}, {right})"
    return f"{left} {signs.get(part.operator, part.operator)} {right}"


def _limited(amount: str, part: SumComparison | RelatedComparison) -> str:
    return f"{amount} {_NUMERIC.get(part.operator, part.operator)} {format_term(part.right)}"
