:- module(pyid3_encode,
          [ encode/2                    % +Data, -Encoded
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2, type_error/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../bitset', [positions_bits/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [example_parts/4, type_kind/2, type_values/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../weights', [sum_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> Encoding a table as small integers

The result is described in `table.pl`. Python builds the same term with NumPy.
*/

%!  encode(+Data, -Encoded) is det.
%
%   @error pyid3(_) if an example does not fit the schema.

encode(Data, encoded(Schema, Columns, Sizes, Weights, Unlabelled, codes(Rows))) :-
    must_be(ground, Data),
    (   Data = data(Schema, Examples),
        Schema = schema(Attributes, Target)
    ->  true
    ;   type_error(table, Data)
    ),
    length(Attributes, Width),
    length(Examples, Height),
    Cells is Width * Height,
    within_limit(cells, Cells),
    maplist(example_case(Width), Examples, Cases0),
    exclude(weightless, Cases0, Cases1),
    maplist(arg(2), Cases1, Labels),
    column_codes(Target, Labels, _, Classes),
    pairs_keys_values(Keyed, Classes, Cases1),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Cases),
    maplist(arg(1), Cases, ValueLists),
    partition(unlabelled, Sorted, Without, With),
    length(Without, Skipped),
    columns(Attributes, ValueLists, Skipped, Columns, CodeColumns),
    rows(With, CodeColumns, Rows),
    class_sizes(Target, With, Sizes),
    case_weights(With, Weights),
    findall(Weight, member(_-case(_, _, Weight), Without), Lost),
    sum_list(Lost, Unlabelled).

example_case(Width, Example, case(Values, Class, Weight)) :-
    (   example_parts(Example, Values, Class, Weight),
        is_list(Values),
        length(Values, Width),
        number(Weight),
        Weight >= 0
    ->  true
    ;   refuse(bad_example(Example, Width))
    ).

weightless(case(_, _, Weight)) :-
    Weight =:= 0.

unlabelled(0-_).

% Rows without a class come first. They supply values, and are then left out.
columns([], _, _, [], []).
columns([Attribute|Attributes], ValueLists, Skipped, [column(Values, Planes)|Columns],
        [Codes|CodeColumns]) :-
    heads_and_tails(ValueLists, Cells, Rests),
    column_codes(Attribute, Cells, Values, AllCodes),
    drop(Skipped, AllCodes, Codes),
    planes(Attribute, Values, Codes, Planes),
    columns(Attributes, Rests, Skipped, Columns, CodeColumns).

heads_and_tails([], [], []).
heads_and_tails([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :-
    heads_and_tails(Lists, Heads, Tails).

drop(Count, List, Rest) :-
    length(Front, Count),
    append(Front, Rest, List).

% Sorting the cells, each with a slot for its code, brings equal values together.
column_codes(attribute(Name, Type), Cells, Values, Codes) :-
    (   type_kind(Type, Kind)
    ->  true
    ;   refuse(bad_type(Name, Type))
    ),
    slots(Cells, Kind, Name-Type, Slots, Codes),
    keysort(Slots, Sorted),
    (   type_values(Type, Declared)
    ->  Values = [],
        findall(Value-Code, nth1(Code, Declared, Value), Pairs),
        keysort(Pairs, Known),
        declared_codes(Sorted, Known, Name-Type)
    ;   ranks(Sorted, '?', 0, Values)
    ).

slots([], _, _, [], []).
slots([Cell|Cells], Kind, Name-Type, Slots, [Code|Codes]) :-
    (   Cell == '?'
    ->  Code = 0,
        Slots = Rest
    ;   Kind \== numeric
    ->  Slots = [Cell-Code|Rest]
    ;   Cell = cts(Number),
        number(Number),
        Number =:= Number               % which NaN is not
    ->  tidy_number(Number, Tidy),
        Slots = [Tidy-Code|Rest]
    ;   refuse(wrong_value(Cell, Name, Type))
    ),
    slots(Cells, Kind, Name-Type, Rest, Codes).

ranks([], _, _, []).
ranks([Value-Code|Slots], Previous, Rank, Values) :-
    (   Value == Previous
    ->  Code = Rank,
        ranks(Slots, Previous, Rank, Values)
    ;   Code is Rank + 1,
        Values = [Value|Rest],
        ranks(Slots, Value, Code, Rest)
    ).

declared_codes([], _, _).
declared_codes([Value-Code|Slots], Known, Name-Type) :-
    (   Known = [Value-Found|_]
    ->  Code = Found,
        declared_codes(Slots, Known, Name-Type)
    ;   Known = [_|Later]
    ->  declared_codes([Value-Code|Slots], Later, Name-Type)
    ;   refuse(wrong_value(Value, Name, Type))
    ).

planes(attribute(_, Type), Values, Codes, Planes) :-
    (   type_values(Type, Declared)
    ->  length(Declared, Count)
    ;   length(Values, Count)
    ),
    length(Codes, Height),
    (   Count =< max(64, min(1023, Height // 8))
    ->  findall(Plane, ( Count > 0, Top is msb(Count), between(0, Top, Bit),
                         positions_with(Codes, Bit, 0, Positions),
                         positions_bits(Positions, Plane)
                       ),
                Planes)
    ;   Planes = none
    ).

positions_with([], _, _, []).
positions_with([Code|Codes], Bit, Position, Positions) :-
    (   Code >> Bit /\ 1 =:= 1
    ->  Positions = [Position|Rest]
    ;   Positions = Rest
    ),
    Next is Position + 1,
    positions_with(Codes, Bit, Next, Rest).

rows([], _, []).
rows([_|Cases], Columns, [Row|Rows]) :-
    heads_and_tails(Columns, Codes, Rests),
    compound_name_arguments(Row, codes, Codes),
    rows(Cases, Rests, Rows).

class_sizes(attribute(_, Type), Keyed, Sizes) :-
    findall(Class-1, member(Class-_, Keyed), Ones),
    sum_by_key(Ones, Counts),
    type_values(Type, Classes),
    findall(Size, ( nth1(Class, Classes, _),
                    ( memberchk(Class-Size, Counts) -> true ; Size = 0 )
                  ),
            Sizes).

case_weights(Keyed, Weights) :-
    findall(Weight, member(_-case(_, _, Weight), Keyed), Given),
    (   maplist(=:=(1), Given)
    ->  Weights = none
    ;   Weights = Given
    ).
