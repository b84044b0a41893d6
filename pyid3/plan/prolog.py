"""A model as ISO Prolog clauses that need no library."""

from collections.abc import Sequence
from itertools import chain, count, starmap

from pyid3.data.meaning import Categories, as_value, is_plain, unknown_numbers, unknown_words
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Heading, held_number
from pyid3.data.write import declaration, predicate_name
from pyid3.errors import DataError
from pyid3.plan.card import Line
from pyid3.plan.code import (
    Comparison,
    Condition,
    Edge,
    Field,
    Fixed,
    Leaf,
    Missing,
    Part,
    Program,
    RelatedComparison,
    Since,
    Sum,
    has_spaces,
    respelling_marks,
)
from pyid3.terms import Term, format_atom, format_term

_NUMERIC = {"=": "=:=", "!=": "=\\=", "<=": "=<"}
_NOMINAL = {"=": "==", "!=": "\\=="}

# A predicate that is defined here must be listed in `data/write.py`, or a table may clash.
_HEAD = """\
% A decision model exported by pyid3.
%
% classify(+Row, -Answer) gives {purpose}.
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
(   {value}
    ->  ( Time >= 0 -> Answer is Rate * Time ; throw(error(domain_error(exposure, Row), _)) )
    ;   Answer = Rate
    )"""
