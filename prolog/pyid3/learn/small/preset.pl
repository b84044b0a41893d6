:- module(pyid3_small_preset,
          [ small_plan/3                % +Node, +Settings, -Plan
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../target/objective', [is_charged/1, objective_measure/2]).
:- use_module('../../target/weights', [class_weight/3, majority/3, total_weight/2]).
:- use_module('../../workers', [report_progress/2]).
:- use_module(board).
:- use_module(regression, [promising_sums/4]).
:- use_module(search, [best_tree/4]).
:- use_module(splits, [parted/4, ranked_splits/4]).
:- use_module(teacher, [made_up_rows/3, taught/5]).

/** <module> The `small` preset: planning a whole tree before any of it is grown

The plan only says which tests go where. The tree is then grown by it on the real cases,
so its counts and its classes owe nothing to a sample or to made-up rows.
*/

most_rows(20_000).

%!  small_plan(+Node, +Settings, -Plan) is det.
%
%   Plan is for the open Node, as subtree_plan/3 in `learn/strategy.pl` asks.

small_plan(Node, Settings, Plan) :-
    _{cases: Cases, depth: Depth} :< Node,
    _{max_leaves: Budget, min_cases: Minimum, seed: Seed} :< Settings,
    report_progress(preparing, 0),
    most_rows(Most),
    dealt_rows(Cases, Most, Rows, PerCase),
    length(Rows, Count),
    (   wants_a_teacher(Count, Settings)
    ->  made_up_rows(Seed, Rows, MadeUp)
    ;   MadeUp = []
    ),
    append(Rows, MadeUp, All),
    new_board(Settings, All, Count, Bare),
    Real is (1 << Count) - 1,
    Least is max(1, ceiling(Minimum * PerCase - 1.0e-6)),
    with_rules(Settings, Least, Bare, Plain),
    with_sums(Plain, Real, Board),
    best_tree(Board, at(Real, Depth), Budget, Alone),
    (   MadeUp = [_|_],
        with_teacher(Board, at(Real, Depth), Alone, Budget, Taught)
    ->  plan(Least, Real, Taught, Plan)
    ;   plan(Least, Real, Alone, Plan)
    ).

% The board learns how tests are ranked and how leaves are priced.
with_rules(Settings, Least, Board0, Board) :-
    ( is_charged(Settings) -> Charge = 1 ; Charge = 0 ),
    get_dict(objective, Settings, Objective),
    objective_measure(Objective, Measure),
    ( Measure = staked(Stakes, _) -> Gini = staked(Stakes, gini) ; Gini = gini ),
    Rules = _{least: Least, measure: Measure, charge: Charge, gini: Gini, fee: 0.4},
    put_dict(Rules, Board0, Board).

% A forest's votes have lost the probabilities that costs need.
wants_a_teacher(Count, Settings) :-
    between(40, 3000, Count),
    get_dict(cost_table, Settings, equal).

with_teacher(Board0, at(Real, Depth), Alone, Budget, Tree) :-
    get_dict(rows, Board0, Rows),
    compound_name_arity(Rows, _, Count),
    All is (1 << Count) - 1,
    MadeUp is All xor Real,
    taught(Board0, Real, MadeUp, Errors, Board1),
    worth_teaching(Alone, Errors),
    Fee is 0.4 * sqrt(Count / popcount(Real)),
    put_dict(fee, Board1, Fee, Board),
    best_tree(Board, at(All, Depth), Budget, Tree).

% A teacher saves a tree from luck. It cannot help one that is short of leaves, and so errs far
% more than the forest, nor one that does far better alone, as it would on parity.
worth_teaching(Alone, ForestErrors) :-
    training_errors(Alone, Errors),
    grown_leaves(Alone, Leaves),
    ForestErrors > Errors / 2,
    ForestErrors < 2 * (Errors + Leaves).

training_errors(tip(Weights), Errors) :-
    total_weight(Weights, Total),
    ( majority(Weights, _, Right) -> true ; Right = 0 ),
    Errors is Total - Right.
training_errors(node(_, _, [Yes, No]), Errors) :-
    maplist(training_errors, [Yes, No], [First, Second]),
    Errors is First + Second.

% A test that leaves too few real rows on one side gives way to its other branch.
plan(_, _, tip(_), leaf).
plan(Least, Rows, node(_, Split, [First, Second]), Plan) :-
    parted(Split, Rows, Yes, No),
    (   popcount(No) < Least
    ->  plan(Least, Rows, First, Plan)
    ;   popcount(Yes) < Least
    ->  plan(Least, Rows, Second, Plan)
    ;   Split = split(Test, _),
        maplist(plan(Least), [Yes, No], [First, Second], Plans),
        Plan = test(Test, Plans)
    ).

% Sums are fitted at the largest nodes of a greedy tree, and are then on offer everywhere.
with_sums(Board0, Real, Board) :-
    get_dict(settings, Board0, Settings),
    findall(N, summable(Settings, N), Ns),
    (   get_dict(sums, Settings, true),
        Ns = [_, _|_]
    ->  get_dict(max_leaves, Settings, Budget),
        Nodes is min(12, Budget - 1),
        fitted_at([Real], Nodes, Ns, []-Board0, Board)
    ;   Board = Board0
    ).

summable(Settings, N) :-
    _{schema: Schema, domains: Domains} :< Settings,
    schema_attribute(Schema, N, Name, continuous),
    Name \= derived(_),
    arg(N, Domains, numeric(Values)),
    forall(arg(_, Values, Number), abs(Number) < 1.0e15).

fitted_at(Sets, Nodes, Ns, Known0-Board0, Board) :-
    (   Nodes > 0,
        largest(Sets, Set, Others)
    ->  (   best_split(Board0, Set, Single)
        ->  report_progress(preparing, 1 / Nodes),
            class_group(Board0, Set, Single, Group),
            set_rows(Board0, Set, 500, Rows),
            promising_sums(Ns, Rows, Group, Sums),
            foldl(with_new_sum, Sums, Known0-Board0, Known-Board1),
            best_split(Board1, Set, Split),
            parted(Split, Set, Yes, No),
            Left is Nodes - 1,
            fitted_at([Yes, No|Others], Left, Ns, Known-Board1, Board)
        ;   fitted_at(Others, Nodes, Ns, Known0-Board0, Board)
        )
    ;   Board = Board0
    ).

largest(Sets, Set, Others) :-
    findall(Size-Each, ( member(Each, Sets), Size is popcount(Each), Size >= 20 ), Sized),
    sort(1, @>=, Sized, [_-Set|Smaller]),
    findall(Each, member(_-Each, Smaller), Others).

best_split(Board, Set, Split) :-
    class_counts(Board, Set, [_, _|_]),
    get_dict(columns, Board, Columns),
    ranked_splits(Board, Columns, Set, [_-Split|_]).

% Group has the classes that lean to the first branch of Split, more than the rows do.
class_group(Board, Set, Split, Group) :-
    parted(Split, Set, Yes, _),
    maplist(class_counts(Board), [Set, Yes], [All, First]),
    findall(Class, ( member(Class-Count, All),
                     class_weight(First, Class, Part),
                     Part * popcount(Set) > Count * popcount(Yes)
                   ),
            Leaning),
    (   Leaning == []
    ->  All = [Class-_|_],
        Group = [Class]
    ;   Group = Leaning
    ).

with_new_sum(Terms, Known-Board0, [Terms|Known]-Board) :-
    (   memberchk(Terms, Known)
    ->  Board = Board0
    ;   with_sum(Terms, Board0, Board)
    ).
