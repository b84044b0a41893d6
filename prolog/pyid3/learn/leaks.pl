:- module(pyid3_leaks,
          [ giveaway/3,                 % +Schema, +Body, -Name
            job_giveaway/2              % +Job, -Name
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, maplist/3, maplist/4]).
:- use_module(library(lists), [ append/2, append/3, last/2, member/2, nth1/3, same_length/2,
                                sum_list/2 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module('../core/grow', [buildtree/4]).
:- use_module('../criteria/conditions', [condition_test/3, conditions_attributes/2]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/schema', [schema_attribute/4, schema_classes/2, type_values/2]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../models/nodes', [node_spread/4, tree_weights/2]).
:- autoload('../related/queries', [field_attribute/3, query_steps/3]).
:- use_module('../target/weights', [majority/3, mean_key/2, sum_by_key/2, total_weight/2]).
:- use_module(finish, [finish_job/3]).

/** <module> A column that is too good to be true

Related tables often record what happened after the class was settled, such as the refund of a
customer who left. A tree that tests those is right on old rows, and useless on new ones.
*/

%!  giveaway(+Schema, +Body, -Name:atom) is semidet.
%
%   The first tests of Body are plain ones of the related table or column Name, and they alone
%   get rid of all but a twentieth of the mistakes, or of the squared error. A small table may do
%   that by chance. Name may also be a column of categories that only repeats the class.

giveaway(_, scorecard(Facts, _, _), Name) :-
    !,
    memberchk(giveaway(Name), Facts).
giveaway(Schema, Body, Name) :-
    findall(Conditions-Weights, leaf_weights(Body, Conditions, Weights), Leaves),
    once(( copy_of_the_class(Schema, Leaves, Name) ; related_giveaway(Schema, Leaves, Name) )),
    pairs_values(Leaves, Parts),
    mistakes(Parts, Total, _),
    Total >= 30.

%!  job_giveaway(+Job, -Name:atom) is semidet.
%
%   As giveaway/3, for the top of a tree on related tables. A scorecard has no counts by which to
%   tell, so it asks this while it is learned, and keeps the answer as a fact.

job_giveaway(job(Given, Cases, Pruning), Name) :-
    get_dict(nested_schema, Given, Schema),
    put_dict(_{algorithm: auto, max_depth: 3}, Given, Settings),
    buildtree(Cases, 0, Settings, Grown),
    finish_job(job(Settings, Cases, Pruning), Grown, Tree),
    giveaway(Schema, Tree, Name).

leaf_weights(Body, Conditions, Weights) :-
    model_says(Body, leaf(_, Conditions, Leaf, _)),
    (   node_spread(Leaf, Mean, Cases, Deviation)
    ->  Weights = [moments(Mean, Deviation)-Cases]
    ;   tree_weights(Leaf, Weights)
    ).

% Each class has one leaf, which has no other class, and one value of the column leads to it.
copy_of_the_class(Schema, Leaves, Name) :-
    schema_classes(Schema, Classes),
    same_length(Classes, Leaves),
    forall(member(Leaf, Leaves), Leaf = [_]-[_]),
    Leaves = [[Condition]-_|_],
    conditions_attributes([Condition], [N]),
    schema_attribute(Schema, N, Name, Type),
    type_values(Type, Values),
    same_length(Classes, Values).

related_giveaway(Schema, Leaves, Name) :-
    Leaves = [[First|_]-_|_],
    reads_only(Schema, First, Name),
    findall(Start-Weights, ( member(Conditions-Weights, Leaves),
                             start(Conditions, Schema, Name, Start)
                           ),
            Started),
    keysort(Started, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_values(Groups, Parts),
    append(Parts, Whole),
    mistakes(Whole, _, Before),
    maplist(mistakes, Parts, _, Counts),
    sum_list(Counts, After),
    20 * After =< Before.

start(Conditions, Schema, Name, Start) :-
    (   Conditions = [First|Later],
        reads_only(Schema, First, Name)
    ->  Start = [First|Rest],
        start(Later, Schema, Name, Rest)
    ;   Start = []
    ).

reads_only(Schema, Condition, Name) :-
    condition_test(Condition, Test, _),
    test_aggregate(Test, aggregate(Function, Query)),
    Query = rows(_, All),
    exclude(subsumes_term(not(missing(since(_, _)))), All, Conditions),
    ( Test = exists(_) ; Conditions == [] ),
    \+ sub_term(attr(_), Conditions),
    findall(field(Step, M), sub_term(field(Step, M), Function-Conditions), Read),
    sort(Read, Fields),
    query_steps(Schema, Query, Steps),
    source_name(Fields, Steps, Table, Columns),
    atomic_list_concat([Table|Columns], '.', Name),
    !.

% To ask whether a row has a parent is to ask whether its own key to that is filled in.
source_name([], Steps, Table, Columns) :-
    last(Steps, attribute(_, rows(Join, _))),
    Join =.. [Way, table(From, _), table(To, _), [Key-_|_]|_],
    ( Way == parent -> Table-Columns = From-[Key] ; Table-Columns = To-[] ).
source_name([Field], Steps, Table, [Column]) :-
    Field = field(Step, _),
    nth1(Step, Steps, attribute(_, rows(Join, _))),
    arg(2, Join, table(Table, _)),
    field_attribute(Steps, Field, attribute(Column, _)).

mistakes(Leaves, Total, Count) :-
    append(Leaves, Pairs),
    sum_by_key(Pairs, Weights),
    total_weight(Weights, Total),
    (   findall(Own-Cases, member(moments(Own, _)-Cases, Weights), Means),
        mean_key(Means, Mean)
    ->  aggregate_all(sum(Cases * ((Own - Mean) ** 2 + Deviation ** 2)),
                      member(moments(Own, Deviation)-Cases, Weights), Count)
    ;   ( majority(Weights, _, Right) -> true ; Right = 0 ),
        Count is Total - Right
    ).
