:- module(pyid3_rating,
          [ rated/5,                    % +Node, +Route, +Chosen, +Query, -Rated
            rated_with/6,               % +Node, +Route, +Chosen, +Index, +Query, -Rated
            chosen_value/4,             % +Route, +Function, +Chosen, -Number
            query_bits/4,               % +Node, +Route, +Query, -Bits
            best_cut/4                  % +Runs, +Charge, -Cut, -Gain
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [append/3, clumped/2, member/2, nth1/3]).
:- use_module('../target/weights', [subtract_weights/3, sum_by_key/2, total_weight/2]).
:- use_module(masks, [masked_value/4]).
:- set_prolog_flag(optimise, true).

/** <module> How well a query parts the classes, and what it cost to choose

A _node_ is a dict of the `cases`, their class `weights`, the `routes`, and the `charge` for
each bit of choice. A _query_ is query(RouteNumber, Function, Conditions, ConditionBits).
It is rated as rated(Gain, cut(Number, Fall), Signature, Query), where Fall is in bits over all
the cases, and Gain is what the charge leaves of that. Queries that give the cases the same
values have the same Signature.
*/

%!  rated(+Node, +Route, +Chosen:list, +Query, -Rated) is semidet.
%!  rated_with(+Node, +Route, +Chosen:list, +Index:integer, +Query, -Rated) is semidet.
%
%   Chosen has the rows that meet the conditions of Query. For rated_with/6 they have yet to meet
%   one of them, which the route offers at Index; an Index of 0 stands for no such condition.
%   Both fail if Query gives every case the same value.

rated(Node, Route, Chosen, Query, Rated) :-
    rated_with(Node, Route, Chosen, 0, Query, Rated).

rated_with(Node, Route, Chosen, Index, Query, Rated) :-
    Query = query(_, Function, _, _),
    reader(Route, Function, Reader),
    values(Chosen, Index, Reader, Pairs),
    variant_hash(Pairs, Signature),
    msort(Pairs, Sorted),
    clumped(Sorted, Found),
    with_zeros(Node, Function, Found, Runs, Lacking),
    get_dict(charge, Node, Charge),
    query_bits(Node, Route, Query, Bits),
    findall(rated(Gain, Cut, Signature, Query),
            ( way_to_cut(Route, Function, Runs, Lacking, Charge, Cut, CutGain),
              Gain is CutGain - Charge * Bits
            ),
            Ways),
    sort(1, @>=, Ways, [Rated|_]).

% To ask only whether there are rows needs no threshold, and is the likelier question.
way_to_cut(_, count, Runs, Lacking, _, Cut, Gain) :-
    findall(Class-Count, ( member((Number-Class)-Count, Runs), Number > 0 ), Pairs),
    sum_by_key(Pairs, Having),
    findall((Number-Class)-Count, ( member(Number-Side, [0-Lacking, 1-Having]),
                                    member(Class-Count, Side)
                                  ),
            Two),
    best_cut(Two, 0, Cut, Gain).
way_to_cut(Route, _, Runs, _, Charge, Cut, Gain) :-
    get_dict(many, Route, true),
    best_cut(Runs, Charge, Cut, CutGain),
    Gain is CutGain - Charge.

reader(Route, Function, Reader) :-
    (   Function =.. [Name, Field]
    ->  get_dict(columns, Route, Columns),
        once(nth1(Column, Columns, Field-_)),
        Reader = column(Name, Column)
    ;   Reader = count
    ).

values([], _, _, []).
values([chosen(Mask0, Class, view(_, Groups, Masks))|Chosen], Index, Reader, Pairs) :-
    (   (   Index =:= 0
        ->  Mask = Mask0
        ;   arg(Index, Masks, Meeting),
            Mask is Mask0 /\ Meeting,
            Mask =\= 0
        ),
        read_value(Reader, Groups, Mask, Number)
    ->  Pairs = [Number-Class|Rest]
    ;   Pairs = Rest
    ),
    values(Chosen, Index, Reader, Rest).

read_value(count, _, Mask, Count) :-
    Count is popcount(Mask).
read_value(column(Name, Column), All, Mask, Number) :-
    arg(Column, All, Groups),
    masked_value(Name, Groups, Mask, Number).

% Lacking has the class weights of the cases with no such rows, whose count and sum are 0.
with_zeros(Node, Function, Found, Runs, Lacking) :-
    (   memberchk(Function, [count, sum(_)])
    ->  findall(Class-Count, member((_-Class)-Count, Found), Pairs),
        sum_by_key(Pairs, Having),
        get_dict(weights, Node, Weights),
        subtract_weights(Weights, Having, Lacking),
        findall((0-Class)-Count, member(Class-Count, Lacking), Zeros),
        append(Zeros, Found, Unsorted),
        keysort(Unsorted, Runs)
    ;   Runs-Lacking = Found-[]
    ).

%!  chosen_value(+Route, +Function, +Chosen:list, -Number) is semidet.
%
%   Number is Function of one case, whose rows are Chosen, or who has none.

chosen_value(Route, Function, Chosen, Number) :-
    reader(Route, Function, Reader),
    (   values(Chosen, 0, Reader, [Found-_])
    ->  Number = Found
    ;   memberchk(Function, [count, sum(_)]),
        Number = 0
    ).

%!  query_bits(+Node, +Route, +Query, -Bits:float) is det.
%
%   Bits is what it takes to name the route, the measure and the conditions of Query.
%   The order of the conditions does not matter, so the bits for that are taken off.

query_bits(Node, Route, query(_, Function, Conditions, ConditionBits), Bits) :-
    get_dict(routes, Node, Routes),
    get_dict(measures, Route, Measures),
    (   Function == count
    ->  Functions = 1
    ;   length(Measures, Functions)
    ),
    length(Routes, Ways),
    length(Conditions, Count),
    Bits is ConditionBits + (log(Ways * Functions) - lgamma(Count + 1)) / log(2).

/* The best place to cut some numbers in two */

%!  best_cut(+Runs:list(pair), +Charge:number, -Cut, -Gain:float) is semidet.
%
%   Runs has (Number-Class)-Count by rising Number. Cut is cut(Number, Fall): putting those up
%   to Number on one side saves Fall bits of entropy. Gain is what is left after paying Charge
%   for each bit that it took to choose the cut. It fails if all the numbers are the same.

best_cut(Runs, Charge, cut(Number, Fall), Gain) :-
    class_pairs(Runs, Pairs),
    sum_by_key(Pairs, Weights),
    total_weight(Weights, Total),
    foldl(first_side, Weights, Sides, 0, Parts),
    scan(Runs, Sides, 0, Total, Parts, best(0, 1.0e300, _), best(Cuts, Least, Number)),
    Cuts > 0,
    Fall is (Total * log(Total) - Parts - Least) / log(2),
    Gain is Fall - Charge * log(Cuts) / log(2).

class_pairs([], []).
class_pairs([(_-Class)-Count|Runs], [Class-Count|Pairs]) :-
    class_pairs(Runs, Pairs).

% A class has side(Class, Below, Above, Part), where Part sums n log n of the two counts.
first_side(Class-Count, side(Class, 0, Count, Part), Parts0, Parts) :-
    Part is Count * log(Count),
    Parts is Parts0 + Part.

scan([(Number-Class)-Count|Runs], Sides0, Below0, Above0, Parts0, Best0, Best) :-
    (   Runs = [(Next-_)-_|_]
    ->  moved(Sides0, Class, Count, Sides, Change),
        Below is Below0 + Count,
        Above is Above0 - Count,
        Parts is Parts0 + Change,
        (   Next > Number
        ->  Impurity is Below * log(Below) + Above * log(Above) - Parts,
            better(Best0, Impurity, Number, Best1)
        ;   Best1 = Best0
        ),
        scan(Runs, Sides, Below, Above, Parts, Best1, Best)
    ;   Best = Best0
    ).

moved([Side|Sides0], Class, Count, [New|Sides], Change) :-
    (   Side = side(Class, Below0, Above0, Part0)
    ->  Below is Below0 + Count,
        Above is Above0 - Count,
        Part is Below * log(Below) + Above * log(max(1, Above)),
        Change is Part - Part0,
        New = side(Class, Below, Above, Part),
        Sides = Sides0
    ;   New = Side,
        moved(Sides0, Class, Count, Sides, Change)
    ).

better(best(Cuts0, Least, Where), Impurity, Number, Best) :-
    Cuts is Cuts0 + 1,
    (   Impurity < Least - 1.0e-9
    ->  Best = best(Cuts, Impurity, Number)
    ;   Best = best(Cuts, Least, Where)
    ).
