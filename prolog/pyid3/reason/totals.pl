:- module(pyid3_totals,
          [ card_explored//2,           % +Question, +Card
            totals_differ//2            % +Body1, +Body2
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../data/vectors', [added/3, dot/3, plus_times/4]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/card_parts', [card_scale/2, part_line/3, points_vector/2]).
:- use_module('../models/kinds', [body_attributes/2]).
:- use_module('../models/nodes', [tree_node/3]).
:- use_module('../models/probabilities', [unplaced_way/2]).
:- use_module('../models/scorecard', [total_number/3]).
:- use_module(mixture, [expected_node/3, fall/5, judged//3, span/3]).
:- use_module(region, [admits/2, bound_edge/2, crossed/2, region_fixed/3]).

/** <module> Running a scorecard on a region of examples

Whatever is asked of a card comes to some _margins_ all being positive. A margin is
Weights-Constant, which weighs the card's totals and adds the Constant. `mixture.pl` bounds those.
Totals are rounded, so a margin turns halfway between two, where no error of floats can reach.
*/

%!  card_explored(+Question, +Card)// is nondet.
%
%   As explore//2.

card_explored(Question, Card) -->
    { card_scale(Card, Scale) },
    explored(Question, Scale, Card).

explored(gives(Wanted), Scale, Card, Region0, Region) :-
    margins(Wanted, Scale, Margins, Truth),
    card_node(Card, Margins, Node),
    (   Region0.rows = near(_)
    ->  \+ \+ judged(Node, positive, Truth, Region0, _),
        few_changes(Card, Node, Region0, Region1)
    ;   Region1 = Region0
    ),
    judged(Node, positive, Truth, Region1, Region).
% With one rival, a bound on the probability is one on the total.
explored(chance(Class, between(Low, High)), classes(Classes, _, Doubling, _), Card) -->
    { findall(Lead-0, ( nth1(Own, Classes, Class), lead(Classes, Own, _, Lead) ), Leads) },
    (   { Leads == [] }
    ->  { ( Classes == [Class] -> Certain = 1 ; Certain = 0 ),
          admits(between(Low, High), cts(Certain))
        }
    ;   { Leads = [[Way]-_] }
    ->  { findall([Weight]-Constant, ( member(Side-Bound, [1-Low, -1-High]),
                                       bound_edge(Bound, Edge),
                                       Weight is Side * Way,
                                       Odds is max(1.0e-300, Edge) / max(1.0e-300, 1 - Edge),
                                       Constant is -Side * Doubling * log(Odds) / log(2)
                                     ),
                  Margins)
        },
        positive(Card, Margins)
    ;   { card_node(Card, Leads, Node) },
        judged(Node, likely(Doubling, between(Low, High)), true)
    ).
explored(falls(Raised, N, Key), Scale, Card) -->
    { favouring(Scale, Key, [Main|Others], Ahead),
      rounding([Card], Step),
      Slack is -Step,
      findall(Other-Step, member(Other, Others), Spares)
    },
    positive(Card, Ahead),
    exceeds(Card, Raised, N, [Main-Slack|Spares]).
% One search bounds both cards, since the regions of either alone are too many to go through.
explored(turns(Twin), Scale, Card) -->
    { margins(class(_), Scale, Wins, true),
      member(Weights-Constant, Wins),
      findall(0, member(_, Weights), Zeros),
      plus_times(Zeros, -1, Weights, Against),
      Behind is -Constant,
      append(Wins, [Zeros-0], First),
      findall(Zeros-0, member(_, Wins), Second, [Against-Behind]),
      maplist(card_node, [Card, Twin], [First, Second], [Node, TwinNode])
    },
    exceeds(Card, Twin, none, [Weights-0]),
    judged(parts([1-Node, 1-TwinNode]), positive, true).

positive(Card, Margins) -->
    { card_node(Card, Margins, Node) },
    judged(Node, positive, true).

% The Margins are positive for the totals of a card less those of its twin, as for fall/5.
exceeds(scorecard(_, _, Parts), scorecard(_, _, Twins), N, Margins, Region0, Region) :-
    maplist(part_node(Margins), Parts, Lows),
    maplist(part_node(Margins), Twins, Highs),
    findall(0, member(_, Margins), Zeros),
    maplist(fall(Region0.schema-Zeros, N), Lows, Highs, Falls),
    pairs_values(Margins, Constants),
    summed([end(Constants)|Falls], Node),
    judged(Node, positive, true, Region0, Region).

% The answer is the Wanted one just if Truth says whether all the Margins are positive.
margins(other_than(Class), Scale, Margins, false) :-
    margins(class(Class), Scale, Margins, true).
margins(class(Class), classes(Classes, Bonuses, _, Places), Margins, true) :-
    (   nth1(Own, Classes, Class)
    *-> findall(Weights-Constant,
                ( lead(Classes, Own, Rival, Weights),
                  nth1(Own, Bonuses, For),
                  nth1(Rival, Bonuses, Against),
                  Constant is For - Against + sign(Rival - Own) * 10.0 ** (-Places) / 2
                ),
                Margins)
    ;   weights(Classes, 0, 0, Zeros),
        Margins = [Zeros-0]
    ).
margins(class(Number), number(Doubling, Places), Margins, true) :-
    ( var(Number) -> refuse(cannot_list_totals) ; true ),
    margins(between(closed(Number), closed(Number)), number(Doubling, Places), Margins, true).
margins(between(Low, High), Scale, Margins, true) :-
    findall([Side]-Constant, ( member(Side-Bound, [1-Low, -1-High]),
                               first_total(Scale, Side, Bound, Edge),
                               Constant is -Side * Edge
                             ),
            Margins).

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

% The first of the Leads must fall, and the others must not rise, where the margins Ahead hold.
% Of several classes, one can only become less likely if a rival gains on it. First come the rows in
% which no rival loses, then those in which the one that gains is far ahead of the rest, then all.
favouring(number(_, _), mean(up), [[1]], []).
favouring(number(_, _), mean(down), [[-1]], []).
favouring(classes(Classes, _, _, _), Class, [Sum, First, Second|Others], []) :-
    nth1(Own, Classes, Class),
    findall(Lead, lead(Classes, Own, _, Lead), [First, Second|Others]),
    foldl(added, [Second|Others], First, Sum).
favouring(classes(Classes, _, Doubling, _), Class, [Lead], Ahead) :-
    Classes = [_, _, _|_],
    nth1(Own, Classes, Class),
    member(Doublings, [8, 5, 3, 1]),
    lead(Classes, Own, Rival, Lead),
    Gap is -Doublings * Doubling,
    findall(Each-Gap, ( lead(Classes, Rival, Other, Each), Other \== Own ), Ahead).
favouring(classes(Classes, _, _, _), Class, [Lead], []) :-
    nth1(Own, Classes, Class),
    lead(Classes, Own, _, Lead).

% The cards among Bodies round their totals to this Step, or to a finer one.
rounding(Bodies, Step) :-
    aggregate_all(max(10.0 ** (-Places)),
                  ( member(Card, Bodies),
                    card_scale(Card, Scale),
                    ( Scale = number(_, Places) ; Scale = classes(_, _, _, Places) )
                  ),
                  Step).

card_node(scorecard(_, Base, Parts), Margins, Node) :-
    weighed(Margins, Base, Vector),
    pairs_values(Margins, Constants),
    added(Vector, Constants, Start),
    maplist(part_node(Margins), Parts, Nodes),
    summed([end(Start)|Nodes], Node).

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

% A card has too many regions to list them all. So each Region holds all but `most` attributes as in
% the example that it is near. The parts that read those few must have enough points to give.
few_changes(Card, parts([Start|Summands]), Region0, Region) :-
    body_attributes(Card, Read),
    findall(N, ( member(N, Read), \+ region_fixed(Region0, N, _) ), Ns),
    foldl(held, Ns, Region0, Here),
    span(parts([Start|Summands]), Here, Now-_),
    Card = scorecard(_, _, Parts),
    maplist(part_room(Here, Region0), Parts, Summands, Rooms),
    length(Ns, Count),
    Changes is min(Region0.most, Count),
    length(Free, Changes),
    chosen(Free, Ns),
    foldl(add_room(Free), Rooms, Now, Best),
    forall(member(Margin, Best), Margin > 0),
    subtract(Ns, Free, Held),
    foldl(held, Held, Region0, Region).

held(N, Region0, Region) :-
    near(Example) = Region0.rows,
    nth1(N, Example, Value),
    Region = Region0.put(fixed/N, Value).

part_room(Here, Anywhere, Part, _-Node, Ns-Room) :-
    body_attributes(scorecard([], 0, [Part]), Ns),
    span(Node, Here, Now-_),
    span(Node, Anywhere, _-Best),
    plus_times(Best, -1, Now, Room).

add_room(Free, Ns-Room, Sum0, Sum) :-
    ( member(N, Ns), memberchk(N, Free) -> added(Sum0, Room, Sum) ; Sum = Sum0 ).

chosen([], _).
chosen([N|Others], Ns) :-
    append(_, [N|Later], Ns),
    chosen(Others, Later).

%!  totals_differ(+Body1, +Body2)// is nondet.
%
%   The two give different numbers. One at least is a scorecard.

totals_differ(Body1, Body2) -->
    { maplist(number_node, [Body1, Body2], [Doubling, Second], [Node1, Node2]),
      require(Second == Doubling, other_scale),
      rounding([Body1, Body2], Step),
      member(Side-Other, [1-(-1), -1-1])
    },
    judged(parts([-1-end([Step]), Side-Node1, Other-Node2]), positive, true).

number_node(Body, Doubling, Node) :-
    (   card_scale(Body, number(Doubling, _))
    ->  card_node(Body, [[1]-0], Node)
    ;   Doubling = none,
        expected_node(Body, mean(up), Node)
    ).
