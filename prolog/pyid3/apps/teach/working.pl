:- module(pyid3_working,
          [ working/3                   % +Data, +Options, -Working
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3, nth1/4, prefix/2, select/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../core/grow', [buildtree/4, child_nodes/4, root_node/3]).
:- use_module('../../core/satisfies', [satisfies/2]).
:- use_module('../../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../../data/schema', [ example_parts/4, schema_attribute/4, schema_classes/2,
                                     type_kind/2 ]).
:- use_module('../../learn/job', [data_job/3, matched_table/3]).
:- use_module('../../learn/prune/decisions', [decisions_of/3]).
:- use_module('../../learn/prune/error_based', [confidence_bound/2, estimated_errors/4]).
:- use_module('../../learn/prune/prune', [pruned/5, routed/4]).
:- use_module('../../learn/strategy', [least_gain/3]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../search/cases', [case_list/2, case_statistics/2, split/4, value_weights/3]).
:- use_module('../../search/plain').
:- use_module('../../search/unknowns', [cases_weight/2, divide/4, filled_for_scoring/4]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [add_weights/3, total_weight/2]).

/** <module> How a tree was learned, step by step

The real learner grows and prunes the tree. This module goes over it again, and
collects what the learner saw at each node.

    Working ::= working(Job, Grown, [Step, ...], [Pruning, ...])
    Step    ::= step(Rows, Impurity, Ranking, Outcome, Notes)
    Outcome ::= split(Test, Rivals) | leaf(Reason)

Steps go depth first. Rows has Number-Weight for the examples at the node. The
trees are _numbered_: at(StepNumber, Weights, Test, Children), where the Test of
a leaf is `leaf`. Ranking, Notes and Pruning each have a section below.
*/

%!  working(+Data, +Options:list, -Working) is det.

working(Data, Options, working(Job, Numbered, Steps, Prunings)) :-
    data_job(Data, Options, Job),
    Job = job(Settings, Cases, _),
    forall(untaught(Settings, Option), refuse(untaught(Option))),
    buildtree(Cases, 0, Settings, Shared),
    numbered(Shared, Grown, Numbered, 1, _),
    numbered_rows(Data, Rows),
    root_node(Cases, _, Root),
    steps(Rows, Settings, Numbered, Root, Steps, []),
    prunings(Job, Grown, Numbered, Found),
    (   get_dict(pruning_set, Settings, Set)
    ->  get_dict(schema, Settings, Schema),
        matched_table(Set, Schema, Matched),
        numbered_rows(Matched, Spare)
    ;   claimed(Cases, _, Rows, Spare)
    ),
    maplist(with_held_out_rows(Spare), Found, Prunings).

with_held_out_rows(Spare, pruning(N, Verdict, Figures, judged(HeldOut, Leaves), After),
                   pruning(N, Verdict, Figures, judged(Rows, Leaves), After)) :-
    claimed(HeldOut, Claimed, Spare, _),
    keysort(Claimed, Rows).

untaught(Settings, 'the preset small') :-
    get_dict(algorithm, Settings, small).
untaught(Settings, 'related tables') :-
    get_dict(charges, Settings, _).
untaught(Settings, Option) :-
    member(Option, [costs, monotonic, max_leaves]),
    get_dict(Option, Settings, _).
untaught(Settings, 'likelihood pruning') :-
    get_dict(prune, Settings, likelihood).

% Each node gets a test of its own, by which its pruning can be recognised.
numbered(tip(Weights), tip(Weights), at(N, Weights, leaf, []), N, Next) :-
    Next is N + 1.
numbered(node(Weights, Shared, Children0), node(Weights, Test, Children),
         at(N, Weights, Test, Numbered), N, Next) :-
    duplicate_term(Shared, Test),
    First is N + 1,
    foldl(numbered, Children0, Children, Numbered, First, Next).

numbered_rows(data(Schema, Examples), Rows) :-
    schema_classes(Schema, Classes),
    findall(row(Number, Values, Position),
            ( nth1(Number, Examples, Example),
              example_parts(Example, Values, Class, _),
              nth1(Position, Classes, Class)
            ),
            Rows).

steps(Rows, Settings, at(_, Weights, Test, Subtrees), Node, [Step|Steps], Rest) :-
    Step = step(Here, Impurity, Ranking, Outcome, Notes),
    get_dict(cases, Node, Cases),
    claimed(Cases, Claimed, Rows, _),
    keysort(Claimed, Here),
    get_dict(objective, Settings, Objective),
    node_impurity(Objective, Weights, Impurity),
    (   pyid3:stop_reason(Node, Settings, Reason)
    ->  Step = step(_, _, ranking([], no_average), leaf(Reason), []),
        Steps = Rest
    ;   ranking(Cases, Settings, Ranking),
        (   Test == leaf
        ->  leaf_reason(Ranking, Settings, Reason),
            Outcome = leaf(Reason),
            Steps = Rest
        ;   rivals(Ranking, Test, Settings, Rivals),
            Outcome = split(Test, Rivals),
            child_nodes(Settings, Node, Test, Children),
            foldl(steps(Rows, Settings), Subtrees, Children, Steps, Rest)
        ),
        Ranking = ranking(Families, _),
        case_list(Cases, List),
        pairs_keys(Claimed, Numbers),
        pairs_keys_values(Numbered, Numbers, List),
        notes(Numbered, Families, Outcome, Settings, Notes)
    ).

claimed(Cases, Claimed, Rows0, Rows) :-
    case_list(Cases, List),
    foldl(claim_row, List, Claimed, Rows0, Rows).

% Equal rows are interchangeable. Background knowledge adds values to a case.
claim_row(case(Example, Class, Weight), Number-Weight, Rows0, Rows) :-
    select(row(Number, Values, Class), Rows0, Rows),
    prefix(Values, Example),
    !.

leaf_reason(ranking(Families, Least), Settings, Reason) :-
    (   Families == []
    ->  get_dict(min_cases, Settings, Minimum),
        Reason = no_test(Minimum)
    ;   Least == no_average,
        member(family(_, _, _, best(_, below_average, _, _)), Families)
    ->  Reason = many_valued
    ;   Reason = no_gain
    ).

/* Every test that is tried at a node, with the working of its score

    Ranking   ::= ranking([Family, ...], LeastGain)
    Family    ::= family(Which, Rule, [Candidate, ...], Best)
    Candidate ::= candidate(Test, Value, Place)
    Place     ::= boundary | inside | no_threshold
    Best      ::= best(Test, Standing, Score, Sums)

Which is a family of the search. Its candidates are ranked by their Value under a
Rule of the objective, and the best of each by its Score. A threshold's Place tells
whether the class changes there. LeastGain is `no_average` if C4.5 has none to go by.
*/

ranking(Cases, Settings, ranking(Families, Least)) :-
    offers(Cases, Settings, Short, _),
    (   least_gain(Short, Settings, Average)
    ->  Least = Average
    ;   Least = no_average
    ),
    maplist(written_out(Settings), Short, Offers),
    case_list(Cases, List),
    findall(Family,
            ( family(Settings, Which), family(Which, List, Offers, Least, Settings, Family) ),
            Families).

written_out(Settings, Short, offer(Test, Gain, Split)) :-
    Short = offer(_, Gain, Split),
    offer_test(Short, Settings, Test).

family(Which, List, Offers, Least, Settings, family(Which, Rule, Candidates, Shown)) :-
    candidates_of(Which, plain(_, List), Settings, [First|Others]),
    pairs_keys([First|Others], All),
    get_dict(objective, Settings, Objective),
    (   objective_rule(Objective, ratio),
        chosen_from_many(Which, Settings)
    ->  Rank = strength,
        Rule = gain
    ;   Rank = merit,
        objective_rule(Objective, Rule)
    ),
    maplist(placed(Rank, Objective, List), All, Candidates),
    (   member(Best, Offers),
        Best = offer(Test, Gain, _),
        memberchk(offer(Test, _, _), All)
    ->  (   Least \== no_average,
            Gain >= Least
        ->  Standing = eligible
        ;   Standing = below_average
        )
    ;   findbest(( member(Each, All), ranked(Rank, Objective, Each, Merit) ), Each, Merit, Best, _),
        Standing = no_gain
    ),
    (   is_charged(Settings),
        chosen_from_many(Which, Settings)
    ->  length(All, Choices)
    ;   Choices = 1
    ),
    best(Best, Choices, Standing, List, Settings, Shown).

ranked(merit, Objective, Offer, Merit) :-
    merit(Objective, Offer, Merit).
ranked(strength, Objective, Offer, Strength) :-
    strength(Objective, Offer, Strength).

placed(Rank, Objective, List, Offer, candidate(Test, Value, Place)) :-
    Offer = offer(Test, _, _),
    shown_score(Rank, Objective, List, Offer, Value),
    (   threshold_test(Test, N)
    ->  place(Test, N, List, Place)
    ;   Place = no_threshold
    ).

% The learner maximises a merit, but joint entropy is known as a thing to minimise.
shown_score(Rank, Objective, List, Offer, Value) :-
    ranked(Rank, Objective, Offer, Merit),
    (   objective_rule(Objective, joint)
    ->  case_statistics(plain(_, List), Weights),
        node_impurity(Objective, Weights, Before),
        Value is Before - Merit
    ;   Value = Merit
    ).

% A cut is inside a run if the values on either side of it have one class.
place(Test, N, List, Place) :-
    findall(Side-X-Class,
            ( member(case(Example, Class, _), List),
              nth1(N, Example, cts(X)),
              ( satisfies(Test, Example) -> Side = below ; Side = above )
            ),
            Points),
    (   findbest(member(below-X-_, Points), X, X, Low, _),
        findbest(member(above-X-_, Points), X, -X, High, _),
        setof(Class, Near^( member(Near, [below-Low, above-High]),
                            member(Near-Class, Points)
                          ),
              [_])
    ->  Place = inside
    ;   Place = boundary
    ).

% Sums is sums(Before, Parts, Known, Whole, Fall, Charge, Gain, Split), and each
% part is part(Weights, Impurity).
best(Best, Choices, Standing, List, Settings, best(Test, Standing, Score, Sums)) :-
    Best = offer(Test, Offered, _),
    branch_weights(List, Test, Settings, Branches, Unknown),
    foldl(add_weights, Branches, [], Together),
    total_weight(Together, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    scored(Test, Branches, Unknown, Settings, offer(_, Fall, Split)),
    charge(Choices, Whole, Charge),
    (   Standing == no_gain
    ->  Gain is Fall - Charge
    ;   Gain = Offered
    ),
    get_dict(objective, Settings, Objective),
    shown_score(merit, Objective, List, offer(Test, Gain, Split), Score),
    maplist(part(Objective), [Together|Branches], [part(_, Before)|Parts]),
    Sums = sums(Before, Parts, Known, Whole, Fall, Charge, Gain, Split).

part(Objective, Weights, part(Weights, Impurity)) :-
    node_impurity(Objective, Weights, Impurity).

node_impurity(Objective, Weights, Impurity) :-
    (   Weights == []
    ->  Impurity = 0
    ;   objective_measure(Objective, Measure),
        impurity(Measure, Weights, Weighted),
        total_weight(Weights, Total),
        Impurity is Weighted / Total
    ).

% Tests are as good as the test Winner, and lost only by coming later.
rivals(ranking(Families, _), Winner, Settings, Tests) :-
    get_dict(margin, Settings, Margin),
    memberchk(family(_, _, _, best(Winner, _, Best, _)), Families),
    findall(Test,
            ( member(family(_, _, Candidates, best(Own, eligible, Score, _)), Families),
              abs(Score - Best) =< Margin,
              memberchk(candidate(Own, Top, _), Candidates),
              member(candidate(Test, Value, _), Candidates),
              abs(Value - Top) =< Margin,
              Test \== Winner,
              \+ mirrored(Candidates, Winner)
            ),
            Tests).

% With two values left, "is it this one?" and "is it that one?" are one question.
mirrored([candidate(Winner, _, _), candidate(eq(_, Value), _, _)], Winner) :-
    atomic(Value).

/* What a reader needs besides the scores, to account for all that happens at a node

  - idle(N, Why): attribute N has no test, being an `identifier`, having `one_value`,
    or leaving too_few(Minimum) cases in a branch
  - about(Nth, Detail), on the best test of the Nth family. The Detail is least(Minimum) for
    its branches, gap(N, Low, High) for the values that its threshold parts, filled(Pairs)
    with Row-(N-Value) for what was guessed to score it, or `not_averaged`.
  - unknown(Rows, Sizes): the winner cannot place these Rows, and its branches have these
    Sizes without them

Numbered has Row-Case for the cases at the node.
*/

notes(Numbered, Families, Outcome, Settings, Notes) :-
    pairs_values(Numbered, List),
    findall(Note, (   idle(List, Families, Settings, Note)
                  ;   nth1(Nth, Families, Family),
                      detail(Numbered, Family, Settings, Detail),
                      Note = about(Nth, Detail)
                  ;   Outcome = split(Test, _),
                      unplaced(Numbered, Test, Note)
                  ),
            Notes).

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

detail(_, family(Which, _, _, best(Test, _, _, Sums)), Settings, least(Minimum)) :-
    threshold_test(Test, _),
    arg(3, Sums, Known),
    least_branch(Which, Known, Settings, Minimum),
    Minimum > 1.
detail(Numbered, family(_, _, _, best(Test, _, _, _)), Settings, gap(N, Low, High)) :-
    threshold_test(Test, N),
    pairs_values(Numbered, List),
    filled_for_scoring([N], List, Settings, Filled),
    known_numbers(Filled, N, Rising),
    Test =.. [Sign, _, Threshold],
    Cut =.. [Sign, attr(1), Threshold],
    once(( append(Below, [High|_], Rising), \+ satisfies(Cut, [cts(High)]) )),
    last(Below, Low).
detail(Numbered, family(_, _, _, best(Test, _, _, _)), Settings, filled([Pair|Pairs])) :-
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
detail(_, family(single(N), _, _, best(switch(_, _), _, _, _)), Settings, not_averaged) :-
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

/* Each decision of the pruning, with the leaves whose errors it added up

    Pruning ::= pruning(StepNumber, Verdict, Figures, Judged, TreeAfter)
    Judged  ::= judged(HeldOut, [[Leaf, ...], ...])
    Leaf    ::= leaf(StepNumber, Class, Rows, Wrong, Estimate)

There is a list of leaves for the node as a leaf, for the node as it is, and perhaps for its
largest branch raised. Under reduced-error pruning they count the HeldOut rows that reach the node.
*/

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
      ( leaf_value(Objective, Weights, Class) -> true ; Class = Above )
    },
    (   { Test == leaf }
    ->  { (   functor(Figures, held_out, _)
          ->  case_statistics(HeldOut, Counted)
          ;   Counted = Weights
          ),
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
    case_statistics(Cases, Weights),
    (   Test == leaf
    ->  Children = []
    ;   divide(Cases, Test, Settings, Parts),
        maplist(recounted(Settings), Children0, Parts, Children)
    ).
