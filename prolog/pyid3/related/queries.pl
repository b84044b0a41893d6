:- module(pyid3_queries,
          [ query_steps/3,              % +Schema, +Query, -Steps
            step_way/3,                 % +Steps, ?Step, ?Way
            field_attribute/3,          % +Steps, ?Field, ?Attribute
            field_path/2,               % +Aggregate, -Path
            is_main_again/2,            % +Steps, ?Step
            aggregate_type/3,           % +Schema, +Aggregate, -Type
            aggregate_words/3,          % +Schema, +Aggregate, -Words
            query_words/3,              % +Schema, +Query, -Words
            schema_as_of/2,             % +Schema, -AsOf
            since_operand/4,            % +Schema, +Operand, +Type, -Since
            step_time/2,                % +Step, -Name
            checked_aggregate/4         % :Check, +Schema, +Written, -Aggregate
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, max_list/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, type_kind/2]).

/** <module> What a schema says about a query of related rows

The _steps_ of a query are the attributes that it follows, each being
attribute(Name, rows(Link, Attributes)). In the _joined schema_ the fields of each step come
after the example's own attributes. There a query's conditions are ordinary ones, and are
checked and printed as such.

With an as-of time, each Link has a fourth argument. That lists as_of(Name), for the example's
attribute, and time(Name) if the rows are dated, for the field that dates them. That field is a
date, or else the parent whose date they share, as a line of an order does.
*/

:- meta_predicate checked_aggregate(3, +, +, -).

%!  query_steps(+Schema, +Query, -Steps:list) is semidet.
%
%   The links of Query may have names in place of numbers.

query_steps(schema(Attributes, _), rows(Links, _), Steps) :-
    foldl(followed, Links, Steps, Attributes, _).

followed(Link, Step, Attributes, Inner) :-
    link_attribute(Link, Given),
    attribute_number(schema(Attributes, _), Given, N),
    Step = attribute(_, rows(_, Inner)),
    nth1(N, Attributes, Step).

link_attribute(attr(N), N).
link_attribute(field(_, M), M).

%!  step_way(+Steps:list, ?Step:integer, ?Way) is nondet.
%!  field_attribute(+Steps:list, ?Field, ?Attribute) is nondet.
%
%   Way is `children` or `parent`.

step_way(Steps, Step, Way) :-
    nth1(Step, Steps, attribute(_, rows(Link, _))),
    functor(Link, Way, _).

field_attribute(Steps, field(Step, M), Attribute) :-
    nth1(Step, Steps, attribute(_, rows(_, Attributes))),
    nth1(M, Attributes, Attribute).

%!  field_path(+Aggregate, -Path:list(integer)) is nondet.
%
%   Aggregate reads the field at Path, which numbers the links to follow and then the field.

field_path(Aggregate, Path) :-
    Aggregate = aggregate(_, rows(Links, _)),
    sub_term(field(Step, M), Aggregate),
    length(Before, Step),
    append(Before, _, Links),
    maplist(link_attribute, Before, Numbers),
    append(Numbers, [M], Path).

%!  is_main_again(+Steps:list, ?Step:integer) is nondet.
%
%   The query comes back to the example's own table at Step.

is_main_again(Steps, Step) :-
    Steps = [attribute(_, rows(First, _))|_],
    nth1(Step, Steps, attribute(_, rows(Join, _))),
    arg(1, First, Main),
    arg(2, Join, Main).

%!  schema_as_of(+Schema, -AsOf) is semidet.
%
%   AsOf is the Time of each example, such as date(attr(2)).

schema_as_of(Schema, AsOf) :-
    once(( schema_attribute(Schema, _, _, rows(Link, _)),
           arg(4, Link, Roles),
           memberchk(as_of(Name), Roles),
           schema_attribute(Schema, N, Name, Type),
           time_of(Type, attr(N), AsOf)
         )).

time_of(date, Operand, date(Operand)).
time_of(datetime, Operand, datetime(Operand)).

%!  since_operand(+Schema, +Operand, +Type, -Since) is semidet.
%
%   Schema has an as-of time, Operand is a date of Type, and Since is how a tree may read it.

since_operand(Schema, Operand, Type, since(Time, AsOf)) :-
    time_of(Type, Operand, Time),
    schema_as_of(Schema, AsOf).

%!  step_time(+Step, -Name:atom) is semidet.
%
%   The rows of the attribute Step are dated by their field Name.

