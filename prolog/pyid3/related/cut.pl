:- module(pyid3_cut,
          [ best_cut/4                  % +Runs, +Charge, -Cut, -Gain
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module('../weights', [sum_by_key/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> The best place to cut some numbers in two */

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
