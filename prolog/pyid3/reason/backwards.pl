:- module(pyid3_backwards,
          [ region/5,                   % +Model, ?Class, +Known, -Constraints, -Example
            region/6,                   % +Model, ?Class, +Known, -Constraints, -Example, +Options
            class_region/5,             % +Model, ?Class, +Known, +Options, -Found
            disagreement/5,             % +Model1, +Model2, -Classes, -Constraints, -Example
            disagreement/6,             % +Model1, +Model2, -Classes, -Constraints, -Ex, +Options
            equivalent/2,               % +Model1, +Model2
            equivalent/3,               % +Model1, +Model2, +Options
            must_read_alike/2,          % +Model1, +Model2
            aligned_models/3,           % +Model1, +Model2, -Aligned
            disagreeing_region/3,       % +Aligned, +Options, -Found
            tree_clauses/3              % +Model, +Name, -Clauses
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, select/4, subtract/3, union/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- autoload(library(prolog_code), [comma_list/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/named').
:- autoload('../criteria/open', [open_all/2]).
:- use_module('../criteria/operands', [sum_expression/3]).
:- use_module('../data/cells', [cell_category/3, unknown_words/4]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_exposure/2, is_card/1, predicts_numbers/1]).
:- use_module('../models/nodes', [renumbered/3]).
:- autoload('../related/clauses', [related_clauses/3]).
:- use_module(explore, [ explore//2, found_region/6, model_reads/2, named_wanted/3,
                         reasoned_tree/3, sought_rate/4 ]).
:- use_module(region, [attribute_domain/3, range_limit/3, region_conditions/2, whole_region/4]).
:- autoload(totals, [totals_differ/4]).

/** <module> The regions that get a class, and those in which two models differ

The Options are complete/1, numbers/1 and budget/1, as for verify/4. Regions that have a complete
example come first. If the search cannot tell whether there are more, it throws pyid3(undecided).
*/

%!  region(+Model, ?Class, +Known:list, -Constraints:list, -Example:list) is nondet.
%!  region(+Model, ?Class, +Known:list, -Constraints:list, -Example:list, +Options) is nondet.
%
%   Every example that has the Known values and meets Constraints gets Class, and Example
%   is one of them. Constraints speak of the other attributes, and never contradict each
%   other. On backtracking, the regions cover all such examples without overlap. A variable
%   in Known is constrained to the region, and stays in Example. Options are as for verify/4.
%   For a numeric target, Class may be a range such as >=(200) or between(100, 200).

region(Model, Class, Known, Constraints, Named) :-
    region(Model, Class, Known, Constraints, Named, []).

region(Model, Class, Known, Constraints, Named, Options) :-
    class_region(Model, Class, Known, Options, Found),
    model_tree(Model, Schema, _),
    with_names(Schema, Found, Constraints, Named).

with_names(Schema, found(_, Conditions, Example), Constraints, Named) :-
    maplist(condition_names(Schema), Conditions, Constraints),
    example_names(Schema, Example, Named).

%!  class_region(+Model, ?Class, +Known:list, +Options, -Found) is nondet.
%!  disagreeing_region(+Aligned, +Options, -Found) is nondet.
%
%   As region/6 and disagreement/6. Found is found(Classes, Conditions, Example), with a class for
%   each model, and with attributes by number.

class_region(Model, Aim, Known, Options, found([Class], Conditions, Example)) :-
    reasoned_tree(Model, Schema, Tree),
    open_example(Model, Known, Given),
    findall(N-Value, ( nth1(N, Given, Value), ground(Value), Value \== '?' ), Fixed),
    (   var(Aim)
    ->  Sought = class(_)
    ;   named_wanted(Schema, Aim, Wanted),
        sought_rate(Tree, Given, Wanted, Sought)
    ),
    found_region(explore(Tree, gives(Sought)), Schema-[Tree], Fixed, [unknown_in([Model])|Options],
                 Region, Point),
    ( var(Aim) -> Class = Aim ; true ),
    decide(Tree, Point, Class),
    region_conditions(Region, Conditions),
    (   ground(Given)
    ->  Example = Point
    ;   foldl(open_or_chosen(Region), Given, Point, Example, 1, _),
        open_all(Conditions, Example)
    ).

% A value that is related to another cannot be chosen while that one is open.
open_or_chosen(Region, Given, Chosen, Value, N, Next) :-
    Next is N + 1,
    (   \+ ground(Given)
    ->  Value = Given
    ;   memberchk(N, Region.related)
    ->  schema_attribute(Region.schema, N, _, Type),
        open_value(Type, _, Value)
    ;   Value = Chosen
    ).

%!  equivalent(+Model1, +Model2) is semidet.
%!  equivalent(+Model1, +Model2, +Options:list) is semidet.
%
%   The two give the same class to every example. Options are as for verify/4.

equivalent(Model1, Model2) :-
    equivalent(Model1, Model2, []).

equivalent(Model1, Model2, Options) :-
    \+ disagreement(Model1, Model2, _, _, _, Options),
    must_read_alike(Model1, Model2).

%!  must_read_alike(+Model1, +Model2) is det.
%
%   Two models that agree on every value may still differ on which cells are unknown.

must_read_alike(Model1, Model2) :-
    forall(( model_reads(Model1, Name),
             model_reads(Model2, Name),
             maplist(words_for_unknown(Name), [Model1, Model2], [Words1, Words2]),
             ord_symdiff(Words1, Words2, [Word|Others])
           ),
           refuse(read_apart(Name, [Word|Others]))).

words_for_unknown(Name, model(Schema, Options, _), Sorted) :-
    option(reading(Reading), Options, []),
    once(schema_attribute(Schema, _, Name, Type)),
    unknown_words(Reading, Name, Type, Words),
    sort(Words, Sorted).

%!  disagreement(+Model1, +Model2, -Classes:pair, -Constraints:list, -Example:list) is nondet.
%!  disagreement(+Model1, +Model2, -Classes, -Constraints, -Example, +Options) is nondet.
%
%   Wherever Constraints hold, the models give the different Classes, Class1-Class2.
%   Attributes are matched by name. The numbers of a scorecard are those of Example.
%   Options are as for verify/4.

disagreement(Model1, Model2, Classes, Constraints, Named) :-
    disagreement(Model1, Model2, Classes, Constraints, Named, []).

disagreement(Model1, Model2, Class1-Class2, Constraints, Named, Options) :-
    aligned_models(Model1, Model2, Schema-Trees),
    Found = found([Class1, Class2], _, _),
    disagreeing_region(Schema-Trees, [unknown_in([Model1, Model2])|Options], Found),
    with_names(Schema, Found, Constraints, Named).

disagreeing_region(Schema-Trees, Options, found(Classes, Conditions, Example)) :-
    maplist(mapsubterms(without_remarks), Trees, [Bare1, Bare2]),
    Bare1 \== Bare2,
    Trees = [Tree1, Tree2],
    (   predicts_numbers(Tree1),
        ( is_card(Tree1) ; is_card(Tree2) )
    ->  found_region(totals_differ(Tree1, Tree2), Schema-Trees, [], Options, Region, Example),
        findall(Number, ( member(Each, Trees), decide(Each, Example, Number) ), Classes)
    ;   found_region(differing(Trees, Classes), Schema-Trees, [], Options, Region, Example)
    ),
    region_conditions(Region, Conditions).

differing([Tree1, Tree2], [Class1, Class2]) -->
    explore(Tree1, gives(class(Class1))),
    explore(Tree2, gives(other_than(Class1))),
    explore(Tree2, gives(class(Class2))).

% These facts decide nothing.
without_remarks(ranges(_), remark).
without_remarks(chosen(_), remark).
without_remarks(effect(_), remark).
without_remarks(residuals(_, _, _, _), remark).

%!  aligned_models(+Model1, +Model2, -Aligned) is det.
%
%   Aligned is Schema-[Body1, Body2], where Schema has the attributes of both.

aligned_models(Model1, Model2, Schema-[Tree1, Tree2]) :-
    reasoned_tree(Model1, schema(Attributes1, Target), Tree1),
    reasoned_tree(Model2, Schema2, Own2),
    Schema2 = schema(Attributes2, _),
    foldl(joined, Attributes2, Attributes1, Attributes),
    Schema = schema(Attributes, Target),
    findall(Old-New, ( schema_attribute(Schema2, Old, Each, _),
                       attribute_number(Schema, Each, New)
                     ),
            Moves),
    renumbered(Moves, Own2, Tree2),
    maplist(kind_of_answer, [Tree1, Tree2], [Kind1, Kind2]),
    require(Kind1 == Kind2, answers_differ).

kind_of_answer(Body, Kind) :-
    ( predicts_numbers(Body) -> findall(N, body_exposure(Body, N), Kind) ; Kind = class ).

joined(attribute(Name, Type2), Attributes0, Attributes) :-
    (   select(attribute(Name, Type1), Attributes0, attribute(Name, Type), Attributes)
    ->  (   Type1 == Type2
        ->  Type = Type1
        ;   type_values(Type1, Values1),
            type_values(Type2, Values2)
        ->  forall(respelt(Values1, Values2, One, Other), refuse(spelt_apart(Name, One, Other))),
            union(Values2, Values1, Values),
            Type = discrete(Values)
        ;   refuse(types_differ(Name, Type1, Type2))
        )
    ;   append(Attributes0, [attribute(Name, Type2)], Attributes)
    ).

% Each model would read the other's spelling as its own, which regions cannot express.
respelt(Values1, Values2, Value, Other) :-
    member(Own-Theirs, [Values1-Values2, Values2-Values1]),
    subtract(Theirs, Own, Foreign),
    member(Other, Foreign),
    cell_category(Own, Other, Value),
    memberchk(Value, Own).

/* The regions as a pure predicate

The clauses have no cuts, and no two of them hold for one example. So they run in any
direction, and may be asserted in any order.
*/

%!  tree_clauses(+Model, +Name:atom, -Clauses:list) is det.
%
%   Clauses define Name(Value, ..., Class), with an argument for each attribute, to
%   give Model's class for every complete example. Numbers are plain, a date is
%   date(Y, M, D) or its days since 1970, and a time is in seconds. The bodies call only
%   such_that/1, member/2 and dif/2. If a value that is tested is `?`, or a category that
%   the schema does not declare, no clause holds. A saved model does not declare one that only
%   a single row had, unless a test names it.
%
%   For a model with related rows, the arguments are the columns of the main table but its class,
%   then the as-of time if that is no column, and then the Class. All but Class must be given. The
%   bodies call your own predicates, one for each table, and read their cells with cell_value/3.

tree_clauses(Model, Name, Clauses) :-
    must_be(atom, Name),
    model_tree(Model, Schema, Body),
    (   is_card(Body)
    ->  refuse(no_card_clauses)
    ;   has_related_rows(Schema)
    ->  related_clauses(Model, Name, Clauses)
    ;   reasoned_tree(Model, Schema, Body),
        findall(Clause, pure_clause(Schema, Body, Name, Clause), Clauses)
    ).

pure_clause(Schema, Tree, Name, Clause) :-
    whole_region(Schema, complete, [], Whole),
    explore(Tree, gives(class(Class)), Whole, Region),
    findall(_, schema_attribute(Schema, _, _, _), Values),
    append(Values, [Answer], Arguments),
    Head =.. [Name|Arguments],
    findall(N, ( get_dict(N, Region.domains, _) ; member(N, Region.related) ), Found),
    sort(Found, Ns),
    foldl(attribute_goals(Region, Values), Ns, Goals, Later),
    foldl(relation_goal(Region, Values), Region.relations, Later, Last),
    phrase(given(Tree, Values, Class, Answer), Last),
    (   Goals == []
    ->  Clause = Head
    ;   comma_list(Body, Goals),
        Clause = (Head :- Body)
    ).

% A number is not put in the head, where it would not unify with a variable of clpq.
given(Tree, Values, Class, Answer) -->
    (   { body_exposure(Tree, N) }
    ->  { nth1(N, Values, Exposure) },
        [such_that(Answer = Class * Exposure)]
    ;   { predicts_numbers(Tree) }
    ->  [such_that(Answer = Class)]
    ;   { Answer = Class }
    ).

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
    { findall(Sign-Number, range_limit(between(Low, High), Sign, Number), Limits) },
    foldl(comparison(Value), Limits).

different(Value, Category) -->
    [dif(Value, Category)].

comparison(Left, Sign-Right) -->
    { Comparison =.. [Sign, Left, Right] },
    [such_that(Comparison)].

relation_goal(Region, Values, Relation) -->
    { once(comparison_parts(Relation, Sign, Left, Right)),
      maplist(side(Values), [Left, Right], [A, B])
    },
    (   { Left = attr(N), \+ attribute_domain(Region, N, between(_, _)) }
    ->  ( { Sign == (=) } -> { A = B } ; different(A, B) )
    ;   { Sign == (=) }
    ->  comparison(A, (=:=)-B)
    ;   { number(A), memberchk(Sign-Turned, [(<)-(>), (=<)-(>=)]) }
    ->  comparison(B, Turned-A)
    ;   comparison(A, Sign-B)
    ).

side(_, cts(Number), Number).
side(Values, attr(N), Variable) :-
    nth1(N, Values, Variable).
side(Values, sum(Terms), Sum) :-
    pairs_values(Terms, Operands),
    maplist(side(Values), Operands, Variables),
    sum_expression(Terms, Variables, Sum).