step_time(attribute(_, rows(Link, _)), Name) :-
    arg(4, Link, Roles),
    memberchk(time(Name), Roles).

% The attributes of the Joined schema stand for these Operands.
joined_schema(Schema, Steps, schema(Attributes, _), Operands) :-
    findall(Operand-Attribute, joined_attribute(Schema, Steps, Operand, Attribute), Pairs),
    pairs_keys_values(Pairs, Operands, Attributes).

attribute_of(Operands, Operand, attr(N)) :-
    nth1(N, Operands, Operand).

operand_of(Operands, attr(N), Operand) :-
    nth1(N, Operands, Operand).

% The example's own attributes are named with their table, as in `customers.city`. If the query
% comes back to that table, they are `this row's city`. With an as-of time, a query may also read
% the time since any date.
joined_attribute(Schema, Steps, attr(N), attribute(Qualified, Type)) :-
    Steps = [attribute(_, rows(Link, _))|_],
    arg(1, Link, table(Table, _)),
    ( is_main_again(Steps, _) -> Owner = "this row's " ; atom_concat(Table, '.', Owner) ),
    schema_attribute(Schema, N, Name, Type),
    format(atom(Qualified), '~w~w', [Owner, Name]).
joined_attribute(_, Steps, Field, Attribute) :-
    field_attribute(Steps, Field, Attribute).
joined_attribute(Schema, Steps, Since, attribute(Name, duration)) :-
    field_attribute(Steps, Field, attribute(Date, Type)),
    since_operand(Schema, Field, Type, Since),
    atom_concat('time since ', Date, Name).

%!  checked_aggregate(:Check, +Schema, +Written, -Aggregate) is semidet.
%
%   Aggregate has numbers where Written may have names, as in field(1, roof). Each of its conditions
%   comes from call(Check, JoinedSchema, Given, Checked).

checked_aggregate(Check, Schema, Written, aggregate(Function, rows(Links, Conditions))) :-
    Written = aggregate(_, Query),
    Query = rows([attr(_)|Later], _),
    foldl(follows_the_last, Later, 1, _),
    query_steps(Schema, Query, Steps),
    forall(sub_term(field(Step, _), Written), ( integer(Step), nth1(Step, Steps, _) )),
    mapsubterms(numbered(Schema, Steps), Written, aggregate(Function, rows(Links, Numbered))),
    joined_schema(Schema, Steps, Joined, Operands),
    mapsubterms(attribute_of(Operands), Numbered, Flat),
    maplist(call(Check, Joined), Flat, Sound),
    mapsubterms(operand_of(Operands), Sound, Conditions).

follows_the_last(field(Step, _), Step, Next) :-
    Next is Step + 1.

numbered(Schema, _, attr(Name), attr(N)) :-
    attribute_number(Schema, Name, N).
numbered(_, Steps, field(Step, Name), field(Step, M)) :-
    nth1(Step, Steps, attribute(_, rows(_, Attributes))),
    attribute_number(schema(Attributes, _), Name, M).

%!  aggregate_type(+Schema, +Aggregate, -Type) is semidet.
%
%   Numbers and durations can be added. Dates and times also have a least and a greatest.

aggregate_type(_, aggregate(count, _), continuous).
aggregate_type(Schema, aggregate(Function, Query), Type) :-
    Function =.. [Name, Field],
    query_steps(Schema, Query, Steps),
    Field \= attr(_),
    joined_attribute(Schema, Steps, Field, attribute(_, Type)),
    (   memberchk(Name, [sum, mean])
    ->  Field = field(_, _),
        memberchk(Type, [continuous, duration])
    ;   memberchk(Name, [least, greatest]),
        type_kind(Type, numeric)
    ).

%!  aggregate_words(+Schema, +Aggregate, -Words:list) is semidet.
%!  query_words(+Schema, +Query, -Words:list) is semidet.
%
%   Words are strings, names and met(JoinedSchema, Conditions). They read as in
%   "mean amount of orders (channel = web) in the last 30 days with product (kind = toy)".

