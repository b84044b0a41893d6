:- module(pyid3_named,
          [ named_example/3,            % +Names, +Given, -Example
            open_example/3,             % +Names, ?Given, -Example
            open_value/3,               % +Type, ?Written, -Value
            example_names/3,            % +Schema, +Example, -Named
            named_value/4,              % +Schema, +N, +Value, -Named
            typed_value/4,              % +Schema, +N, +Given, -Value
            named_class/3,              % +Schema, +Given, -Class
            named_condition/3,          % +Schema, +Written, -Condition
            condition_names/3,          % +Schema, +Condition, -Written
            satisfies/2                 % +Criterion, ?Example
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/satisfies', [satisfies/2 as ground_satisfies]).
:- use_module('../data/cells', [cell_category/3, unknown_words/4, unpadded/2]).
:- use_module('../data/numbers', [date_number/2, text_number/3, tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, refuse/2, require/2, warn/1]).
:- autoload('../related/queries', [field_attribute/3, query_steps/3]).
:- use_module(check, [checked_condition/3]).
:- use_module(comparisons, [sign/4]).
:- use_module(conditions, [is_met/2]).
:- autoload(open, [open_meets/3, open_satisfies/3]).
:- use_module(operands, [sum_expression/3]).
:- use_module(such_that, [is_unknown/1]).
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
%
%   A model reads values as Python's `predict` does. So 'TRUE' may be `true`, and 'NA' or a word
%   of --missing is unknown. A category that training never saw earns one warning.

named_example(Names, Given, Example) :-
    must_be(list, Given),
    maplist(unknown_if_unbound, Given),
    open_example(Names, Given, Example).

unknown_if_unbound(Item) :-
    ( has_names([Item]) -> Item = (_ = Written) ; Written = Item ),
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
    schema_of(Names, Schema),
    Schema = schema(Attributes, _),
    ( Names = model(_, Options, _) -> option(reading(Reading), Options, []) ; Reading = none ),
    (   given_cells(Schema, Given, Cells),
        same_length(Attributes, Cells)
    ->  maplist(given_value(Reading), Attributes, Cells, Values),
        Example = Values
    ;   length(Attributes, Width),
        refuse(bad_values(Given, Width))
    ).

given_cells(Schema, Given, Cells) :-
    (   ( Given == [] ; has_names(Given) )
    ->  must_be(list, Given),
        foldl(add_named(Schema), Given, [], Pairs),
        findall(N, schema_attribute(Schema, N, _, _), Ns),
        maplist(named_cell(Pairs), Ns, Cells)
    ;   Cells = Given
    ).

add_named(Schema, Name = Value, Pairs, [N-Value|Pairs]) :-
    attribute_number(Schema, Name, N),
    ( memberchk(N-_, Pairs) -> refuse(given_twice(Name)) ; true ).

named_cell(Pairs, N, Cell) :-
    ( memberchk(N-Written, Pairs) -> Cell = Written ; Cell = '?' ).

given_value(Reading, Attribute, Written, Value) :-
    Attribute = attribute(Name, Type),
    (   is_unknown(Written)
    ->  Value = '?'
    ;   Type = rows(_, _),
        \+ ground(Written)
    ->  refuse(instantiation_error, open_rows(Name))
    ;   open_value(Type, Written, Value)
    ->  watch(Reading-Attribute, Written)
    ;   read_value(Reading, Attribute, Written, Value)
    ).

read_value(Reading, Attribute, Written, Value) :-
    (   Reading == none
    ->  attribute_value(none, Attribute, Written, Value)
    ;   Attribute = attribute(_, Type),
        type_values(Type, Values),
        memberchk(Written, Values)
    ->  Value = Written
    ;   means_unknown(Reading, Attribute, Written)
    ->  Value = '?'
    ;   attribute_value(Reading, Attribute, Written, Value),
        warn_if_unseen(Attribute, Value)
    ).

% A word such as -999 also stands for the number.
means_unknown(Reading, attribute(Name, Type), Written) :-
    ( Written = cts(Cell) -> true ; Cell = Written ),
    atomic(Cell),
    \+ ( number(Cell), Reading == [] ),
    unknown_words(Reading, Name, Type, Words),
    unpadded(Cell, Text),
    member(Word, [?|Words]),
    (   Word == Text
    ;   ( number(Cell) ; type_kind(Type, numeric) ),
        text_number(continuous, Word, Number),
        text_number(continuous, Text, Number)
    ),
    !.

:- dynamic warned/1.

warn_if_unseen(attribute(Name, Type), Value) :-
    (   type_values(Type, Values),
        Values \== [],
        \+ memberchk(Value, [?|Values]),
        variant_sha1(Name-Value-Values, Key),
        \+ warned(Key)
    ->  assertz(warned(Key)),
        warn(unseen_value(Value, Name, Values))
    ;   true
    ).

% A value that is bound after the call cannot be respelt, and would take another branch.
watch(Column, Written) :-
    (   Column \= none-_,
        var(Written)
    ->  put_attr(Written, pyid3_named, Column)
    ;   true
    ).

:- public attr_unify_hook/2, attribute_goals//1.

attr_unify_hook(Reading-Attribute, Late) :-
    Attribute = attribute(_, Type),
    (   var(Late)
    ->  watch(Reading-Attribute, Late)
    ;   (   type_kind(Type, numeric)
        ->  number(Late),
            means_unknown(Reading, Attribute, Late),
            Value = '?'
        ;   ( atom(Late) ; number(Late) ),
            read_value(Reading, Attribute, Late, Value)
        ),
        Value \== Late
    ->  refuse(late_spelling(Late, Value))
    ;   true
    ).

attribute_goals(_) -->
    [].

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

%!  typed_value(+Schema, +N:integer, +Given, -Value) is det.
%
%   Value is Given, or what its text spells, as attribute N holds it.

typed_value(Schema, N, Given, Value) :-
    schema_attribute(Schema, N, Name, Type),
    attribute_value(none, attribute(Name, Type), Given, Value).

attribute_value(Reading, attribute(Name, Type), Given, Value) :-
    (   Given == '?'
    ->  Value = '?'
    ;   Type = rows(_, Attributes)
    ->  require(is_of_type(list(list), Given), needs_rows(Name, Given)),
        fields_holder(Reading, Name, schema(Attributes, _), Names),
        maplist(named_example(Names), Given, Value)
    ;   type_kind(Type, numeric),
        number_for(Type, Given, Number),
        \+ has_doubtful_point(Reading, Given)
    ->  tidy_number(Number, Tidy),
        Value = cts(Tidy)
    ;   \+ type_kind(Type, numeric),
        atomic(Given)
    ->  category(Type, Given, Value)
    ;   refuse(wrong_value(Given, Name, Type))
    ).

% The words for unknown in a field of related rows are listed under TABLE.FIELD.
fields_holder(none, _, Schema, Schema) :- !.
fields_holder(Reading, Name, Schema, model(Schema, [reading([column_missing(Own)|Reading])], _)) :-
    option(column_missing(Entries), Reading, []),
    atom_concat(Name, '.', Start),
    findall(Rest, ( member(Entry, Entries), atom_concat(Start, Rest, Entry) ), Own).

has_doubtful_point(Reading, Given) :-
    Reading \== none,
    option(decimal(','), Reading),
    ( atom(Given) ; string(Given) ),
    sub_atom(Given, _, 1, 3, '.').

number_for(Type, Given, Number) :-
    (   Given = cts(Number)
    ->  true
    ;   ( atom(Given) ; string(Given) )
    ->  unpadded(Given, Text),
        text_number(Type, Text, Number)
    ;   Type = date,
        Given = date(_, _, _)
    ->  date_number(Given, Number)
    ;   Number = Given
    ),
    number(Number),
    Number =:= Number.                  % which NaN is not

category(Type, Given, Value) :-
    ( type_values(Type, Values) -> true ; Values = [] ),
    (   memberchk(Given, Values)
    ->  Value = Given
    ;   cell_category(Values, Given, Value)
    ).

%!  named_class(+Schema, +Given, -Class) is det.
%
%   Class is a value of the target, and so may be a number.

named_class(schema(_, attribute(Name, Type)), Given, Class) :-
    (   type_values(Type, Classes)
    ->  must_be(atomic, Given),
        category(Type, Given, Found),
        ( memberchk(Found, Classes) -> Class = Found ; refuse(no_class(Given, Classes)) )
    ;   number_for(continuous, Given, Number),
        abs(Number) < 1.0e100
    ->  tidy_number(Number, Class)
    ;   refuse(no_number(Given, Name))
    ).

%!  example_names(+Schema, +Example:list, -Named:list) is det.
%!  named_value(+Schema, +N:integer, +Value, -Named) is det.

example_names(schema(Attributes, _), Example, Named) :-
    maplist(plain, Attributes, Example, Named).

named_value(Schema, N, Value, Named) :-
    schema_attribute(Schema, N, Name, Type),
    plain(attribute(Name, Type), Value, Named).

plain(attribute(Name, Type), Value, Name = Plain) :-
    (   subsumes_term(open_number(_), Value)
    ->  Value = open_number(Plain)
    ;   \+ subsumes_term(cts(_), Value)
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
        ( Positive = not(Criterion) -> Condition = Criterion ; Condition = not(Positive) )
    ;   numbered(Written, Schema, Form)
    ->  checked_condition(Schema, Form, Condition)
    ;   checked_condition(Schema, Written, Condition)
    ).

numbered(missing(Name), Schema, missing(attr(N))) :-
    atomic(Name),
    attribute_number(Schema, Name, N).
numbered(in(Name, Given), Schema, in(attr(N), Values)) :-
    attribute_number(Schema, Name, N),
    maplist(declared_value(Schema, N), Given, Listed),
    list_to_set(Listed, Values).
numbered(Written, Schema, Form) :-
    Written =.. [Sign, Name, Given],
    sign(Sign, Left, Right, Compared),
    left_operand(Schema, Name, Left),
    (   memberchk(Sign, [<, =<, >, >=]),
        Left = attr(N),
        schema_attribute(Schema, N, _, ordered(All))
    ->  declared_value(Schema, N, Given, Value),
        nth1(Limit, All, Value),
        findall(Each, ( nth1(Position, All, Each), call(Sign, Position, Limit) ), Values),
        Form = in(Left, Values)
    ;   right_operand(Schema, Sign, Left, Given, Right),
        Form = Compared
    ).

left_operand(Schema, Name, Operand) :-
    (   Name = value(_)
    ->  Operand = Name
    ;   phrase(written_terms(Schema, 1, Name), [First, Second|Others])
    ->  Operand = sum([First, Second|Others])
    ;   attribute_number(Schema, Name, N),
        Operand = attr(N)
    ).

written_terms(Schema, Sign, Written) -->
    (   { last_term(Written, Before, Turn, Last) }
    ->  written_terms(Schema, Sign, Before),
        { Turned is Sign * Turn },
        written_terms(Schema, Turned, Last)
    ;   { ( Written = Size * Name -> number(Size) ; Size = 1, Name = Written ),
          atom(Name),
          attribute_number(Schema, Name, N),
          Coefficient is Sign * Size
        },
        [Coefficient-attr(N)]
    ).

last_term(Before + Last, Before, 1, Last).
last_term(Before - Last, Before, -1, Last).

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
    forall(( type_values(Type, Values), Values \== [] ),
           require(memberchk(Value, Values), no_value(Given, Name, Values))).

%!  condition_names(+Schema, +Condition, -Written) is det.

condition_names(Schema, Condition, Written) :-
    (   spelt(Condition, Schema, Plain)
    ->  Written = Plain
    ;   mapsubterms(attribute_name(Schema), Condition, Written)
    ).

spelt(missing(attr(N)), Schema, missing(Name)) :-
    term_name(Schema, attr(N), Name).
spelt(in(attr(N), Values), Schema, in(Name, Values)) :-
    term_name(Schema, attr(N), Name).
spelt(Condition, Schema, Written) :-
    sign(Sign, Left, Right, Condition),
    (   Left = sum(Terms)
    ->  Right = cts(Shown),
        pairs_values(Terms, Operands),
        maplist(term_name(Schema), Operands, Names),
        sum_expression(Terms, Names, Subject)
    ;   Right = attr(_)
    ->  Left = attr(_),
        \+ memberchk(Sign, [=, \=]),    % after which a name might be read as a value
        maplist(term_name(Schema), [Left, Right], [Subject, Shown])
    ;   Left = attr(N),
        named_value(Schema, N, Right, Subject = Shown)
    ),
    Written =.. [Sign, Subject, Shown].
spelt(not(Criterion), Schema, not(Written)) :-
    spelt(Criterion, Schema, Written).

term_name(_, cts(Number), Number).
term_name(Schema, attr(N), Name) :-
    schema_attribute(Schema, N, Name, _).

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

/* satisfies/2 as a user may call it

This adds names and variables to `core/satisfies.pl`. The learner's own examples have
neither, so it calls that directly.
*/

%!  satisfies(+Criterion, +Example:list) is semidet.
%!  satisfies(+Criterion, ?Example:list) is nondet.
%
%   Criterion holds for Example. An unknown or absent value satisfies nothing.
%   Variables in Example are bound or constrained to make it hold. If Example has
%   names, so may Criterion, as in satisfies(humidity > 75, [humidity = 90]).

satisfies(Criterion, Example) :-
    must_be(list_or_partial_list, Example),
    (   has_names(Example)
    ->  named_satisfies(Criterion, Example)
    ;   ground(Example)
    ->  ground_satisfies(Criterion, Example)
    ;   must_be(ground, Criterion),
        open_satisfies(Criterion, Example, true)
    ).

named_satisfies(Written, Given) :-
    must_be(ground, Written),
    must_be(list(compound), Given),
    forall(( sub_term(attr(N), Written), integer(N) ),
           refuse(domain_error(positional_example, Given), numbered_test(Written))),
    maplist(implied_attribute(Written), Given, Attributes),
    Schema = schema(Attributes, _),
    open_example(Schema, Given, Example),
    named_condition(Schema, Written, Condition),
    (   ground(Example)
    ->  is_met(Condition, Example)
    ;   open_meets(Example, true, Condition)
    ).

% With no schema to go by, a value shows its type. If it does not, the condition does.
implied_attribute(Condition, Name = Value, attribute(Name, Type)) :-
    (   \+ sub_term(in(_, _), Condition),
        (   ( var(Value) ; Value == '?' )
        ->  compares_numbers(Condition)
        ;   ( number(Value) ; Value = cts(_) )
        )
    ->  Type = continuous
    ;   nonvar(Value),
        orders(Condition, Name)
    ->  ( atom(Value), text_number(date, Value, _) -> Type = date ; Type = continuous )
    ;   Type = string
    ).

orders(Condition, Name) :-
    sub_term(Part, Condition),
    member(Part, [Name < _, Name =< _, Name > _, Name >= _]),
    !.

compares_numbers(Condition) :-
    sub_term(Part, Condition),
    (   number(Part)
    ;   compound(Part),
        compound_name_arity(Part, Name, 2),
        memberchk(Name, [<, =<, >, >=, =:=, =\=, lt, le, gt, ge])
    ),
    !.
