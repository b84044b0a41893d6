:- module(pyid3_named,
          [ named_example/3,            % +Names, +Given, -Example
            open_example/3,             % +Names, ?Given, -Example
            open_value/3,               % +Type, ?Written, -Value
            example_names/3,            % +Schema, +Example, -Named
            named_value/4,              % +Schema, +N, +Value, -Named
            typed_value/4,              % +Schema, +N, +Given, -Value
            named_class/3,              % +Schema, +Given, -Class
            named_condition/3,          % +Schema, +Written, -Condition
            condition_names/3           % +Schema, +Condition, -Written
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/numbers', [date_number/2, text_number/3, tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, refuse/2]).
:- use_module(check, [checked_condition/3]).
:- use_module(such_that, [is_unknown/1]).
:- use_module(comparisons, [sign/4]).
:- autoload(queries, [field_attribute/3, query_steps/3]).
:- autoload(sums, [sum_expression/3]).
:- use_module(wording, [value_text/3]).

/** <module> Examples and conditions as people write them, with names

An example is [outlook = sunny, humidity = 70]. A condition is one of

    outlook = sunny     outlook \= sunny     in(outlook, [sunny, rain])
    humidity =< 75      balance < limit      also >, >= and =:=
    a == b              a \== b              two attributes are equal, or not
    debt - 0.4*income =< 120                 a sum against a number

Related rows are a list of such examples, as in [car = [[roof = open], [roof = closed]]].
A date or a time is an atom, such as '2024-01-31'. The values of an ordered
attribute compare by their order, as in `size >= large`.
*/

%!  named_example(+Names, +Given:list, -Example:list) is det.
%
%   Given has Name = Value for some attributes, or else a value for each. In
%   Example the others are `?`. Names is a table, a schema or a model. A variable
%   counts as unknown, and is bound to `?` so that the answer stays true of it.

named_example(Names, Given, Example) :-
    must_be(list, Given),
    given_pairs(Names, Given, Schema, Pairs),
    maplist(unknown_if_unbound, Pairs),
    pairs_example(Schema, Pairs, Example).

unknown_if_unbound(_-Written) :-
    (   var(Written),
        \+ attvar(Written)
    ->  Written = '?'
    ;   must_be(ground, Written)
    ).

%!  open_example(+Names, ?Given:list, -Example:list) is det.
%
%   As named_example/3, but variables stay, in the forms that `open.pl` describes.

open_example(Names, Given, Example) :-
    must_be(list_or_partial_list, Given),
    given_pairs(Names, Given, Schema, Pairs),
    (   member(N-Rows, Pairs),
        \+ ground(Rows),
        schema_attribute(Schema, N, Name, rows(_, _))
    ->  refuse(instantiation_error, open_rows(Name))
    ;   pairs_example(Schema, Pairs, Example)
    ).

given_pairs(Names, Given, Schema, Pairs) :-
    schema_of(Names, Schema),
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    (   ( Given == [] ; has_names(Given) )
    ->  must_be(list, Given),
        (   foldl(add_named(Schema), Given, [], Named)
        ->  Pairs = Named
        ;   refuse(bad_values(Given, Width))
        )
    ;   is_of_type(list_or_partial_list, Given),
        length(Given, Width)
    ->  foldl(numbered, Given, Pairs, 1, _)
    ;   refuse(bad_values(Given, Width))
    ).

numbered(Value, N-Value, N, Next) :-
    Next is N + 1.

pairs_example(Schema, Pairs, Example) :-
    Schema = schema(Attributes, _),
    foldl(given_value(Schema, Pairs), Attributes, Values, 1, _),
    Example = Values.

given_value(Schema, Pairs, attribute(_, Type), Value, N, Next) :-
    Next is N + 1,
    (   memberchk(N-Written, Pairs),
        \+ is_unknown(Written)
    ->  (   open_value(Type, Written, Open)
        ->  Value = Open
        ;   typed_value(Schema, N, Written, Value)
        )
    ;   Value = '?'
    ).

%!  open_value(+Type, ?Written, -Value) is semidet.
%
%   Written is a variable or cts(Variable), and an open example holds it as Value.

open_value(Type, Written, Value) :-
    (   \+ type_kind(Type, numeric)
    ->  var(Written),
        Value = Written
    ;   var(Written)
    ->  Value = open_number(Written)
    ;   Written = cts(Number),
        var(Number),
        Value = Written
    ).

add_named(Schema, Name = Value, Pairs, [N-Value|Pairs]) :-
    attribute_number(Schema, Name, N),
    (   memberchk(N-_, Pairs)
    ->  refuse(given_twice(Name))
    ;   true
    ).

%!  typed_value(+Schema, +N:integer, +Given, -Value) is det.
%
%   Value is Given, or what its text spells, as attribute N holds it.

typed_value(Schema, N, Given, Value) :-
    schema_attribute(Schema, N, Name, Type),
    (   Given == '?'
    ->  Value = '?'
    ;   Type = rows(_, Attributes)
    ->  (   is_of_type(list(list), Given)
        ->  maplist(named_example(schema(Attributes, _)), Given, Value)
        ;   refuse(needs_rows(Name, Given))
        )
    ;   type_kind(Type, numeric)
    ->  (   number_for(Type, Given, Number)
        ->  tidy_number(Number, Tidy),
            Value = cts(Tidy)
        ;   refuse(wrong_value(Given, Name, Type))
        )
    ;   atomic(Given)
    ->  category(Type, Given, Value)
    ;   refuse(wrong_value(Given, Name, Type))
    ).

number_for(Type, Given, Number) :-
    (   Given = cts(Number)
    ->  true
    ;   ( atom(Given) ; string(Given) )
    ->  atom_string(Text, Given),
        text_number(Type, Text, Number)
    ;   Type-Given = date-date(_, _, _)
    ->  date_number(Given, Number)
    ;   Number = Given
    ),
    number(Number),
    Number =:= Number.                  % which NaN is not

category(Type, Given, Value) :-
    type_values(Type, Values),
    memberchk(Given, Values),
    !,
    Value = Given.
category(Type, Given, Value) :-
    format(atom(Text), '~w', [Given]),
    (   type_values(Type, Values),
        member(Value, Values),
        format(atom(Text), '~w', [Value])
    ->  true
    ;   integer(Given)
    ->  Value = Given
    ;   Value = Text
    ).

%!  named_class(+Schema, +Given, -Class) is det.

named_class(Schema, Given, Class) :-
    must_be(atomic, Given),
    Schema = schema(_, attribute(_, Type)),
    category(Type, Given, Found),
    schema_classes(Schema, Classes),
    (   memberchk(Found, Classes)
    ->  Class = Found
    ;   refuse(no_class(Given, Classes))
    ).

%!  example_names(+Schema, +Example:list, -Named:list) is det.
%!  named_value(+Schema, +N:integer, +Value, -Named) is det.

example_names(Schema, Example, Named) :-
    foldl(numbered, Example, Pairs, 1, _),
    maplist(named_pair(Schema), Pairs, Named).

named_pair(Schema, N-Value, Named) :-
    named_value(Schema, N, Value, Named).

named_value(Schema, N, Value, Name = Plain) :-
    schema_attribute(Schema, N, Name, Type),
    plain(Type, Value, Plain).

plain(Type, Value, Plain) :-
    (   \+ compound(Value)
    ->  Plain = Value
    ;   Value = open_number(Written)
    ->  Plain = Written
    ;   Value \= cts(_)
    ->  Plain = Value
    ;   ( Type == continuous ; \+ ground(Value) )
    ->  Value = cts(Plain)
    ;   value_text(Type, Value, Text),
        atom_string(Plain, Text)
    ).

%!  named_condition(+Schema, +Written, -Condition) is det.
%
%   The name on the right of `=` is an attribute if it is no value of the left.

named_condition(Schema, Written, Condition) :-
    must_be(ground, Written),
    (   Written = not(Inner)
    ->  named_condition(Schema, Inner, Positive),
        negation(Positive, Schema, Condition)
    ;   Written = in(Name, Given)
    ->  attribute_number(Schema, Name, N),
        maplist(declared_value(Schema, N), Given, Values),
        checked_condition(Schema, in(attr(N), Values), Condition)
    ;   ordered_range(Schema, Written, Range)
    ->  checked_condition(Schema, Range, Condition)
    ;   Written =.. [Sign, Name, Given],
        sign(Sign, Left, Right, Form)
    ->  left_operand(Schema, Name, Left),
        right_operand(Schema, Sign, Left, Given, Right),
        checked_condition(Schema, Form, Condition)
    ;   checked_condition(Schema, Written, Condition)
    ).

ordered_range(Schema, Written, in(attr(N), Values)) :-
    Written =.. [Sign, Name, Given],
    memberchk(Sign, [<, =<, >, >=]),
    left_operand(Schema, Name, attr(N)),
    schema_attribute(Schema, N, _, ordered(All)),
    declared_value(Schema, N, Given, Value),
    once(nth1(Limit, All, Value)),
    findall(Each, (nth1(Position, All, Each), call(Sign, Position, Limit)), Values).

negation(not(Criterion), _, Criterion) :- !.
negation(in(attr(N), Values), Schema, in(attr(N), Others)) :-
    !,
    schema_attribute(Schema, N, _, Type),
    findall(Each, (type_values(Type, All), member(Each, All), \+ memberchk(Each, Values)), Others).
negation(Criterion, _, not(Criterion)).

left_operand(Schema, Name, Operand) :-
    (   Name = value(_)
    ->  Operand = Name
    ;   phrase(written_terms(Schema, 1, Name), [First, Second|Others])
    ->  Operand = sum([First, Second|Others])
    ;   attribute_number(Schema, Name, N),
        Operand = attr(N)
    ).

written_terms(Schema, Sign, Written) -->
    (   { memberchk(Written-Turn, [(Before + Last)-1, (Before - Last)-(-1)]) }
    ->  written_terms(Schema, Sign, Before),
        { Turned is Sign * Turn },
        written_terms(Schema, Turned, Last)
    ;   { ( Written = Size * Name -> number(Size) ; Size-Name = 1-Written ),
          atom(Name),
          attribute_number(Schema, Name, N),
          Coefficient is Sign * Size
        },
        [Coefficient-attr(N)]
    ).

right_operand(_, _, value(_), Given, Given) :- !.
right_operand(_, _, sum(_), Given, Limit) :-
    !,
    ( atom(Given), atom_number(Given, Number) -> Limit = Number ; Limit = Given ).
right_operand(Schema, Sign, attr(N), Given, Operand) :-
    schema_attribute(Schema, N, _, Type),
    (   schema_attribute(Schema, Other, Given, _),
        \+ ( memberchk(Sign, [=, \=]), type_values(Type, Values), memberchk(Given, Values) )
    ->  Operand = attr(Other)
    ;   declared_value(Schema, N, Given, Operand)
    ).

% In a condition, a value that the attribute cannot have is surely a slip.
declared_value(Schema, N, Given, Value) :-
    typed_value(Schema, N, Given, Value),
    schema_attribute(Schema, N, Name, Type),
    (   type_values(Type, Values),
        \+ memberchk(Value, Values)
    ->  refuse(no_value(Given, Name, Values))
    ;   true
    ).

%!  condition_names(+Schema, +Condition, -Written) is det.

condition_names(Schema, Condition, Written) :-
    (   Condition = in(attr(N), Values)
    ->  schema_attribute(Schema, N, Name, _),
        Written = in(Name, Values)
    ;   sign(Plain, attr(N), Right, Condition)
    ->  schema_attribute(Schema, N, Name, Type),
        (   Right = attr(Other)
        ->  schema_attribute(Schema, Other, Shown, _),
            (   memberchk(Plain-Sign, [(=)-(==), (\=)-(\==)])
            ->  true
            ;   Sign = Plain
            )
        ;   plain(Type, Right, Shown),
            Sign = Plain
        ),
        Written =.. [Sign, Name, Shown]
    ;   sign(Sign, sum(Terms), cts(Limit), Condition)
    ->  findall(Name, ( member(_-attr(N), Terms), schema_attribute(Schema, N, Name, _) ), Names),
        sum_expression(Terms, Names, Sum),
        Written =.. [Sign, Sum, Limit]
    ;   mapsubterms(attribute_name(Schema), Condition, Written)
    ).

attribute_name(Schema, Term0, Term) :-
    memberchk(Term0-Query, [exists(Query)-Query, aggregate(_, Query)-Query]),
    query_steps(Schema, Query, Steps),
    mapsubterms(field_name(Schema, Steps), Term0, Term).
attribute_name(Schema, attr(N), attr(Name)) :-
    schema_attribute(Schema, N, Name, _).

field_name(Schema, _, attr(N), attr(Name)) :-
    schema_attribute(Schema, N, Name, _).
field_name(_, Steps, field(Step, M), field(Step, Name)) :-
    field_attribute(Steps, field(Step, M), attribute(Name, _)).
