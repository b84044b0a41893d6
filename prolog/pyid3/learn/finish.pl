:- module(pyid3_finish,
          [ finish_job/3,               % +Job, +Grown, -Tree
            job_tree/3,                 % +Job, +Grown, -Tree
            root_fact/3,                % +Tree, +Settings, -Fact
            residuals_fact/6,           % +Residuals, +Tests, +Deviation, +Floor, +Settings, -Fact
            in_right_order/3,           % +Settings, +Test, +Branches
            job_remark/3                % +Job, +Model, -Remark
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/3, maplist/4]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nextto/3, nth1/3, same_length/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../core/grow', [root_node/3]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2, test_width/2, values_key/2]).
:- use_module('../data/numbers', [decimal_places/2, finite_ends/3, round_ends/4, significant/3]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, schema_classes/2]).
:- autoload('../models/classify', [blended_variance/4]).
:- use_module('../models/kinds', [body_attributes/2, model_says/2]).
:- use_module('../models/leaves', [smoothed_tree/2]).
:- use_module('../models/monotonic', [rising_branches/4, settled_tree/4, without_idle_tests/2]).
:- use_module('../models/nodes', [node_test/3]).
:- use_module('../search/cases', [ bare_test/2, case_statistics/2, case_targets/2, split/4,
                                   unscored/2 ]).
:- use_module('../search/plain', [offer_test/3, offers/4]).
:- use_module('../search/unknowns', [divide/4, has_gaps/3, missing_offer/4, unknown_way/4]).
:- use_module('../target/regression', [dispersion/2]).
:- use_module('../target/weights', [ class_share/3, entropy/2, expectation/3, key_at/3,
                                     total_weight/2 ]).
:- use_module(derived, [public_form/3, public_model/3]).
:- use_module(prune, [has_fixed/1, pruned_around_fixed/5]).
:- use_module(strategy, [admissible/4]).
:- set_prolog_flag(optimise, true).

/** <module> What comes after growing: the tree term, and the remarks on it */

:- multifile pyid3:requirement/4.

%!  finish_job(+Job, +Grown, -Tree) is det.
%!  job_tree(+Job, +Grown, -Tree) is det.
%
%   Tree is Grown, pruned and written with all that is needed to decide with it. The second leaves
%   derived columns standing, and neither smooths the tree nor makes it keep its constraints.

finish_job(Job, Grown, Tree) :-
    job_tree(Job, Grown, Internal),
    Job = job(Settings, _, _),
    public_model(Settings, Internal, Public),
    (   Settings.constraints == []
    ->  smoothed_tree(Public, Tree)
    ;   settled_tree(Settings.schema, Settings.constraints, Public, Settled),
        (   has_fixed(Grown)
        ->  Tree = Settled
        ;   without_idle_tests(Settled, Tree)
        )
    ).

job_tree(job(Settings, Scored, Pruning), Grown, seen(Facts, Node)) :-
    pruned_around_fixed(Settings, Grown, Scored, Pruning, Pruned),
    (   get_dict(splits, Settings, subsets)
    ->  trimmed([], Pruned, Trimmed)
    ;   Trimmed = Pruned
    ),
    unscored(Scored, Cases),
    Settings.objective = objective(_, _, Leaves),
    tree(Leaves, Settings, [], Trimmed, Cases, seen(Own, Node)),
    findall(Fact, (   member(Fact, Own)
                  ;   root_fact(seen(Own, Node), Settings, Fact)
                  ;   tree_residuals(Leaves, Pruned, Cases, Settings, Fact)
                  ),
            Facts).

%!  root_fact(+Tree, +Settings, -Fact) is nondet.
%
%   The ends of the ranges are round, since the true ones would each give a row's value away.

root_fact(_, Settings, ranges([First|Others])) :-
    findall(N-range(Least, Greatest, Places),
            ( schema_attribute(Settings.schema, N, Name, _),
              Name \= derived(_),
              arg(N, Settings.domains, numeric(Values)),
              finite_ends(Values, Low, High),
              round_ends(Low, High, Least, Greatest),
              compound_name_arguments(Values, _, Numbers),
              decimal_places(Numbers, Places)
            ),
            [First|Others]).
