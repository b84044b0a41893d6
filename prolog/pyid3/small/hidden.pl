:- module(pyid3_hidden,
          [ hidden_splits/4             % +Board, +Ranked, +Budget, -Splits
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../impurity', [impurity/3]).
:- use_module(board, [class_counts/3]).
:- use_module(splits, [parted/4, ranked_splits/4]).
:- set_prolog_flag(optimise, true).

/** <module> Tests that tell nothing alone, and much together

In a parity problem no test has any gain, so looking ahead from the likelier ones would
find it only by luck. Where no test stands out, sets of two to four are tried together.
*/

most_sets(3000).

%!  hidden_splits(+Board, +Ranked:pair, +Budget:integer, -Splits:list) is semidet.
%
%   Ranked is Set-Splits, with the best splits of Set. If none of them explains a tenth of
%   its entropy, Splits are the fewest that together explain a third of it, beyond chance.

hidden_splits(Board, Set-[Gain-_|_], Budget, Splits) :-
    Budget >= 4,
    information(Board, Set, 0, Bits),
    Gain < Bits / 10,
    get_dict(columns, Board, Columns),
    findall(Halving, ( member(Column, Columns), halving(Board, Set, Column, Halving) ), Halvings),
    length(Halvings, Count),
    between(2, 4, Size),
    1 << Size =< Budget,
    Sets is exp(lgamma(Count + 1) - lgamma(Size + 1) - lgamma(max(0, Count - Size) + 1)),
    most_sets(Most),
    Sets =< Most,
    Floor is log(max(1, Sets)) / log(2) + (1 << Size) - 2 * Bits / 3,
    findbest(( cells(Size, Halvings, [Set], Each, Cells),
               foldl(information(Board), Cells, 0, Left)
             ),
             Each, -Left, Splits, _, [floor(Floor)]),
    !.

% A column is tested near its middle, since its best cut alone would be a matter of chance.
halving(Board, Set, Column, Split) :-
    (   Column = cuts(Known, Cuts, Bits)
    ->  Half is popcount(Set /\ Known) / 2,
        findbest(( arg(Index, Cuts, cut(_, Yes)), Off is abs(popcount(Set /\ Yes) - Half) ),
                 Index, -Off, Middle, _, []),
        arg(Middle, Cuts, Cut),
        Narrowed = cuts(Known, cuts(Cut), Bits)
    ;   Column = values(Known, N, [A, B, C])    % each of three values has its turn
    ->  member(Value-Side, [A, B, C]),
        Narrowed = cuts(Known, cuts(cut(eq(attr(N), Value), Side)), 0)
    ;   Narrowed = Column
    ),
    ranked_splits(Board, [Narrowed], Set, [_-Split]).

cells(0, _, Cells, [], Cells) :-
    !.
cells(Size, Halvings, Cells0, [Split|Splits], Cells) :-
    append(_, [Split|Later], Halvings),
    foldl(halved(Split), Cells0, Cells1, []),
    Left is Size - 1,
    cells(Left, Later, Cells1, Splits, Cells).

halved(Split, Set, [Yes, No|Rest], Rest) :-
    parted(Split, Set, Yes, No).

information(Board, Set, Bits0, Bits) :-
    class_counts(Board, Set, Weights),
    impurity(entropy, Weights, Own),
    Bits is Bits0 + Own.
