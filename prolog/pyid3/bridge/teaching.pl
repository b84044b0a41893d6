:- module(pyid3_bridge_teaching,
          [ worded_working/4,           % +Data, +Options, +ClassNames, -Working
            marked/4,                   % +Data, +Options, +Tree, -Difference
            as_written/3                % +Schema, +Tree, -Text
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, prefix/2, same_length/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- reexport('../apps/teach/classroom', [classroom_tree/3]).
:- use_module('../apps/teach/marking', [first_difference/4]).
:- use_module('../apps/teach/working', [working/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- use_module('../criteria/wording', [condition_parts/4, label_text/2, test_text/3, value_text/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../data/syntax', [write_clause/1]).
:- use_module('../learn/derived', [public_form/3]).
:- use_module('../learn/prune/error_based', [confidence_bound/2]).
:- reexport('../models/nodes', [without_facts/2]).
:- use_module('../target/objective', [objective_measure/2, objective_rule/2]).
:- use_module('../target/weights', [majority/3]).

/** <module> The learner's working, with its tests put into words for Python */

%!  worded_working(+Data, +Options:list, +ClassNames:list(string), -Working:dict) is det.
%
%   Working is that of working/3, for `pyid3/apps/teach/working.py`. A term such as node(Dict)
%   becomes the record of that name there, and dict(Pairs) a dict. Words are strings.

worded_working(Data, Options, Names,
               _{score: score(Score), method: method(Method), tree: Tree, steps: Steps,
                 prunings: Prunings}) :-
    working(Data, Options, working(job(Settings, _, _), Grown, Steps0, Prunings0)),
    _{score: Name, objective: Objective, confidence: Confidence} :< Settings,
    objective_measure(Objective, Measure),
    objective_rule(Objective, Rule),
    format(string(Text), '~w', [Name]),
    (   atom(Measure)
    ->  Score = _{name: Text, rule: Rule, measure: Measure}
    ;   Score = _{name: Text, rule: Rule}
    ),
    confidence_bound(Confidence, bound(_, Z, _)),
    Shown = _{thresholds: _, unknown_scoring: _, unknown_partitioning: _, splits: _, min_cases: _,
              confidence: _},
    Shown :< Settings,
    put_dict(z, Shown, Z, Method),
    Data = data(Schema, _),
    Words = words(Schema, Settings, Names),
    node(Words, _, "", Grown, Tree),
    maplist(step(Words), Steps0, Steps),
    maplist(pruning(Words), Prunings0, Prunings).

node(Words, Above, Edge, at(N, Weights, Test, Subtrees),
     node(_{step: N, edge: Edge, subject: Subject, label: Label, weights: Named,
            children: Children})) :-
    (   majority(Weights, Class, _)
    ->  true
    ;   Class = Above
    ),
    class_name(Words, Class, Label),
    named_weights(Words, Weights, Named),
    (   Test == leaf
    ->  Subject = "",
        Children = []
    ;   branch_words(Words, Test, Subject, Claims),
        same_length(Subtrees, Edges),
        prefix(Edges, Claims),
        maplist(node(Words, Class), Edges, Subtrees, Children)
    ).

class_name(words(_, _, Names), Position, Name) :-
    nth1(Position, Names, Name).

named_weights(Words, Weights, dict(Named)) :-
    findall(Name-Weight, ( member(Class-Weight, Weights), class_name(Words, Class, Name) ), Named).

% The last claim is for the branch that unknown values may have.
branch_words(words(Schema, Settings, _), Internal, Subject, Claims) :-
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    maplist(condition_parts(Schema), Conditions, [Subject|_], Known),
    append(Known, ["= ?"], Claims).

test_words(words(Schema, Settings, _), Internal, Text) :-
    public_form(Settings, Internal, Test),
    test_text(Schema, Test, Text).

cell_text(words(Schema, _, _), N, Value, Text) :-
    (   schema_attribute(Schema, N, _, Type)
    ->  true
    ;   Type = continuous
    ),
    value_text(Type, Value, Text).

step(Words, step(Rows, Impurity, ranking(Families0, Least), Outcome, Notes), Step) :-
    findall(Family, ( nth1(Nth, Families0, Each), family(Words, Notes, Nth, Each, Family) ),
            Families),
    findall(Name-Why, ( member(idle(N, Why), Notes),
                        test_words(Words, switch(attr(N), []), Name)
                      ),
            Idle),
    findall(Field, step_field(Words, Least, Outcome, Notes, Field), Fields),
    put_dict(Fields, _{rows: dict(Rows), impurity: Impurity, families: Families, idle: dict(Idle)},
             Step).

step_field(_, Least, _, _, least_gain-Least) :-
    number(Least),
    Least > -inf.
step_field(_, _, leaf(Reason), _, reason-Reason).
step_field(Words, _, split(Test, Rivals), _, Field) :-
    maplist(test_words(Words), [Test|Rivals], [Winner|Others]),
    member(Field, [winner-Winner, rivals-Others]).
step_field(_, _, _, Notes, Field) :-
    memberchk(unknown(Rows, Sizes), Notes),
    member(Field, [unplaced-Rows, known_sizes-Sizes]).

family(Words, Notes, Nth, family(Which, Rule, Candidates0, best(Test, Standing, Score, Sums)),
       family(Family)) :-
    branch_words(Words, Test, Subject, Claims),
    (   Which == pairs
    ->  Name = "pairs of attributes"
    ;   atom(Which)
    ->  atom_string(Which, Name)
    ;   Name = Subject
    ),
    test_words(Words, Test, Text),
    maplist(candidate(Words), Candidates0, Candidates),
    Sums = sums(Before, Parts0, Known, Whole, Fall, Charge, Gain, Split),
    findall(part(_{answer: Claim, weights: Named, impurity: Impurity}),
            ( nth1(I, Parts0, part(Weights, Impurity)),
              nth1(I, Claims, Claim),
              named_weights(Words, Weights, Named)
            ),
            Parts),
    findall(Field, ( member(about(Nth, Detail), Notes), detail(Detail, Words, Field) ), Fields),
    put_dict(Fields,
             _{name: Name, rule: Rule, candidates: Candidates, test: Text, standing: Standing,
               score: Score, before: Before, parts: Parts, known: Known, whole: Whole, fall: Fall,
               charge: Charge, gain: Gain, split: Split},
             Family).

detail(least(Minimum), _, least-Minimum).
detail(gap(N, Low, High), Words, gap-Texts) :-
    maplist(cell_text(Words, N), [cts(Low), cts(High)], Texts).
detail(filled(Pairs), Words, filled-Guesses) :-
    findall([Row, Text], ( member(Row-(N-Value), Pairs), cell_text(Words, N, Value, Text) ),
            Guesses).
detail(not_averaged, _, is_averaged-false).

candidate(Words, candidate(Test, Value, Place), candidate(Candidate)) :-
    test_words(Words, Test, Text),
    (   Place == no_threshold
    ->  Candidate = _{test: Text, value: Value}
    ;   Test =.. [_, attr(N), cts(Threshold)],
        cell_text(Words, N, cts(Threshold), Label),
        Cut = cut(_{threshold: Threshold, label: Label, place: Place}),
        Candidate = _{test: Text, value: Value, cut: Cut}
    ).

% A tree that stays as it is does not cross again.
pruning(Words, pruning(N, Verdict, Figures, judged(HeldOut, Leaves0), Tree),
        _{step: N, verdict: Verdict, figures: Figures, held_out: dict(HeldOut), leaves: Leaves,
          after: After}) :-
    maplist(maplist(judged_leaf(Words)), Leaves0, Leaves),
    (   Verdict == stay
    ->  After = false
    ;   node(Words, _, "", Tree, After)
    ).

judged_leaf(Words, leaf(N, Class, Rows, Wrong, Estimate),
            _{step: N, label: Label, rows: Rows, wrong: Wrong, estimate: Estimate}) :-
    class_name(Words, Class, Label).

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

%!  as_written(+Schema, +Tree, -Text:string) is det.
%
%   Text is Tree as a student is asked to write it, with names and plain numbers.

as_written(Schema, Tree, Text) :-
    without_facts(Tree, Bare),
    mapsubterms(plainly(Schema), Bare, Written),
    with_output_to(string(Text), write_clause(Written)).

plainly(Schema, attr(N), attr(Name)) :-
    schema_attribute(Schema, N, Name, _).
plainly(_, cts(Number), Number).
plainly(_, leaf(Class, _), leaf(Class)).
