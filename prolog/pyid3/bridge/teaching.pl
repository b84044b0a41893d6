:- module(pyid3_bridge_teaching,
          [ worded_working/3,           % +Data, +Options, -Working
            marked/4,                   % +Data, +Options, +Tree, -Difference
            bare/2,                     % +Tree, -Bare
            as_written/3,               % +Schema, +Tree, -Written
            from_classroom/3            % +Data, -Tree, -Classes
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, prefix/2, same_length/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../apps/teach/classroom', [classroom_tree/3]).
:- use_module('../apps/teach/marking', [first_difference/4]).
:- use_module('../apps/teach/working', [working/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- use_module('../criteria/wording', [condition_parts/4, label_text/2, test_text/3, value_text/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../learn/derived', [public_form/3]).
:- use_module('../learn/prune/error_based', [confidence_bound/2]).
:- use_module('../models/nodes', [without_facts/2]).
:- use_module('../target/objective', [objective_measure/2, objective_rule/2]).
:- use_module('../target/weights', [majority/3]).

/** <module> The learner's working, with its tests put into words for Python */

%!  worded_working(+Data, +Options:list, -Working) is det.
%
%   Working is working(Score, Method, Tree, Steps, Prunings), after working/3. A
%   tree is box(Step, Edge, Subject, Class, Weights, Children), with each class
%   by its position.

worded_working(Data, Options, working(Score, Method, Tree, Steps, Prunings)) :-
    working(Data, Options, working(job(Settings, _, _), Grown, Steps0, Prunings0)),
    _{score: Name, objective: Objective} :< Settings,
    objective_measure(Objective, Measure),
    objective_rule(Objective, Rule),
    format(atom(Text), '~w', [Name]),
    Score = score(Text, Measure, Rule),
    _{ thresholds: Thresholds, unknown_scoring: Scoring, unknown_partitioning: Partitioning,
       splits: Splits, min_cases: Minimum, confidence: Confidence } :< Settings,
    confidence_bound(Confidence, bound(_, Z, _)),
    Method = method(Thresholds, Scoring, Partitioning, Splits, Minimum, Confidence, Z),
    Data = data(Schema, _),
    Words = words(Schema, Settings),
    box(Words, _, "", Grown, Tree),
    maplist(step(Words), Steps0, Steps),
    maplist(pruning(Words), Prunings0, Prunings).

box(Words, Above, Edge, at(N, Weights, Test, Subtrees), Box) :-
    Box = box(N, Edge, Subject, Class, Weights, Children),
    (   majority(Weights, Class, _)
    ->  true
    ;   Class = Above
    ),
    (   Test == leaf
    ->  Subject = "",
        Children = []
    ;   branch_words(Words, Test, Subject, Claims),
        same_length(Subtrees, Edges),
        prefix(Edges, Claims),
        maplist(box(Words, Class), Edges, Subtrees, Children)
    ).

% The last claim is for the branch that unknown values may have.
branch_words(words(Schema, Settings), Internal, Subject, Claims) :-
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    maplist(condition_parts(Schema), Conditions, [Subject|_], Known),
    append(Known, ["= ?"], Claims).

test_words(words(Schema, Settings), Internal, Text) :-
    public_form(Settings, Internal, Test),
    test_text(Schema, Test, Text).

step(Words, step(Rows, Impurity, contest(Families0, Least), Outcome0, Asides0),
     step(Rows, Impurity, Families, Least, Outcome, Asides)) :-
    mapsubterms(aside(Words), Asides0, Asides),
    maplist(family(Words), Families0, Families),
    (   Outcome0 = split(Test, Rivals)
    ->  maplist(test_words(Words), [Test|Rivals], [Winner|Others]),
        Outcome = split(Winner, Others)
    ;   Outcome = Outcome0
    ).

aside(words(Schema, _), idle(N, Why), idle(Name, Why)) :-
    test_text(Schema, switch(attr(N), []), Name).
aside(Words, gap(N, Low, High), gap(LowText, HighText)) :-
    maplist(cell_text(Words, N), [cts(Low), cts(High)], [LowText, HighText]).
aside(Words, Row-(N-Value), Row-Text) :-
    cell_text(Words, N, Value, Text).

cell_text(words(Schema, _), N, Value, Text) :-
    (   schema_attribute(Schema, N, _, Type)
    ->  true
    ;   Type = continuous
    ),
    value_text(Type, Value, Text).

family(Words, family(Which, Measure, Candidates0, champion(Test, Standing, Score, Sums)),
       family(Name, Measure, Candidates, champion(Text, Claims, Standing, Score, Sums))) :-
    branch_words(Words, Test, Subject, Claims),
    (   Which == pairs
    ->  Name = "pairs of attributes"
    ;   atom(Which)
    ->  atom_string(Which, Name)
    ;   Name = Subject
    ),
    test_words(Words, Test, Text),
    maplist(candidate(Words), Candidates0, Candidates).

candidate(Words, candidate(Test, Value, Place), candidate(Text, Value, Cut)) :-
    test_words(Words, Test, Text),
    (   Place == no_threshold
    ->  Cut = no_threshold
    ;   Test =.. [_, attr(N), cts(Threshold)],
        cell_text(Words, N, cts(Threshold), Label),
        Cut = cut(Threshold, Label, Place)
    ).

pruning(Words, pruning(N, Verdict, Figures, Judged, Tree),
        pruning(N, Verdict, Figures, Judged, After)) :-
    (   Verdict == stay
    ->  After = same
    ;   box(Words, _, "", Tree, After)
    ).

%!  marked(+Data, +Options:list, +Tree, -Difference) is det.
%
%   Difference is `none`, or difference(StepNumber, Kind, Text) for what the
%   student's Tree has there: a `leaf` of some class, or a `test`.

marked(Data, Options, Tree, Difference) :-
    working(Data, Options, Working),
    (   first_difference(Data, Working, Tree, difference(N, Found))
    ->  (   Found = leaf(Class)
        ->  label_text(Class, Text)
        ;   Found = test(Test),
            Data = data(Schema, _),
            test_text(Schema, Test, Text)
        ),
        functor(Found, Kind, _),
        Difference = difference(N, Kind, Text)
    ;   Difference = none
    ).

%!  as_written(+Schema, +Tree, -Written) is det.
%
%   Written is Tree as a student is asked to write it, with names and plain numbers.

as_written(Schema, Tree, Written) :-
    without_facts(Tree, Bare),
    mapsubterms(plainly(Schema), Bare, Written).

plainly(Schema, attr(N), attr(Name)) :-
    schema_attribute(Schema, N, Name, _).
plainly(_, cts(Number), Number).
plainly(_, leaf(Class, _), leaf(Class)).

%!  bare(+Tree, -Bare) is det.
%!  from_classroom(+Data, -Tree, -Classes:list) is det.

bare(Tree, Bare) :-
    without_facts(Tree, Bare).

from_classroom(Data, Tree, Classes) :-
    classroom_tree(Data, Tree, Classes).
