:- module(pyid3_working,
          [ working/3                   % +Data, +Options, -Working
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, foldl/6, maplist/3, maplist/4,
                               maplist/5]).
:- use_module(library(lists), [append/3, member/2, nextto/3, nth1/3, nth1/4, prefix/2,
                               same_length/2, select/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../core/grow', [buildtree/4, child_nodes/4, root_node/3]).
:- use_module('../../core/satisfies', [satisfies/2]).
:- use_module('../../criteria/conditions', [test_conditions/2]).
:- use_module('../../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../../criteria/wording', [condition_parts/4, test_text/3, value_text/3]).
:- use_module('../../data/schema', [ example_parts/4, schema_attribute/4, schema_classes/2,
                                     type_kind/2 ]).
:- use_module('../../learn/derived', [public_form/3]).
:- use_module('../../learn/job', [data_job/3, matched_table/3]).
:- use_module('../../learn/prune', [ confidence_bound/2, decisions_of/3, estimated_errors/4,
                                     pruned/5, routed/4 ]).
:- use_module('../../learn/strategy', [least_gain/3]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../search/cases', [case_list/2, case_statistics/2, split/4, value_weights/3]).
:- use_module('../../search/plain').
:- use_module('../../search/unknowns', [cases_weight/2, divide/4, filled_for_scoring/4]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [add_weights/3, impurity/3, total_weight/2]).

/** <module> How a tree was learned, step by step

The real learner grows and prunes the tree. This module goes over it again, and collects what
the learner saw at each node. A term such as family(Dict) becomes the record of that name in
`pyid3/apps/teach/working.py`, which explains its fields, and names the classes in class(Position)
and weights(Weights).

Trees here are _numbered_, depth first: at(StepNumber, Weights, Test, Children), where the Test
of a leaf is `leaf`. The learner's settings get more keys: `shown` is the user's own schema,
`rows` are those of the table, and the `spare` ones are those held out for pruning.
*/

%!  working(+Data, +Options:list, -Working:dict) is det.

working(Data, Options, _{method: Method, tree: Tree, steps: Steps, decisions: Decisions}) :-
    data_job(Data, Options, job(Own, Cases, Pruning)),
    forall(( untaught(Key, Value, What), get_dict(Key, Own, Value) ), refuse(untaught(What))),
    Data = data(Schema, _),
    numbered_rows(Data, Rows),
    spare_rows(Own, Cases, Rows, Spare),
    put_dict(_{shown: Schema, rows: Rows, spare: Spare}, Own, Settings),
    method(Settings, Method),
    buildtree(Cases, 0, Settings, Shared),
    numbered(Shared, Grown, Numbered, 1-Tests, _-[]),
    ( Pruning = reduced(HeldOut) -> true ; HeldOut = plain(1, []) ),
    node(Settings, _, "", Numbered, HeldOut, Tree),
    root_node(Cases, _, Root),
    steps(Settings, Numbered, Root, Steps, []),
    decisions_of(pruned(Grown, Cases, Pruning, Settings, _), Tests, All),
    exclude(no_collapse, All, Notable),
    foldl(replayed(Settings, Cases), Notable, Decisions, Numbered, _).

untaught(algorithm, small, 'the preset small').
untaught(algorithm, auto, 'the preset auto').
untaught(splits, group, 'splits = group').
untaught(unknown_partitioning, best, 'unknown_partitioning = best').
untaught(charges, _, 'related tables').
untaught(costs, _, costs).
untaught(monotonic, _, monotonic).
untaught(max_leaves, _, max_leaves).
untaught(prune, likelihood, 'likelihood pruning').

method(Settings, method(Method)) :-
    Settings.objective = objective(Own, Rule, _),
    ( atom(Own) -> Measure = Own ; Measure = other ),
    format(string(Name), '~w', [Settings.score]),
    confidence_bound(Settings.confidence, bound(_, Z, _)),
    Copied = _{thresholds: _, unknown_scoring: _, unknown_partitioning: _, splits: _, min_cases: _,
               confidence: _},
    Copied :< Settings,
    put_dict(_{score: Name, rule: Rule, measure: Measure, z: Z}, Copied, Method).

% Each node gets a test of its own, by which its pruning can be recognised. They are listed as
% Number-Test.
numbered(tip(Weights), tip(Weights), at(N, Weights, leaf, []), N-Tests, Next-Tests) :-
    Next is N + 1.
numbered(node(Weights, Shared, Children0), node(Weights, Test, Children),
         at(N, Weights, Test, Numbered), N-[N-Test|Tests], Rest) :-
    duplicate_term(Shared, Test),
    Next is N + 1,
    foldl(numbered, Children0, Children, Numbered, Next-Tests, Rest).

% The rows of the table that the learner's cases came from

numbered_rows(data(Schema, Examples), Rows) :-
    schema_classes(Schema, Classes),
    findall(row(Number, Values, Position),
            ( nth1(Number, Examples, Example),
              example_parts(Example, Values, Class, _),
              nth1(Position, Classes, Class)
            ),
            Rows).

spare_rows(Settings, Cases, Rows, Spare) :-
    (   _{pruning_set: Set, schema: Schema} :< Settings
    ->  matched_table(Set, Schema, Matched),
        numbered_rows(Matched, Spare)
    ;   claimed(Cases, _, Rows, Spare)
    ).

% Claimed has RowNumber-Weight for each case in turn. Equal rows are interchangeable.
claimed(Cases, Claimed, Rows0, Rows) :-
    case_list(Cases, List),
    foldl(claim_row, List, Claimed, Rows0, Rows).

claim_row(case(Example, Class, Weight), Number-Weight, Rows0, Rows) :-
    select(row(Number, Values, Class), Rows0, Rows),
    prefix(Values, Example),            % background knowledge adds values to a case
    !.

% Growing. `Here` is the settings, with a node's `list` of cases, the rows that they `claimed`,
% and their `impurity`.

steps(Settings, at(_, Weights, Test, Subtrees), Node, [Step|Steps], Rest) :-
    claimed(Node.cases, Claimed, Settings.rows, _),
    dict_pairs(Rows, rows, Claimed),
    node_impurity(Settings, Weights, Impurity),
    (   pyid3:stop_reason(Node, Settings, Reason)
    ->  Fields = [reason-Reason]
    ;   case_list(Node.cases, List),
        put_dict(_{list: List, claimed: Claimed, impurity: Impurity}, Settings, Here),
        search(Node.cases, Test, Here, Fields)
    ),
    put_dict(Fields, _{rows: Rows, impurity: Impurity}, Step),
    (   Test == leaf
    ->  Steps = Rest
    ;   child_nodes(Settings, Node, Test, Children),
        foldl(steps(Settings), Subtrees, Children, Steps, Rest)
    ).

node_impurity(Settings, Weights, Impurity) :-
    (   Weights == []
    ->  Impurity = 0
    ;   Settings.objective = objective(Measure, _, _),
        impurity(Measure, Weights, Weighted),
        total_weight(Weights, Total),
        Impurity is Weighted / Total
    ).

% If C4.5 has no average to go by, no gain is enough.
search(Cases, Test, Here, [families-Families, idle-Idle, least_gain-Least|Fields]) :-
    offers(Cases, Here, Offers, _),
    ( least_gain(Offers, Here, Least) -> true ; Least is inf ),
    findall(Which-Family, ( family(Here, Which), family(Which, Offers, Least, Here, Family) ),
            Found),
    pairs_values(Found, Families),
    findall([Name, Why], idle(Found, Here, Name, Why), Idle),
    winner(Test, Here, Fields).

idle(Families, Here, Text, Why) :-
    schema_attribute(Here.schema, N, Name, Type),
    Name \= derived(_),
    \+ memberchk(single(N)-_, Families),
    test_words(Here, switch(attr(N), []), Text),
    value_weights(plain(_, Here.list), N, Weights),
    (   type_kind(Type, string)
    ->  Why = identifier
    ;   Weights = [_, _|_]
    ->  total_weight(Weights, Known),
        least_branch(single(N), Known, Here, Minimum),
        Why = too_few(Minimum)
    ;   Why = one_value
    ).

winner(leaf, _, []) :-
    !.
winner(Test, Here, [winner-Text, tested-Ns, margin-Margin, unplaced-Rows, known_sizes-Sizes]) :-
    _{margin: Margin, list: List, claimed: Claimed} :< Here,
    test_words(Here, Test, Text),
    test_attributes(Test, Ns),
    findall(Row, ( nth1(Place, List, case(Example, _, _)),
                   outcome(Test, Example, unknown),
                   nth1(Place, Claimed, Row-_)
                 ),
            Unplaced),
    sort(Unplaced, Rows),
    split(plain(_, List), Test, Parts, _),
    maplist(cases_weight, Parts, Sizes).

% The tests of one family are ranked by a Rule, and the families by the objective's own. The
% best test is the one that the learner offered, unless none had any gain left after its charge.
family(Which, Offers, Least, Here, family(Family)) :-
    candidates_of(Which, plain(_, Here.list), Here, [First|Others]),
    pairs_keys([First|Others], All),
    Here.objective = objective(_, Overall, _),
    (   chosen_from_many(Which, Here)
    ->  ( Overall == ratio -> Rule = gain ; Rule = Overall ),
        ( is_charged(Here) -> length(All, Choices) ; Choices = 1 )
    ;   Rule = Overall,
        Choices = 1
    ),
    maplist(candidate(Rule, Here), All, Candidates),
    (   member(Offer, Offers),
        offer_test(Offer, Here, Test),
        memberchk(offer(Test, _, _), All)
    ->  Offer = offer(_, Gain, _),
        ( Gain >= Least -> Standing = eligible ; Standing = below_average )
    ;   findbest(( member(Each, All), ranked(Rule, Here, Each, Merit) ), Each, Merit,
                 offer(Test, _, _), _),
        Standing = no_gain
    ),
    sums(Test, Choices, Here, Sums),
    ( Standing == no_gain -> Gain is Sums.fall - Sums.charge ; true ),
    shown_score(Overall, Here, offer(Test, Gain, Sums.split), Score),
    test_words(Here, Test, Text),
    family_name(Which, Test, Here, Name),
    findall(Field, detail(Test, Which, Sums.known, Here, Field), Details),
    put_dict([ name-Name, rule-Rule, candidates-Candidates, test-Text, standing-Standing,
               gain-Gain, score-Score
             | Details
             ],
             Sums, Family).

family_name(Which, Test, Here, Name) :-
    (   Which = single(_)
    ->  branch_words(Here, Test, Name, _)
    ;   Which == pairs
    ->  Name = "pairs of attributes"
    ;   atom_string(Which, Name)
    ).

ranked(Rule, Here, Offer, Merit) :-
    (   Rule == gain
    ->  Offer = offer(_, Merit, _)
    ;   merit(Here.objective, Offer, Merit)
    ).

% The learner maximises a merit, but joint entropy is known as a thing to minimise.
shown_score(Rule, Here, Offer, Score) :-
    ranked(Rule, Here, Offer, Merit),
    ( Rule == joint -> Score is Here.impurity - Merit ; Score = Merit ).

candidate(Rule, Here, Offer, candidate(Candidate)) :-
    Offer = offer(Test, _, _),
    test_words(Here, Test, Text),
    shown_score(Rule, Here, Offer, Value),
    (   threshold_test(Test, N, Threshold)
    ->  cell_text(Here, N, cts(Threshold), Cut),
        ( inside_a_run(Test, N, Here.list) -> Place = inside ; Place = boundary ),
        Candidate = _{test: Text, value: Value, threshold: Threshold, cut: Cut, place: Place}
    ;   Candidate = _{test: Text, value: Value}
    ).

threshold_test(le(attr(N), cts(Threshold)), N, Threshold).
threshold_test(lt(attr(N), cts(Threshold)), N, Threshold).

% The values on either side of the cut have one class.
inside_a_run(Test, N, List) :-
    gap(Test, List, Ends),
    findall(Class, ( member(case(Example, Class, _), List),
                     nth1(N, Example, Value),
                     memberchk(Value, Ends)
                   ),
            Classes),
    sort(Classes, [_]).

gap(Test, List, [cts(Low), cts(High)]) :-
    Test =.. [Sign, attr(N), Threshold],
    Cut =.. [Sign, attr(1), Threshold],
    known_numbers(List, N, Rising),
    once(( nextto(Low, High, Rising), \+ satisfies(Cut, [cts(High)]) )),
    satisfies(Cut, [cts(Low)]).

sums(Test, Choices, Here, _{before: Before, parts: Parts, known: Known, whole: Whole, fall: Fall,
                            charge: Charge, split: Split}) :-
    branch_weights(Here.list, Test, Here, Branches, Unknown),
    foldl(add_weights, Branches, [], Together),
    node_impurity(Here, Together, Before),
    total_weight(Together, Known),
    scoring_weight(Known, Unknown, Here, Whole),
    scored(Test, Branches, Unknown, Here, offer(_, Fall, Split)),
    charge(Choices, Whole, Charge),
    same_length(Branches, Answers),
    branch_words(Here, Test, _, Answers),
    maplist(part(Here), Answers, Branches, Parts).

part(Here, Answer, Weights, [Answer, weights(Weights), Impurity]) :-
    node_impurity(Here, Weights, Impurity).

% What a reader needs besides the sums, to account for the best test of a family.
detail(Test, Which, Known, Here, least-Minimum) :-
    threshold_test(Test, _, _),
    least_branch(Which, Known, Here, Minimum),
    Minimum > 1.
detail(Test, _, _, Here, gap-Texts) :-
    threshold_test(Test, N, _),
    filled_for_scoring([N], Here.list, Here, Filled),
    gap(Test, Filled, Ends),
    maplist(cell_text(Here, N), Ends, Texts).
detail(Test, _, _, Here, filled-Guesses) :-
    setof(Guess, guess(Test, Here, Guess), Guesses).
detail(switch(_, _), single(N), _, Here, is_averaged-false) :-
    get_dict(many_valued, Here, Ns),
    memberchk(N, Ns).
detail(eq(_, _), single(_), _, _, is_one_value-true).

guess(Test, Here, [Row, N, Text]) :-
    test_attributes(Test, Ns),
    filled_for_scoring(Ns, Here.list, Here, Filled),
    nth1(Place, Here.list, case(Given, _, _)),
    member(N, Ns),
    nth1(N, Given, ?),
    nth1(Place, Filled, case(Guessed, _, _)),
    nth1(N, Guessed, Value),
    Value \== '?',
    nth1(Place, Here.claimed, Row-_),
    cell_text(Here, N, Value, Text).

% Pruning. Collapsing is worth a word only where it happens.

no_collapse(decision(_, stay, training(_, _))).

% Each decision is carried out, since a later one may ask what a raised branch would get.
replayed(Settings, Cases, Decision, Shown, Before, After) :-
    Before = at(N, Weights, Test, Children0),
    Test \== leaf,
    (   Decision = decision(N, Verdict, Figures)
    ->  (   Figures = estimated(_, _, Position, _),
            nth1(Position, Children0, Heaviest),
            Heaviest \= at(_, _, leaf, _)
        ->  recounted(Settings, Heaviest, Cases, Raised),
            node(Settings, _, "", Raised, plain(1, []), Node)
        ;   Node = false
        ),
        memberchk(Verdict-After, [stay-Before, leaf-at(N, Weights, leaf, []), raise-Raised]),
        Shown = [N, Verdict, Figures, Node]
    ;   divide(Cases, Test, Settings, Parts),
        nth1(Position, Children0, Child0, Others),
        nth1(Position, Parts, Part),
        replayed(Settings, Part, Decision, Shown, Child0, Child)
    ->  nth1(Position, Children, Child, Others),
        After = at(N, Weights, Test, Children)
    ).

recounted(Settings, at(N, _, Test, Children0), Cases, at(N, Weights, Test, Children)) :-
    case_statistics(Cases, Weights),
    ( Test == leaf -> Parts = [] ; divide(Cases, Test, Settings, Parts) ),
    maplist(recounted(Settings), Children0, Parts, Children).

% As a leaf, a node is judged on its own cases, or on the HeldOut ones that reach it.
node(Settings, Above, Edge, at(N, Weights, Test, Subtrees), HeldOut,
     node(_{step: N, edge: Edge, subject: Subject, label: class(Class), weights: weights(Weights),
            children: Children, held_out: Rows, judged: Total, wrong: Wrong, estimate: Errors})) :-
    ( leaf_value(Settings.objective, Weights, Class) -> true ; Class = Above ),
    claimed(HeldOut, Claimed, Settings.spare, _),
    dict_pairs(Rows, rows, Claimed),
    ( Settings.prune == reduced -> case_statistics(HeldOut, Judged) ; Judged = Weights ),
    total_weight(Judged, Total),
    loss(Settings.objective, Judged, Class, Wrong),
    confidence_bound(Settings.confidence, Bound),
    estimated_errors(Total, Wrong, Bound, Errors),
    (   Test == leaf
    ->  Subject = "",
        Children = []
    ;   same_length(Subtrees, Edges),
        branch_words(Settings, Test, Subject, Edges),
        findall(tip(Each), member(at(_, Each, _, _), Subtrees), Sizes),
        routed(HeldOut, Test, Sizes, Parts),
        maplist(node(Settings, Class), Edges, Subtrees, Parts, Children)
    ).

% Answers has a place for each branch. The last may be that of the unknown values.
branch_words(Settings, Internal, Subject, Answers) :-
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    maplist(condition_parts(Settings.shown), Conditions, [Subject|_], Known),
    append(Known, ["= ?"], All),
    once(prefix(Answers, All)).

test_words(Settings, Internal, Text) :-
    public_form(Settings, Internal, Test),
    test_text(Settings.shown, Test, Text).

cell_text(Settings, N, Value, Text) :-
    ( schema_attribute(Settings.shown, N, _, Type) -> true ; Type = continuous ),
    value_text(Type, Value, Text).