_ONE_LEAF = """\
reaches(Node, Row, Leaf) :-
    (   branch(Node, Row, Child)
    ->  reaches(Child, Row, Leaf)
    ;   Leaf = Node
    ).
"""
_MIXING = """\
% Where no branch fits, each child counts by its share. A scorecard's parts are all added so.
reaches(Node, _, Key, Weight) :-
    leaf(Node, Key, Weight).
reaches(Node, Row, Key, Weight) :-
    (   branch(Node, Row, Child)
    ->  Share = 1
    ;   share(Node, Row, Child, Share)
    ),
    reaches(Child, Row, Key, Whole),
    Weight is Share * Whole.

total([], _, Sum, Sum).
total([Own-Weight|Parts], Key, Sum0, Sum) :-
    (   Own == Key
    ->  Sum1 is Sum0 + Weight
    ;   Sum1 = Sum0
    ),
    total(Parts, Key, Sum1, Sum).
"""
_HEAVIEST = """\
heaviest(Parts, Class) :-
    findall(Each, class(Each), [First|Others]),
    total(Parts, First, 0, Weight),
    heaviest(Others, Parts, First, Weight, Class).

heaviest([], _, Class, _, Class).
heaviest([Next|Others], Parts, Best, Most, Class) :-
    total(Parts, Next, 0, Weight),
    (   Weight > Most + {tie}
    ->  heaviest(Others, Parts, Next, Weight, Class)
    ;   heaviest(Others, Parts, Best, Most, Class)
    ).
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


def to_prolog(program: Program) -> str:
    model, main = program.model, program.schema.main_table
    names = enumerate(main.columns if main else model.schema.names, start=1)
    columns = [_fact("column", name, number) for number, name in names]
    readings = [_reading(each, model.conventions) for each in program.cells]
    sections = [
        *(_table_clauses(program, main) if main else []),
        _predicate(columns, "column(_, _)"),
        "% column_reading(Name, Unknown, Type): Type is number or category(Values, Doubtful).\n"
        "% A new category must have none of the Doubtful parts.\n"
        + _predicate(readings, "column_reading(_, _, _)"),
        _classify(program),
        *_nodes(program),
        _HELPERS,
    ]
    encoding = [] if all(map(str.isascii, sections)) else [_ENCODING]
    return "\n".join([_HEAD.format(purpose=program.purpose), *encoding, *sections])


def _reading(attribute: Attribute, conventions: Conventions) -> str:
    missing = conventions.missing_in(attribute.name, attribute.values)
    if attribute.numeric:
        numbers = [form(each) for each in unknown_numbers(missing) for form in (held_number, float)]
        words = sorted(unknown_words(missing) - {"?"})
        return _fact("column_reading", attribute.name, [*words, *numbers], "number")
    categories = Categories(attribute.values, missing, conventions.version)
    words = sorted(categories.unknown - {"?"})
    is_coded = any(is_plain(str(each)) for each in (*categories.spellings, *words))
    doubtful = [*respelling_marks(attribute), *"0123456789" * is_coded]
    doubtful += ["\xa0"] * has_spaces(attribute, conventions)
    if {"true", "false"} & {*categories.spellings}:
        doubtful = [""]
    category = Term("category", list(attribute.values), doubtful)
    return _fact("column_reading", attribute.name, list(map(as_value, words)), category)


def _nodes(program: Program) -> list[str]:
    leaves = {index: node for index, node in enumerate(program.nodes) if isinstance(node, Leaf)}
    edges = [(index, edge) for index, node in program.forks.items() for edge in node]
    clauses = [
        f"branch({index}, {'Row' if premise else '_'}, {child}){_body(premise)}."
        for index, (premise, _, child) in edges
        if premise is not None
    ]
    branches = "% branch(Node, Row, Child)\n" + _predicate(clauses, "branch(_, _, _)")
    if not program.mixes:
        answers = [_fact("leaf", index, leaf.answer) for index, leaf in leaves.items()]
        return [branches, "% leaf(Node, Answer)\n" + _predicate(answers, ""), _ONE_LEAF]
    parts = [_fact("leaf", n, *pair) for n, leaf in leaves.items() for pair in leaf.parts.items()]
    shares = [_share(program, index, edge) for index, edge in edges if edge.share]
    sections = [
        branches,
        "% leaf(Node, Key, Weight)\n" + _predicate(parts, ""),
        "% share(Node, Row, Child, Share)\n" + _predicate(shares, "share(_, _, _, _)"),
        _MIXING,
    ]
    if program.gives == "class":
        sections.append(_predicate([_fact("class", key) for key in program.keys], ""))
        sections.append(_HEAVIEST.format(tie=format_term(program.tie)))
    return sections


def _share(program: Program, index: int, edge: Edge) -> str:
    if not isinstance(edge.share, Line):
        return f"share({index}, _, {edge.child}, {format_term(edge.share)})."
    low, middle, high = map(format_term, edge.share[1:])
    value = _value(program.schema.attributes[edge.share.column], "X")
    offset = f"Offset is max({low}, min({high}, X)) - {middle}"
    return f"share({index}, Row, {edge.child}, Offset) :- {value}, {offset}."


def _classify(program: Program) -> str:
    result = "Rate" if program.exposure else "Answer"
    goals = ["findall(Key-Weight, reaches(0, Row, Key, Weight), Parts)"]
    if not program.mixes:
        goals = ["reaches(0, Row, Leaf)", f"leaf(Leaf, {result})"]
    elif program.gives == "class":
        goals.append("heaviest(Parts, Answer)")
    else:
        totals = {f"Total{n}": format_term(key) for n, key in enumerate(program.keys, start=1)}
        goals += [f"total(Parts, {key}, 0.0, {name})" for name, key in totals.items()]
        goals.append(f"{result} is {program.formula([*totals], '2.0 ** min(1000, {})')}")
    if program.exposure:
        goals.append(_EXPOSED.format(value=_value(program.exposure, "Time")))
    return "classify(Row, Answer) :-\n    " + ",\n    ".join(goals) + ".\n"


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
    """`number` keeps the variables apart from those of other parts of the clause."""
    match part:
        case Missing(attribute, negated):
            return "\\+ " * (not negated) + _value(attribute, "_")
        case RelatedComparison():
            return _Join(part, number).goals()
        case Comparison(left, "=", str() | int() as value) if not left.numeric:
            return _value(left, format_term(value))
        case Comparison(Sum(terms=terms) as total):
            cells = {each: f"S{number}_{index}" for index, (_, each) in enumerate(terms)}
            amount = total.written(lambda each: f"float({cells[each]})", format_term)
            test = _test(part, {total: amount})
        case _:
            cells = {each: x + number for each, x in zip(_compared(part), "XY", strict=False)}
            test = _test(part, cells)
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


# Related tables


def _table_clauses(program: Program, main: Heading) -> list[str]:
    """The declarations of the tables, and a way in by the main one."""
    model = program.model
    steps = (each for name, each in model.schema.full_names.items() if name in model.needed)
    headings = dict.fromkeys([main, *(each.join.end for each in steps if each.join)])
    cells = [f"V{number}" for number, _ in enumerate(main.columns, start=1)]
    row = _goal(main, cells)
    return [
        "% The facts of these tables are yours to load; `pyid3 convert --model` writes them.\n"
        + "".join(map(declaration, headings)),
        "% classified(?Fact, -Answer) classifies each row of the main table in turn.\n"
        f"classified({row}, Answer) :-\n    {row},\n    classify([{', '.join(cells)}], Answer).\n",
        _SUMMARIES,
        *([_as_of_clause(program.as_of, main), _SINCE] if program.as_of else []),
    ]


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


class _Join:
    """A test on related rows. A cell gets its variable when some goal first needs it."""

    def __init__(self, part: RelatedComparison, number: str) -> None:
        self._part, self._number = part, number
        self._variables: dict[tuple[int, str], str] = {}
        self._elapsed: dict[Since, str] = {}

    def goals(self) -> str:
        part, found, total = self._part, f"Ns{self._number}", f"N{self._number}"
        cell = "1" if part.field is None else self._variable(part.field)
        checks = list(map(self._check, part.query.conditions))
        checks += [] if part.field is None else [f"{cell} \\== (?)"]
        body = "(" + ",\n        ".join([*self._rows(), *checks]) + ")"
        if part.exists is not None:
            return ("\\+ \\+ " if part.exists else "\\+ ") + body
        test = f"{total} {_NUMERIC.get(part.operator, part.operator)} {format_term(part.right)}"
        summary = f"summary({part.function}, {found}, {total})"
        return f"findall({cell}, {body}, {found}),\n    {summary}, {test}"

    def _variable(self, attribute: Attribute) -> str:
        if isinstance(attribute, Since):
            self._variable(attribute.time)
            return self._elapsed.setdefault(attribute, f"R{self._number}_T{len(self._elapsed)}")
        return self._cell(attribute.step if isinstance(attribute, Field) else 0, attribute.name)

    def _cell(self, step: int, name: str) -> str:
        return self._variables.setdefault((step, name), f"R{self._number}_{len(self._variables)}")

    def _rows(self) -> list[str]:
        joins = [each.join for each in self._part.query.steps if each.join]
        for step, join in enumerate(joins):
            self._variables |= {(step + 1, b): self._cell(step, a) for a, b in join.keys}
        own = (pair for pair in self._variables.items() if pair[0][0] == 0)
        found = [f"value({format_atom(name)}, Row, {cell})" for (_, name), cell in own]
        for step, join in enumerate(joins):
            found += [f"{self._cell(step, key)} \\== (?)" for key, _ in join.keys if step]
            cells = [self._variables.get((step + 1, name), "_") for name in join.end.columns]
            found.append(_goal(join.end, cells))
        for since, seconds in self._elapsed.items():
            time = f"{since.time.kind}({self._variable(since.time)})"
            found += [f"as_of(Row, {seconds}_), since({time}, {seconds}_, {seconds})"]
        return found

    def _check(self, part: Comparison | Missing) -> str:
        if isinstance(part, Missing):
            return f"{self._variable(part.attribute)} {_NOMINAL['!=' if part.negated else '=']} (?)"
        cells = {each: self._variable(each) for each in _compared(part)}
        return ", ".join([*(f"{each} \\== (?)" for each in cells.values()), _test(part, cells)])


def _goal(table: Heading, cells: list[str]) -> str:
    return f"{format_atom(predicate_name(table), functor=True)}({', '.join(cells)})"
