:- module(pyid3_explore,
          [ reasoned_tree/3,            % +Model, -Schema, -Body
            obstacle/2,                 % +Body, -Why
            explore//2,                 % +Body, ?Question
            parting//2,                 % +Body, +Twin
            gives/3,                    % +Body, +Example, +Wanted
            is_wanted/2,                % ?Wanted, +Class
            named_wanted/3,             % +Schema, +Given, -Wanted
            aimed_at/5,                 % +Model, +Example, +Given, -Wanted, -Sought
            sought_rate/4               % +Body, +Example, +Wanted, -Sought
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
:- autoload(mixture, [ expected_node/3, judged/5, mixture_answer/6, mixture_falls/6,
                       mixture_votes/4 ]).
:- use_module(narrow, [region_outcome//2]).
:- use_module(region, [admits/2, sign_range/3, worth_searching//0]).
:- autoload(totals, [card_explored/4]).

/** <module> Running a model on a region of examples instead of one

At a test, each branch that the region allows is an alternative. That is all
there is to running a tree backwards, and all the other reasoning builds on it.

A Wanted answer is class(Class), where Class may be a variable, or other_than(Class). For a number
it may also be a range, as in `region.pl`.
*/

%!  reasoned_tree(+Model, -Schema, -Body) is det.
%!  obstacle(+Body, -Why) is nondet.
%
%   @error pyid3(cannot_reason(Why)) if an obstacle keeps explore//2 from running on Model.

reasoned_tree(Model, Schema, Body) :-
    model_tree(Model, Schema, Body),
    forall(obstacle(Body, Why), refuse(cannot_reason(Why))).

obstacle(Body, Kind) :-
    model_says(Body, kind(Kind)),
    \+ memberchk(Kind, [tree, scorecard]),
    \+ model_says(Body, cases(_)).
obstacle(Body, Why) :-
    model_says(Body, test(Test)),
    opaque_test(Test, Why).

%!  explore(+Body, ?Question)// is nondet.
%
%   The answers cover the examples of which Question is true. For gives/1 they partition them.
%
%     - gives(Wanted)
%     - chance(Class, Range): the probability of Class is in Range.
%     - turns(Twin): Twin gives another class. It is Body, but reads copies of some attributes.
%     - falls(Twin, N, Key): Twin gives Key less expectation/3. It reads a greater copy of
%       attribute N, or if that is `none`, any copies in any order.

explore(Body, Question) -->
    ( { is_card(Body) } -> card_explored(Question, Body) ; explored(Question, Body) ).

explored(gives(Wanted), Body) -->
    (   { model_says(Body, cases(Cases)) }
    ->  first_case(Cases, Wanted)
    ;   { as_relabelled(Body, Root) -> true ; Root = Body },
        walk(Root, Root, Root, Wanted)
    ).
explored(chance(Class, Range), Body) -->
    (   { mixes_linearly(Body) }
    ->  { expected_node(Body, Class, Node) },
        judged(Node, within(Range), true)
    ;   probability(Body, Class, Probability),
        { is_wanted(Range, Probability) }
    ).
explored(turns(Twin), Body) -->
    explored(gives(class(Class)), Body),
    explored(gives(other_than(Class)), Twin).
explored(falls(Twin, N, Key), Body) -->
    (   { mixes_linearly(Body) }
    ->  mixture_falls(Body, Twin, N, Key)
    ;   probability(Body, Key, Before),
        probability(Twin, Key, After),
        { After < Before - 1.0e-9 }
    ).

% Bounds can be put on the probabilities of a tree whose leaves leave none over.
mixes_linearly(Body) :-
    model_says(Body, kind(tree)),
    \+ ( model_says(Body, leaf(_, _, _, Votes)), remainder(Votes, _) ).

% The plain way, which divides the region until Class has one Probability all over it.
probability(Body, Class, Probability, Region0, Region) :-
    (   model_says(Body, cases(_))
    ->  findall(Conditions-Each, model_says(Body, leaf(_, Conditions, _, Each)), Scored),
        first_case(Scored, class(Votes), Region0, Region)
    ;   mixture_votes(Body, Votes, Region0, Region)
    ),
    schema_classes(Region.schema, Classes),
    remainder_shared(Classes, Votes, Probabilities),
    class_weight(Probabilities, Class, Probability).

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

outcome(Test, Outcome) -->
    region_outcome(Test, Outcome),
    worth_searching.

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
        condition_test(FirstFailed, Test, Passing),
        outcome(Test, Outcome, Region1, Region),
        Outcome \== Passing
    ).

possible(Condition) -->
    { condition_test(Condition, Test, Outcome) },
    region_outcome(Test, Outcome).

met(Condition) -->
    possible(Condition),
    worth_searching.

%!  parting(+Body, +Twin)// is nondet.
%
%   Twin is Body, but reads other attributes in place of some. The answers may overlap, and cover
%   the examples that take different ways through the two. Of two rules that they meet, the earlier
%   is that of Body, since the other case is the same with the attributes swapped.

parting(Body, Twin) -->
    { Body \== Twin },
    (   { model_says(Body, cases(Cases)), model_says(Twin, cases(Twins)) }
    ->  { nth1(Nth, Cases, Conditions-_), nth1(Nth, Twins, Case), Case \= Conditions-_ },
        foldl(met, Conditions),
        passed_over(Case)
    ;   { model_says(Body, kind(tree)) }
    ->  parting_below(Body-Twin, Body, Twin)
    ;   []
    ).

parting_below(Root-TwinRoot, Tree, Twin) -->
    { maplist(tree_node, [Tree, Twin], _, Nodes),
      maplist(node_test, Nodes, [Test, TwinTest], _),
      ( Tree \== Twin -> true ; surrogates_differ(Root, TwinRoot) )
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
        parting_below(Root-TwinRoot, Child, TwinChild)
    ).

surrogates_differ(seen(Facts, _), seen(TwinFacts, _)) :-
    memberchk(surrogates(Surrogates), Facts),
    \+ memberchk(surrogates(Surrogates), TwinFacts).

%!  gives(+Body, +Example:list, +Wanted) is semidet.
%!  is_wanted(?Wanted, +Class) is semidet.

gives(Body, Example, Wanted) :-
    decide(Body, Example, Class),
    is_wanted(Wanted, Class).

is_wanted(class(Class), Class).
is_wanted(other_than(Class), Other) :-
    Other \== Class.
is_wanted(between(Low, High), Number) :-
    admits(between(Low, High), cts(Number)).

%!  named_wanted(+Schema, +Given, -Wanted) is det.
%!  aimed_at(+Model, +Example:list, +Given, -Wanted, -Sought) is det.
%!  sought_rate(+Body, +Example:list, +Wanted, -Sought) is det.
%
%   Given is a class, or for a numeric target a range: between(Low, High), >=(Number),
%   Target < Number and so on. From an Example it may also be just a number, which is to be
%   reached or passed. A search sees the rates in the leaves, and those that are Sought give Wanted
%   at the exposure of Example.

named_wanted(Schema, Given, Wanted) :-
    must_be(ground, Given),
    Schema = schema(_, attribute(Target, _)),
    (   schema_classes(Schema, _)
    ->  named_class(Schema, Given, Class),
        Wanted = class(Class)
    ;   Given = between(From, To)
    ->  maplist(named_class(Schema), [From, To], [Low, High]),
        ( Low =< High -> true ; refuse(ends_reversed(Low, High)) ),
        Wanted = between(closed(Low), closed(High))
    ;   ( Given =.. [Sign, Written] ; Given =.. [Sign, Target, Written] ),
        sign_range(Sign, Number, Wanted)
    ->  named_class(Schema, Written, Number)
    ;   refuse(no_range(Given))
    ).

aimed_at(model(Schema, _, Body), Example, Given, Wanted, Sought) :-
    (   atomic(Given),
        predicts_numbers(Body)
    ->  named_class(Schema, Given, Number),
        decide(Body, Example, Now),
        ( Now =< Number -> sign_range(>=, Number, Wanted) ; sign_range(=<, Number, Wanted) )
    ;   named_wanted(Schema, Given, Wanted)
    ),
    sought_rate(Body, Example, Wanted, Sought).

sought_rate(Body, Example, Wanted, Sought) :-
    (   body_exposure(Body, N),
        nth1(N, Example, cts(Exposure)),
        ground(Exposure)
    ->  ( Exposure > 0 -> true ; refuse(no_exposure) ),
        mapsubterms(divided(Exposure), Wanted, Sought)
    ;   Sought = Wanted
    ).

divided(Exposure, Count, Rate) :-
    number(Count),
    Rate is Count / Exposure.
