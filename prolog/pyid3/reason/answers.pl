:- module(pyid3_answers,
          [ print_why/3,                % +Model, +Example, +Reason
            print_why_not/4,            % +Model, +Example, +Class, -Texts
            print_verdict/4,            % +Model, +Claim, +Options, +Outcome
            say/2,                      % +Format, :Arguments
            text/3,                     % +Format, :Arguments, -Text
            joined/4,                   % +Separator, :Wording, +Items, -Text
            decision_text/3,            % +Model, +Example, -Text
            answer_noun/2,              % +Schema, -Noun
            scope_text/3,               % +Model, +Options, -Text
            narrowing_text/3,           % +Narrowing, +Options, -Text
            constraint_text/3,          % +Schema, +Condition, -Text
            example_text/3,             % +Shown, +Example, -Text
            print_changes/5             % +Model, +Example, +Class, +Options, -Alternatives
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3, subset/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/conditions', [condition_test/3, conditions_attributes/2]).
:- use_module('../criteria/named', [named_example/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../criteria/wording').
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [ model_tree/3, schema_attribute/4, schema_classes/2,
                                  type_values/2 ]).
:- use_module('../data/vectors', [changed/3]).
:- autoload('../models/card_parts', [ card_lines/4, points_text/2, points_vector/2,
                                      print_columns/1 ]).
:- use_module('../models/classify', [class_probabilities/3, decide/3, decide/4]).
:- use_module('../models/kinds').
:- use_module('../models/cutoff', [cutoff_text/2]).
:- autoload('../related/queries', [aggregate_type/3]).
:- use_module('../target/weights', [majority/3]).
:- use_module(explore, [aimed_at/5, search_option/3]).
:- use_module(region, [sign_range/3]).
:- use_module(verify, [claim_verdict/5]).
:- use_module(what_if, [smallest_changes/5]).
:- use_module(why, [minimal_reason/4, obstacles/4, witnesses/5]).

/** <module> The results of reasoning, in words */

:- meta_predicate
    say(+, :),
    text(+, :, -),
    joined(+, 2, +, -).

%!  say(+Format, :Arguments:list) is det.
%!  text(+Format, :Arguments:list, -Text:atom) is det.
%!  joined(+Separator, :Wording, +Items:list, -Text:atom) is det.
%
%   The first two are as format/2, but call an argument such as label_text(Class) to get its text.

say(Format, Arguments) :-
    text(Format, Arguments, Text),
    write(Text).

text(Format, Module:Arguments, Text) :-
    maplist(argument_text(Module), Arguments, Texts),
    format(atom(Text), Format, Texts).

argument_text(Module, Argument, Text) :-
    ( compound(Argument) -> once(call(Module:Argument, Text)) ; Text = Argument ).

joined(Separator, Wording, Items, Text) :-
    maplist(Wording, Items, Texts),
    atomic_list_concat(Texts, Separator, Text).

%!  print_why(+Model, +Example:list, -Reason) is det.
%
%   Example has a value for each attribute, and Reason is as for minimal_reason/4.

print_why(Model, Example, Reason) :-
    Model = model(Schema, _, Tree),
    minimal_reason(Schema, Tree, Example, Reason),
    say('~w, because~n', [decision_text(Model, Example)]),
    model_says(Tree, steps(Example, Steps)),
    (   Steps == []
    ->  format('    it is the default~n')
    ;   is_card(Tree)
    ->  print_points(Schema, Tree, Steps)
    ;   maplist(print_step(Schema-Example, 4), Steps)
    ),
    forall(policy_text(Tree, Example, Policy), writeln(Policy)),
    (   Reason == none
    ->  format('With tests like these, pyid3 cannot say which values alone would be enough.~n')
    ;   Reason == []
    ->  say('Every row gets this ~w.~n', [answer_noun(Schema)])
    ;   say('Whatever the other values are, this is enough: ~w~n', [values_text(Schema, Reason)])
    ).

%!  decision_text(+Model, +Example:list, -Text:atom) is det.
%!  answer_noun(+Schema, -Noun:atom) is det.

decision_text(model(Schema, _, Tree), Example, Text) :-
    (   body_exposure(Tree, N)
    ->  model_says(Tree, class(Example, Rate, _)),
        schema_attribute(Schema, N, Name, _),
        text('The prediction is ~w, at ~w for each unit of ~w',
             [prediction_text(Tree, Example), amount_text(Rate, Rate), label_text(Name)], Text)
    ;   predicts_numbers(Tree)
    ->  text('The prediction is ~w', [prediction_text(Tree, Example)], Text)
    ;   decide(Tree, Example, Class, Certainty),
        ( Certainty < 1 - 1.0e-9 -> Percent is min(99, 100 * Certainty) ; Percent = 100 ),
        text('The class is ~w, with certainty ~0f%', [label_text(Class), Percent], Text)
    ).

answer_noun(Schema, Noun) :-
    ( schema_classes(Schema, _) -> Noun = class ; Noun = prediction ).

prediction_text(Tree, Example, Text) :-
    decide(Tree, Example, Number),
    body_facts(Tree, Facts),
    ( memberchk(residuals(Deviation, _, _, _), Facts) -> true ; Deviation = 0 ),
    amount_text(Number, Deviation, Text).

% It fails unless something other than the likeliest class may decide.
policy_text(Tree, Example, Text) :-
    (   cutoff_text(Tree, Text)
    ->  true
    ;   body_costs(Tree, costs(_, _)),
        class_probabilities(Tree, Example, Probabilities),
        majority(Probabilities, Likeliest, _),
        decide(Tree, Example, Class),
        Likeliest \== Class,
        text('~w is likelier, but by the costs of mistakes ~w is the cheaper answer.',
             [label_text(Likeliest), label_text(Class)], Text)
    ).

print_points(Schema, Card, Steps) :-
    card_lines(Schema, Card, Heading, _),
    maplist(points_row(Schema), Steps, Rows),
    print_columns([[''|Heading]|Rows]).

points_row(Schema, Step, [Text|Figures]) :-
    (   Step = points(Conditions, Points)
    ->  conditions_text(Schema, Conditions, Words)
    ;   Step =.. [Words, Points]
    ),
    atom_concat('    ', Words, Text),
    points_vector(Points, Vector),
    maplist(points_text, Vector, Figures).

print_step(Schema-Example, Indent, Step) :-
    tab(Indent),
    (   Step = shared(Test, Ways)
    ->  say('~w every branch counts:~n', [unknown_text(Schema, Test)]),
        maplist(print_way(Schema-Example, Indent), Ways)
    ;   Step = halt(Test)
    ->  say('~w the cases here decide~n', [unknown_text(Schema, Test)])
    ;   Step = step(unknown(Test), Weights)
    ->  say('~w it takes the branch for missing values~w~n',
            [unknown_text(Schema, Test), support_text(Schema, Weights)])
    ;   Step =.. [Kind, Condition, Weights],
        ( Kind == guess -> Lead = 'supposing ' ; Lead = '' ),
        say('~w~w~w~n', [Lead, condition_text(Schema, Condition), support_text(Schema, Weights)]),
        forall(witness_line(Schema, Example, Condition, Line),
               ( tab(Indent + 4), writeln(Line) ))
    ).

unknown_text(Schema, Test, Text) :-
    condition_parts(Schema, unknown(Test), Name, _),
    text('~w is unknown or unseen, so', [Name], Text).

print_way(Case, Indent, Share-[First|Steps]) :-
    Percent is 100 * Share,
    format('~*c~t~0f%~6+', [Indent, 0' , Percent]),
    print_step(Case, 1, First),
    Deeper is Indent + 9,
    maplist(print_step(Case, Deeper), Steps).

% What the related rows come to, the example's own values with which they were compared, and a few
% of the rows.
witness_line(Schema, Example, Condition, Line) :-
    condition_test(Condition, Test, _),
    test_aggregate(Test, Aggregate),
    once(witnesses(Schema, Example, Condition, cts(Number), Rows)),
    (   Test \= exists(_),
        once(aggregate_type(Schema, Aggregate, Type)),
        text('it is ~w', [number_text(Type, Number)], Line)
    ;   Aggregate = aggregate(_, rows(_, Conditions)),
        setof(N-Value, ( sub_term(attr(N), Conditions), nth1(N, Example, Value) ), Pairs),
        text('where ~w', [values_text(Schema, Pairs)], Line)
    ;   limit(5, member(Row, Rows)),
        exclude(subsumes_term(row(_, _, [])), Row, [First|Others]),
        joined(' with ', row_text, [First|Others], Line)
    ;   length(Rows, Count),
        More is Count - 5,
        More > 0,
        text('and ~D more', [More], Line)
    ).

row_text(row(Name, Fields, Pairs), Text) :-
    text('~w (~w)', [label_text(Name), values_text(Fields, Pairs)], Text).

support_text(Schema, Weights, Text) :-
    (   Weights == []
    ->  Text = ''
    ;   answer_noun(Schema, prediction),
        Weights = [Mean-Weight]
    ->  Scale is min(1000, abs(Mean) / 10),
        text('  (training: ~w, with a mean of ~w)', [weight_text(Weight), amount_text(Mean, Scale)],
             Text)
    ;   text('  (training: ~w)', [joined(', ', class_weight_text, Weights)], Text)
    ).

class_weight_text(Class-Weight, Text) :-
    text('~w ~w', [label_text(Class), weight_text(Weight)], Text).

%!  print_why_not(+Model, +Example:list, +Class, -Texts) is det.
%
%   Texts are the obstacles in words, or `none` if there is no way to Class.

print_why_not(Model, Given, Class, Texts) :-
    model_tree(Model, Schema, _),
    named_example(Model, Given, Example),
    wanted_text(Model, Example, Class, Label),
    (   obstacles(Model, Given, Class, Conditions)
    ->  maplist(constraint_text(Schema), Conditions, Texts),
        (   Conditions == []
        ->  say('The ~w is ~w already.~n', [answer_noun(Schema), Label])
        ;   format('The nearest way to ~w needs~n', [Label]),
            maplist(print_obstacle(Schema, Example), Conditions, Texts)
        )
    ;   Texts = none,
        ( answer_noun(Schema, class) -> Lead = 'the class ' ; Lead = '' ),
        format('No row gets ~w~w.~n', [Lead, Label])
    ).

print_obstacle(Schema, Example, Condition, Needed) :-
    conditions_attributes([Condition], Ns),
    say('    ~w, but ~w~n', [Needed, example_text(Schema-Ns, Example)]).

% Such as "approve", or "at least 2000".
wanted_text(Model, Example, Aim, Text) :-
    aimed_at(Model, Example, Aim, Wanted, _),
    Model = model(Schema, _, Body),
    (   Wanted = class(Class)
    ->  label_text(Class, Text)
    ;   body_exposure(Body, N),
        nth1(N, Example, cts(Exposure))
    ->  text('~w where ~w', [range_text(Wanted), values_text(Schema, [N-cts(Exposure)])], Text)
    ;   range_text(Wanted, Text)
    ).

range_text(Range, Text) :-
    (   sign_range(Sign, Number, Range)
    ->  sign_words(Sign, Words),
        text('~w ~w', [Words, number_text(continuous, Number)], Text)
    ;   Range = between(closed(Low), closed(High)),
        text('from ~w to ~w', [number_text(continuous, Low), number_text(continuous, High)], Text)
    ).

sign_words(>=, 'at least').
sign_words(>, 'more than').
sign_words(=<, 'at most').
sign_words(<, 'less than').

%!  print_changes(+Model, +Example:list, +Class, +Options:list, -Alternatives:list) is det.
%
%   Alternatives are the result of smallest_changes/5.

print_changes(Model, Given, Class, Options, Alternatives) :-
    smallest_changes(Model, Given, Class, Options, Alternatives),
    model_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    wanted_text(Model, Example, Class, Label),
    (   Alternatives == []
    ->  format('No change that is allowed gives ~w.~n', [Label])
    ;   Alternatives == [[]]
    ->  say('The ~w is ~w already.~n', [answer_noun(Schema), Label])
    ;   Alternatives = [Best|Others],
        format('To get ~w, change~n', [Label]),
        print_advice(Schema-Tree, Example, Best),
        forall(member(Other, Others), ( format('or~n'), print_advice(Schema-Tree, Example, Other) ))
    ).

print_advice(Schema-Tree, Example, Change) :-
    changed(Example, Change, New),
    print_change(Schema, Example, New),
    forall(predicts_numbers(Tree),
           say('which takes the prediction from ~w to ~w~n',
               [prediction_text(Tree, Example), prediction_text(Tree, New)])).

print_change(Schema, Example, Changed) :-
    forall(( schema_attribute(Schema, N, Name, Type),
             maplist(nth1(N), [Example, Changed], [Old, New]),
             New \== Old
           ),
           say('    ~w from ~w to ~w~n',
               [label_text(Name), value_text(Type, Old), value_text(Type, New)])).

%!  print_verdict(+Model, +Claim, +Options:list, -Outcome:pair) is det.
%
%   Outcome is Verdict-Narrowing, from claim_verdict/5. An example shows the values that Model or
%   Claim reads. Options are spelt for the option interface(Name): `command`, `python` or `prolog`.

print_verdict(Model, Claim, Options, Verdict-Narrowing) :-
    claim_verdict(Model, Claim, Options, Verdict, Narrowing),
    Model = model(Schema, _, Body),
    body_attributes(Body, Tested),
    findall(N, ( schema_attribute(Schema, N, Name, _), sub_term(Name, Claim) ), Read, Tested),
    (   Verdict == proved
    ->  say('Proved for ~w.~n', [scope_text(Schema-Body, Options)])
    ;   Verdict == vacuous
    ->  format('Proved, but only because no example meets the premise.~n')
    ;   Verdict == undecided
    ->  say('Undecided: the search found neither a proof nor a counter-example. \c
             A larger ~w searches further.~n', [option_text(Options, budget)])
    ;   print_refuted(Verdict, Schema-Read)
    ),
    forall(Narrowing = [_|_], say('The claim holds ~w.~n', [narrowing_text(Narrowing, Options)])),
    (   sub_term(never_changes(_, _), Claim)
    ->  format('This is about direct use alone. Other columns may still stand in for one that \c
                is named.~n')
    ;   true
    ).

print_refuted(counter_example(Example, Class), Schema-Read) :-
    example_text(Schema-Read, Example, Text),
    (   answer_noun(Schema, class)
    ->  say('Counter-example, of class ~w: ~w~n', [label_text(Class), Text])
    ;   say('Counter-example, which gets ~w: ~w~n', [amount_text(Class, 0), Text])
    ).
print_refuted(likely(Class, Example, Probability), Shown) :-
    say('Counter-example, where the probability of ~w is ~10g: ~w~n',
        [label_text(Class), Probability, example_text(Shown, Example)]).
print_refuted(changes(What, First, Second), Shown) :-
    print_pair(What, changes, First, Second, Shown).
print_refuted(falls(Class, First, Second), Schema-Read) :-
    ( answer_noun(Schema, class) -> What = probability(Class) ; What = prediction ),
    print_pair(What, falls, First, Second, Schema-Read).
print_refuted(turns(Class, Example, Raised, Other), Shown) :-
    print_pair(class, turns, Example-Class, Raised-Other, Shown).

print_pair(What, Verb, Example-Before, Twin-After, Schema-Read) :-
    once(shift_words(What, Verb, [Before, After], Subject, [From, To])),
    format('Counter-example: ~w from ~w to ~w with~n', [Subject, From, To]),
    print_change(Schema, Example, Twin),
    findall(N, ( member(N, Read), maplist(nth1(N), [Example, Twin], [Same, Same]) ), Shared),
    forall(Shared = [_|_], say('where ~w~n', [example_text(Schema-Shared, Example)])).

% Two numbers get as many digits as tell them apart.
shift_words(class, turns, Classes, 'a relabelled leaf turns the class', Texts) :-
    maplist(label_text, Classes, Texts).
shift_words(class, changes, Classes, 'the class changes', Texts) :-
    maplist(label_text, Classes, Texts).
shift_words(prediction, _, [Before, After], 'the prediction goes', [From, To]) :-
    Change is abs(After - Before),
    maplist(amount_text, [Before, After], [Change, Change], [From, To]).
shift_words(probability(Class), Verb, Probabilities, Subject, [From, To]) :-
    text('the probability of ~w ~w', [label_text(Class), Verb], Subject),
    between(4, 17, Digits),
    maplist(percent_text(Digits), Probabilities, [From, To]),
    ( From \== To ; Digits =:= 17 ).

percent_text(Digits, Probability, Text) :-
    Percent is 100.0 * Probability,
    text('~*g%', [Digits, Percent], Text).

%!  scope_text(+Model:pair, +Options:list, -Text:atom) is det.
%!  narrowing_text(+Narrowing:list, +Options:list, -Text:atom) is det.
%
%   Text names the rows that a search with these Options covers, where Model is Schema-Body.
%   Or it names the further options in Narrowing, and the rows that those leave out.

scope_text(Schema-Body, Options, Text) :-
    search_option(complete, Options, Complete),
    search_option(numbers, Options, Numbers),
    once(scope_words(Complete, Numbers, Rows)),
    (   body_exposure(Body, N)
    ->  text('~w, where ~w', [Rows, values_text(Schema, [N-cts(1)])], Text)
    ;   Text = Rows
    ).

scope_words(false, real, 'every row').
scope_words(false, whole, 'every row with whole numbers where training had them').
scope_words(true, real, 'every row with no missing value and no new category').
scope_words(true, whole, 'every row with no missing value and no new category, \c
                          and whole numbers where training had them').

narrowing_text(Narrowing, Options, Text) :-
    joined(' and ', option_text(Options), Narrowing, Flags),
    text('with ~w, leaving out ~w', [Flags, joined(', and ', left_out, Narrowing)], Text).

left_out(complete(true), 'rows with a missing value or a new category').
left_out(numbers(whole), 'fractions in columns of whole numbers').

option_text(Options, Option, Text) :-
    option(interface(Interface), Options, prolog),
    spellings(Option, Command, Python, Prolog),
    memberchk(Interface-Text, [command-Command, python-Python, prolog-Prolog]).

spellings(complete(true), '--complete',      'complete=True',   'complete(true)').
spellings(numbers(whole), '--numbers whole', 'numbers="whole"', 'numbers(whole)').
spellings(budget,         '--budget',        'budget=',         'budget(Steps)').

%!  constraint_text(+Schema, +Condition, -Text:atom) is det.
%!  example_text(+Shown:pair, +Example:list, -Text:atom) is det.
%
%   Condition is one of a region. Shown is Schema-Ns, with the attributes to show.

constraint_text(Schema, Condition, Text) :-
    (   Condition = unknown(switch(attr(N), Listed))
    ->  condition_parts(Schema, not(in(attr(N), Listed)), Name, Unlisted),
        schema_attribute(Schema, N, _, Type),
        ( type_values(Type, Seen), subset(Seen, Listed) -> Rest = new ; Rest = Unlisted ),
        text('~w is missing or ~w', [Name, Rest], Text)
    ;   conditions_text(Schema, [Condition], Text)
    ).

example_text(Schema-Read, Example, Text) :-
    findall(N-Value, ( nth1(N, Example, Value), memberchk(N, Read) ), Pairs),
    ( Pairs == [] -> Text = 'any row' ; values_text(Schema, Pairs, Text) ).

values_text(Schema, Pairs, Text) :-
    joined(', ', pair_text(Schema), Pairs, Text).

pair_text(Schema, N-Value, Text) :-
    (   Value == '?'
    ->  condition_text(Schema, missing(attr(N)), Text)
    ;   schema_attribute(Schema, N, _, Type),
        type_values(Type, [First|Others]),
        \+ memberchk(Value, [First|Others])
    ->  text('~w (a new category)', [condition_text(Schema, eq(attr(N), Value))], Text)
    ;   condition_text(Schema, eq(attr(N), Value), Text)
    ).
