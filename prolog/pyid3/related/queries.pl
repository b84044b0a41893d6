:- module(pyid3_queries,
          [ query_steps/3,              % +Schema, +Query, -Steps
            joined_schema/3,            % +Schema, +Steps, -Joined
            as_attributes/4,            % +Schema, +Steps, +Term0, -Term
            as_fields/4,                % +Schema, +Steps, +Term0, -Term
            numbered_fields/4,          % +Schema, +Written, -Steps, -Aggregate
            field_path/2,               % +Aggregate, -Path
            field_attribute/3,          % +Steps, ?Field, ?Attribute
            aggregate_type/3,           % +Schema, +Aggregate, -Type
            aggregate_words/3,          % +Schema, +Aggregate, -Words
            query_words/3               % +Schema, +Query, -Words
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [append/2, append/3, max_list/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/schema', [attribute_number/3]).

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

%!  joined_schema(+Schema, +Steps:list, -Joined) is det.
%
%   The example's own attributes are named with their table, as in `customers.city`.

joined_schema(schema(Own, Target), Steps, schema(Attributes, Target)) :-
    Steps = [attribute(_, rows(Link, _))|_],
    arg(1, Link, table(Table, _)),
    maplist(qualified(Table), Own, Qualified),
    findall(Field, field_attribute(Steps, _, Field), Fields),
    append([Qualified, Fields], Attributes).

qualified(Table, attribute(Name, Type), attribute(Qualified, Type)) :-
    format(atom(Qualified), '~w.~w', [Table, Name]).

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

places(schema(Own, _), Steps, Places) :-
    length(Own, Width),
    findall(Field, field_attribute(Steps, Field, _), Fields),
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
    Function =.. [Name, field(Step, M)],
    query_steps(Schema, Query, Steps),
    field_attribute(Steps, field(Step, M), attribute(_, Type)),
    (   memberchk(Name, [sum, mean])
    ->  memberchk(Type, [continuous, duration])
    ;   memberchk(Name, [least, greatest]),
        memberchk(Type, [continuous, duration, date, datetime, time])
    ).

%!  aggregate_words(+Schema, +Aggregate, -Words:list) is semidet.
%!  query_words(+Schema, +Query, -Words:list) is semidet.
%
%   Words are strings, names and met(JoinedSchema, Conditions). They read as in
%   "mean amount of orders (channel = web) with product (kind = toy)".

aggregate_words(Schema, aggregate(Function, Query), Words) :-
    query_words(Schema, Query, Rows),
    (   Function =.. [Name, Field]
    ->  query_steps(Schema, Query, Steps),
        field_attribute(Steps, Field, attribute(Column, _)),
        (   Steps = [_]
        ->  Words = [Name, " ", Column, " of "|Rows]
        ;   Field = field(Step, _),
            nth1(Step, Steps, attribute(Table, _)),
            Words = [Name, " ", Table, ".", Column, " of "|Rows]
        )
    ;   Words = ["count of "|Rows]
    ).

query_words(Schema, Query, Words) :-
    query_steps(Schema, Query, Steps),
    joined_schema(Schema, Steps, Joined),
    Query = rows(_, Conditions),
    findall(Part, ( nth1(Step, Steps, attribute(Name, _)),
                    include(settled_at(Step), Conditions, Own),
                    as_attributes(Schema, Steps, Own, Flat),
                    (   Flat == []
                    ->  Part = [" with ", Name]
                    ;   Part = [" with ", Name, " (", met(Joined, Flat), ")"]
                    )
                  ),
            Parts),
    append(Parts, [_|Words]).

settled_at(Step, Condition) :-
    findall(Each, sub_term(field(Each, _), Condition), Read),
    max_list([1|Read], Step).
