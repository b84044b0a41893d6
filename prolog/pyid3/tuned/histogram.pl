:- module(pyid3_histogram,
          [ histogram/5,                % +Live0, +Cases, -Bins, -Unknown, -Live
            filled_histogram/7,         % +Ns, +Cases, +Settings, +Bins0, +Unknown0, -Bins, -Unknown
            keyed_bins/3                % +Keys, +Rows, -Bins
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../models/probabilities', [fill_unknowns/3]).
:- use_module('../search/cases', [case_list/2]).
:- use_module('../search/unknowns', [filler/5]).
:- use_module('../weights', [subtract_weights/3, sum_by_key/2, total_weight/2]).
:- use_module(node, [cases_rows/2, holding/4, part/4, tuned_column/3]).
:- use_module(records).
:- use_module(rows, [attribute_arg/2, decoded/3, rows_weights/2]).
:- use_module(sets, [masked_weights/3, unknown_weights/3]).
:- set_prolog_flag(optimise, true).

/** <module> Class weights value by value

The general way to score a column, for the options that the inner loops leave
out. Bins has Key-Weights for each value present, in order. The Key is the code
of a nominal value, a number itself, or the order of a pair.
*/

%!  histogram(+Live0, +Cases, -Bins, -Unknown, -Live) is det.
%
%   Live0 is an entry of Cases for one column, and Live is it without the
%   values that are absent. Unknown has the class weights outside all Bins.

histogram(by_sets(Column, Steps), Cases, Bins, Unknown, by_sets(Column, Present)) :-
    Column = live(_, Domain, UnknownMask, _),
    tuned_sets(Cases, Sets),
    unknown_weights(UnknownMask, Sets, Unknown),
    step_bins(Steps, Sets, Domain, [], Bins, Present).
histogram(by_rows(Column), Cases, Bins, Unknown, by_rows(Column)) :-
    Column = live(N, Domain, _, _),
    code_bins(Cases, N, Coded, Unknown),
    (   Domain = numeric(Values)
    ->  maplist(value_bin(Values), Coded, Bins)
    ;   Bins = Coded
    ).

% The masks of numbers are cumulative.
step_bins([], _, _, _, [], []).
step_bins([Code-Mask|Steps], Sets, Domain, Before, Bins, Present) :-
    masked_weights(Sets, Mask, Inside),
    (   Domain = numeric(Values)
    ->  arg(Code, Values, Key),
        subtract_weights(Inside, Before, Weights)
    ;   Key = Code,
        Weights = Inside
    ),
    (   Weights == []
    ->  step_bins(Steps, Sets, Domain, Inside, Bins, Present)
    ;   Bins = [Key-Weights|MoreBins],
        Present = [Code-Mask|MoreSteps],
        step_bins(Steps, Sets, Domain, Inside, MoreBins, MoreSteps)
    ).

code_bins(Cases, N, Bins, Unknown) :-
    cases_rows(Cases, Rows),
    attribute_arg(N, Arg),
    sort(Arg, @=<, Rows, Sorted),
    sorted_bins(Sorted, Arg, All),
    (   All = [0-Unknown|Bins]
    ->  true
    ;   Unknown = [],
        Bins = All
    ).

sorted_bins([], _, []).
sorted_bins([Row|Rows], Arg, [Code-Weights|Bins]) :-
    arg(Arg, Row, Code),
    row_class(Row, Class),
    row_weight(Row, Weight),
    bin(Rows, Arg, Code, Class, Weight, Weights, Later),
    sorted_bins(Later, Arg, Bins).

bin(Rows, Arg, Code, Class, Sum, Weights, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_class(Row, Next),
        row_weight(Row, Weight),
        (   Next == Class
        ->  More is Sum + Weight,
            bin(Others, Arg, Code, Class, More, Weights, Later)
        ;   Weights = [Class-Sum|Rest],
            bin(Others, Arg, Code, Next, Weight, Rest, Later)
        )
    ;   Weights = [Class-Sum],
        Later = Rows
    ).

value_bin(Values, Code-Weights, Value-Weights) :-
    arg(Code, Values, Value).

%!  keyed_bins(+Keys:list, +Rows:list, -Bins) is det.
%
%   Keys gives the bin of each row.

keyed_bins(Keys, Rows, Bins) :-
    pairs_keys_values(Keyed, Keys, Rows),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(group_bin, Groups, Bins).

group_bin(Key-Rows, Key-Weights) :-
    rows_weights(Rows, Weights).

:- multifile pyid3_cases:value_weights/3.

pyid3_cases:value_weights(Cases, N, Weights) :-
    tuned_column(Cases, N, column(Domain, _)),
    code_bins(Cases, N, Bins, _),
    maplist(value_weight(Domain), Bins, Unsorted),
    keysort(Unsorted, Weights).

value_weight(Domain, Code-Weights, Value-Weight) :-
    decoded([Domain], [Code], [Value]),
    total_weight(Weights, Weight).

%!  filled_histogram(+Ns, +Cases, +Settings, +Bins0, +Unknown0, -Bins, -Unknown) is det.
%
%   Bins0 describes the attribute or the pair Ns. Bins adds the cases whose
%   unknown values the scoring strategy fills in, and Unknown keeps the rest.

filled_histogram(Ns, Cases0, Settings, Bins0, Unknown0, Bins, Unknown) :-
    _{unknown_scoring: Strategy, domains: Domains} :< Settings,
    (   Unknown0 \== [],
        memberchk(Strategy, [common, surrogate])
    ->  cases_rows(Cases0, Rows),
        holding(Cases0, not_held, Rows, Cases),
        filler(Strategy, Ns, Cases, Settings, Filler),
        unknown_cases(Ns, Cases, List),
        findall(Key-(Class-Weight),
                ( member(case(Example, Class, Weight), List),
                  fill_unknowns(Filler, Example, Filled),
                  example_key(Ns, Domains, Filled, Key)
                ),
                Added),
        findall(Key-Cell, (member(Key-Weights, Bins0), member(Cell, Weights)), Cells, Added),
        keysort(Cells, Sorted),
        group_pairs_by_key(Sorted, Groups),
        maplist(summed_bin, Groups, Bins),
        findall(Cell, member(_-Cell, Added), Moved0),
        sum_by_key(Moved0, Moved),
        subtract_weights(Unknown0, Moved, Unknown)
    ;   Bins = Bins0,
        Unknown = Unknown0
    ).

unknown_cases(Ns, Cases, List) :-
    tuned_rows(Cases, Rows),
    maplist(attribute_arg, Ns, Args),
    include(unknown_at(Args), Rows, Unknown),
    part(Cases, not_held, Unknown, Part),
    case_list(Part, List).

unknown_at(Args, Row) :-
    member(Arg, Args),
    arg(Arg, Row, 0),
    !.

example_key([N], Domains, Example, Key) :-
    nth1(N, Example, Value),
    arg(N, Domains, Domain),
    (   Domain = nominal(Values)
    ->  once(arg(Key, Values, Value))
    ;   Value = cts(Key)
    ).
example_key([A, B], _, Example, Order) :-
    nth1(A, Example, X),
    nth1(B, Example, Y),
    X \== '?',
    Y \== '?',
    compare(Order, X, Y).

summed_bin(Key-Cells, Key-Weights) :-
    sum_by_key(Cells, Weights).
