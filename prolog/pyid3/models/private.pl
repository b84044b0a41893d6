:- module(pyid3_private,
          [ without_private_values/2,   % +Model0, -Model
            with_lone_values/3,         % +Data, +Model0, -Model
            with_table_values/3         % +Data, +Model0, -Model
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [ append/2, append/3, clumped/2, member/2, nth1/3, selectchk/4,
                                subset/2 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [select_option/4]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_subtract/3]).
:- use_module('../data/cells', [cell_category/3, usual_unknown/1]).
:- use_module('../data/schema', [example_parts/4, model_tree/3, schema_of/2]).
:- use_module('../messages', [require/2]).
:- use_module(kinds, [body_paths/2, model_says/2]).

/** <module> What a saved model does not tell of its training rows

A model file is handed to people who may not see the data. So it lists no values of a column that
it never tests. Of the others it leaves out each _lone_ value, which only one row had, unless a
test names it. Neither changes any answer. The values of an ordered column are its type, and stay.

A column is given by its Path, which numbers an attribute and then any fields of related rows.
Until it is saved, a model has the option lone([Path-Values, ...]).
*/

%!  without_private_values(+Model0, -Model) is det.

without_private_values(model(schema(Attributes0, Target), Options0, Body0),
                       model(schema(Attributes, Target), Options, Body)) :-
    select_option(lone(Lone), Options0, Options, []),
    body_paths(Body0, Paths),
    (   model_says(Body0, root(seen(Facts0, Node), seen(Facts, Node), Body1)),
        selectchk(ranges(Ranges0), Facts0, ranges(Ranges), Facts)
    ->  findall(N-Range, ( member(N-Range, Ranges0), memberchk([N], Paths) ), Ranges),
        Body = Body1
    ;   Body = Body0
    ),
    named_values(Body, Named),
    foldl(public_attribute(Paths-Lone-Named, []), Attributes0, Attributes, 1, _).

public_attribute(Context, Above, attribute(Name, Type0), attribute(Name, Type), N, Next) :-
    Next is N + 1,
    append(Above, [N], Path),
    Context = Paths-Lone-Named,
    (   Type0 = rows(Link, Fields0)
    ->  foldl(public_attribute(Context, Path), Fields0, Fields, 1, _),
        Type = rows(Link, Fields)
    ;   \+ unordered_values(Type0, _)
    ->  Type = Type0
    ;   \+ memberchk(Path, Paths)
    ->  Type = discrete([])
    ;   Type0 = discrete(Values0),
        memberchk(Path-Rare, Lone)
    ->  sort(Rare, Sorted),
        ord_subtract(Sorted, Named, Unnamed),
        exclude(among(Unnamed), Values0, Common),
        include(is_needed(Common, Unnamed), Values0, Values),
        Type = discrete(Values)
    ;   Type = Type0
    ).

unordered_values(discrete(Values), Values).
unordered_values(binary(Values), Values).

among(Set, Value) :-
    ord_memberchk(Value, Set).

% Left out, a value such as 'NA' or 'TRUE' might be read as something else.
is_needed(Common, Unnamed, Value) :-
    (   ( \+ among(Unnamed, Value) ; usual_unknown(Value) )
    ->  true
    ;   cell_category(Common, Value, Read),
        Read \== Value
    ).

named_values(Body, Named) :-
    findall(Value, (   (   model_says(Body, test(Part))
                       ;   model_says(Body, node(seen(Facts, _))),
                           member(Part, [if_unknown(_), surrogates(_)]),
                           memberchk(Part, Facts)
                       ),
                       sub_term(Value, Part),
                       atomic(Value)
                   ),
            Values),
    sort(Values, Named).

%!  with_lone_values(+Data, +Model0, -Model) is det.
%
%   Model knows the lone values of the table Data, if it has any to keep back.

with_lone_values(data(schema(Attributes, _), Examples), model(Schema, Options0, Body),
                 model(Schema, Options, Body)) :-
    body_paths(Body, Paths),
    named_values(Body, Named),
    findall(Path-Lone,
            ( member(Path, Paths), lone_values(Path, Attributes, Examples, Named, Lone) ),
            Pairs),
    select_option(lone(_), Options0, Others, _),
    (   Pairs == []
    ->  Options = Others
    ;   Options = [lone(Pairs)|Others]
    ).

lone_values(Path, Attributes, Examples, Named, [First|Others]) :-
    foldl(field_type, Path, rows(_, Attributes), discrete(Values)),
    \+ maplist(among(Named), Values),
    append(Links, [N], Path),
    findall(Row, ( member(Example, Examples), example_parts(Example, Row, _, _) ), Main),
    foldl(related_rows, Links, Main, Rows),
    maplist(nth1(N), Rows, All),
    msort(All, Sorted),
    clumped(Sorted, Counts),
    findall(Value, ( member(Value-1, Counts), \+ among(Named, Value) ), [First|Others]).

field_type(N, rows(_, Fields), Type) :-
    nth1(N, Fields, attribute(_, Type)).

% A parent is one row, however many examples share it.
related_rows(N, Rows0, Rows) :-
    maplist(nth1(N), Rows0, Lists),
    include(is_list, Lists, Known),
    sort(Known, Distinct),
    append(Distinct, Rows).

%!  with_table_values(+Data, +Model0, -Model) is det.
%
%   Model lists the values of the table Data, so that it can go on learning from it.
%
%   @error pyid3(other_table) unless Data has the columns of Model0, and all their values.

with_table_values(Data, Model0, model(schema(Attributes, Target), Options, Body)) :-
    model_tree(Model0, schema(Own, Target), Body),
    Model0 = model(_, Options, _),
    schema_of(Data, schema(Attributes, _)),
    require(maplist(covered, Own, Attributes), other_table).

covered(attribute(Name, Own), attribute(Name, Type)) :-
    (   Own == Type
    ->  true
    ;   Own = rows(Link, OwnFields)
    ->  Type = rows(Link, Fields),
        maplist(covered, OwnFields, Fields)
    ;   maplist(unordered_values, [Own, Type], [Few, All]),
        subset(Few, All)
    ).