root_fact(Tree, Settings, surrogates(Used)) :-
    _{unknown_classifying: surrogate, surrogates: Surrogates} :< Settings,
    body_attributes(Tree, Ns),
    findall(N-Surrogate, (member(N, Ns), memberchk(N-Surrogate, Surrogates)), Used).
root_fact(_, Settings, costs(Classes, Entries)) :-
    get_dict(cost_table, Settings, costs(Classes, Entries)).
root_fact(_, Settings, Fact) :-
    ( Fact = loss(Settings.get(loss)) -> true ; Fact = smoothing(Settings.get(smoothing)) ).
root_fact(_, Settings, exposure(attr(N))) :-
    attribute_number(Settings.schema, Settings.get(exposure), N).

% An empty leaf decides by the statistics Above it.
tree(Leaves, Settings, Above, Grown, Cases, seen(Facts, Node)) :-
    arg(1, Grown, Statistics),
    pyid3:statistics_facts(Leaves, Statistics, Seen),
    ( Statistics == [] -> Deciding = Above ; Deciding = Statistics ),
    (   Grown = node(_, Test, Subtrees)
    ->  (   get_dict(unknown_classifying, Settings, common)
        ->  divide(Cases, Test, Settings, Parts)
        ;   same_length(Subtrees, Parts)    % and no other strategy looks at them
        ),
        maplist(tree(Leaves, Settings, Deciding), Subtrees, Parts, Children),
        bare_test(Test, Bare),
        test_width(Bare, Width),
        length(Known, Width),
        append(Known, Extra, Children),
        node_test(Node, Bare, Known),
        unknown_way(Cases, Test, Settings, Way),
        ( Extra = [Branch] -> Last = [unknown_branch(Branch)] ; Last = [] ),
        ( Way == fractional -> More = Last ; More = [if_unknown(Way)|Last] ),
        append(Seen, More, Facts)
    ;   pyid3:finished_leaf(Leaves, Deciding, Node),
        Facts = Seen
    ).

% A subset test need not list values that a test above has already excluded.
trimmed(_, tip(Statistics), tip(Statistics)) :-
    !.
trimmed(Allowed, node(Statistics, Test0, Children0), node(Statistics, Test, Children)) :-
    (   bare_test(Test0, switch(attr(N), Keys0)),
        trimmed_branches(Keys0, Children0, N, Allowed, Keys, Children),
        (   Test0 = unknowns_to(Number, _)
        ->  same_length(Keys0, Keys),
            Test = unknowns_to(Number, switch(attr(N), Keys))
        ;   Test = switch(attr(N), Keys)
        )
    ->  true
    ;   Test = Test0,
        maplist(trimmed(Allowed), Children0, Children)
    ).

trimmed_branches([], Extra0, _, Allowed, [], Extra) :-
    maplist(trimmed(Allowed), Extra0, Extra).
trimmed_branches([Key0|Keys0], [Child0|Children0], N, Allowed, Keys, Children) :-
    key_values(Key0, Listed),
    (   memberchk(N-Possible, Allowed)
    ->  include(is_key_in(Possible), Listed, Values)
    ;   Values = Listed
    ),
    (   Values == []
    ->  Keys = Keys1,
        Children = Children1
    ;   values_key(Values, Key),
        pairs_keys(Pairs, Values),
        sort(1, @<, Pairs, Sorted),
        ord_list_to_assoc(Sorted, Set),
        trimmed([N-Set|Allowed], Child0, Child),
        Keys = [Key|Keys1],
        Children = [Child|Children1]
    ),
    trimmed_branches(Keys0, Children0, N, Allowed, Keys1, Children1).

is_key_in(Set, Value) :-
    get_assoc(Value, Set, _).

/* How far the training cases lie from their leaves, for `models/classify.pl` */

