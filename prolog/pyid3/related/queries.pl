:- module(pyid3_queries,
          [ query_steps/3,              % +Schema, +Query, -Steps
            joined_schema/3,            % +Schema, +Steps, -Joined
            as_attributes/4,            % +Schema, +Steps, +Term0, -Term
            as_fields/4,                % +Schema, +Steps, +Term0, -Term
            numbered_fields/4,          % +Schema, +Written, -Steps, -Aggregate
            field_path/2,               % +Aggregate, -Path
            field_attribute/3,          % +Steps, ?Field, ?Attribute
            is_main_again/2,            % +Steps, ?Step
            aggregate_type/3,           % +Schema, +Aggregate, -Type
            aggregate_words/3,          % +Schema, +Aggregate, -Words
            query_words/3               % +Schema, +Query, -Words
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, max_list/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [attribute_number/3, type_kind/2]).
:- use_module(times, [since_operand/4, step_time/2]).

/** <module> What a schema says about a query of related rows

The _steps_ of a query are the attributes that it follows, each being
attribute(Name, rows(Link, Attributes)). In the _joined schema_ the fields of each step come
after the example's own attributes. There a query's conditions are ordinary ones, and are
checked and printed as such.
*/

%!  query_steps(+Schema, +Query, -Steps:list) is semidet.

query_steps(schema(Attributes, _), rows(Links, _), Steps) :-
    foldl(followed, Links, Steps, Attributes, _).

followed(Link, Step, Attributes, Inner) :-
    link_number(Link, N),
    Step = attribute(_, rows(_, Inner)),
    nth1(N, Attributes, Step).

link_number(attr(N), N).
link_number(field(_, M), M).

%!  field_path(+Aggregate, -Path:list(integer)) is nondet.
%
%   Aggregate reads the field at Path, which numbers the links to follow and then the field.

field_path(Aggregate, Path) :-
    Aggregate = aggregate(_, rows(Links, _)),
    sub_term(field(Step, M), Aggregate),
    length(Before, Step),
    append(Before, _, Links),
    maplist(link_number, Before, Numbers),
    append(Numbers, [M], Path).

%!  field_attribute(+Steps:list, ?Field, ?Attribute) is nondet.

field_attribute(Steps, field(Step, M), Attribute) :-
    nth1(Step, Steps, attribute(_, rows(_, Attributes))),
    nth1(M, Attributes, Attribute).

%!  is_main_again(+Steps:list, ?Step:integer) is nondet.
%
%   The query comes back to the example's own table at Step.

is_main_again(Steps, Step) :-
    Steps = [attribute(_, rows(First, _))|_],
    nth1(Step, Steps, attribute(_, rows(Join, _))),
    arg(1, First, Main),
    arg(2, Join, Main).

%!  joined_schema(+Schema, +Steps:list, -Joined) is det.
%
%   The example's own attributes are named with their table, as in `customers.city`. If the
%   query comes back to that table, they are `this row's city`.

joined_schema(Schema, Steps, schema(Attributes, Target)) :-
    Schema = schema(Own, Target),
    Steps = [attribute(_, rows(Link, _))|_],
    arg(1, Link, table(Table, _)),
    ( is_main_again(Steps, _) -> Owner = "this row's " ; atom_concat(Table, '.', Owner) ),
    maplist(qualified(Owner), Own, Qualified),
    findall(Field, query_field(Schema, Steps, _, Field), Fields),
    append(Qualified, Fields, Attributes).

qualified(Owner, attribute(Name, Type), attribute(Qualified, Type)) :-
    format(atom(Qualified), '~w~w', [Owner, Name]).

% With an as-of time, a query may also read the time since any date.
query_field(_, Steps, Field, Attribute) :-
    field_attribute(Steps, Field, Attribute).
query_field(Schema, Steps, Since, attribute(Name, duration)) :-
    field_attribute(Steps, Field, attribute(Date, Type)),
    since_operand(Schema, Field, Type, Since),
    atom_concat('time since ', Date, Name).

%!  as_attributes(+Schema, +Steps:list, +Term0, -Term) is det.
%!  as_fields(+Schema, +Steps:list, +Term0, -Term) is det.
%
%   Term has each field as an attribute of the joined schema, or the other way round.

as_attributes(Schema, Steps, Term0, Term) :-
    places(Schema, Steps, Places),
    mapsubterms(attribute_of(Places), Term0, Term).

as_fields(Schema, Steps, Term0, Term) :-
    places(Schema, Steps, Places),
    mapsubterms(field_of(Places), Term0, Term).

places(Schema, Steps, Places) :-
    Schema = schema(Own, _),
    length(Own, Width),
    findall(Field, query_field(Schema, Steps, Field, _), Fields),
    foldl(placed, Fields, Places, Width, _).

placed(Field, Field-attr(N), Last, N) :-
    N is Last + 1.

attribute_of(Places, Field, Attribute) :-
    memberchk(Field-Attribute, Places).

field_of(Places, Attribute, Field) :-
    memberchk(Field-Attribute, Places).

%!  numbered_fields(+Schema, +Written, -Steps:list, -Aggregate) is semidet.
%
%   Aggregate has numbers where Written may have names, as in field(1, roof).

numbered_fields(Schema, Written, Steps, Aggregate) :-
    Written = aggregate(_, rows([First|Links], _)),
    First = attr(_),
    foldl(follows_the_last, Links, 1, _),
    Schema = schema(Attributes, _),
    foldl(named_step, [First|Links], Steps, Attributes, _),
    forall(sub_term(field(Step, _), Written), ( integer(Step), nth1(Step, Steps, _) )),
    mapsubterms(numbered(Schema, Steps), Written, Aggregate).

follows_the_last(field(Step, _), Step, Next) :-
    Next is Step + 1.

named_step(Link, Step, Attributes, Inner) :-
    link_number(Link, Name),
    attribute_number(schema(Attributes, _), Name, N),
    followed(attr(N), Step, Attributes, Inner).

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
    query_field(Schema, Steps, Field, attribute(_, Type)),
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
    (   Function =.. [Name, since(Time, _)]
    ->  arg(1, Time, Field),
        once(recency(Name, Which)),
        (   Field = field(Step, _),
            is_time(Steps, Field),
            \+ ( nth1(Other, Steps, Attribute), Other =\= Step, is_event(Attribute) )
        ->  path_words(Schema, Query, Step-Which, Rows),
            Words = ["time since "|Rows]
        ;   measure_words(Schema, Query, Field, Measure),
            Words = ["time since ", Which|Measure]
        )
    ;   Function =.. [Name, Field]
    ->  measure_words(Schema, Query, Field, Measure),
        Words = [Name, " "|Measure]
    ;   query_words(Schema, Query, Rows),
        Words = ["count of "|Rows]
    ).

recency(least, "latest ").
recency(greatest, "first ").

is_time(Steps, field(Step, M)) :-
    nth1(Step, Steps, Attribute),
    step_time(Attribute, Name),
    field_attribute(Steps, field(Step, M), attribute(Name, _)).

is_event(Attribute) :-
    Attribute = attribute(_, rows(Link, _)),
    functor(Link, children, _),
    step_time(Attribute, _).

% A field is named with its step, unless that is the last and all before it are owners.
measure_words(Schema, Query, Field, Words) :-
    query_steps(Schema, Query, Steps),
    field_attribute(Steps, Field, attribute(Column, _)),
    query_words(Schema, Query, Rows),
    (   memberchk(" with ", Rows)
    ->  Field = field(Step, _),
        step_name(Steps, Step, Table),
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
      nth1(Step, Steps, Attribute),
      step_name(Steps, Step, Name),
      include(settled_at(Step), Conditions, Settled),
      partition(is_window(Steps), Settled, Windows, Others),
      exclude(only_sees(Steps), Others, Own),
      as_attributes(Schema, Steps, Own, Flat),
      joined_schema(Schema, Steps, Joined),
      Next is Step + 1
    },
    (   { Chosen = Step-Which }
    ->  [Which]
    ;   { Windows == [], Others \== Own, is_event(Attribute) }
    ->  ["earlier "]
    ;   []
    ),
    [Name],
    ( { Flat == [] } -> [] ; [" (", met(Joined, Flat), ")"] ),
    foldl(window_words, Windows),
    (   { \+ nth1(Next, Steps, _) }
    ->  []
    ;   { Start == owned, Settled == Others, Flat == [], Attribute = attribute(_, rows(Link, _)),
          functor(Link, parent, _)
        }
    ->  ( { sub_atom(Name, _, 1, 0, s) } -> ["' "] ; ["'s "] ),
        steps_words(Next, owned, Path)
    ;   [" with "],
        steps_words(Next, joined, Path)
    ).

settled_at(Step, Condition) :-
    findall(Each, sub_term(field(Each, _), Condition), Read),
    max_list([1|Read], Step).

only_sees(Steps, not(missing(since(Time, _)))) :-
    arg(1, Time, Field),
    is_time(Steps, Field).

is_window(Steps, le(since(Time, _), cts(_))) :-
    arg(1, Time, Field),
    is_time(Steps, Field),
    Field = field(Step, _),
    once(( nth1(Down, Steps, attribute(_, rows(Link, _))), functor(Link, children, _) )),
    Down =< Step.

window_words(le(_, cts(Seconds))) -->
    { number_text(duration, Seconds, Text) },
    [" in the last ", Text].
