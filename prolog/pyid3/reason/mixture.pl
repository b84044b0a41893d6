:- module(pyid3_mixture,
          [ mixture_answer//4,          % +Tree, +Parent, +Root, ?Wanted
            mixture_votes//2,           % +Root, -Votes
            mixture_falls//4,           % +Root, +Raised, +N, +Key
            expected_node/3,            % +Root, +Key, -Node
            fall/5,                     % +Space, +N, +Low, +High, -Fall
            judged//3,                  % +Node, +Judge, ?Truth
            span/3                      % +Node, +Region, -Span
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [ append/2, append/3, member/2, nth0/3, nth1/3, select/3,
                                sum_list/2 ]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/test', [test_attributes/2, test_width/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/vectors', [added/3]).
:- use_module('../messages', [require/2]).
:- use_module('../models/monotonic', [rising_branches/4]).
:- use_module('../models/nodes', [ node_test/3, tree_children/2, tree_costs/2, tree_node/3,
                                   tree_policy/2 ]).
:- use_module('../models/probabilities', [ halted_probabilities/4, node_filler/3, summed_parts/3,
                                           unplaced_way/2, way_shares/3 ]).
:- use_module('../target/classes', [class_votes/3]).
:- use_module('../target/weights', [ class_weight/3, expectation/3, majority/3, sum_by_key/2,
                                     tolerance/1 ]).
:- use_module(region).
:- use_module(solver, [attribute_aim/4, narrowed//1, region_outcome//2]).
:- set_prolog_flag(optimise, true).

/** <module> Regions in which an example reaches several leaves at once

Where a test cannot place an example, the answer is a weighted sum over the leaves below it. This
is a branch and bound on such sums. The tree is first put in this form:

    Node ::= end(Vector)
           | parts([Share-Node, ...])
           | fork(Test, Filler, [Node, ...], Shares)
           | line(N, Low, Middle, High, Vector)

An example that Test cannot place is filled in by Filler, if that is not `none`. Failing that,
it is divided among the fork's nodes by their Shares. A line is that of a scorecard, and becomes
straight(Line) once its attribute is known to lie on one straight piece. The _span_ of a node is
Low-High, two vectors between which its sum lies for every example of a region. A region is split
until its span settles the question.
*/

%!  mixture_answer(+Tree, +Parent, +Root, ?Wanted)// is nondet.
%
%   The leaves below Tree together give the Wanted answer, as for explore//2.

mixture_answer(Tree, Parent, Root, Wanted) -->
    { phrase(node(Root, Parent, Tree, Node), Ends) },
    (   { tree_costs(Root, loss(_)) }
    ->  { maplist(expected(mean(up), 1), Ends) },
        mean_answer(Wanted, Node)
    ;   { tree_policy(Root, Policy),
          ends_classes(Ends, Root, Policy, Classes),
          wanted_truth(Wanted, Class, Truth)
        },
        (   { nth0(Place, Classes, Class) }
        *-> { maplist(margins(Policy, Classes, Class), Ends) },
            judged(Node, wins(Place), Truth)
        ;   { Truth == false }
        )
    ).

wanted_truth(class(Class), Class, true).
wanted_truth(other_than(Class), Class, false).

% Sums that are added in another order are still the same number.
mean_answer(between(Low, High), Node) -->
    judged(Node, within(between(Low, High)), true).
mean_answer(Wanted, Node) -->
    { wanted_truth(Wanted, Number, Truth) },
    (   { var(Number) }
    ->  judged(Node, exact([Sum]), true),
        { tidy_number(Sum, Number) }
    ;   { Low is Number - 1.0e-13 * abs(Number),
          High is Number + 1.0e-13 * abs(Number)
        },
        judged(Node, within(between(closed(Low), closed(High))), Truth)
    ).

% In the order that breaks ties.
ends_classes(Ends, Root, Policy, Classes) :-
    pairs_keys(Ends, Lists),
    append(Lists, All),
    summed_parts(All, Root, Sums),
    class_votes(Policy, Sums, Votes),
    pairs_keys(Votes, Classes).

% By how much each class beats Class. Their mean comes first, since Class may lose to a
% different rival in every leaf.
margins(Policy, Classes, Class, Probabilities-[Mean|Margins]) :-
    class_votes(Policy, Probabilities, Votes),
    class_weight(Votes, Class, Own),
    maplist(margin(Votes, Own), Classes, Margins),
    sum_list(Margins, Sum),
    length(Margins, Count),
    Mean is Sum / Count.

margin(Votes, Own, Rival, Margin) :-
    class_weight(Votes, Rival, Vote),
    Margin is Vote - Own.

%!  mixture_votes(+Root, -Votes:list(pair))// is nondet.
%
%   The leaves of Root give the same Votes all over the part. The answers partition the region.

mixture_votes(Root, Votes) -->
    { phrase(node(Root, Root, Root, Node), Ends),
      ends_classes(Ends, Root, equal, Classes),
      maplist(probabilities(Classes), Ends)
    },
    judged(Node, exact(Sums), true),
    { pairs_keys_values(Pairs, Classes, Sums),
      findall(Class-Sum, ( member(Class-Sum, Pairs), Sum > 0 ), Votes)
    }.

probabilities(Classes, Probabilities-Vector) :-
    maplist(class_weight(Probabilities), Classes, Vector).

%!  expected_node(+Root, +Key, -Node) is det.
%!  mixture_falls(+Root, +Raised, +N, +Key)// is nondet.
%
%   The sum of Node is the expectation/3 of Key. The second is falls/3 of explore//2.

expected_node(Root, Key, Node) :-
    phrase(node(Root, Root, Root, Node), Ends),
    maplist(expected(Key, 1), Ends).

expected(Key, Scale, Probabilities-[Amount]) :-
    expectation(Key, Probabilities, Own),
    Amount is Scale * Own.

mixture_falls(Root, Raised, N, Key, Region0, Region) :-
    phrase(( node(Root, Root, Root, Low), node(Raised, Raised, Raised, High) ), Ends),
    aggregate_all(max(abs(Size)), ( member(Each-_, Ends), expectation(Key, Each, Size) ), Most),
    (   Key = mean(_),
        Most > 0
    ->  Scale is 1.0e4 / Most           % so that the slack below is just that of rounding
    ;   Scale = 1
    ),
    maplist(expected(Key, Scale), Ends),
    fall(Region0.schema-[0], N, Low, High, Fall),
    judged(Fall, within(between(open(1.0e-9), unbounded)), true, Region0, Region).

%!  fall(+Space:pair, +N:integer, +Low, +High, -Fall) is det.
%
%   Fall is the node Low minus High. The two examples go the same way until a test of N parts them,
%   and what they share cancels out. Bounding each by itself would lose that. Space is Schema-Zeros.

fall(Schema-Zeros, N, Low, High, Fall) :-
    (   Low == High
    ->  Fall = end(Zeros)
    ;   Low = fork(Test, Filler, Lows, Shares),
        (   High = fork(Test, Filler, Highs, _)
        ->  maplist(fall(Schema-Zeros, N), Lows, Highs, Falls)
        ;   Filler \= surrogates(_),
            rising_branches(Schema, Test, N, Rising),
            findall(Number, nth1(Number, Lows, _), Numbers),
            maplist(fall_from(Schema-Zeros, N, Rising, Numbers, High), Numbers, Lows, Falls)
        )
    ->  Fall = fork(Test, Filler, Falls, Shares)
    ;   Fall = parts([1-Low, -1-High])
    ).

% The lower example took branch From. The higher takes that one too, or one further up.
fall_from(Space, N, Rising, Numbers, fork(Test, Filler, Highs, _), From, Low,
          fork(Test, Filler, Falls, Shares)) :-
    maplist(fall_to(Space, N, Rising, From-Low), Numbers, Highs, Falls),
    way_shares(child(From, _), Highs, Shares).

fall_to(Schema-Zeros, N, Rising, From-Low, To, High, Fall) :-
    (   To == From
    ->  fall(Schema-Zeros, N, Low, High, Fall)
    ;   append(_, [From|Above], Rising),
        memberchk(To, Above)
    ->  Fall = parts([1-Low, -1-High])
    ;   Fall = end(Zeros)
    ).

% It lists Probabilities-Vector for each end, and the caller binds the vectors.
node(Root, Parent, Tree, Node) -->
    (   { tree_node(Tree, _, Shape), node_test(Shape, Test, _) }
    ->  { tree_children(Tree, Children),
          unplaced_way(Tree, Way),
          way_shares(Way, Children, Shares),
          ( node_filler(Tree, Root, Filler) -> true ; Filler = none ),
          Node = fork(Test, Filler, Nodes, Shares)
        },
        foldl(node(Root, Tree), Children, Below),
        ( { Way == stop } -> end(Root, Parent, Tree, End), { Halt = [End] } ; { Halt = [] } ),
        { append(Below, Halt, Nodes) }
    ;   end(Root, Parent, Tree, Node)
    ).

end(Root, Parent, Tree, end(Vector)) -->
    { halted_probabilities(Tree, Parent, Root, Probabilities) },
    [Probabilities-Vector].

%!  judged(+Node, +Judge, ?Truth:boolean)// is nondet.
%
%   All over the part, Truth says whether the sum of Node is as Judge has it:
%
%     - exact(Vector)
%     - within(Range), for a vector of one number
%     - positive, in every element
%     - wins(Place), for the margins of a class. So many classes come before it, and win a tie.
%     - likely(Doubling, Range), for the leads of a class over its rivals. Its probability is in
%       Range, where so many points as Doubling double the odds.

judged(Node, Judge, Truth, Region0, Region) :-
    phrase(spanned(Region0, 1, 1-Node), Spanned),
    maplist(arg(2), Spanned, Spans),
    summed_spans(Spans, Whole),
    (   judgement(Judge, Whole, Found)
    ->  Truth = Found,
        Region = Region0
    ;   sort(1, @>=, Spanned, Ranked),
        (   select(part(Width, _, Share-Widest), Ranked, Narrower),
            Width > 0,
            Widest \= straight(_)
        ->  fork_way(Widest, Next, Region0, Region1),
            worth_searching(Region1, _),
            maplist(arg(3), Narrower, Parts),
            judged(parts([Share-Next|Parts]), Judge, Truth, Region1, Region)
        ;   Judge == positive
        ->  findall(Condition, inequality(Ranked, Whole, Condition), Conditions),
            all_fail(Conditions, Truth, Region0, Region)
        ;   Ranked = [part(Width, _, _-straight(Line))|_],
            Width > 1.0e-9
        ->  halved(Line, Region0, Region1),
            judged(Node, Judge, Truth, Region1, Region)
        ;   Region = Region0            % too close to call, so the caller must try a row
        )
    ).

% It fails if the span leaves the question open. Sums that are added in another order may differ by
% the Slack.
judgement(exact(Sums), Sums-Sums, true).
judgement(within(between(Low, High)), [Least]-[Most], Truth) :-
    (   ( crossed(Low, closed(Most)) ; crossed(closed(Least), High) )
    ->  Truth = false
    ;   \+ crossed(Low, closed(Least)),
        \+ crossed(closed(Most), High),
        Truth = true
    ).
judgement(positive, Lows-Highs, Truth) :-
    (   member(High, Highs),
        High =< 0
    ->  Truth = false
    ;   forall(member(Low, Lows), Low > 0),
        Truth = true
    ).
judgement(wins(Place), [Mean|Lows]-[_|Highs], Truth) :-
    tolerance(Tie),
    Slack = 1.0e-12,
    (   Lows == Highs
    ->  findall(Nth-Margin, nth1(Nth, Lows, Margin), Margins),
        majority(Margins, Best, _),
        ( Best =:= Place + 1 -> Truth = true ; Truth = false )
    ;   (   Mean > Tie + Slack
        ;   nth1(Nth, Lows, Low),
            ( Nth =< Place -> Low > -Slack ; Low > Tie + Slack )
        )
    ->  Truth = false
    ;   forall(nth1(Nth, Highs, High),
               ( Nth =< Place -> High < -Tie - Slack ; High < Tie - Slack )),
        Truth = true
    ).
judgement(likely(Doubling, Range), Lows-Highs, Truth) :-
    maplist(chance(Doubling), [Lows, Highs], [Least, Most]),
    judgement(within(Range), [Least]-[Most], Truth).

chance(Doubling, Leads, Probability) :-
    aggregate_all(sum(2.0 ** min(900, -Lead / Doubling)), member(Lead, Leads), Odds),
    Probability is 1 / (1.0 + Odds).

halved(line(N, _, _, _, _), Region0, Region) :-
    spend(Region0, 100),                % as every part is bounded again
    attribute_domain(Region0, N, between(Low, High)),
    maplist(bound_edge, [Low, High], [From, To]),
    Middle is From / 2.0 + To / 2.0,
    (   attribute_aim(Region0, [], N, aim(_, _, _, whole))
    ->  Below is floor(Middle),
        Above is Below + 1,
        member(Half, [le(attr(N), cts(Below)), le(cts(Above), attr(N))])
    ;   require(( From < Middle, Middle < To ), undecided),
        member(Half, [le(attr(N), cts(Middle)), lt(cts(Middle), attr(N))])
    ),
    narrowed(Half, Region0, Region).

% Only straight pieces are left to vary. So each element that may not be positive is so just if
% its Condition fails.
inequality(Ranked, Lows-_, Condition) :-
    nth1(Nth, Lows, Low),
    Low =< 0,
    findall(Term, ( member(Part, Ranked), linear_term(Part, Nth, Term) ), Terms),
    sum_by_key(Terms, [0-Constant|Slopes]),
    findall(Slope-attr(N), ( member(N-Slope, Slopes), Slope =\= 0 ), Sum),
    Limit is -Constant,
    (   Sum = [Slope-X]
    ->  Edge is Limit / Slope,
        ( Slope > 0 -> Condition = le(X, cts(Edge)) ; Condition = le(cts(Edge), X) )
    ;   Sum == []
    ->  Condition = le(cts(0), cts(Limit))
    ;   Condition = le(sum(Sum), cts(Limit))
    ).

% N-Slope, where the constant has the number 0.
linear_term(part(Width, Lows-_, Share-Node), Nth, Term) :-
    (   Width > 0,
        Node = straight(line(N, _, Middle, _, Vector))
    ->  nth1(Nth, Vector, Each),
        Slope is Share * Each,
        Constant is -Slope * Middle,
        member(Term, [N-Slope, 0-Constant])
    ;   nth1(Nth, Lows, Low),
        Term = 0-Low
    ).

all_fail([], true) -->
    [].
all_fail([Condition|_], false) -->
    narrowed(Condition).
all_fail([Condition|Conditions], Truth) -->
    narrowed(not(Condition)),
    all_fail(Conditions, Truth).

% A part(Width, Span, Share-Node) for each end, and for each fork at which Region is still divided.
spanned(Region, Whole, Part-Node) -->
    { Share is Whole * Part },
    (   { Node = parts(Parts) }
    ->  foldl(spanned(Region, Share), Parts)
    ;   { Node = fork(Test, Filler, _, _),
          outcomes(Test, Region, [Outcome]),
          ( Outcome \== unknown ; Filler == none )
        }
    ->  { taken(Node, Outcome, Next) },
        spanned(Region, Share, 1-Next)
    ;   { part_span(Region, Share-Node, Lows-Highs),
          foldl(wider, Lows, Highs, 0, Width)
        },
        [part(Width, Lows-Highs, Share-Node)]
    ).

wider(Low, High, Width0, Width) :-
    Width is max(Width0, High - Low).

taken(fork(_, _, Nodes, Shares), Outcome, Next) :-
    (   Outcome == unknown
    ->  pairs_keys_values(All, Shares, Nodes),
        exclude(has_no_share, All, Parts),
        Next = parts(Parts)
    ;   nth1(Outcome, Nodes, Next)
    ).

has_no_share(Share-_) :-
    Share =:= 0.

fork_way(line(N, Low, Middle, High, Vector), straight(line(N, Low, Middle, High, Vector))) -->
    { X = attr(N),
      member(Piece, [ [le(cts(Low), X), le(X, cts(High))], [lt(X, cts(Low))], [lt(cts(High), X)],
                      [missing(X)] ])
    },
    foldl(narrowed, Piece).
fork_way(fork(Test, Filler, Nodes, Shares), Next) -->
    region_outcome(Test, Given),
    (   { Given == unknown, Filler \== none }
    ->  { test_attributes(Test, Ns) },
        filled(Ns, Filler, Test, Filled),
        region_outcome(Filled, Outcome)
    ;   { Outcome = Given }
    ),
    { taken(fork(Test, Filler, Nodes, Shares), Outcome, Next) }.

filled([], _, Test, Test) -->
    [].
filled([N|Ns], Filler, Test0, Test) -->
    (   { arg(1, Filler, Guesses), memberchk(N-Guess, Guesses) }
    ->  (   { Test0 \= switch(_, _) },
            narrowed(not(missing(attr(N)))),
            { Test1 = Test0 }
        ;   ( { Test0 = switch(_, _) } -> [] ; narrowed(missing(attr(N))) ),
            (   { Filler = values(_) }
            ->  { Value = Guess }
            ;   mixture_answer(Guess, Guess, Guess, class(Value))
            ),
            { mapsubterms(replaced(attr(N), Value), Test0, Test1) }
        )
    ;   { Test1 = Test0 }
    ),
    filled(Ns, Filler, Test1, Test).

replaced(Old, New, Old, New).

% Those that Test may have in Region. To list too many is safe.
outcomes(Test, Region, Outcomes) :-
    (   ( Test = switch(attr(N), _) ; Test =.. [_, attr(N), cts(_)] ),
        \+ get_dict(N, Region.domains, _),
        \+ region_fixed(Region, N, _)
    ->  test_width(Test, Width),
        findall(Number, between(1, Width, Number), Outcomes, [unknown])
    ;   findall(Outcome, region_outcome(Test, Outcome, Region, _), Found),
        sort(Found, Outcomes)
    ).

%!  span(+Node, +Region, -Span:pair) is det.

span(end(Vector), _, Vector-Vector).
span(straight(Line), Region, Span) :-
    span(Line, Region, Span).
span(line(N, Low, Middle, High, Vector), Region, Span) :-
    findall(Points-Points, ( line_end(Region, N, Low, High, Value),
                             ( Value = cts(X) -> Offset is max(Low, min(High, X)) - Middle
                             ; Offset = 0
                             ),
                             maplist(times(Offset), Vector, Points)
                           ),
            [First|Others]),
    foldl(hull, Others, First, Span).
span(parts(Parts), Region, Span) :-
    maplist(part_span(Region), Parts, Spans),
    summed_spans(Spans, Span).
span(fork(Test, Filler, Nodes, Shares), Region, Span) :-
    spend(Region, 1),
    outcomes(Test, Region, Outcomes),
    (   Outcomes == [unknown],
        Filler == none
    ->  taken(fork(Test, Filler, Nodes, Shares), unknown, Parts),
        span(Parts, Region, Span)
    ;   pairs_keys_values(All, Shares, Nodes),
        findall(Each, ( reached(Outcomes, Filler, All, Node), span(Node, Region, Each) ),
                [First|Others]),
        foldl(hull, Others, First, Span)
    ).

line_end(Region, N, Low, High, Value) :-
    (   region_fixed(Region, N, Fixed)
    ->  Value = Fixed
    ;   attribute_domain(Region, N, Domain),
        (   admits(Domain, ?),
            Value = '?'
        ;   known_domain(Domain, between(From, To)),
            member(Bound-Beyond, [From-Low, To-High]),
            ( bound_edge(Bound, Edge) -> Value = cts(Edge) ; Value = cts(Beyond) )
        )
    ).

% A mixture of nodes lies within their hull, so it needs no span of its own.
reached(Outcomes, Filler, Parts, Node) :-
    nth1(Number, Parts, Share-Node),
    (   memberchk(Number, Outcomes)
    ->  true
    ;   memberchk(unknown, Outcomes),
        once(( Share > 0 ; Filler \== none ))
    ).

part_span(Region, Share-Node, Span) :-
    span(Node, Region, Lows0-Highs0),
    maplist(times(Share), Lows0, Lows),
    maplist(times(Share), Highs0, Highs),
    ( Share < 0 -> Span = Highs-Lows ; Span = Lows-Highs ).

summed_spans([First|Others], Sum) :-
    foldl(add_span, Others, First, Sum).

add_span(Lows1-Highs1, Lows2-Highs2, Lows-Highs) :-
    added(Lows1, Lows2, Lows),
    added(Highs1, Highs2, Highs).

hull(Lows1-Highs1, Lows2-Highs2, Lows-Highs) :-
    maplist(lesser, Lows1, Lows2, Lows),
    maplist(greater, Highs1, Highs2, Highs).

times(X, Y, Z) :- Z is float(X * Y) + 0.0.
lesser(X, Y, Z) :- Z is min(X, Y).
greater(X, Y, Z) :- Z is max(X, Y).
