:- module(pyid3_totals,
          [ card_answer/4,              % +Card, ?Wanted, +Region0, -Region
            card_answer_near/6,         % +Card, +Wanted, +Example, +Most, +Region0, -Region
            card_falls/6,               % +Card, +Raised, +N, +Class, +Region0, -Region
            card_chance/5,              % +Card, +Class, +Within, +Region0, -Region
            card_turns/4,               % +Card, +Twin, +Region0, -Region
            totals_differ/4             % +Body1, +Body2, +Region0, -Region
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../data/vectors', [added/3, dot/3, plus_times/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/card_parts', [card_scale/2, part_line/3, points_vector/2]).
:- use_module('../models/kinds', [body_attributes/2]).
:- use_module('../models/nodes', [tree_node/3]).
:- use_module('../models/probabilities', [unplaced_way/2]).
:- use_module('../models/scorecard', [total_number/3]).
:- use_module(mixture, [all_positive/4, fall/5, mean_node/2, odds_within/5, span/3]).
:- use_module(region, [admits/2, bound_edge/2, crossed/2, region_fixed/3]).

/** <module> Running a scorecard on a region of examples

Whatever is asked of a card comes to some _margins_ all being positive. A margin is Weights-Constant,
which weighs the card's totals and adds the Constant. `mixture.pl` then bounds those sums. A total is
rounded, so each margin turns halfway between two totals, where no error of floats can reach.
*/

%!  card_answer(+Card, ?Wanted, +Region0, -Region) is nondet.
%
%   As explore/4.

card_answer(Card, Wanted) -->
    { card_scale(Card, Scale),
      margins(Wanted, Scale, Margins, Truth),
      card_node(Card, Margins, Node)
    },
    all_positive(Node, Truth).

margins(other_than(Class), Scale, Margins, false) :-
    margins(class(Class), Scale, Margins, true).
margins(class(Class), classes(Classes, Bonuses, _, Places), Margins, true) :-
    (   nth1(Own, Classes, Class)
    *-> findall(Weights-Constant,
                ( lead(Classes, Own, Rival, Weights),
                  maplist(nth_of(Bonuses), [Own, Rival], [For, Against]),
                  Constant is For - Against + sign(Rival - Own) * 10.0 ** (-Places) / 2
                ),
                Margins)
    ;   once(weights(Classes, 0, 0, Zeros)),
        Margins = [Zeros-0]
    ).
margins(class(Number), number(Doubling, Places), Margins, true) :-
    ( var(Number) -> refuse(cannot_list_totals) ; true ),
    margins(within(closed(Number), closed(Number)), number(Doubling, Places), Margins, true).
margins(within(Low, High), Scale, Margins, true) :-
    findall([Side]-Constant, ( member(Side-Bound, [1-Low, -1-High]),
                               first_total(Scale, Side, Bound, Edge),
                               Constant is -Side * Edge
                             ),
            Margins).

nth_of(List, Nth, Item) :-
    nth1(Nth, List, Item).

% Weights give the total of class number Own, less that of a Rival.
lead(Classes, Own, Rival, Weights) :-
    nth1(Rival, Classes, _),
    Rival \== Own,
    weights(Classes, Own, Rival, Weights).

weights(Classes, Own, Rival, Weights) :-
    findall(Weight, ( nth1(Nth, Classes, _),
                      ( Nth == Own -> Weight = 1 ; Nth == Rival -> Weight = -1 ; Weight = 0 )
                    ),
            All),
    ( All = [_, Second] -> Weights = [Second] ; Weights = All ).

% Edge lies just outside the first total whose number is within Bound, going towards Side.
first_total(number(Doubling, Places), Side, Bound, Edge) :-
    bound_edge(Bound, Number),
    (   Doubling == none
    ->  Near is max(-1.0e100, min(1.0e100, Number))
    ;   Near is Doubling * log(max(1.0e-300, Number)) / log(2)
    ),
    Scale is 10.0 ** Places,
    (   member(Step, [-1, 0, 1, 2]),
        Count is round(Near * Scale) + Side * Step,
        Total is Count / Scale,
        total_number(number(Doubling, Places), Total, Given),
        ( Side =:= 1 -> \+ crossed(Bound, closed(Given)) ; \+ crossed(closed(Given), Bound) )
    ->  Edge is (Count - Side / 2.0) / Scale
    ;   Edge = Near
    ).

card_node(Card, Margins, Node) :-
    card_nodes(Card, Margins, Nodes),
    summed(Nodes, Node).

% The first of the Nodes has the base and the constants, and then comes one for each part.
card_nodes(scorecard(_, Base, Parts), Margins, [end(Start)|Nodes]) :-
    weighed(Margins, Base, Vector),
    pairs_values(Margins, Constants),
    added(Vector, Constants, Start),
    maplist(part_node(Margins), Parts, Nodes).

part_node(Margins, Part, Node) :-
    (   part_line(Part, _, line(attr(N), Slope, Low, Middle, High))
    ->  weighed(Margins, Slope, Vector),
        Node = line(N, Low, Middle, High, Vector)
    ;   tree_node(Part, _, branch(Test, Yes, No))
    ->  maplist(part_node(Margins), [Yes, No], Nodes),
        unplaced_way(Part, child(Number, _)),
        nth1(Number, [[1, 0], [0, 1]], Shares),
        Node = fork(Test, none, Nodes, Shares)
    ;   tree_node(Part, _, leaf(Points, _)),
        weighed(Margins, Points, Vector),
        Node = end(Vector)
    ).

weighed(Margins, Points, Vector) :-
    points_vector(Points, Own),
    findall(Sum, ( member(Weights-_, Margins), dot(Weights, Own, Sum) ), Vector).

summed(Nodes, parts(Parts)) :-
    findall(1-Node, member(Node, Nodes), Parts).

%!  card_answer_near(+Card, +Wanted, +Example:list, +Most, +Region0, -Region) is nondet.
%
%   As card_answer/4, among the examples that differ from Example in at Most so many attributes.
%   Each Region fixes the others. They are only sought where the parts that read those attributes
%   have enough points to give.

card_answer_near(Card, Wanted, Example, Most, Region0, Region) :-
    \+ \+ card_answer(Card, Wanted, Region0, _),
    card_scale(Card, Scale),
    margins(Wanted, Scale, Margins, true),
    card_nodes(Card, Margins, Nodes),
    summed(Nodes, Node),
    body_attributes(Card, Read),
    exclude(is_fixed(Region0), Read, Ns),
    foldl(fixed(Example), Ns, Region0, Here),
    span(Node, Here, Now-_),
    Card = scorecard(_, _, Parts),
    Nodes = [_|Own],
    maplist(part_room(Here, Region0), Parts, Own, Rooms),
    length(Ns, Count),
    Changes is min(Most, Count),
    chosen(Ns, Changes, Free, Held),
    foldl(add_room(Free), Rooms, Now, Best),
    forall(member(Margin, Best), Margin > 0),
    foldl(fixed(Example), Held, Region0, Region1),
    all_positive(Node, true, Region1, Region).

is_fixed(Region, N) :-
    region_fixed(Region, N, _).

fixed(Example, N, Region0, Region) :-
    nth1(N, Example, Value),
    get_dict(fixed, Region0, Fixed0),
    put_dict(N, Fixed0, Value, Fixed),
    put_dict(fixed, Region0, Fixed, Region).

part_room(Here, Anywhere, Part, Node, Ns-Room) :-
    body_attributes(scorecard([], 0, [Part]), Ns),
    span(Node, Here, Now-_),
    span(Node, Anywhere, _-Best),
    plus_times(Best, -1, Now, Room).

add_room(Free, Ns-Room, Sum0, Sum) :-
    ( member(N, Ns), memberchk(N, Free) -> added(Sum0, Room, Sum) ; Sum = Sum0 ).

chosen([], 0, [], []).
chosen([N|Ns], Count, Free, Held) :-
    (   Count > 0,
        Fewer is Count - 1,
        Free = [N|Others],
        chosen(Ns, Fewer, Others, Held)
    ;   length(Ns, Left),
        Left >= Count,
        Held = [N|Others],
        chosen(Ns, Count, Free, Others)
    ).

%!  card_falls(+Card, +Raised, +N:integer, +Class, +Region0, -Region) is nondet.
%
%   As mixture_falls/6. Of several classes, one can only become less likely if a rival gains on it.
%   The answers cover all such rows. First come those in which no rival loses, and then those in
%   which the one that gains is far ahead of the rest.

card_falls(Card, Raised, N, Class, Region0, Region) :-
    card_scale(Card, Scale),
    favouring(Scale, Class, [Main|Others], Ahead),
    card_node(Card, Ahead, Lead),
    all_positive(Lead, true, Region0, Region1),
    findall(Weights-0, member(Weights, [Main|Others]), Margins),
    card_nodes(Card, Margins, Lows),
    card_nodes(Raised, Margins, Highs),
    pairs_values(Margins, Zeros),
    get_dict(schema, Region0, Schema),
    maplist(fall(Schema-Zeros, N), Lows, Highs, Falls),
    beyond_rounding([Scale], Slack),
    findall(Spare, ( member(_, Others), Spare is -Slack ), Spares),
    summed([end([Slack|Spares])|Falls], Node),
    all_positive(Node, true, Region1, Region).

% The first of the Leads must fall, and the others must not rise, where the margins Ahead hold.
favouring(number(_, _), mean(up), [[1]], []).
favouring(number(_, _), mean(down), [[-1]], []).
favouring(classes(Classes, _, Doubling, _), Class, Leads, Ahead) :-
    nth1(Own, Classes, Class),
    findall(Each, lead(Classes, Own, _, Each), [First|Others]),
    (   Others \== [],
        (   foldl(added, Others, First, Sum),
            Leads-Ahead = [Sum, First|Others]-[]
        ;   member(Doublings, [8, 5, 3, 1]),
            lead(Classes, Own, Rival, Lead),
            Leads = [Lead],
            Gap is -Doublings * Doubling,
            findall(Each-Gap, ( lead(Classes, Rival, Other, Each), Other \== Own ), Ahead)
        )
    ;   member(Lead, [First|Others]),
        Leads-Ahead = [Lead]-[]
    ).

beyond_rounding(Scales, Slack) :-
    findall(Places, ( member(Scale, Scales),
                      memberchk(Scale, [number(_, Places), classes(_, _, _, Places)])
                    ),
            All),
    msort(All, [Fewest|_]),
    Slack is -(10.0 ** (-Fewest)).

%!  card_chance(+Card, +Class, +Within, +Region0, -Region) is nondet.
%
%   As mixture_chance/5. With one rival, a bound on the probability is one on the total.

card_chance(Card, Class, within(Low, High)) -->
    { card_scale(Card, classes(Classes, _, Doubling, _)) },
    (   { nth1(Own, Classes, Class), Classes = [_, _|_] }
    ->  { findall(Weights-0, lead(Classes, Own, _, Weights), Leads) },
        (   { Leads = [[Way]-_] }
        ->  { findall([Weight]-Constant,
                      ( member(Side-Bound, [1-Low, -1-High]),
                        bound_edge(Bound, Edge),
                        Weight is Side * Way,
                        Odds is max(1.0e-300, Edge) / max(1.0e-300, 1 - Edge),
                        Constant is -Side * Doubling * log(Odds) / log(2)
                      ),
                      Margins),
              card_node(Card, Margins, Node)
            },
            all_positive(Node, true)
        ;   { card_node(Card, Leads, Node) },
            odds_within(Node, Doubling, within(Low, High))
        )
    ;   { ( Classes == [Class] -> Certain = 1 ; Certain = 0 ),
          admits(between(Low, High), cts(Certain))
        }
    ).

%!  card_turns(+Card, +Twin, +Region0, -Region) is nondet.
%
%   The answers cover the examples to which the two give different classes. One search bounds both
%   cards, since the regions of either alone are too many to go through.

card_turns(Card, Twin, Region0, Region) :-
    card_scale(Card, Scale),
    margins(class(_), Scale, Wins, true),
    member(Weights-Constant, Wins),
    maplist(card_nodes, [Card, Twin], [[Weights-0], [Weights-0]], [Highs, Lows]),
    get_dict(schema, Region0, Schema),
    maplist(fall(Schema-[0], none), Highs, Lows, Falls),
    summed(Falls, Fall),
    all_positive(Fall, true, Region0, Region1),
    findall(0, member(_, Weights), Zeros),
    plus_times(Zeros, -1, Weights, Against),
    Behind is -Constant,
    findall(Zeros-0, member(_, Wins), Idle),
    append(Wins, [Zeros-0], First),
    append(Idle, [Against-Behind], Second),
    maplist(card_node, [Card, Twin], [First, Second], Nodes),
    summed(Nodes, Node),
    all_positive(Node, true, Region1, Region).

%!  totals_differ(+Body1, +Body2, +Region0, -Region) is nondet.
%
%   The two give different numbers all over Region. One at least is a scorecard.

totals_differ(Body1, Body2, Region0, Region) :-
    maplist(number_node, [Body1, Body2], [Doubling|Same], [Node1, Node2]),
    ( Same = [Doubling] -> true ; refuse(other_scale) ),
    findall(Scale, ( member(Card, [Body1, Body2]), card_scale(Card, Scale) ), Scales),
    beyond_rounding(Scales, Slack),
    member(Side, [1, -1]),
    Other is -Side,
    all_positive(parts([1-end([Slack]), Side-Node1, Other-Node2]), true, Region0, Region).

number_node(Body, Doubling, Node) :-
    (   card_scale(Body, number(Doubling, _))
    ->  card_node(Body, [[1]-0], Node)
    ;   Doubling = none,
        mean_node(Body, Node)
    ).
