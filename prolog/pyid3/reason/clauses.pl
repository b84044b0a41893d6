:- module(pyid3_clauses,
          [ tree_clauses/3              % +Model, +Name, -Clauses
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- autoload(library(prolog_code), [comma_list/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/operands', [sum_expression/3]).
:- use_module(explore, [explore/4, reasoned_tree/3]).
:- use_module(region, [attribute_domain/3, whole_region/4]).

/** <module> A model as a pure predicate

The clauses have no cuts, and no two of them hold for one example. So they run in any
direction, and may be asserted in any order.
*/

%!  tree_clauses(+Model, +Name:atom, -Clauses:list) is det.
%
%   Clauses define Name(Value, ..., Class), with an argument for each attribute, to
%   give Model's class for every complete example. Numbers are plain, a date is
%   date(Y, M, D) or its days since 1970, and a time is in seconds. The bodies call only
%   such_that/1, member/2 and dif/2. If a value that is tested is `?`, or a category that
%   the schema does not declare, no clause holds.

tree_clauses(Model, Name, Clauses) :-
    must_be(atom, Name),
    reasoned_tree(Model, Schema, Tree),
    whole_region(Schema, complete, [], Whole),
    Schema = schema(Attributes, _),
    findall(Clause, ( explore(Tree, class(Class), Whole, Region),
                      same_length(Attributes, Values),
                      append(Values, [Class], Arguments),
                      Head =.. [Name|Arguments],
                      phrase(region_goals(Region, Values), Goals),
                      clause_of(Head, Goals, Clause)
                    ),
            Clauses).

clause_of(Head, Goals, Clause) :-
    (   Goals == []
    ->  Clause = Head
    ;   comma_list(Body, Goals),
        Clause = (Head :- Body)
    ).

region_goals(Region, Values) -->
    { findall(N, ( get_dict(N, Region.domains, _) ; member(N, Region.related) ), Found),
      sort(Found, Ns)
    },
    foldl(attribute_goals(Region, Values), Ns),
    foldl(relation_goal(Region, Values), Region.relations).

attribute_goals(Region, Values, N) -->
    { nth1(N, Values, Value),
      attribute_domain(Region, N, Domain)
    },
    domain_goals(Domain, Value).

domain_goals(only(Categories), Value) -->
    (   { Categories = [Value] }
    ->  []
    ;   [member(Value, Categories)]
    ).
domain_goals(except(Categories), Value) -->
    foldl(different(Value), [?|Categories]).
domain_goals(between(Low, High), Value) -->
    bound_goal(Low, >, >=, Value),
    bound_goal(High, <, =<, Value).

different(Value, Category) -->
    [dif(Value, Category)].

bound_goal(unbounded, _, _, _) -->
    [].
bound_goal(open(Number), Sign, _, Value) -->
    comparison(Sign, Value, Number).
bound_goal(closed(Number), _, Sign, Value) -->
    comparison(Sign, Value, Number).

comparison(Sign, Left, Right) -->
    { Comparison =.. [Sign, Left, Right] },
    [such_that(Comparison)].

relation_goal(Region, Values, Relation) -->
    { once(comparison_parts(Relation, Sign, Left, Right)),
      maplist(side(Values), [Left, Right], [A, B])
    },
    (   { Left = attr(N), \+ attribute_domain(Region, N, between(_, _)) }
    ->  ( { Sign == (=) } -> { A = B } ; different(A, B) )
    ;   { Sign == (=) }
    ->  comparison(=:=, A, B)
    ;   { number(A), memberchk(Sign-Turned, [(<)-(>), (=<)-(>=)]) }
    ->  comparison(Turned, B, A)
    ;   comparison(Sign, A, B)
    ).

side(_, cts(Number), Number).
side(Values, attr(N), Variable) :-
    nth1(N, Values, Variable).
side(Values, sum(Terms), Sum) :-
    pairs_values(Terms, Operands),
    maplist(side(Values), Operands, Variables),
    sum_expression(Terms, Variables, Sum).
