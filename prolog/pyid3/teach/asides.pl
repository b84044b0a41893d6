:- module(pyid3_asides,
          [ asides/5                    % +Numbered, +Families, +Outcome, +Settings, -Asides
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../criteria/test', [is_true/2, outcome/3, test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../search/cases', [split/4, value_weights/3]).
:- use_module('../search/plain', [known_numbers/3, least_branch/4]).
:- use_module('../search/unknowns', [cases_weight/2, filled_for_scoring/4]).
:- use_module('../weights', [total_weight/2]).

/** <module> What a reader needs besides the scores, to account for all that happens at a node */

%!  asides(+Numbered:list(pair), +Families:list, +Outcome, +Settings, -Asides:list) is det.
%
%   Numbered has Row-Case for the cases at a node where Families competed. An aside is
%
%     - idle(N, Why): attribute N offers no test, being an `identifier`, having `one_value`,
%       or leaving too_few(Minimum) cases in a branch
%     - about(Nth, Detail), on the best test of the Nth family. The Detail is least(Minimum) for
%       its branches, gap(N, Low, High) for the values that its threshold parts, filled(Pairs)
%       with Row-(N-Value) for what was guessed to score it, or `not_averaged`.
%     - unknown(Rows, Sizes): the winner cannot place these Rows, and its branches have these
%       Sizes without them

asides(Numbered, Families, Outcome, Settings, Asides) :-
    pairs_values(Numbered, List),
    findall(Aside, (   idle(List, Families, Settings, Aside)
                   ;   nth1(Nth, Families, Family),
                       detail(Numbered, Family, Settings, Detail),
                       Aside = about(Nth, Detail)
                   ;   Outcome = split(Test, _),
                       unplaced(Numbered, Test, Aside)
                   ),
            Asides).

idle(List, Families, Settings, idle(N, Why)) :-
    get_dict(schema, Settings, Schema),
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ memberchk(family(single(N), _, _, _), Families),
    value_weights(plain(_, List), N, Weights),
    (   type_kind(Type, string)
    ->  Why = identifier
    ;   Weights = [_, _|_]
    ->  total_weight(Weights, Known),
        least_branch(single(N), Known, Settings, Minimum),
        Why = too_few(Minimum)
    ;   Why = one_value
    ).

detail(_, family(Which, _, _, champion(Test, _, _, Sums)), Settings, least(Minimum)) :-
    threshold_test(Test, _),
    arg(3, Sums, Known),
    least_branch(Which, Known, Settings, Minimum),
    Minimum > 1.
detail(Numbered, family(_, _, _, champion(Test, _, _, _)), Settings, gap(N, Low, High)) :-
    threshold_test(Test, N),
    pairs_values(Numbered, List),
    filled_for_scoring([N], List, Settings, Filled),
    known_numbers(Filled, N, Rising),
    Test =.. [Sign, _, Threshold],
    Cut =.. [Sign, attr(1), Threshold],
    once(( append(Below, [High|_], Rising), \+ is_true(Cut, [cts(High)]) )),
    last(Below, Low).
detail(Numbered, family(_, _, _, champion(Test, _, _, _)), Settings, filled([Pair|Pairs])) :-
    test_attributes(Test, Ns),
    pairs_values(Numbered, List),
    filled_for_scoring(Ns, List, Settings, Filled),
    findall(Row-(N-Value), ( nth1(Place, Numbered, Row-case(Given, _, _)),
                             member(N, Ns),
                             nth1(N, Given, ?),
                             nth1(Place, Filled, case(Guessed, _, _)),
                             nth1(N, Guessed, Value),
                             Value \== '?'
                           ),
            Found),
    msort(Found, [Pair|Pairs]).
detail(_, family(single(N), _, _, champion(switch(_, _), _, _, _)), Settings, not_averaged) :-
    get_dict(many_valued, Settings, Ns),
    memberchk(N, Ns).

threshold_test(le(attr(N), cts(_)), N).
threshold_test(lt(attr(N), cts(_)), N).

unplaced(Numbered, Test, unknown([Row|Rows], Sizes)) :-
    findall(Each, ( member(Each-case(Example, _, _), Numbered), outcome(Test, Example, unknown) ),
            Found),
    msort(Found, [Row|Rows]),
    pairs_values(Numbered, List),
    split(plain(_, List), Test, Parts, _),
    maplist(cases_weight, Parts, Sizes).
