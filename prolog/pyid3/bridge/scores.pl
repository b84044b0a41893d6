:- module(pyid3_bridge_scores,
          [ folds/4,                    % +Encoded, +Options, -Folds, -Grouping
            copies/3,                   % +Encoded, +Options, -Numbers
            leaf_numbers/3,             % +Body, +Examples, -Numbers
            reasons/5,                  % +Schema, +Body, +Examples, +Predicted, -Reasons
            leaf_rows/3,                % +Schema, +Body, -Rows
            giveaways/3,                % +Schema, +Body, -Names
            cost_rows/4,                % +Body, +Given, +Classes, -Rows
            class_of_interest/3         % +Body, +Classes, -Class
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module('../criteria/conditions', [tightest/2]).
:- use_module('../criteria/wording', [conditions_text/3]).
:- autoload('../data/encoded', [decoded_table/2]).
:- use_module('../data/schema', [schema_classes/2]).
:- autoload('../learn/cross_validate', [copy_numbers/3, deal/4]).
:- autoload('../learn/leaks', [giveaway/3]).
:- use_module('../models/kinds', [body_costs/2, is_card/1, model_says/2]).
:- use_module('../models/cutoff', [body_cutoff/2]).
:- use_module('../models/leaves', [remainder_shared/3]).
:- use_module('../models/nodes', [tree_node/3, tree_weights/2]).
:- autoload('../reason/why', [ranked_reasons/3]).
:- use_module('../target/classes', [checked_costs/4, class_stake/3, mistake_cost/4]).
:- use_module('../target/weights', [class_weight/3, sum_by_key/2]).

/** <module> Leaves, reasons, costs and folds, for Python

Classes are all those of the model.
*/

%!  folds(+Encoded, +Options:list, -Folds:list, -Grouping:list) is det.
%!  copies(+Encoded, +Options:list, -Numbers:list) is det.

folds(Encoded, Options, Folds, Grouping) :-
    decoded_table(Encoded, Data),
    deal(Data, Options, Folds, Grouping).

copies(Encoded, Options, Numbers) :-
    decoded_table(Encoded, Data),
    copy_numbers(Data, Options, Numbers).

%!  leaf_numbers(+Body, +Examples:list, -Numbers:list) is det.
%!  reasons(+Schema, +Body, +Examples:list, +Predicted:list, -Reasons:list) is det.

leaf_numbers(Body, Examples, Numbers) :-
    model_says(Body, leaves(Examples, Numbers)).

reasons(Schema, Body, Examples, Predicted, Reasons) :-
    model_says(Body, moves(Examples, Predicted, Moves)),
    maplist(ranked_reasons(Schema), Moves, Reasons).

%!  leaf_rows(+Schema, +Body, -Rows:list) is det.
%
%   Rows has [Number, Rule, Class, Probabilities, Remark] for each leaf. The Remark is
%   `relabelled`, `empty`, `pooled` or ''.

leaf_rows(Schema, Body, Rows) :-
    ( schema_classes(Schema, Classes) -> true ; Classes = [] ),
    findall([Number, Text, Class, Probabilities, Remark],
            ( model_says(Body, leaf(Number, Conditions, Leaf, Votes)),
              tightest(Conditions, Needed),
              conditions_text(Schema, Needed, Text),
              tree_node(Leaf, Facts, leaf(Class, _)),
              ( remark(Fact, Remark), memberchk(Fact, Facts) -> true ; Remark = '' ),
              remainder_shared(Classes, Votes, Probabilities)
            ),
            Rows).

remark(decided_by(hand), relabelled).
remark(weights([]), empty).
remark(pooled(_), pooled).

%!  giveaways(+Schema, +Body, -Names:list) is det.

giveaways(Schema, Body, Names) :-
    findall(Name, giveaway(Schema, Body, Name), Names).

%!  cost_rows(+Body, +Given, +Classes:list, -Rows:list(list)) is det.
%
%   Rows has, for each actual class, the cost of predicting each class. The costs are
%   those Given, or else the model's own.

cost_rows(Body, Given, Classes, Rows) :-
    (   Given == []
    ->  body_costs(Body, Costs)
    ;   training_weights(Body, Weights),
        checked_costs(Given, Classes, Weights, Costs)
    ),
    findall(Row, ( member(Actual, Classes), maplist(mistake_cost(Costs, Actual), Classes, Row) ),
            Rows).

training_weights(Body, Weights) :-
    findall(Pair, ( ( is_card(Body) -> Asked = root(Leaf, _, _) ; Asked = node(Leaf) ),
                    model_says(Body, Asked),
                    tree_node(Leaf, _, leaf(_, _)),
                    tree_weights(Leaf, Own),
                    member(Pair, Own)
                  ),
            Pairs),
    sum_by_key(Pairs, Weights).

%!  class_of_interest(+Body, +Classes:list, -Class) is det.
%
%   Class is that of a cut-off, or else the dearest to miss. Among equals it is the rarest in
%   training, and then the last.

class_of_interest(Body, _, Class) :-
    body_cutoff(Body, cutoff(Class, _)),
    !.
class_of_interest(Body, Classes, Class) :-
    body_costs(Body, Costs),
    training_weights(Body, Weights),
    reverse(Classes, LastFirst),
    findall(rank(Stake, Rarity)-Each,
            ( member(Each, LastFirst),
              class_stake(Costs, Each, Exact),
              class_weight(Weights, Each, Weight),
              ( Weight > 0 ; Weights == [] ),
              Stake is float(Exact),
              Rarity is -float(Weight)
            ),
            Ranked),
    sort(1, @>=, Ranked, [_-Class|_]).
