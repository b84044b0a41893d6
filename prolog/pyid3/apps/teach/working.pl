:- module(pyid3_working,
          [ working/4                   % +Data, +Options, +ClassNames, -Working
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

The real learner grows and prunes the tree. This module goes over it again, and collects what
the learner saw at each node. A term such as family(Dict) becomes the record of that name in
`pyid3/apps/teach/working.py`, which explains its fields, and dict(Pairs) becomes a dict.

Trees here are _numbered_, depth first: at(StepNumber, Weights, Test, Children), where the Test
of a leaf is `leaf`. The learner's settings get one more key, `shown`, with the user's own
schema, the names of the classes, the table's rows, and those that are spare for pruning.
*/

%!  working(+Data, +Options:list, +ClassNames:list(string), -Working:dict) is det.

working(Data, Options, Names, _{method: Method, tree: Tree, steps: Steps, decisions: Decisions}) :-
    data_job(Data, Options, job(Own, Cases, Pruning)),
    forall(untaught(Own, Option), refuse(untaught(Option))),
    Data = data(Schema, _),
    numbered_rows(Data, Rows),
    spare_rows(Own, Cases, Rows, Spare),
    put_dict(shown, Own, shown(Schema, Names, Rows, Spare), Settings),
    method(Settings, Method),
    buildtree(Cases, 0, Settings, Shared),
    numbered(Shared, Grown, Numbered, 1, _),
    ( Pruning = reduced(HeldOut) -> true ; HeldOut = plain(1, []) ),
    node(Settings, _, "", Numbered, HeldOut, Tree),
    root_node(Cases, _, Root),
    steps(Settings, Numbered, Root, Steps, []),
    tests(Numbered, Tests, []),
    decisions_of(pruned(Grown, Cases, Pruning, Settings, _), Tests, All),
    exclude(no_collapse, All, Notable),
    foldl(replayed(Settings, Cases), Notable, Decisions, Numbered, _).

untaught(Settings, Preset) :-
    get_dict(algorithm, Settings, Name),
    memberchk(Name-Preset, [small-'the preset small', auto-'the preset auto']).
untaught(Settings, Option) :-
    member(Name-Value, [splits-group, unknown_partitioning-best]),
    get_dict(Name, Settings, Value),
    format(atom(Option), '~w = ~w', [Name, Value]).
untaught(Settings, 'related tables') :-
    get_dict(charges, Settings, _).
untaught(Settings, Option) :-
    member(Option, [costs, monotonic, max_leaves]),
    get_dict(Option, Settings, _).
untaught(Settings, 'likelihood pruning') :-
    get_dict(prune, Settings, likelihood).

method(Settings, method(Method)) :-
    _{score: Score, objective: Objective, confidence: Confidence} :< Settings,
    objective_rule(Objective, Rule),
    objective_measure(Objective, Own),
    ( atom(Own) -> Measure = Own ; Measure = other ),
    format(string(Name), '~w', [Score]),
    confidence_bound(Confidence, bound(_, Z, _)),
    Copied = _{thresholds: _, unknown_scoring: _, unknown_partitioning: _, splits: _, min_cases: _,
               confidence: _},
    Copied :< Settings,
    put_dict(_{score: Name, rule: Rule, measure: Measure, z: Z}, Copied, Method).

% Each node gets a test of its own, by which its pruning can be recognised.
numbered(tip(Weights), tip(Weights), at(N, Weights, leaf, []), N, Next) :-
    Next is N + 1.
numbered(node(Weights, Shared, Children0), node(Weights, Test, Children),
         at(N, Weights, Test, Numbered), N, Next) :-
    duplicate_term(Shared, Test),
    First is N + 1,
    foldl(numbered, Children0, Children, Numbered, First, Next).

tests(at(N, _, Test, Children), [N-Test|Tests], Rest) :-
    foldl(tests, Children, Tests, Rest).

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

% Claimed has Number-Case. Equal rows are interchangeable.
claimed(Cases, Claimed, Rows0, Rows) :-
    case_list(Cases, List),
    foldl(claim_row, List, Claimed, Rows0, Rows).

claim_row(Case, Number-Case, Rows0, Rows) :-
    Case = case(Example, Class, _),
    select(row(Number, Values, Class), Rows0, Rows),
    prefix(Values, Example),            % background knowledge adds values to a case
    !.

row_weights(Claimed, dict(Weights)) :-
    findall(Number-Weight, member(Number-case(_, _, Weight), Claimed), Found),
    keysort(Found, Weights).

% Growing. A node is known as here(List, Claimed, Impurity), where List has its cases.

steps(Settings, at(_, Weights, Test, Subtrees), Node, [Step|Steps], Rest) :-
    get_dict(cases, Node, Cases),
    get_dict(shown, Settings, shown(_, _, Table, _)),
    claimed(Cases, Claimed, Table, _),
    row_weights(Claimed, Rows),
    node_impurity(Settings, Weights, Impurity),
    (   pyid3:stop_reason(Node, Settings, Reason)
    ->  Fields = [reason-Reason]
    ;   pairs_values(Claimed, List),
        search(Cases, here(List, Claimed, Impurity), Test, Settings, Fields)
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
    ;   get_dict(objective, Settings, Objective),
        objective_measure(Objective, Measure),
        impurity(Measure, Weights, Weighted),
        total_weight(Weights, Total),
        Impurity is Weighted / Total
    ).

% If C4.5 has no average to go by, no gain is enough.
search(Cases, Here, Test, Settings, [families-Families, idle-Idle|Fields]) :-
    offers(Cases, Settings, Short, _),
    ( least_gain(Short, Settings, Least) -> true ; Least = inf ),
    maplist(written_out(Settings), Short, Offers),
    findall(Which-Family,
            ( family(Settings, Which), family(Which, Here, Offers, Least, Settings, Family) ),
            Found),
    pairs_values(Found, Families),
    findall([Name, Why], idle(Here, Found, Settings, Name, Why), Idle),
    findall(Field, step_field(Test, Least, Here, Settings, Field), Fields).

written_out(Settings, Short, offer(Test, Gain, Split)) :-
    Short = offer(_, Gain, Split),
    offer_test(Short, Settings, Test).

idle(here(List, _, _), Families, Settings, Text, Why) :-
    get_dict(schema, Settings, Schema),
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ memberchk(single(N)-_, Families),
    test_words(Settings, switch(attr(N), []), Text),
    value_weights(plain(_, List), N, Weights),
    (   type_kind(Type, string)
    ->  Why = identifier
    ;   Weights = [_, _|_]
    ->  total_weight(Weights, Known),
        least_branch(single(N), Known, Settings, Minimum),
        Why = too_few(Minimum)
    ;   Why = one_value
    ).

step_field(_, Least, _, _, least_gain-Least) :-
    Least > -inf,
    Least < inf.
step_field(Test, _, _, Settings, Field) :-
    Test \== leaf,
    test_words(Settings, Test, Winner),
    get_dict(margin, Settings, Margin),
    test_attributes(Test, Ns),
    member(Field, [winner-Winner, tested-Ns, margin-Margin]).
step_field(Test, _, here(List, Claimed, _), _, Field) :-
    Test \== leaf,
    setof(Row, unplaced(Test, Claimed, Row), Rows),
    split(plain(_, List), Test, Parts, _),
    maplist(cases_weight, Parts, Sizes),
    member(Field, [unplaced-Rows, known_sizes-Sizes]).

unplaced(Test, Claimed, Row) :-
    member(Row-case(Example, _, _), Claimed),
    outcome(Test, Example, unknown).

% The tests of one family are ranked by a Rule, and the families by the objective's own. The
% best test is the one that the learner offered, unless none had any gain left after its charge.
family(Which, Here, Offers, Least, Settings, family(Family)) :-
    Here = here(List, _, _),
    candidates_of(Which, plain(_, List), Settings, [First|Others]),
    pairs_keys([First|Others], All),
    get_dict(objective, Settings, Objective),
    objective_rule(Objective, Overall),
    (   Overall == ratio,
        chosen_from_many(Which, Settings)
    ->  Rule = gain
    ;   Rule = Overall
    ),
    maplist(candidate(Rule, Here, Settings), All, Candidates),
    (   member(offer(Test, Gain, _), Offers),
        memberchk(offer(Test, _, _), All)
    ->  ( Gain >= Least -> Standing = eligible ; Standing = below_average )
    ;   findbest(( member(Each, All), ranked(Rule, Objective, Each, Merit) ), Each, Merit,
                 offer(Test, _, _), _),
        Standing = no_gain
    ),
    (   is_charged(Settings),
        chosen_from_many(Which, Settings)
    ->  length(All, Choices)
    ;   Choices = 1
    ),
    sums(Test, Choices, List, Settings, Sums),
    _{fall: Fall, charge: Charge, split: Split, known: Known} :< Sums,
    ( Standing == no_gain -> Gain is Fall - Charge ; true ),
    shown_score(Overall, Here, Objective, offer(Test, Gain, Split), Score),
    test_words(Settings, Test, Text),
    family_name(Which, Test, Settings, Name),
    findall(Field, detail(Test, Which, Known, Here, Settings, Field), Details),
    put_dict([ name-Name, rule-Rule, candidates-Candidates, test-Text, standing-Standing,
               gain-Gain, score-Score
             | Details
             ],
             Sums, Family).

family_name(Which, Test, Settings, Name) :-
    (   Which = single(_)
    ->  branch_words(Settings, Test, Name, _)
    ;   Which == pairs
    ->  Name = "pairs of attributes"
    ;   atom_string(Which, Name)
    ).

ranked(Rule, Objective, Offer, Merit) :-
    (   Rule == gain
    ->  Offer = offer(_, Merit, _)
    ;   merit(Objective, Offer, Merit)
    ).

% The learner maximises a merit, but joint entropy is known as a thing to minimise.
shown_score(Rule, here(_, _, Before), Objective, Offer, Score) :-
    ranked(Rule, Objective, Offer, Merit),
    (   Rule == joint
    ->  Score is Before - Merit
    ;   Score = Merit
    ).

candidate(Rule, Here, Settings, Offer, candidate(Candidate)) :-
    Offer = offer(Test, _, _),
    test_words(Settings, Test, Text),
    get_dict(objective, Settings, Objective),
    shown_score(Rule, Here, Objective, Offer, Value),
    (   threshold_test(Test, N, Threshold)
    ->  cell_text(Settings, N, cts(Threshold), Cut),
        Here = here(List, _, _),
        ( inside_a_run(Test, N, List) -> Place = inside ; Place = boundary ),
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

sums(Test, Choices, List, Settings,
     _{before: Before, parts: Parts, known: Known, whole: Whole, fall: Fall, charge: Charge,
       split: Split}) :-
    branch_weights(List, Test, Settings, Branches, Unknown),
    foldl(add_weights, Branches, [], Together),
    node_impurity(Settings, Together, Before),
    total_weight(Together, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    scored(Test, Branches, Unknown, Settings, offer(_, Fall, Split)),
    charge(Choices, Whole, Charge),
    same_length(Branches, Answers),
    branch_words(Settings, Test, _, Answers),
    maplist(part(Settings), Answers, Branches, Parts).

part(Settings, Answer, Weights, part(_{answer: Answer, weights: Named, impurity: Impurity})) :-
    named_weights(Settings, Weights, Named),
    node_impurity(Settings, Weights, Impurity).

% What a reader needs besides the sums, to account for the best test of a family.
detail(Test, Which, Known, _, Settings, least-Minimum) :-
    threshold_test(Test, _, _),
    least_branch(Which, Known, Settings, Minimum),
    Minimum > 1.
detail(Test, _, _, here(List, _, _), Settings, gap-Texts) :-
    threshold_test(Test, N, _),
    filled_for_scoring([N], List, Settings, Filled),
    gap(Test, Filled, Ends),
    maplist(cell_text(Settings, N), Ends, Texts).
detail(Test, _, _, Here, Settings, filled-Guesses) :-
    setof(Guess, guess(Test, Here, Settings, Guess), Guesses).
detail(switch(_, _), single(N), _, _, Settings, is_averaged-false) :-
    get_dict(many_valued, Settings, Ns),
    memberchk(N, Ns).
detail(eq(_, _), single(_), _, _, _, is_one_value-true).

guess(Test, here(List, Claimed, _), Settings, [Row, N, Text]) :-
    test_attributes(Test, Ns),
    filled_for_scoring(Ns, List, Settings, Filled),
    nth1(Place, Claimed, Row-case(Given, _, _)),
    member(N, Ns),
    nth1(N, Given, ?),
    nth1(Place, Filled, case(Guessed, _, _)),
    nth1(N, Guessed, Value),
    Value \== '?',
    cell_text(Settings, N, Value, Text).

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
    (   Test == leaf
    ->  Children = []
    ;   divide(Cases, Test, Settings, Parts),
        maplist(recounted(Settings), Children0, Parts, Children)
    ).

% As a leaf, a node is judged on its own cases, or on the HeldOut ones that reach it.
node(Settings, Above, Edge, at(N, Weights, Test, Subtrees), HeldOut,
     node(_{step: N, edge: Edge, subject: Subject, label: Label, weights: Named, children: Children,
            held_out: Rows, judged: Total, wrong: Wrong, estimate: Estimate})) :-
    _{objective: Objective, confidence: Confidence, shown: shown(_, Names, _, Spare)} :< Settings,
    ( leaf_value(Objective, Weights, Class) -> true ; Class = Above ),
    nth1(Class, Names, Label),
    named_weights(Settings, Weights, Named),
    claimed(HeldOut, Claimed, Spare, _),
    row_weights(Claimed, Rows),
    ( get_dict(prune, Settings, reduced) -> case_statistics(HeldOut, Judged) ; Judged = Weights ),
    total_weight(Judged, Total),
    loss(Objective, Judged, Class, Wrong),
    confidence_bound(Confidence, Bound),
    estimated_errors(Total, Wrong, Bound, Estimate),
    (   Test == leaf
    ->  Subject = "",
        Children = []
    ;   same_length(Subtrees, Edges),
        branch_words(Settings, Test, Subject, Edges),
        findall(tip(Each), member(at(_, Each, _, _), Subtrees), Sizes),
        routed(HeldOut, Test, Sizes, Parts),
        maplist(node(Settings, Class), Edges, Subtrees, Parts, Children)
    ).

% Words

named_weights(Settings, Weights, dict(Named)) :-
    get_dict(shown, Settings, shown(_, Names, _, _)),
    findall(Name-Weight, ( member(Class-Weight, Weights), nth1(Class, Names, Name) ), Named).

% Answers has a place for each branch. The last may be that of the unknown values.
branch_words(Settings, Internal, Subject, Answers) :-
    get_dict(shown, Settings, shown(Schema, _, _, _)),
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    maplist(condition_parts(Schema), Conditions, [Subject|_], Known),
    append(Known, ["= ?"], All),
    once(prefix(Answers, All)).

test_words(Settings, Internal, Text) :-
    get_dict(shown, Settings, shown(Schema, _, _, _)),
    public_form(Settings, Internal, Test),
    test_text(Schema, Test, Text).

cell_text(Settings, N, Value, Text) :-
    get_dict(shown, Settings, shown(Schema, _, _, _)),
    ( schema_attribute(Schema, N, _, Type) -> true ; Type = continuous ),
    value_text(Type, Value, Text).
