:- module(pyid3_prunings,
          [ prunings/4                  % +Job, +Grown, +Numbered, -Prunings
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module('../objective/objective', [leaf_class/3, loss/4]).
:- use_module('../prune/decisions', [decisions_of/3]).
:- use_module('../prune/estimate', [confidence_bound/2, estimated_errors/4]).
:- use_module('../prune/prune', [pruned/5, routed/4]).
:- use_module('../search/cases', [class_weights/2]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module('../weights', [total_weight/2]).

/** <module> Each decision of the pruning, with the leaves whose errors it added up

    Pruning ::= pruning(StepNumber, Verdict, Figures, Judged, TreeAfter)
    Judged  ::= judged(HeldOut, [[Leaf, ...], ...])
    Leaf    ::= leaf(StepNumber, Class, Rows, Wrong, Estimate)

There is a list of leaves for the node as a leaf, for the node as it is, and perhaps for its
largest branch raised. Under reduced-error pruning they count the HeldOut cases that reach the node.
Trees are numbered, as in `working.pl`.
*/

%!  prunings(+Job, +Grown, +Numbered, -Prunings:list) is det.

prunings(job(Settings, Cases, Pruning), Grown, Numbered, Prunings) :-
    inner_tests(Numbered, Tests, []),
    decisions_of(pruned(Grown, Cases, Pruning, Settings, _), Tests, Decisions),
    in_reading_order(Decisions, Ordered),
    ( Pruning = reduced(HeldOut) -> true ; HeldOut = plain(1, []) ),
    in_turn(Ordered, Numbered, Cases-HeldOut, Settings, Prunings).

inner_tests(at(N, _, Test, Children), [N-Test|Tests], Rest) :-
    foldl(inner_tests, Children, Tests, Rest).

% Collapsing and pessimistic pruning are defined from the root down, although one
% pass up computes them. Collapsing is worth a word only where it happens.
in_reading_order(Decisions, Ordered) :-
    findall(decision(N, leaf, training(AsLeaf, AsTree)),
            member(decision(N, leaf, training(AsLeaf, AsTree)), Decisions),
            Collapses0),
    findall(Each, ( member(Each, Decisions), Each \= decision(_, _, training(_, _)) ), Others0),
    sort(Collapses0, Collapses),
    (   memberchk(decision(_, _, corrected(_, _, _)), Others0)
    ->  sort(Others0, Others)
    ;   Others = Others0
    ),
    append(Collapses, Others, Ordered).

% A decision about a node that is already cut off is dropped.
in_turn([], _, _, _, []).
in_turn([Decision|Decisions], Before, Cases, Settings, Prunings) :-
    (   applied(Decision, Settings, Cases, Judged, Before, After)
    ->  Decision = decision(N, Verdict, Figures),
        Prunings = [pruning(N, Verdict, Figures, Judged, After)|More]
    ;   After = Before,
        Prunings = More
    ),
    in_turn(Decisions, After, Cases, Settings, More).

applied(Decision, Settings, Cases-HeldOut, Judged, Before, After) :-
    Before = at(Here, Weights, Test, Children0),
    Test \== leaf,
    (   Decision = decision(Here, Verdict, Figures)
    ->  findall(Leaves, ( alternative(Figures, Settings, Cases, Before, Tree),
                          phrase(leaves(Figures, Settings, _, Tree, HeldOut), Leaves)
                        ),
                Alternatives),
        Judged = judged(HeldOut, Alternatives),
        carried_out(Verdict, Figures, Settings, Cases, Before, After)
    ;   divide(Cases, Test, Settings, Parts),
        held_out_parts(HeldOut, Test, Children0, HeldParts),
        nth1(Position, Children0, Child0, Others),
        maplist(nth1(Position), [Parts, HeldParts], [Part, HeldPart]),
        applied(Decision, Settings, Part-HeldPart, Judged, Child0, Child)
    ->  nth1(Position, Children, Child, Others),
        After = at(Here, Weights, Test, Children)
    ).

held_out_parts(HeldOut, Test, Children, Parts) :-
    findall(tip(Weights), member(at(_, Weights, _, _), Children), Sizes),
    routed(HeldOut, Test, Sizes, Parts).

alternative(Figures, Settings, Cases, Node, Tree) :-
    (   Verdict = leaf
    ;   Figures \= held_out(_),
        Verdict = stay
    ;   Figures = estimated(_, _, Position, _),
        Node = at(_, _, _, Children),
        nth1(Position, Children, at(_, _, _, [_|_])),
        Verdict = raise
    ),
    carried_out(Verdict, Figures, Settings, Cases, Node, Tree).

leaves(Figures, Settings, Above, at(N, Weights, Test, Children), HeldOut) -->
    { _{objective: Objective, confidence: Confidence} :< Settings,
      ( leaf_class(Objective, Weights, Class) -> true ; Class = Above )
    },
    (   { Test == leaf }
    ->  { ( functor(Figures, held_out, _) -> class_weights(HeldOut, Counted) ; Counted = Weights ),
          total_weight(Counted, Rows),
          loss(Objective, Counted, Class, Wrong),
          confidence_bound(Confidence, Bound),
          estimated_errors(Rows, Wrong, Bound, Estimate)
        },
        [leaf(N, Class, Rows, Wrong, Estimate)]
    ;   { held_out_parts(HeldOut, Test, Children, Parts) },
        foldl(leaves(Figures, Settings, Class), Children, Parts)
    ).

carried_out(stay, _, _, _, Tree, Tree).
carried_out(leaf, _, _, _, at(N, Weights, _, _), at(N, Weights, leaf, [])).
carried_out(raise, estimated(_, _, Position, _), Settings, Cases, at(_, _, _, Children), Tree) :-
    nth1(Position, Children, Heaviest),
    recounted(Settings, Heaviest, Cases, Tree).

recounted(Settings, at(N, _, Test, Children0), Cases, at(N, Weights, Test, Children)) :-
    class_weights(Cases, Weights),
    (   Test == leaf
    ->  Children = []
    ;   divide(Cases, Test, Settings, Parts),
        maplist(recounted(Settings), Children0, Parts, Children)
    ).