aggregate_words(Schema, aggregate(Function, Query), Words) :-
    query_steps(Schema, Query, Steps),
    query_words(Schema, Query, Rows),
    (   Function =.. [Name, since(Time, _)]
    ->  once(recency(Name, Which)),
        (   is_time(Steps, Time, Step),
            forall(is_event(Steps, Event), Event =:= Step)
        ->  path_words(Schema, Query, Step-Which, Rest),
            Words = ["time since "|Rest]
        ;   arg(1, Time, Field),
            field_words(Steps, Field, Rows, Rest),
            Words = ["time since ", Which|Rest]
        )
    ;   Function =.. [Name, Field]
    ->  field_words(Steps, Field, Rows, Rest),
        Words = [Name, " "|Rest]
    ;   Words = ["count of "|Rows]
    ).

recency(least, "latest ").
recency(greatest, "first ").

% Time dates the rows of Step.
is_time(Steps, Time, Step) :-
    arg(1, Time, field(Step, M)),
    nth1(Step, Steps, Attribute),
    step_time(Attribute, Name),
    field_attribute(Steps, field(Step, M), attribute(Name, _)).

is_event(Steps, Step) :-
    step_way(Steps, Step, children),
    nth1(Step, Steps, Attribute),
    step_time(Attribute, _).

% A field is named with its step, unless that is the last and all before it are owners.
field_words(Steps, field(Step, M), Rows, Words) :-
    field_attribute(Steps, field(Step, M), attribute(Column, _)),
    (   memberchk(" with ", Rows)
    ->  step_name(Steps, Step, Table),
        Words = [Table, ".", Column, " of "|Rows]
    ;   Words = [Column, " of "|Rows]
    ).

% A name that an earlier step has too is numbered.
step_name(Steps, Step, Name) :-
    nth1(Step, Steps, attribute(Plain, _)),
    aggregate_all(count, ( nth1(Each, Steps, attribute(Plain, _)), Each =< Step ), Nth),
    ( Nth =:= 1 -> Name = Plain ; format(atom(Name), '~w#~d', [Plain, Nth]) ).

query_words(Schema, Query, Words) :-
    path_words(Schema, Query, 0-"", Words).

% The step numbered Chosen has the word Which before it.
path_words(Schema, Query, Chosen, Words) :-
    query_steps(Schema, Query, Steps),
    Query = rows(_, Conditions),
    phrase(steps_words(1, owned, path(Schema, Steps, Conditions, Chosen)), Words).

% The parents that a query starts with, and asks nothing of, are owners, as in "customer's orders".
steps_words(Step, Start, Path) -->
    { Path = path(Schema, Steps, Conditions, Chosen),
      step_name(Steps, Step, Name),
      include(settled_at(Step), Conditions, Settled),
      partition(is_window(Steps), Settled, Windows, Others),
      exclude(only_sees(Steps), Others, Own),
      joined_schema(Schema, Steps, Joined, Operands),
      mapsubterms(attribute_of(Operands), Own, Flat),
      Next is Step + 1
    },
    (   { Chosen = Step-Which }
    ->  [Which]
    ;   { Windows == [], Others \== Own, is_event(Steps, Step) }
    ->  ["earlier "]
    ;   []
    ),
    [Name],
    ( { Own == [] } -> [] ; [" (", met(Joined, Flat), ")"] ),
    foldl(window_words, Windows),
    (   { length(Steps, Step) }
    ->  []
    ;   { Start == owned, Windows == [], Own == [], step_way(Steps, Step, parent) }
    ->  ( { sub_atom(Name, _, 1, 0, s) } -> ["' "] ; ["'s "] ),
        steps_words(Next, owned, Path)
    ;   [" with "],
        steps_words(Next, joined, Path)
    ).

settled_at(Step, Condition) :-
    findall(Each, sub_term(field(Each, _), Condition), Read),
    max_list([1|Read], Step).

only_sees(Steps, not(missing(since(Time, _)))) :-
    is_time(Steps, Time, _).

is_window(Steps, le(since(Time, _), cts(_))) :-
    is_time(Steps, Time, Step),
    once(step_way(Steps, Down, children)),
    Down =< Step.

window_words(le(_, cts(Seconds))) -->
    { window_text(Seconds, Text) },
    [" in the last ", Text].

window_text(Seconds, Text) :-
    (   memberchk(Seconds-Text, [3600-"hour", 86400-"day"])
    ->  true
    ;   between(2, 23, Hours),
        Seconds =:= Hours * 3600
    ->  format(string(Text), '~d hours', [Hours])
    ;   number_text(duration, Seconds, Text)
    ).
