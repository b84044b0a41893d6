:- module(pyid3_selectors,
          [ offered_conditions/3        % +Columns, +Views, -Conditions
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, nextto/3, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/round', [roundest/4]).
:- use_module('../data/schema', [type_kind/2]).
:- use_module('../weights', [sum_by_key/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> The conditions that a query may put on the rows of a route

Columns and views are as in `routes.pl`, and selectors as in `masks.pl`.
*/

most_cuts(12).
most_values(32).

%!  offered_conditions(+Columns:list(pair), +Views:list, -Conditions:list) is det.
%
%   Conditions has offered(Index, Step, Column-Selector, Bits) for each condition worth trying.
%   Bits is what it takes to name its column, and then one of that column's selectors.

offered_conditions(Columns, Views, Conditions) :-
    findall(Column-Selectors, column_selectors(Columns, Views, Column, Selectors), Choices),
    length(Choices, Width),
    findall(offered(_, Step, Column-Selector, Bits),
            ( member(Column-Selectors, Choices),
              once(sub_term(field(Step, _), Column)),
              length(Selectors, Count),
              Bits is log(Width * Count) / log(2),
              member(Selector, Selectors)
            ),
            Conditions),
    foldl(indexed, Conditions, 1, _).

indexed(offered(Index, _, _, _), Index, Next) :-
    Next is Index + 1.

column_selectors(Columns, Views, Column, Selectors) :-
    aggregate_all(sum(popcount(All)), member(view(All, _, _), Views), Rows),
    nth1(Index, Columns, Column-Type),
    findall(Value-Count, ( member(view(_, Groups, _), Views),
                           arg(Index, Groups, Own),
                           member(Value-Mask, Own),
                           Count is popcount(Mask)
                         ),
            Pairs),
    sum_by_key(Pairs, Counts),
    total_weight(Counts, Known),
    findall(Selector, (   selector(Column, Type, Counts, Selector),
                          \+ meets_itself(Column, Index, Views, Selector)
                      ;   Column = field(_, _),
                          Known > 0,
                          Known < Rows,
                          member(Selector, [missing, known])
                      ),
            Selectors),
    Selectors \== [].

% A route that climbs and comes down again reaches the example itself, which always equals
% itself. To let that row through would be a roundabout and brittle way of naming it.
meets_itself(versus(_, _), Index, Views, Selector) :-
    memberchk(Selector, [=(0), =<(0), >=(0)]),
    forall(( member(view(_, Groups, _), Views), arg(Index, Groups, Own), Own \== [] ),
           memberchk(0-_, Own)).

selector(versus(_, _), Type, [_, _|_], Selector) :-
    (   type_kind(Type, numeric)
    ->  (   member(Selector, [>(0), =<(0), <(0), >=(0)])
        ;   Type-Selector = date-(=(0))
        )
    ;   member(Selector, [=(0), \=(0)])
    ).
selector(field(_, _), Type, Counts, Selector) :-
    type_kind(Type, nominal),
    sort(2, @>=, Counts, Ranked),
    most_values(Most),
    (   limit(Most, member(Value-_, Ranked)),
        Selector = =(Value)
    ;   Counts = [_, _, _|_],
        limit(4, member(Value-_, Ranked)),
        Selector = \=(Value)
    ).
selector(field(_, _), Type, Counts, Selector) :-
    type_kind(Type, numeric),
    rough_cuts(Type, Counts, Cuts),
    member(Cut, Cuts),
    member(Selector, [>(Cut), =<(Cut)]).

% A few round cuts with about as many rows between them. `polish.pl` can move them later.
rough_cuts(Type, Counts, Cuts) :-
    append(Lower, [_], Counts),
    most_cuts(Most),
    length(Lower, Distinct),
    (   Distinct =< Most
    ->  pairs_keys(Lower, Cuts)
    ;   total_weight(Counts, Total),
        findall(Edge, ( between(0, Most, Nth),
                        Rank is Total * min(0.995, max(0.005, Nth / Most)),
                        value_at(Lower, Rank, Edge)
                      ),
                Edges),
        findall(Cut, ( nextto(Low, High, Edges),
                       ( Low < High -> roundest(Type, Low, High, Cut) ; Cut = Low )
                     ),
                Found),
        sort(Found, Cuts)
    ).

value_at([Value-Count|Counts], Rank, Found) :-
    (   ( Count >= Rank ; Counts == [] )
    ->  Found = Value
    ;   Beyond is Rank - Count,
        value_at(Counts, Beyond, Found)
    ).
