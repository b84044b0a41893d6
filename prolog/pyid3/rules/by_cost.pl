:- module(pyid3_rules_by_cost,
          [ staked_cases/3,             % +Settings, +List, -Staked
            rules_by_cost/5             % +Drafts, +List, +Settings, +Facts, -Rules
          ]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3]).
:- use_module('../costs', [cheapest/3]).
:- use_module('../data/schema', [schema_classes/2]).
:- use_module('../learn/finish', [named_weights/3]).
:- use_module('../objective/objective', [at_stake/3]).
:- use_module('../weights', [class_share/3]).
:- use_module(covers, [cases_census/2, census_rows/2, weigh_classes/3]).

/** <module> A rule list when mistakes differ in cost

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