tree_residuals(quantised(_, Origin, Step, Time), Learned, Cases, Settings, Fact) :-
    phrase(leaves(Settings, Learned, Cases), Leaves),
    aggregate_all(sums(count, sum(W), sum(W * Variance)), member(leaf(W, _, Variance, _), Leaves),
                  sums(Count, Total, Squares)),
    Pooled is Squares / Total,
    foldl(leaf_residuals(Pooled), Leaves, Residuals, []),
    Deviation is sqrt(Pooled / Time) * Step,
    (   member(leaf(_, _, _, Pairs), Leaves),
        member(cts(Y)-_, Pairs),
        Origin + (Y + 0.5) * Step < 0
    ->  Floor = none
    ;   Floor = 0
    ),
    Tests is Count - 1,
    residuals_fact(Residuals, Tests, Deviation, Floor, Settings, Fact).

%!  residuals_fact(+Residuals, +Tests, +Deviation, +Floor, +Settings, -Fact) is semidet.
%
%   Residuals has Deviations-Weight for each case. A model fits its own cases better than it will
%   fit new ones, as if each test had used up a few of them. So the quantiles are widened, and this
%   fails if it has used up nearly all.

residuals_fact(Residuals, Tests, Exact, Floor, Settings,
               residuals(Deviation, Resolution, Floor, Quantiles)) :-
    total_weight(Residuals, Total),
    Used is (1 + 3.5 * Tests) / Total,
    Used < 0.8,
    Widening is sqrt((1 + Used) / (1 - Used)),
    keysort(Residuals, Rising),
    maplist(quantiles(Rising, Total, Widening),
            [0.0-0, 0.5-0.67, 0.8-1.28, 0.9-1.64, 0.95-1.96, 0.98-2.33, 0.99-2.58], Quantiles),
    Settings.objective = objective(_, _, quantised(_, _, Step, _)),
    maplist(significant(6), [Exact, Step], [Deviation, Resolution]).

leaves(_, tip([]), _) -->
    !.
leaves(_, tip(Moments), Cases) -->
    !,
    { Moments = moments(Weight, Exposure, Sum, _, _),
      Mean is float(Sum) / Exposure,
      dispersion(Moments, Variance),
      case_targets(Cases, Pairs)
    },
    [leaf(Weight, Mean, Variance, Pairs)].
leaves(Settings, node(_, Test, Children), Cases) -->
    { divide(Cases, Test, Settings, Parts) },
    foldl(leaves(Settings), Children, Parts).

leaf_residuals(Pooled, leaf(Weight, Mean, Own, Pairs)) -->
    { blended_variance(Weight, Own, Pooled, Variance), Deviation is max(1.0e-9, sqrt(Variance)) },
    foldl(residual(Mean, Deviation), Pairs).

residual(Mean, Deviation, Value-Weight, [Residual-Weight|Rest], Rest) :-
    (   Value = cts(Y)
    ->  Residual is (Y - Mean) / Deviation
    ;   Value = count(Y, Time),
        Residual is (Y - Mean * Time) / (Deviation * sqrt(Time))
    ).

% Where there are too few cases to see a tail, it is at least as long as a Normal one.
quantiles(Rising, Total, Widening, Coverage-Normal, Coverage-(Low-High)) :-
    Tail is (1 - Coverage) / 2 * (Total + 1) - 0.5,
    Others is Total - Tail,
    maplist(key_at(Rising), [Tail, Others], [Below, Above]),
    ( Tail < 0.5 -> Ends = [min(Below, -Normal), max(Above, Normal)] ; Ends = [Below, Above] ),
    maplist(widened(Widening), Ends, [Low, High]).

widened(Widening, End, Wider) :-
    Wider is round(100 * Widening * End) / 100.0.

/* Monotonic constraints

While the tree grows, a test of a constrained attribute must go the right way. That does
not settle how leaves far apart compare, so the finished tree is pooled as well.
*/

pyid3:requirement(_, _, Settings, at_node(pyid3_finish:goes_the_right_way)) :-
    get_dict(constraints, Settings, [_|_]).

:- public goes_the_right_way/3.

