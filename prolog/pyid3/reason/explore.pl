:- module(pyid3_explore,
          [ reasoned_tree/3,            % +Model, -Schema, -Body
            obstacle/2,                 % +Body, -Why
            explore//2,                 % +Body, ?Question
            parting//2,                 % +Body, +Twin
            gives/3,                    % +Body, +Example, +Wanted
            is_wanted/2,                % ?Wanted, +Class
            named_wanted/3,             % +Schema, +Given, -Wanted
            aimed_at/5,                 % +Model, +Example, +Given, -Wanted, -Sought
            sought_rate/4,              % +Body, +Example, +Wanted, -Sought
            unknown_codes/3,            % +Schema, +Models, -Codes
            model_reads/2,              % +Model, ?Name
            search_option/3,            % +Name, +Options, -Value
            found_region/6,             % :Search, +Models, +Fixed, +Options, -Region, -Example
            simplest_first/4,           % :Search, +Options, +Region0, -Region
            change_rounds/5,            % +Schema, +Body, +Example, +Fixed, -Rounds
            confirmed/3,                % :Find, :Check, :IsDoubtful
            unless_undecided/2,         % :Goal, :Otherwise
            attribute_scales/4,         % +Schema, +Bodies, +Example, -Scales
            trained_range/3             % +Body, +N, -Range
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [append/3, last/2, max_list/2, member/2, min_list/2, nth1/3]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [named_class/3]).
:- use_module('../criteria/test', [test_operands/3]).
:- use_module('../data/cells', [text_category/2, unknown_words/4]).
:- use_module('../data/numbers', [decimal_places/2, significant/3, text_number/3]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [ body_attributes/2, body_exposure/2, body_facts/2, is_card/1,
                                   model_says/2, predicts_numbers/1 ]).
:- use_module('../models/leaves', [remainder/2, remainder_shared/3]).
:- use_module('../models/nodes', [node_test/3, tree_children/2, tree_node/3]).
:- use_module('../models/probabilities', [as_relabelled/2, node_filler/3, unplaced_way/2]).
:- use_module('../target/weights', [class_weight/3]).
:- autoload(mixture, [ expected_node/3, judged/5, mixture_answer/6, mixture_falls/6,
                       mixture_votes/4 ]).
:- use_module(region).
:- use_module(solver, [may_have_example/1, nearest_example/3, region_outcome//2]).
:- autoload(totals, [card_explored/4]).

/** <module> Running a model on a region of examples instead of one

At a test, each branch that the region allows is an alternative. That is all
there is to running a tree backwards, and all the other reasoning builds on it.

A Wanted answer is class(Class), where Class may be a variable, or other_than(Class). For a number
it may also be a range, as in `region.pl`.
*/

%!  reasoned_tree(+Model, -Schema, -Body) is det.
%!  obstacle(+Body, -Why) is nondet.
%
%   @error pyid3(Why) if an obstacle keeps explore//2 from running on Model.

reasoned_tree(Model, Schema, Body) :-
    model_tree(Model, Schema, Body),
    forall(obstacle(Body, Why), refuse(Why)).

obstacle(Body, no_tree(Kind)) :-
    model_says(Body, kind(Kind)),
    \+ memberchk(Kind, [tree, scorecard]),
    \+ model_says(Body, cases(_)).
obstacle(Body, cannot_reason(Why)) :-
    model_says(Body, test(Test)),
    opaque_test(Test, Why).

%!  explore(+Body, ?Question)// is nondet.
%
%   The answers cover the examples of which Question is true. For gives/1 they partition them.
%
%     - gives(Wanted)
%     - chance(Class, Range): the probability of Class is in Range.
%     - turns(Twin): Twin gives another class. It is Body, but reads copies of some attributes.
%     - falls(Twin, N, Key): Twin gives Key less expectation/3. It reads a greater copy of
%       attribute N, or if that is `none`, any copies in any order.

explore(Body, Question) -->
    ( { is_card(Body) } -> card_explored(Question, Body) ; explored(Question, Body) ).

explored(gives(Wanted), Body) -->
    (   { model_says(Body, cases(Cases)) }
    ->  first_case(Cases, Wanted)
    ;   { as_relabelled(Body, Root) -> true ; Root = Body },
        walk(Root, Root, Root, Wanted)
    ).
explored(chance(Class, Range), Body) -->
    (   { mixes_linearly(Body) }
    ->  { expected_node(Body, Class, Node) },
        judged(Node, within(Range), true)
    ;   probability(Body, Class, Probability),
        { is_wanted(Range, Probability) }
    ).
explored(turns(Twin), Body) -->
    explored(gives(class(Class)), Body),
    explored(gives(other_than(Class)), Twin).
explored(falls(Twin, N, Key), Body) -->
    (   { mixes_linearly(Body) }
    ->  mixture_falls(Body, Twin, N, Key)
    ;   probability(Body, Key, Before),
        probability(Twin, Key, After),
        { After < Before - 1.0e-9 }
    ).

% Bounds can be put on the probabilities of a tree whose leaves leave none over.
mixes_linearly(Body) :-
    model_says(Body, kind(tree)),
    \+ ( model_says(Body, leaf(_, _, _, Votes)), remainder(Votes, _) ).

% The plain way, which divides the region until Class has one Probability all over it.
probability(Body, Class, Probability, Region0, Region) :-
    (   model_says(Body, cases(_))
    ->  findall(Conditions-Each, model_says(Body, leaf(_, Conditions, _, Each)), Scored),
        first_case(Scored, class(Votes), Region0, Region)
    ;   mixture_votes(Body, Votes, Region0, Region)
    ),
    schema_classes(Region.schema, Classes),
    remainder_shared(Classes, Votes, Probabilities),
    class_weight(Probabilities, Class, Probability).

walk(Tree, Parent, Root, Wanted) -->
    { tree_node(Tree, _, Node) },
    (   { node_test(Node, Test, Children) }
    ->  outcome(Test, Outcome),
        (   { Outcome == unknown }
        ->  mixture_answer(Tree, Parent, Root, Wanted)
        ;   { nth1(Outcome, Children, Child) },
            walk(Child, Tree, Root, Wanted)
        )
    ;   { Node = leaf(Class, _), is_wanted(Wanted, Class) }
    ).

outcome(Test, Outcome) -->
    region_outcome(Test, Outcome),
    worth_searching.

% A rule's own conditions come first, since they leave few earlier rules to get past.
first_case(All, Wanted) -->
    { without_idle_cases(All, Cases),
      append(Earlier, [Conditions-Class|_], Cases),
      is_wanted(Wanted, Class)
    },
    foldl(met, Conditions),
    foldl(passed_over, Earlier).

% The last rules change nothing if they only repeat the default.
without_idle_cases(All, Cases) :-
    last(All, _-Default),
    append(Needed, Idle, All),
    forall(member(_-Class, Idle), Class == Default),
    !,
    append(Needed, [[]-Default], Cases).

passed_over(Conditions-_, Region0, Region) :-
    (   \+ foldl(possible, Conditions, Region0, _)
    ->  Region = Region0
    ;   append(Met, [FirstFailed|_], Conditions),
        foldl(met, Met, Region0, Region1),
        condition_test(FirstFailed, Test, Passing),
        outcome(Test, Outcome, Region1, Region),
        Outcome \== Passing
    ).

possible(Condition) -->
    { condition_test(Condition, Test, Outcome) },
    region_outcome(Test, Outcome).

met(Condition) -->
    possible(Condition),
    worth_searching.

%!  parting(+Body, +Twin)// is nondet.
%
%   Twin is Body, but reads other attributes in place of some. The answers may overlap, and cover
%   the examples that take different ways through the two. Of two rules that they meet, the earlier
%   is that of Body, since the other case is the same with the attributes swapped.

parting(Body, Twin) -->
    { Body \== Twin },
    (   { model_says(Body, cases(Cases)), model_says(Twin, cases(Twins)) }
    ->  { nth1(Nth, Cases, Conditions-_), nth1(Nth, Twins, Case), Case \= Conditions-_ },
        foldl(met, Conditions),
        passed_over(Case)
    ;   { model_says(Body, kind(tree)) }
    ->  parting_below(Body-Twin, Body, Twin)
    ;   []
    ).

parting_below(Root-TwinRoot, Tree, Twin) -->
    { maplist(tree_node, [Tree, Twin], _, Nodes),
      maplist(node_test, Nodes, [Test, TwinTest], _),
      ( Tree \== Twin -> true ; surrogates_differ(Root, TwinRoot) )
    },
    outcome(Test, Outcome),
    ( { TwinTest == Test } -> { Other = Outcome } ; outcome(TwinTest, Other) ),
    (   { Outcome \== Other ; Outcome == unknown, node_filler(Tree, Root, _) }
    ->  []
    ;   { ( Outcome == unknown -> unplaced_way(Tree, Way) ; Way = child(Outcome, _) ),
          ( Way = child(Number, _) ; Way = shared(_) ),
          maplist(tree_children, [Tree, Twin], Lists),
          maplist(nth1(Number), Lists, [Child, TwinChild])
        },
        parting_below(Root-TwinRoot, Child, TwinChild)
    ).

surrogates_differ(seen(Facts, _), seen(TwinFacts, _)) :-
    memberchk(surrogates(Surrogates), Facts),
    \+ memberchk(surrogates(Surrogates), TwinFacts).

%!  gives(+Body, +Example:list, +Wanted) is semidet.
%!  is_wanted(?Wanted, +Class) is semidet.

gives(Body, Example, Wanted) :-
    decide(Body, Example, Class),
    is_wanted(Wanted, Class).

is_wanted(class(Class), Class).
is_wanted(other_than(Class), Other) :-
    Other \== Class.
is_wanted(between(Low, High), Number) :-
    admits(between(Low, High), cts(Number)).

%!  named_wanted(+Schema, +Given, -Wanted) is det.
%!  aimed_at(+Model, +Example:list, +Given, -Wanted, -Sought) is det.
%!  sought_rate(+Body, +Example:list, +Wanted, -Sought) is det.
%
%   Given is a class, or for a numeric target a range: between(Low, High), >=(Number),
%   Target < Number and so on. From an Example it may also be just a number, which is to be
%   reached or passed. A search sees the rates in the leaves, and those that are Sought give Wanted
%   at the exposure of Example.

named_wanted(Schema, Given, Wanted) :-
    must_be(ground, Given),
    Schema = schema(_, attribute(Target, _)),
    (   schema_classes(Schema, _)
    ->  named_class(Schema, Given, Class),
        Wanted = class(Class)
    ;   Given = between(From, To)
    ->  maplist(named_class(Schema), [From, To], [Low, High]),
        require(Low =< High, ends_reversed(Low, High)),
        Wanted = between(closed(Low), closed(High))
    ;   ( Given =.. [Sign, Written] ; Given =.. [Sign, Target, Written] ),
        sign_range(Sign, Number, Wanted)
    ->  named_class(Schema, Written, Number)
    ;   refuse(no_range(Given))
    ).

aimed_at(model(Schema, _, Body), Example, Given, Wanted, Sought) :-
    (   atomic(Given),
        predicts_numbers(Body)
    ->  named_class(Schema, Given, Number),
        decide(Body, Example, Now),
        ( Now =< Number -> sign_range(>=, Number, Wanted) ; sign_range(=<, Number, Wanted) )
    ;   named_wanted(Schema, Given, Wanted)
    ),
    sought_rate(Body, Example, Wanted, Sought).

sought_rate(Body, Example, Wanted, Sought) :-
    (   body_exposure(Body, N),
        nth1(N, Example, cts(Exposure)),
        ground(Exposure)
    ->  require(Exposure > 0, no_exposure),
        mapsubterms(divided(Exposure), Wanted, Sought)
    ;   Sought = Wanted
    ).

divided(Exposure, Count, Rate) :-
    number(Count),
    Rate is Count / Exposure.

/* Searching for examples, the simplest first and within a budget

A Search is a nonterminal that takes a region to its parts. One that spends its whole budget, or
finds a part that may or may not be empty, is _undecided_, and throws pyid3(undecided).
*/

:- meta_predicate
    found_region(2, +, +, +, -, -),
    simplest_first(2, +, +, -),
    confirmed(0, 0, 0),
    unless_undecided(0, 0).

%!  search_option(+Name, +Options:list, -Value) is det.
%
%   Value is that of an option of verify/4 or what_if/5, checked.

search_option(Name, Options, Value) :-
    must_be(list, Options),
    option_type(Name, Type, Default),
    Option =.. [Name, Given],
    option(Option, Options, Default),
    ( is_of_type(Type, Given) -> Value = Given ; refuse(bad_option(Name, Given, Type)) ).

option_type(complete, boolean, false).
option_type(numbers, oneof([whole, real]), real).
option_type(budget, positive_integer, 500_000).
option_type(alternatives, positive_integer, 1).
option_type(limit, positive_integer, _).

%!  unknown_codes(+Schema, +Models:list, -Codes:list(pair)) is det.
%
%   Codes has N-Values for each attribute of Schema in which one of the Models was told to read
%   some Values as unknown. An example that had one would not be the row that `predict` sees.

unknown_codes(Schema, Models, Codes) :-
    findall(Column-Reading, column_reading(Models, Column, Reading), Readings),
    findall(N-Values, ( schema_attribute(Schema, N, Name, Type),
                        setof(Value, unknown_code(Readings, Name, Type, Value), Values)
                      ),
            Codes).

% Of two models, one that never reads a column does not mind what it holds.
column_reading(Models, Column, Reading) :-
    member(Model, Models),
    Model = model(_, Options, _),
    option(reading(Reading), Options),
    ( Models = [_] -> Column = every ; model_reads(Model, Name), Column = named(Name) ).

unknown_code(Readings, Name, Type, Value) :-
    member(Column-Reading, Readings),
    memberchk(Column, [every, named(Name)]),
    unknown_words(Reading, Name, Type, Words),
    member(Word, Words),
    (   type_kind(Type, numeric)
    ->  text_number(Type, Word, Number),
        Value = cts(Number)
    ;   text_category(Word, Value),
        \+ ( type_values(Type, Seen), memberchk(Value, Seen) )
    ).

%!  model_reads(+Model, ?Name) is nondet.

model_reads(model(Schema, _, Body), Name) :-
    body_attributes(Body, Ns),
    member(N, Ns),
    schema_attribute(Schema, N, Name, _).

%!  found_region(:Search, +Models:pair, +Fixed:list, +Options, -Region, -Example:list) is nondet.
%
%   Example lies in Region, which Search finds among the examples that have the Fixed values, and
%   otherwise an exposure of 1. Models is Schema-Bodies. Options are those of verify/4, and
%   unknown_in(Sources) for the models whose codes for unknown are to be avoided.

found_region(Search, Schema-[Body|Bodies], Given, Options, Region, Example) :-
    search_option(numbers, Options, Numbers),
    ( search_option(complete, Options, true) -> Rows = complete ; Rows = any ),
    findall(N-cts(1), ( body_exposure(Body, N), \+ memberchk(N-_, Given) ), Fixed, Given),
    attribute_scales(Schema, [Body|Bodies], [], Scales),
    whole_region(Schema, Rows, Fixed, Any),
    option(unknown_in(Sources), Options, []),
    unknown_codes(Schema, Sources, Codes),
    put_dict(_{scales: Scales, numbers: Numbers, codes: Codes}, Any, Whole),
    confirmed(simplest_first(Search, Options, Whole, Region),
              nearest_example(Region, [], Example),
              may_have_example(Region)).

%!  simplest_first(:Search, +Options:list, +Region0, -Region) is nondet.
%
%   The answers are those of Search. Those that have a complete example come first, and are free of
%   charge. Then come those that need one missing value or new category, two, and the rest.

simplest_first(Search, Options, Region0, Region) :-
    search_option(budget, Options, Steps),
    Budget = budget(Steps, whole),
    (   Region0.rows == complete
    ->  Least = 0,
        Most = inf
    ;   member(Least-Most, [0-0, 1-1, 2-2, 3-inf]),
        ( Least =:= 0 -> true ; arg(2, Budget, partial) ),
        nb_setarg(2, Budget, whole)
    ),
    put_dict(_{budget: Budget, most: Most}, Region0, Region1),
    call(Search, Region1, Region),
    worth_searching(Region, _),
    departures(Region, Count),
    Count >= Least,
    ( Count =:= 0 -> nb_setarg(1, Budget, Steps) ; true ).

%!  change_rounds(+Schema, +Body, +Example:list, +Fixed:list, -Rounds:list) is det.
%
%   A search for changes to Example goes in Rounds, which are regions that share one budget. Each
%   has the ways that change at `most` so many attributes. A tree's regions of complete
%   examples are few enough to list at once, so a complete Example needs only one round.

change_rounds(Schema, Body, Example, Fixed, Rounds) :-
    body_attributes(Body, Ns),
    whole_region(Schema, complete, Fixed, Complete),
    (   \+ is_card(Body),
        forall(( member(N, Ns), nth1(N, Example, Value) ),
               ( attribute_domain(Complete, N, Domain), admits(Domain, Value) ))
    ->  Rounds = [Complete]
    ;   search_option(budget, [], Steps),
        put_dict(_{rows: near(Example), budget: budget(Steps, whole)}, Complete, Near),
        findall(Most, nth1(Most, Ns, _), Limits, [inf]),
        maplist(put_dict(most, Near), Limits, Rounds)
    ).

%!  confirmed(:Find, :Check, :IsDoubtful) is nondet.
%!  unless_undecided(:Goal, :Otherwise) is nondet.
%
%   The first gives the answers of Find that pass Check, and is then undecided if any other
%   IsDoubtful. The second calls Goal, and then Otherwise if Goal is undecided.

confirmed(Find, Check, IsDoubtful) :-
    Doubt = doubt(false),
    (   call(Find),
        (   call(Check)
        ->  true
        ;   once(IsDoubtful),
            nb_setarg(1, Doubt, true),
            fail
        )
    ;   Doubt = doubt(true),
        refuse(undecided)
    ).

unless_undecided(Goal, Otherwise) :-
    catch(Goal, error(pyid3(undecided), _), Otherwise).

%!  attribute_scales(+Schema, +Bodies:list, +Example:list, -Scales:list(pair)) is det.
%
%   Scales has N-scale(Middle, Width, Places, Grain) for each numeric attribute, as in training, or
%   else guessed from thresholds and Example. Grain is `whole` if training saw no fraction.

attribute_scales(Schema, Bodies, Example, Scales) :-
    findall(N-Cut, ( member(Body, Bodies), threshold(Body, N, Cut) ), Thresholds),
    findall(N-Scale, ( schema_attribute(Schema, N, _, Type),
                       type_kind(Type, numeric),
                       scale(N, Bodies, Thresholds, Example, Scale)
                     ),
            Scales).

threshold(Body, N, Number) :-
    model_says(Body, test(Test)),
    test_operands(Test, _, Operands),
    member(attr(N), Operands),
    member(cts(Number), Operands).

scale(N, Bodies, Thresholds, Example, scale(Middle, Width, Places, Grain)) :-
    findall(Range, ( member(Body, Bodies), trained_range(Body, N, Range) ), Ranges),
    (   Ranges = [range(Least, Greatest, _)|_]
    ->  aggregate_all(max(Each), member(range(_, _, Each), Ranges), Seen),
        (   member(Card, Bodies),       % whose lines cross a bound at no round number
            is_card(Card),
            Greatest > Least
        ->  Places is min(Seen, max(1, 3 - floor(log10(Greatest / 2.0 - Least / 2.0))))
        ;   Places = Seen
        ),
        ( Places =:= 0 -> Grain = whole ; Grain = real )
    ;   findall(Cut, ( member(N-Exact, Thresholds), significant(6, Exact, Cut) ), Cuts),
        findall(Number, nth1(N, Example, cts(Number)), Given),
        (   Given \== []
        ->  decimal_places(Given, Places)
        ;   forall(member(Cut, Cuts), abs(float_fractional_part(float(Cut))) =:= 0.5)
        ->  Places = 0                  % halfway between whole numbers
        ;   decimal_places(Cuts, Places)
        ),
        append([0|Given], Cuts, Numbers),
        min_list(Numbers, Least),
        max_list(Numbers, Greatest),
        Grain = real
    ),
    Middle is Least / 2.0 + Greatest / 2.0,
    ( Greatest > Least -> Width is rationalize(Greatest) - rationalize(Least) ; Width = 1 ).

%!  trained_range(+Body, +N:integer, -Range) is semidet.
%
%   Range is range(Least, Greatest, Places) for the values that attribute N had in training.

trained_range(Body, N, Range) :-
    body_facts(Body, Facts),
    memberchk(ranges(Ranges), Facts),
    memberchk(N-Range, Ranges).
