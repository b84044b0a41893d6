:- module(pyid3_induce_rules,
          [ induce_rules/2,             % +Data, -Rules
            induce_rules/3,             % +Data, -Rules, +Options
            rules_options/2,            % +Given, -Options
            finish_rules/3              % +Job, +Grown, -Rules
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [ append/2, append/3, max_list/2, member/2, nth0/3, nth1/3, nth1/4,
                                reverse/2, selectchk/3 ]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../core/induce', [learn/4]).
:- use_module('../criteria/conditions', [conditions_attributes/2, is_met/2]).
:- use_module('../data/bitset', [ add_fractions/4, keyed_sets/2, placed_values/2,
                                     positions_bits/2, union_of/2 ]).
:- use_module('../data/schema', [ schema_attribute/4, schema_classes/2, type_kind/2,
                                     type_values/2 ]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/nodes', [tree_branches/2, tree_node/3, tree_weights/2]).
:- use_module('../models/rule_list', [outcome_probabilities/3]).
:- use_module('../options', [options_dict/2]).
:- use_module('../search/cases', [case_list/2, draws/3, value_weights/3]).
:- use_module('../target/classes', [cheapest/3]).
:- use_module('../target/objective', [at_stake/3]).
:- use_module('../target/weights', [ at_least/2, class_share/3, entropy/2, tolerance/1,
                                        total_weight/2 ]).
:- use_module('../workers', [report_progress/2]).
:- use_module(derived, [public_model/3]).
:- use_module(finish, [job_tree/3]).
:- use_module(prune, [estimated_errors/4, release8_bound/2]).
:- set_prolog_flag(optimise, true).

/** <module> Learning a list of rules, as c4.5rules does

The path to each leaf of a tree is shortened into a _draft_ of a rule. Some of each class's
drafts are selected, the classes are put in order, and rules that do harm there are dropped.
A draft is draft(Conditions, Class, Cover, Error), where Cover is the set of the cases that it
covers and Error is its pessimistic error rate.

When mistakes differ in cost, all this is done as if each case weighed what is at stake on it.
The rules are then counted again on the true weights, so that their probabilities are the data's.
*/

%!  induce_rules(+Data, -Rules) is det.
%!  induce_rules(+Data, -Rules, +Options:list) is det.
%
%   Rules is rules([rule(Conditions, Leaf), ...], DefaultLeaf), made from the
%   tree that induce/3 grows with these Options. The tree is not pruned first,
%   unless Options asks for that or gives costs.

induce_rules(Data, Rules) :-
    induce_rules(Data, Rules, []).

induce_rules(Data, Rules, Options) :-
    rules_options(Options, All),
    forall(Data = data(schema(_, attribute(Name, continuous)), _),
           refuse(for_classes('a rule list', Name))),
    learn(Data, All, finish_rules, Rules).

%!  rules_options(+Given:list, -Options:list) is det.
%
%   Rules come from C4.5's tree unless another is asked for. No condition takes an unknown value.

rules_options(Given, Options) :-
    options_dict(Given, Dict),
    forall(get_dict(algorithm, Dict, scorecard), refuse(not_grown_as_tree)),
    append(Given, [algorithm(c45), unknown_partitioning(fractional)], Options).

%!  finish_rules(+Job, +Grown, -Rules) is det.

finish_rules(Job, Grown, Public) :-
    Job = job(Settings, Cases, _),
    source_tree(Job, Grown, Tree),
    case_list(Cases, List),
    maplist(staked_case(Settings.objective), List, Staked),
    cases_table(Settings, Staked, Table),
    drafts(Tree, List, Table, Drafts),
    selected_rules(Job, Table, Drafts, ByClass),
    placed(ByClass, Table, Table.all, Placed, Left),
    default_class(Table, Left, Default),
    without_harmful(Placed, Default, Table, Ordered),
    Tree = seen(RootFacts, _),
    findall(Fact, ( member(Fact, [ranges(_), costs(_, _)]), memberchk(Fact, RootFacts) ), Facts),
    (   Settings.cost_table == equal
    ->  rules_by_accuracy(Table, Ordered, Default, Facts, Rules)
    ;   cases_table(Settings, List, True),
        rules_by_cost(True, Ordered, Settings.cost_table, Facts, Rules)
    ),
    public_model(Settings, Rules, Public).

staked_case(Objective, case(Example, Class, Weight), case(Example, Class, Stake)) :-
    at_stake(Objective, [Class-Weight], Stake).

source_tree(job(Settings, Cases, Pruning), Grown, Tree) :-
    Given = Settings.given,
    require(Settings.unknown_classifying == fractional, conflict(rules_and_unknowns)),
    require(Settings.constraints == [], conflict(rules_and_monotonic)),
    (   ( get_dict(prune, Given, _) ; get_dict(pruning_set, Given, _) ; Pruning == likelihood )
    ->  job_tree(job(Settings, Cases, Pruning), Grown, Tree)
    ;   job_tree(job(Settings, Cases, none), Grown, Tree)
    ).

/* Sets of cases

A set is a big integer, with a bit for each position in the list of cases. The _table_ has the set
of `all` of them and of each of the `classes`, whose `labels` it knows. Its `planes` have a set for
each binary digit of the weights. That holds whole weights exactly, and others to 20 bits.
*/

cases_table(Settings, List,
            table{all: All, classes: Classes, labels: Labels, planes: Planes, bound: Bound}) :-
    schema_classes(Settings.schema, Labels),
    release8_bound(Settings.confidence, Bound),
    length(List, Count),
    All is (1 << Count) - 1,
    findall(Class-Position, nth0(Position, List, case(_, Class, _)), Placed),
    keyed_sets(Placed, Classes),
    findall(Each, member(case(_, _, Each), List), Weights),
    max_list(Weights, Heaviest),
    (   forall(member(Weight, Weights), Weight =:= round(Weight))
    ->  Step = 1
    ;   Step is Heaviest / 1048575.0
    ),
    Top is msb(round(Heaviest / Step)),
    findall(Value-Plane,
            ( between(0, Top, Bit),
              Value is Step * (1 << Bit),
              findall(Position, ( nth0(Position, Weights, Weight),
                                  round(Weight / Step) >> Bit /\ 1 =:= 1
                                ),
                      Positions),
              positions_bits(Positions, Plane)
            ),
            Planes).

% Rows may be an expression, such as the intersection of two sets.
weigh(Table, Rows, Weight) :-
    get_dict(planes, Table, Planes),
    (   Planes = [1-_]
    ->  Weight is popcount(Rows)
    ;   Set is Rows,
        add_fractions(Planes, Set, 0, Weight)
    ).

% Covers maps each of the distinct Conditions to the cases that meet it. Those on one attribute
% share a single pass over the cases.
condition_covers(Conditions, List, Covers) :-
    findall(Subject-(Key-Each), ( member(Each, Conditions), once(subject(Each, Subject, Key)) ),
            Keyed),
    msort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(group_covers(List), Groups, Lists),
    append(Lists, Pairs),
    list_to_assoc(Pairs, Covers).

% The key is the values that are listed, or an upper bound. At one Limit, `lt` sorts before `le`.
subject(not(Criterion), Subject, Key) :-
    subject(Criterion, Subject, Key).
subject(lt(attr(N), cts(Limit)), numeric(N), Limit-false).
subject(le(attr(N), cts(Limit)), numeric(N), Limit-true).
subject(in(attr(N), Values), nominal(N), Values).
subject(eq(attr(N), Value), nominal(N), [Value]) :-
    atomic(Value).
subject(_, other, none).

group_covers(List, other-Keyed, Covers) :-
    !,
    maplist(cover_by_trying(List), Keyed, Covers).
group_covers(List, Subject-Keyed, Covers) :-
    arg(1, Subject, N),
    findall(Value, ( member(case(Example, _, _), List), nth1(N, Example, Value) ), Values),
    placed_values(Values, Placed),
    pairs_values(Placed, Positions),
    positions_bits(Positions, Known),
    (   Subject = nominal(_)
    ->  keyed_sets(Placed, Sets),
        maplist(value_cover(Sets, Known), Keyed, Covers)
    ;   keysort(Placed, Rising),
        sweep(Keyed, Rising, Known, 0, Covers)
    ).

cover_by_trying(List, _-Condition, Condition-Cover) :-
    findall(Position, ( nth0(Position, List, case(Example, _, _)), is_met(Condition, Example) ),
            Positions),
    positions_bits(Positions, Cover).

value_cover(Sets, Known, Values-Condition, Cover) :-
    findall(Set, ( member(Value, Values), memberchk(Value-Set, Sets) ), Each),
    union_of(Each, Listed),
    cover(Condition, Known, Listed, Cover).

sweep([], _, _, _, []).
sweep([Bound-Condition|Bounds], Cells0, Known, Below0, [Cover|Covers]) :-
    cells_below(Cells0, Bound, Passed, Cells),
    msort(Passed, Positions),
    positions_bits(Positions, More),
    Below is Below0 \/ More,
    cover(Condition, Known, Below, Cover),
    sweep(Bounds, Cells, Known, Below, Covers).

cells_below(Cells0, Limit-Inclusive, Passed, Cells) :-
    (   Cells0 = [Value-Position|Later],
        ( Value < Limit ; Inclusive == true, Value =:= Limit )
    ->  Passed = [Position|Rest],
        cells_below(Later, Limit-Inclusive, Rest, Cells)
    ;   Passed = [],
        Cells = Cells0
    ).

% A case whose value is unknown meets neither a criterion nor its negation.
cover(Condition, Known, Yes, Condition-Rows) :-
    ( Condition = not(_) -> Rows is Known xor Yes ; Rows = Yes ).

/* From paths to drafts */

drafts(Tree, List, Table, Drafts) :-
    findall(Path-Label, leaf_path(Tree, Path, Label), Paths),
    findall(Condition, ( member(Path-_, Paths), member(Condition, Path) ), Repeated),
    sort(Repeated, Conditions),
    condition_covers(Conditions, List, Covers),
    length(Paths, Count),
    findall(Draft,
            distinct(Class-Set,
                     ( nth1(Nth, Paths, Path-Label),
                       ( Nth mod 200 =:= 0 -> report_progress(simplifying, Nth / Count) ; true ),
                       once(nth1(Class, Table.labels, Label)),
                       generalised(Path, Covers, Class, Table, Draft),
                       Draft = draft(Kept, _, _, _),
                       sort(Kept, Set)
                     )),
            Drafts).

leaf_path(Tree, [], Class) :-
    tree_node(Tree, _, leaf(Class, _)).
leaf_path(Tree, [Condition|Path], Class) :-
    tree_branches(Tree, Branches),
    member(Condition-Child, Branches),
    tree_weights(Child, Weights),
    total_weight(Weights, Total),
    at_least(Total, 1),
    leaf_path(Child, Path, Class).

% Conditions are dropped one at a time for as long as the rule gets no worse, which also removes any
% bound that a tighter one implies. This fails if what remains is no better than a guess.
generalised(Path, Covers, Class, Table, draft(Conditions, Class, Cover, Error)) :-
    memberchk(Class-Members, Table.classes),
    maplist(weigh(Table), [Table.all, Members], [Total, InClass]),
    Guess is 1 - (InClass + 1) / (Total + 2.0),
    Others is Table.all xor Members,
    maplist(with_cover(Covers), Path, Covered),
    shortened(Covered, context(Table, Others, Table.bound, Guess), Kept, Cover, Error),
    Kept \== [],
    Cover > 0,
    Error < Guess,
    Error =< 0.7,
    pairs_keys(Kept, Conditions).

with_cover(Covers, Condition, Condition-Rows) :-
    get_assoc(Condition, Covers, Rows).

shortened(Path, Context, Kept, Cover, Error) :-
    Context = context(Table, _, _, _),
    omissions(Path, Context, Table.all, Covered, _, Omissions),
    rates(Covered, Context, rates(Pessimistic, Observed)),
    (   member(rates(Estimate, Seen), Omissions),
        ( Estimate =< Pessimistic ; Seen =< Observed )
    ->  findall(Rate-Nth, nth1(Nth, Omissions, rates(Rate, _)), Downwards),
        reverse(Downwards, Upwards),    % the deepest condition goes on a tie
        keysort(Upwards, [_-Position|_]),
        nth1(Position, Path, _, Shorter),
        shortened(Shorter, Context, Kept, Cover, Error)
    ;   Kept = Path,
        Cover = Covered,
        Error = Pessimistic
    ).

% Without one condition, a rule covers what those above and those below share.
omissions([], _, Covered, Covered, -1, []).
omissions([_-Rows|Path], Context, Above, Covered, FromHere, [Rates|Omissions]) :-
    ToHere is Above /\ Rows,
    omissions(Path, Context, ToHere, Covered, Below, Omissions),
    Without is Above /\ Below,
    rates(Without, Context, Rates),
    FromHere is Below /\ Rows.

rates(Rows, context(Table, Others, Bound, Guess), rates(Pessimistic, Observed)) :-
    weigh(Table, Rows, Covered),
    (   Covered > 0
    ->  weigh(Table, Rows /\ Others, Wrong),
        estimated_errors(Covered, Wrong, Bound, Estimate),
        Pessimistic is Estimate / Covered,
        Observed is Wrong / Covered
    ;   Pessimistic = Guess,
        Observed = 0
    ).

/* Choosing the rules of each class by minimum description length

A subset of a class's rules costs the bits that it takes to state those rules, and then to
point out the cases that they get wrong. The search adds or drops one rule at a time.

A _choice_ is choice(Chosen, Theory, Tally, Once, Never). Bit I of Chosen stands for rule I.
Tally counts the chosen rules that cover each case, as one set for each binary digit. Once and
Never are the cases that one chosen rule covers, and that none does.
*/

% ByClass has Class-Kept, but not for a class that is best described by no rules.
selected_rules(job(Settings, Cases, _), Table, Drafts, ByClass) :-
    weigh(Table, Table.all, Total),
    attribute_bits(Settings.schema, Cases, Total, Coding),
    findall(Class-Kept, ( member(Class-_, Table.classes),
                          findall(Each, priced(Coding, Drafts, Class, Each), Priced),
                          class_subset(Priced, Class, Table, Settings.seed, Kept),
                          Kept \== []
                        ),
            ByClass).

priced(Coding, Drafts, Class, Bits-Draft) :-
    Draft = draft(Conditions, Class, _, _),
    member(Draft, Drafts),
    rule_bits(Coding, Conditions, Bits).

% Up to ten rules, every subset is tried. Beyond, the search descends from eleven random ones.
class_subset(Priced, Class, Table, Seed, Kept) :-
    search(Priced, Class, Table, Search, Empty),
    length(Priced, Count),
    findbest(( (   Count =< 10
               ->  any_subset(Count, Search, Empty, Choice)
               ;   local_best(Count, [Seed, Class], Search, Empty, Choice)
               ),
               Choice = choice(Chosen, Theory, _, _, _),
               description_length(Theory, Search, Length)
             ),
             Chosen, -Length, Best, _, [margin(1.0e-9)]),
    findall(Draft, (nth1(I, Priced, _-Draft), getbit(Best, I) =:= 1), Kept).

search(Priced, Class, Table, search(Rules, Table, Members, Total, InClass),
       choice(0, theory(0, 0, 0, 0), [], 0, All)) :-
    compound_name_arguments(Rules, rules, Priced),
    All = Table.all,
    memberchk(Class-Members, Table.classes),
    maplist(weigh(Table), [All, Members], [Total, InClass]).

% In binary counting order, rule 1 being the lowest digit.
any_subset(0, _, Choice, Choice).
any_subset(I, Search, Choice0, Choice) :-
    succ(Lower, I),
    ( Choice1 = Choice0 ; toggled(Search, I, Choice0, Choice1) ),
    any_subset(Lower, Search, Choice1, Choice).

local_best(Count, Seed, Search, Empty, Choice) :-
    between(0, 10, Tenths),
    draws([Tenths|Seed], Count, Draws),
    findall(I, (nth1(I, Draws, Draw), Draw < Tenths / 10.0), Included),
    foldl(toggled(Search), Included, Empty, Start),
    descend(Count, Search, Start, Choice).

% Ranks all the single changes, and makes in turn those that still help.
% Ranking afresh after each change would take time in the square of the rules.
descend(Count, Search, Choice0, Choice) :-
    findall(Change-I, ( between(1, Count, I), helps(Search, I, Choice0, Change) ), Helpful),
    (   Helpful == []
    ->  Choice = Choice0
    ;   keysort(Helpful, Ranked),
        pairs_values(Ranked, Order),
        foldl(toggled_if_it_helps(Search), Order, Choice0, Choice1),
        descend(Count, Search, Choice1, Choice)
    ).

helps(Search, I, Choice, Change) :-
    Choice = choice(_, Before, _, _, _),
    theory_after(Search, I, Choice, After),
    description_length(Before, Search, Old),
    description_length(After, Search, New),
    Change is New - Old,
    Change < -1.0e-6.

toggled_if_it_helps(Search, I, Choice0, Choice) :-
    (   helps(Search, I, Choice0, _)
    ->  toggled(Search, I, Choice0, Choice)
    ;   Choice = Choice0
    ).

theory_after(search(Rules, Table, Members, _, _), I,
             choice(Chosen, theory(Count0, Bits0, Covered0, Right0), _, Once, Never),
             theory(Count, Bits, Covered, Right)) :-
    arg(I, Rules, RuleBits-draft(_, _, Cover, _)),
    (   getbit(Chosen, I) =:= 1
    ->  Sign = -1,
        Affected is Cover /\ Once
    ;   Sign = 1,
        Affected is Cover /\ Never
    ),
    weigh(Table, Affected, Weight),
    weigh(Table, Affected /\ Members, InClass),
    Count is Count0 + Sign,
    Bits is Bits0 + Sign * RuleBits,
    Covered is Covered0 + Sign * Weight,
    Right is Right0 + Sign * InClass.

toggled(Search, I, Choice0, choice(Chosen, Theory, Tally, Once, Never)) :-
    theory_after(Search, I, Choice0, Theory),
    Choice0 = choice(Chosen0, _, Tally0, _, _),
    Search = search(Rules, Table, _, _, _),
    arg(I, Rules, _-draft(_, _, Cover, _)),
    Chosen is Chosen0 xor (1 << I),
    ( Chosen > Chosen0 -> Way = up ; Way = down ),
    counted(Way, Cover, Tally0, Tally),
    Tally = [Odd|Higher],
    union_of(Higher, Often),
    Once is Odd xor (Odd /\ Often),
    Never is Table.all xor (Odd \/ Often).

% Each case in the set Carry0 is counted once more or once less, in binary.
counted(_, Carry, [], [Carry]) :-
    !.
counted(Way, Carry0, [Digit0|Digits0], [Digit|Digits]) :-
    Digit is Digit0 xor Carry0,
    ( Way == up -> Carry is Digit0 /\ Carry0 ; Carry is Digit /\ Carry0 ),
    (   Carry =:= 0
    ->  Digits = Digits0
    ;   counted(Way, Carry, Digits0, Digits)
    ).

% Naming is the bits to name an attribute, and Costs has N-Bits to give a value of attribute N.
attribute_bits(Schema, Cases, Total, coding(Naming, Costs, Schema)) :-
    findall(N-Bits,
            ( schema_attribute(Schema, N, _, Type),
              type_kind(Type, Kind),
              value_weights(Cases, N, Weights),
              value_bits(Kind, Weights, Total, Bits)
            ),
            Costs),
    entropy(Costs, Naming).

value_bits(string, _, _, 0).
value_bits(nominal, Weights, Total, Bits) :-
    foldl(add_surprise(Total), Weights, 0, Bits).
value_bits(numeric, Weights, Total, Bits) :-
    length(Weights, Known),
    total_weight(Weights, Weight),
    (   at_least(Weight, Total)
    ->  Distinct = Known
    ;   Distinct is Known + 1
    ),
    (   Distinct > 1
    ->  Bits is 1 + log(Distinct) / log(2) / 2
    ;   Bits = 0
    ).

add_surprise(Total, _-Weight, Bits0, Bits) :-
    Bits is Bits0 + Weight / Total * log(Total / Weight) / log(2).

% The order of the conditions says nothing, so its bits are credited.
rule_bits(Coding, Conditions, Bits) :-
    foldl(add_condition_bits(Coding), Conditions, 0, Sum),
    length(Conditions, Count),
    Bits is Sum + (log(Count) - lgamma(Count + 1)) / log(2).

add_condition_bits(coding(Naming, Costs, Schema), Condition, Bits0, Bits) :-
    (   Condition = in(attr(N), _)
    ->  schema_attribute(Schema, N, _, Type),
        type_values(Type, Values),
        length(Values, Cost)
    ;   conditions_attributes([Condition], [N])
    ->  memberchk(N-Cost, Costs)
    ;   Cost is Naming + 1              % a second attribute, and a direction
    ),
    Bits is Bits0 + Naming + Cost.

% Count rules for one class cover this weight of the Total, and Right of it is in the class.
% The rules count at half price, as they are stated with much redundancy.
description_length(theory(Count, RuleBits, Covered, Right), Search, Bits) :-
    Search = search(_, _, _, Total, InClass),
    Wrong is Covered - Right,
    Missed is InClass - Right,
    Uncovered is Total - Covered,
    Half is (Wrong + Missed) / 2.0,
    (   Covered > Total / 2.0
    ->  exception_bits(Covered, Wrong, Half, Inside),
        exception_bits(Uncovered, Missed, Missed, Outside)
    ;   exception_bits(Covered, Wrong, Wrong, Inside),
        exception_bits(Uncovered, Missed, Half, Outside)
    ),
    Stating is RuleBits - lgamma(Count + 1) / log(2),
    Bits is Stating / 2 + log(Total) / log(2) + Inside + Outside.

% The bits to point out Errors among Count cases, when Expected were foreseen.
exception_bits(Count, Errors, Expected, Bits) :-
    (   Expected =< 1.0e-6
    ->  impossible_unless(Errors, 0, Bits)
    ;   Expected >= Count - 1.0e-6
    ->  impossible_unless(Errors, Count, Bits)
    ;   Rate is Expected / Count,
        Bits is -(Errors * log(Rate) + (Count - Errors) * log(1 - Rate)) / log(2)
    ).

impossible_unless(Errors, Certain, Bits) :-
    (   abs(Errors - Certain) =< 1.0e-6
    ->  Bits = 0
    ;   Bits = 1.0e6
    ).

/* Putting the rules in order, and choosing the default class */

uncover(draft(_, _, Cover, _), Rows0, Rows) :-
    Rows is Rows0 xor (Rows0 /\ Cover).

% Next comes the class whose rules claim the fewest cases of other classes.
placed([], _, Left, [], Left).
placed([Entry|Entries], Table, Open, Placed, Left) :-
    tolerance(Delta),
    findbest(( member(Each-Rules, [Entry|Entries]),
               false_claims(Each, Rules, Table, Open, Wrong)
             ),
             Each, -Wrong, Class, _, [margin(Delta)]),
    selectchk(Class-Drafts, [Entry|Entries], Others),
    sort(4, @=<, Drafts, ByError),
    append(ByError, Later, Placed),
    foldl(uncover, Drafts, Open, StillOpen),
    placed(Others, Table, StillOpen, Later, Left).

false_claims(Class, Drafts, Table, Open, Wrong) :-
    memberchk(Class-Members, Table.classes),
    foldl(uncover, Drafts, Open, Spared),
    weigh(Table, (Open xor Spared) /\ \Members, Wrong).

default_class(Table, Left, Class) :-
    findall(Rank-Each, ( member(Each-Members, Table.classes),
                         maplist(weigh(Table), [Members /\ Left, Members], Rank)
                       ),
            Ranked),
    sort(1, @>=, Ranked, [_-Class|_]).

without_harmful(Drafts0, Default, Table, Drafts) :-
    (   harm(Drafts0, Default, Table, Table.all, _, [First|_])
    ->  selectchk(First, Drafts0, Fewer),
        without_harmful(Fewer, Default, Table, Drafts)
    ;   Drafts = Drafts0
    ).

% Right has the cases that the list from here on would classify correctly. A
% rule is harmful if those after it would do better on the cases that it takes.
harm([], Default, Table, _, Right, []) :-
    memberchk(Default-Right, Table.classes).
harm([Draft|Drafts], Default, Table, Open, Right, Harmful) :-
    Draft = draft(_, Class, Cover, _),
    uncover(Draft, Open, StillOpen),
    harm(Drafts, Default, Table, StillOpen, RightLater, Later),
    memberchk(Class-Members, Table.classes),
    weigh(Table, Open /\ Cover /\ Members, With),
    weigh(Table, Open /\ Cover /\ RightLater, Without),
    (   Without > With
    ->  Harmful = [Draft|Later]
    ;   Harmful = Later
    ),
    uncover(Draft, RightLater, Passed),
    Right is Cover /\ Members \/ Passed.

/* From drafts to rules. The default has the Facts about the whole list. */

rules_by_accuracy(Table, Drafts, Class, Facts, rules(Rules, Default)) :-
    maplist(accurate_rule(Table), Drafts, Rules),
    foldl(uncover, Drafts, Table.all, Left),
    class_leaf(Table, Class, Left, Facts, Default).

accurate_rule(Table, draft(Conditions, Class, Cover, Error), rule(Conditions, Leaf)) :-
    Accuracy is 1.0 - Error,
    class_leaf(Table, Class, Cover, [accuracy(Accuracy)], Leaf).

class_leaf(Table, Class, Rows, Facts, seen([weights(Named)|Facts], leaf(Label, Certainty))) :-
    nth1(Class, Table.labels, Label),
    set_weights(Table, Rows, Named),
    outcome_probabilities(Named, Label, Probabilities),
    memberchk(Label-Certainty, Probabilities).

% Each rule gives the cheapest class for the cases that reach it, and is left out if none do.
rules_by_cost(Table, Drafts, Costs, Facts, rules(Rules, Default)) :-
    foldl(cheapest_rule(Table, Costs), Drafts, Reached, Table.all, Left),
    append(Reached, Rules),
    ( Left =:= 0 -> Rows = Table.all ; Rows = Left ),
    cheapest_leaf(Table, Costs, Rows, Facts, Default).

cheapest_rule(Table, Costs, draft(Conditions, _, Cover, _), Rules, Open, Left) :-
    Rows is Cover /\ Open,
    Left is Open xor Rows,
    findall(rule(Conditions, Leaf), ( Rows > 0, cheapest_leaf(Table, Costs, Rows, [], Leaf) ),
            Rules).

cheapest_leaf(Table, Costs, Rows, Facts,
              seen([weights(Named), decided_by(costs)|Facts], leaf(Class, Certainty))) :-
    set_weights(Table, Rows, Named),
    cheapest(Costs, Named, Class),
    class_share(Named, Class, Certainty).

set_weights(Table, Rows, Named) :-
    findall(Label-Weight, ( member(Class-Members, Table.classes),
                            weigh(Table, Members /\ Rows, Exact),
                            Exact > 0,
                            nth1(Class, Table.labels, Label),
                            Weight is float(Exact)
                          ),
            Named).