goes_the_right_way(Node, Settings, Offer) :-
    offer_test(Offer, Settings, Test),
    (   constraint_on(Settings, Test, _, _)
    ->  unscored(Node.cases, Cases),
        split(Cases, Test, Parts, _),
        maplist(case_statistics, Parts, Branches),
        in_right_order(Settings, Test, Branches)
    ;   true
    ).

constraint_on(Settings, Test, Public, N-Class) :-
    bare_test(Test, Bare),
    public_form(Settings, Bare, Public),
    test_attributes(Public, Ns),
    member(N-Class, Settings.constraints),
    memberchk(N, Ns).

%!  in_right_order(+Settings, +Test, +Branches:list) is semidet.
%
%   The statistics of the Branches of Test keep every constraint.

in_right_order(Settings, Test, Branches) :-
    forall(constraint_on(Settings, Test, Public, N-Class),
           ( rising_branches(Settings.schema, Public, N, Numbers),
             findall(Rate, ( member(Number, Numbers),
                             nth1(Number, Branches, Statistics),
                             rate(Statistics, Settings.schema, Class, Rate)
                           ),
                     Rates),
             forall(nextto(Low, High, Rates), Low =< High)
           )).

rate([Pair|Pairs], Schema, Class, Rate) :-
    schema_classes(Schema, Classes),
    nth1(Position, Classes, Class),
    class_share([Pair|Pairs], Position, Rate).
rate(moments(_, Exposure, Sum, _, _), _, Key, Rate) :-
    Mean is float(Sum) / Exposure,
    expectation(Key, [Mean-1], Rate).

%!  job_remark(+Job, +Model, -Remark) is nondet.
%
%   The learner found this out, and its Model does not show it. It is a reason as in `messages.pl`.

job_remark(job(Settings, _, _), Model, Remark) :-
    model_says(Model, kind(tree)),
    Settings.remarks = remarks(Remarks),
    member(Remark, Remarks).
job_remark(job(Settings, _, _), _, rates(Name)) :-
    get_dict(exposure, Settings, Name).
job_remark(job(Settings, _, _), Model, held_to(Most)) :-
    _{loss: _, prune: likelihood, max_leaves: Most, given: Given} :< Settings,
    \+ get_dict(max_leaves, Given, _),
    model_says(Model, size(Most, _)).
job_remark(job(Settings, Cases, _), _, telling_gaps(Names)) :-
    _{unknown_partitioning: fractional, schema: Schema} :< Settings,
    schema_classes(Schema, _),
    \+ get_dict(charges, Settings, _),
    unscored(Cases, Unscored),
    findall(Name, ( has_gaps(Schema, Cases, N),
                    has_telling_gaps(Unscored, Settings, N),
                    schema_attribute(Schema, N, Name, _)
                  ),
            Names),
    Names \== [].
job_remark(job(Settings, Cases, _), Model, opposed(Name, Class)) :-
    _{constraints: [_|_], schema: Schema} :< Settings,
    model_says(Model, size(1, _)),
    root_node(Cases, _, Root),
    offers(Cases, Settings, Offers, _),
    admissible(Root, Offers, Settings, Admitted),
    findbest(( member(Offer, Offers),
               \+ memberchk(Offer, Admitted),
               arg(2, Offer, Gain),
               offer_test(Offer, Settings, Test),
               constraint_on(Settings, Test, _, N-Each)
             ),
             N-Each, Gain, Opposed-Class, _),
    schema_attribute(Schema, Opposed, Name, _).

% Whether a value is missing explains a twentieth of the entropy, and far more than chance would.
has_telling_gaps(Cases, Settings, N) :-
    _{statistics: Weights, size: Size, objective: objective(_, Rule, Leaves)} :< Settings,
    put_dict(objective, Settings, objective(entropy, Rule, Leaves), ByEntropy),
    missing_offer(Cases, ByEntropy, N, offer(_, Gain, _)),
    entropy(Weights, Bits),
    length(Weights, Classes),
    Gain > max(Bits / 20, (8 + 2 * Classes) / Size).
