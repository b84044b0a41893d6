:- module(pyid3_explore,
          [ explore/4,                  % +Body, ?Wanted, +Region0, -Region
            explore_near/5,             % +Body, +Wanted, +Example, +Round, -Region
            explore_probability/5,      % +Body, +Class, -Probability, +Region0, -Region
            explore_chance/5,           % +Body, +Class, +Within, +Region0, -Region
            explore_parting/4,          % +Body, +Twin, +Region0, -Region
            mixes_linearly/1,           % +Body
            is_wanted/2,                % ?Wanted, +Class
            gives/3,                    % +Body, +Example, +Wanted
            named_wanted/3,             % +Schema, +Given, -Wanted
            aimed_at/5,                 % +Model, +Example, +Given, -Wanted, -Sought
            sought_rate/4,              % +Body, +Example, +Wanted, -Sought
            unit_exposure/2,            % +Body, -Fixed
            explorable/1,               % +Body
            reasoned_tree/3             % +Model, -Schema, -Body
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [named_class/3]).
:- use_module('../data/schema', [model_tree/3, schema_classes/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_exposure/2, is_card/1, model_says/2, predicts_numbers/1]).
:- use_module('../models/nodes', [node_test/3, tree_children/2, tree_node/3]).
:- use_module('../models/probabilities', [as_relabelled/2, node_filler/3, unplaced_way/2]).
:- use_module('../models/remainder', [remainder/2, remainder_shared/3]).
:- use_module('../target/weights', [class_weight/3]).
:- use_module(budget, [worth_searching/1]).
:- autoload(mixture, [mixture_answer/6, mixture_chance/5, mixture_votes/4]).
:- use_module(narrow, [region_outcome/4]).
:- use_module(region, [admits/2]).
:- autoload(totals, [card_answer/4, card_answer_near/6, card_chance/5]).

/** <module> Running a tree on a region of examples instead of one

At a test, each branch that the region allows is an alternative. That is all
there is to running a tree backwards, and all the other reasoning builds on it.
*/

%!  reasoned_tree(+Model, -Schema, -Body) is det.
%
%   @error pyid3(cannot_reason(_)) unless explore/4 can run on Model.

reasoned_tree(Model, Schema, Body) :-
    model_tree(Model, Schema, Body),
    (   obstacle(Body, Why)
    ->  refuse(cannot_reason(Why))
    ;   true
    ).

%!  explorable(+Body) is semidet.

explorable(Body) :-
    \+ obstacle(Body, _).

obstacle(Body, Kind) :-
    model_says(Body, kind(Kind)),
    \+ memberchk(Kind, [tree, scorecard]),
    \+ model_says(Body, cases(_)).
obstacle(Body, Why) :-
    model_says(Body, test(Test)),
    opaque_test(Test, Why).

%!  explore(+Body, ?Wanted, +Region0, -Region) is nondet.
%
%   The model with this Body gives the Wanted answer all over Region. That is class(Class),
%   where Class may be a variable, other_than(Class), or for a number within(Low, High), with
%   bounds as in `region.pl`. The answers partition the part of Region0 that gets it.

explore(Body, Wanted, Region0, Region) :-
    (   model_says(Body, cases(Cases))
    ->  first_case(Cases, Wanted, Region0, Region)
    ;   is_card(Body)
    ->  card_answer(Body, Wanted, Region0, Region)
    ;   ( as_relabelled(Body, Root) -> true ; Root = Body ),
        walk(Root, Root, Root, Wanted, Region0, Region)
    ).

%!  explore_near(+Body, +Wanted, +Example:list, +Round:pair, -Region) is nondet.
%
%   As explore/4, in a Round of change_rounds/5. A scorecard has too many regions to list them all.

explore_near(Body, Wanted, Example, Most-Start, Region) :-
    (   is_card(Body)
    ->  card_answer_near(Body, Wanted, Example, Most, Start, Region)
    ;   explore(Body, Wanted, Start, Region)
    ).

walk(Tree, Parent, Root, Wanted) -->
    { tree_node(Tree, _, Node) },
    (   { node_test(Node, Test, Children) }
    ->  outcome(Test, Outcome),
        (   { Outcome == unknown }
        ->  mixture_answer(Tree, Parent, Root, Wanted)
        ;   { nth1(Outcome, Children, Child) },
            walk(Child, Tree, Root, Wanted)
        )
    ;   { Node = leaf(Class, _), is_wanted(Wanted, Class) }
    ).

%!  gives(+Body, +Example:list, +Wanted) is semidet.
%!  is_wanted(?Wanted, +Class) is semidet.

gives(Body, Example, Wanted) :-
    decide(Body, Example, Class),
    is_wanted(Wanted, Class).

is_wanted(class(Class), Class).
is_wanted(other_than(Class), Other) :-
    Other \== Class.
is_wanted(within(Low, High), Number) :-
    admits(between(Low, High), cts(Number)).

%!  named_wanted(+Schema, +Given, -Wanted) is det.
%!  aimed_at(+Model, +Example:list, +Given, -Wanted, -Sought) is det.
%
%   Given is a class, or for a numeric target a range: between(Low, High), >=(Number),
%   Target < Number and so on. From an Example it may also be just a number, which is to be
%   reached or passed. Sought is as for sought_rate/4.

named_wanted(Schema, Given, Wanted) :-
    must_be(ground, Given),
    Schema = schema(_, attribute(Target, _)),
    (   schema_classes(Schema, _)
    ->  named_class(Schema, Given, Class),
        Wanted = class(Class)
    ;   Given = between(From, To)
    ->  maplist(named_class(Schema), [From, To], [Low, High]),
        ( Low =< High -> true ; refuse(ends_reversed(Low, High)) ),
        Wanted = within(closed(Low), closed(High))
    ;   ( Given =.. [Sign, Written] ; Given =.. [Sign, Target, Written] ),
        range(Sign, Number, Range)
    ->  named_class(Schema, Written, Number),
        Wanted = Range
    ;   refuse(no_range(Given))
    ).

range(<, Number, within(unbounded, open(Number))).
range(=<, Number, within(unbounded, closed(Number))).
range(>, Number, within(open(Number), unbounded)).
range(>=, Number, within(closed(Number), unbounded)).

aimed_at(model(Schema, _, Body), Example, Given, Wanted, Sought) :-
    (   atomic(Given),
        predicts_numbers(Body)
    ->  named_class(Schema, Given, Number),
        decide(Body, Example, Now),
        ( Now =< Number -> range(>=, Number, Wanted) ; range(=<, Number, Wanted) )
    ;   named_wanted(Schema, Given, Wanted)
    ),
    sought_rate(Body, Example, Wanted, Sought).

%!  sought_rate(+Body, +Example:list, +Wanted, -Sought) is det.
%!  unit_exposure(+Body, -Fixed:list(pair)) is det.
%
%   A search sees the rates in the leaves, and those that are Sought give Wanted at the exposure of
%   Example. A search with no example has any exposure Fixed at 1.

sought_rate(Body, Example, Wanted, Sought) :-
    (   body_exposure(Body, N),
        nth1(N, Example, cts(Exposure)),
        ground(Exposure),
        Wanted = within(_, _)
    ->  ( Exposure > 0 -> true ; refuse(no_exposure) ),
        mapsubterms(divided(Exposure), Wanted, Sought)
    ;   Sought = Wanted
    ).

divided(Exposure, Count, Rate) :-
    number(Count),
    Rate is Count / Exposure.

unit_exposure(Body, Fixed) :-
    findall(N-cts(1), body_exposure(Body, N), Fixed).

outcome(Test, Outcome, Region0, Region) :-
    region_outcome(Test, Outcome, Region0, Region),
    worth_searching(Region).

%!  explore_probability(+Body, +Class, -Probability:number, +Region0, -Region) is nondet.
%
%   As explore/4, where Body gives Class the same Probability all over Region.

explore_probability(Body, Class, Probability, Region0, Region) :-
    (   model_says(Body, cases(_))
    ->  findall(Conditions-Each, model_says(Body, leaf(_, Conditions, _, Each)), Scored),
        first_case(Scored, class(Votes), Region0, Region)
    ;   mixture_votes(Body, Votes, Region0, Region)
    ),
    schema_classes(Region.schema, Classes),
    remainder_shared(Classes, Votes, Probabilities),
    class_weight(Probabilities, Class, Probability).

%!  explore_chance(+Body, +Class, +Within, +Region0, -Region) is nondet.
%!  mixes_linearly(+Body) is semidet.
%
%   The answers cover the examples that give Class a probability within(Low, High). The last way is
%   the plain definition. The first needs a tree whose leaves leave no probability over.

explore_chance(Body, Class, Within) -->
    (   { mixes_linearly(Body) }
    ->  mixture_chance(Body, Class, Within)
    ;   { is_card(Body) }
    ->  card_chance(Body, Class, Within)
    ;   explore_probability(Body, Class, Probability),
        { is_wanted(Within, Probability) }
    ).

mixes_linearly(Body) :-
    model_says(Body, kind(tree)),
    \+ ( model_says(Body, leaf(_, _, _, Votes)), remainder(Votes, _) ).

%!  explore_parting(+Body, +Twin, +Region0, -Region) is nondet.
%
%   Twin is Body, but reads other attributes in place of some. The answers may overlap, and cover
%   the examples that take different ways through the two. Of two rules that they meet, the earlier
%   is that of Body, since the other case is the same with the attributes swapped.

explore_parting(Body, Twin) -->
    { Body \== Twin },
    (   { model_says(Body, cases(Cases)), model_says(Twin, cases(Twins)) }
    ->  { nth1(Nth, Cases, Conditions-_), nth1(Nth, Twins, Case), Case \= Conditions-_ },
        foldl(met, Conditions),
        passed_over(Case)
    ;   { model_says(Body, kind(tree)) }
    ->  parting(Body-Twin, Body, Twin)
    ;   []
    ).

parting(Root-TwinRoot, Tree, Twin) -->
    { maplist(tree_node, [Tree, Twin], _, Nodes),
      maplist(node_test, Nodes, [Test, TwinTest], _),
      ( Tree \== Twin -> true ; once(surrogates_differ(Root, TwinRoot)) )
    },
    outcome(Test, Outcome),
    ( { TwinTest == Test } -> { Other = Outcome } ; outcome(TwinTest, Other) ),
    (   { Outcome \== Other ; Outcome == unknown, node_filler(Tree, Root, _) }
    ->  []
    ;   { ( Outcome == unknown -> unplaced_way(Tree, Way) ; Way = child(Outcome, _) ),
          ( Way = child(Number, _) ; Way = shared(_) ),
          maplist(tree_children, [Tree, Twin], Lists),
          maplist(nth1(Number), Lists, [Child, TwinChild])
        },
        parting(Root-TwinRoot, Child, TwinChild)
    ).

surrogates_differ(seen(Facts, _), seen(TwinFacts, _)) :-
    memberchk(surrogates(Surrogates), Facts),
    \+ memberchk(surrogates(Surrogates), TwinFacts).

% A rule's own conditions come first, since they leave few earlier rules to get past.
first_case(All, Wanted) -->
    { without_idle_cases(All, Cases),
      append(Earlier, [Conditions-Class|_], Cases),
      is_wanted(Wanted, Class)
    },
    foldl(met, Conditions),
    foldl(passed_over, Earlier).

% The last rules change nothing if they only repeat the default.
without_idle_cases(All, Cases) :-
    last(All, _-Default),
    append(Needed, Idle, All),
    forall(member(_-Class, Idle), Class == Default),
    !,
    append(Needed, [[]-Default], Cases).

passed_over(Conditions-_, Region0, Region) :-
    (   \+ foldl(possible, Conditions, Region0, _)
    ->  Region = Region0
    ;   append(Met, [FirstFailed|_], Conditions),
        foldl(met, Met, Region0, Region1),
        failed(FirstFailed, Region1, Region)
    ).

possible(Condition) -->
    { condition_test(Condition, Test, Outcome) },
    region_outcome(Test, Outcome).

met(Condition) -->
    { condition_test(Condition, Test, Outcome) },
    outcome(Test, Outcome).

failed(Condition) -->
    { condition_test(Condition, Test, Wanted) },
    outcome(Test, Outcome),
    { Outcome \== Wanted }.
