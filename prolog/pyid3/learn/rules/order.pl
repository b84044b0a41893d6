:- module(pyid3_order,
          [ ordered_rules/4,            % +ByClass, +Census, -Rules, -Default
            staked_cases/3,             % +Settings, +List, -Staked
            rules_by_cost/5             % +Drafts, +List, +Settings, +Facts, -Rules
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, selectchk/3]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../data/schema', [schema_classes/2]).
:- use_module('../../target/costs', [cheapest/3]).
:- use_module('../../target/objective', [at_stake/3]).
:- use_module('../../target/weights', [class_share/3, tolerance/1]).
:- use_module('../finish', [named_weights/3]).
:- use_module(covers, [cases_census/2, census_rows/2, class_rows/3, weigh/3, weigh_classes/3]).
:- set_prolog_flag(optimise, true).

/** <module> Putting the rules in order, and choosing the default class */

%!  ordered_rules(+ByClass:list(pair), +Census, -Drafts:list, -Default) is det.
%
%   ByClass has Class-Drafts. Default is default(Class, UncoveredRows).

ordered_rules(ByClass, Census, Drafts, default(Class, Uncovered)) :-
    census_rows(Census, All),
    placed(ByClass, Census, All, Placed, Left),
    default_class(Census, Left, Class),
    without_harmful(Placed, Class, Census, Drafts),
    foldl(uncover, Drafts, All, Uncovered).

uncover(draft(_, _, Cover, _), Rows0, Rows) :-
    Rows is Rows0 xor (Rows0 /\ Cover).

% Next comes the class whose rules claim the fewest cases of other classes.
placed([], _, Left, [], Left).
placed([Entry|Entries], Census, Open, Placed, Left) :-
    tolerance(Delta),
    findbest(( member(Each-Rules, [Entry|Entries]),
               false_claims(Each, Rules, Census, Open, Wrong)
             ),
             Each, -Wrong, Class, _, [margin(Delta)]),
    selectchk(Class-Drafts, [Entry|Entries], Others),
    sort(4, @=<, Drafts, ByError),
    append(ByError, Later, Placed),
    foldl(uncover, Drafts, Open, StillOpen),
    placed(Others, Census, StillOpen, Later, Left).

false_claims(Class, Drafts, Census, Open, Wrong) :-
    class_rows(Census, Class, Members),
    Others is Open xor (Open /\ Members),
    foldl(uncover, Drafts, Others, Spared),
    Claimed is Others xor Spared,
    weigh(Census, Claimed, Wrong).

default_class(Census, Left, Class) :-
    findall(rank(Here, Overall)-Each,
            ( class_rows(Census, Each, Members),
              Uncovered is Members /\ Left,
              weigh(Census, Uncovered, Here),
              weigh(Census, Members, Overall)
            ),
            Ranked),
    sort(1, @>=, Ranked, [_-Class|_]).

without_harmful(Drafts0, Default, Census, Drafts) :-
    census_rows(Census, All),
    harm(Drafts0, Default, Census, All, _, Verdicts),
    (   selectchk(harmful-_, Verdicts, Others)
    ->  findall(Draft, member(_-Draft, Others), Fewer),
        without_harmful(Fewer, Default, Census, Drafts)
    ;   Drafts = Drafts0
    ).

% Right has the cases that the list from here on would classify correctly. A
% rule is harmful if those after it would do better on the cases that it takes.
harm([], Default, Census, _, Right, []) :-
    class_rows(Census, Default, Right).
harm([Draft|Drafts], Default, Census, Open, Right, [Verdict-Draft|Verdicts]) :-
    Draft = draft(_, Class, Cover, _),
    uncover(Draft, Open, StillOpen),
    harm(Drafts, Default, Census, StillOpen, RightLater, Verdicts),
    class_rows(Census, Class, Members),
    With is Open /\ Cover /\ Members,
    Without is Open /\ Cover /\ RightLater,
    weigh(Census, With, WithWeight),
    weigh(Census, Without, WithoutWeight),
    (   WithoutWeight > WithWeight
    ->  Verdict = harmful
    ;   Verdict = harmless
    ),
    uncover(Draft, RightLater, Passed),
    Right is Cover /\ Members \/ Passed.

/* A rule list when mistakes differ in cost

Rules are shortened, chosen and ordered as if each case weighed what is at stake on it.
They are then counted again on the true weights, so that their probabilities are the data's.
*/

%!  staked_cases(+Settings, +List, -Staked:list) is det.

staked_cases(Settings, List, Staked) :-
    get_dict(objective, Settings, Objective),
    maplist(staked_case(Objective), List, Staked).

staked_case(Objective, case(Example, Class, Weight), case(Example, Class, Stake)) :-
    at_stake(Objective, [Class-Weight], Stake).

%!  rules_by_cost(+Drafts:list, +List, +Settings, +Facts:list, -Rules) is det.
%
%   Each of Rules gives the cheapest class for the cases in List that reach it. A draft
%   that none reach is left out. The default has the Facts about the whole.

rules_by_cost(Drafts, List, Settings, Facts, rules(Rules, Default)) :-
    cases_census(List, Census),
    census_rows(Census, All),
    foldl(reached, Drafts, Reached, All, Left),
    include(is_reached, Reached, Live),
    maplist(rule(Census, Settings), Live, Rules),
    (   Left =:= 0
    ->  leaf(Census, Settings, All, Facts, Default)
    ;   leaf(Census, Settings, Left, Facts, Default)
    ).

reached(draft(Conditions, _, Cover, _), Conditions-Rows, Open, Left) :-
    Rows is Cover /\ Open,
    Left is Open xor Rows.

is_reached(_-Rows) :-
    Rows =\= 0.

rule(Census, Settings, Conditions-Rows, rule(Conditions, Leaf)) :-
    leaf(Census, Settings, Rows, [], Leaf).

leaf(Census, Settings, Rows, Facts,
     seen([weights(Named), decided_by(costs)|Facts], leaf(Class, Certainty))) :-
    _{schema: Schema, cost_table: Costs} :< Settings,
    schema_classes(Schema, Classes),
    compound_name_arguments(Names, classes, Classes),
    weigh_classes(Census, Rows, Weights),
    named_weights(Weights, Names, Named),
    cheapest(Costs, Named, Class),
    class_share(Named, Class, Certainty).
