:- module(pyid3_answers,
          [ print_why/2,                % +Model, +Example
            print_why/3,                % +Model, +Example, +Reason
            decision_text/4,            % +Model, +Example, -Class, -Text
            answer_noun/2,              % +Schema, -Noun
            print_why_not/3,            % +Model, +Example, +Class
            print_changes/4,            % +Model, +Example, +Class, +Alternatives
            print_verdict/4,            % +Model, +Claim, +Options, +Outcome
            region_text/5,              % +Schema, +Bodies, +Found, -Texts, -Values
            scope_text/3,               % +Model, +Options, -Text
            narrowing_text/4            % +Lead, +Narrowing, +Options, -Text
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, subset/2, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/conditions', [condition_test/3, conditions_attributes/2]).
:- use_module('../criteria/named', [named_example/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../criteria/wording').
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [ model_tree/3, schema_attribute/4, schema_classes/2,
                                  type_values/2 ]).
:- autoload('../models/card_parts', [points_vector/2]).
:- autoload('../models/card_text', [card_lines/4, points_text/2, print_columns/1]).
:- use_module('../models/classify', [class_probabilities/3, decide/3, decide/4]).
:- use_module('../models/cutoff', [cutoff_text/2]).
:- use_module('../models/kinds').
:- use_module('../models/nodes', [tree_costs/2]).
:- autoload('../related/queries', [aggregate_type/3]).
:- autoload('../related/witnesses', [witnesses/5]).
:- use_module('../target/weights', [majority/3]).
:- use_module(budget, [search_option/3]).
:- use_module(explore, [aimed_at/5]).
:- use_module(what_if, [changed/3]).
:- use_module(why, [minimal_reason/4, obstacles/4]).

/** <module> The results of reasoning, in words */

%!  print_why(+Model, +Example:list) is det.
%!  print_why(+Model, +Example:list, +Reason) is det.
%
%   Reason is the result of minimal_reason/4.

print_why(Model, Given) :-
    model_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    minimal_reason(Schema, Tree, Example, Reason),
    print_why(Model, Example, Reason).

print_why(model(Schema, _, Tree), Example, Reason) :-
    decision_text(model(Schema, _, Tree), Example, Class, Decision),
    format('~w, because~n', [Decision]),
    model_says(Tree, steps(Example, Steps)),
    (   Steps == []
    ->  format('    it is the default~n')
    ;   is_card(Tree)
    ->  print_points(Schema, Tree, Steps)
    ;   maplist(print_step(Schema-Example, 4), Steps)
    ),
    print_cheaper_than_likeliest(Tree, Example, Class),
    (   Reason == none
    ->  format('With tests like these, pyid3 cannot say which values alone would be enough.~n')
    ;   Reason == []
    ->  answer_noun(Schema, Noun),
        format('Every row gets this ~w.~n', [Noun])
    ;   values_text(Schema, Reason, Text),
        format('Whatever the other values are, this is enough: ~w~n', [Text])
    ).

%!  decision_text(+Model, +Example:list, -Class, -Text:string) is det.
%!  answer_noun(+Schema, -Noun:atom) is det.

decision_text(model(Schema, _, Tree), Example, Class, Text) :-
    decide(Tree, Example, Class, Certainty),
    (   predicts_numbers(Tree)
    ->  prediction_text(Tree, Example, Number),
        (   body_exposure(Tree, N)
        ->  model_says(Tree, class(Example, Rate, _)),
            amount_text(Rate, Rate, Each),
            schema_attribute(Schema, N, Name, _),
            label_text(Name, Label),
            format(string(Text), 'The prediction is ~w, at ~w for each unit of ~w',
                   [Number, Each, Label])
        ;   format(string(Text), 'The prediction is ~w', [Number])
        )
    ;   label_text(Class, Label),
        ( Certainty < 1 - 1.0e-9 -> Percent is min(99, 100 * Certainty) ; Percent = 100 ),
        format(string(Text), 'The class is ~w, with certainty ~0f%', [Label, Percent])
    ).

prediction_text(Tree, Example, Text) :-
    decide(Tree, Example, Number),
    body_facts(Tree, Facts),
    ( memberchk(residuals(Deviation, _, _, _), Facts) -> true ; Deviation = 0 ),
    amount_text(Number, Deviation, Text).

answer_noun(Schema, Noun) :-
    ( schema_classes(Schema, _) -> Noun = class ; Noun = prediction ).

% Such as "approve", or "at least 2000".
wanted_text(Model, Given, Aim, Text) :-
    named_example(Model, Given, Example),
    aimed_at(Model, Example, Aim, Wanted, _),
    (   Wanted = class(Class)
    ->  label_text(Class, Text)
    ;   once(range_words(Wanted, Format, Numbers)),
        maplist(number_text(continuous), Numbers, Texts),
        format(string(Range), Format, Texts),
        (   Model = model(Schema, _, Body),
            body_exposure(Body, N),
            nth1(N, Example, cts(Exposure))
        ->  condition_text(Schema, eq(attr(N), cts(Exposure)), Own),
            format(string(Text), '~w where ~w', [Range, Own])
        ;   Text = Range
        )
    ).

range_words(within(closed(Low), unbounded), 'at least ~w', [Low]).
range_words(within(open(Low), unbounded), 'more than ~w', [Low]).
range_words(within(unbounded, closed(High)), 'at most ~w', [High]).
range_words(within(unbounded, open(High)), 'less than ~w', [High]).
range_words(within(closed(Low), closed(High)), 'from ~w to ~w', [Low, High]).

print_cheaper_than_likeliest(Tree, Example, Class) :-
    (   cutoff_text(Tree, Text)
    ->  format('~w~n', [Text])
    ;   model_says(Tree, root(Root, _, _)),
        tree_costs(Root, costs(_, _)),
        class_probabilities(Tree, Example, Probabilities),
        majority(Probabilities, Likeliest, _),
        Likeliest \== Class
    ->  maplist(label_text, [Likeliest, Class], Labels),
        format('~w is likelier, but by the costs of mistakes ~w is the cheaper answer.~n', Labels)
    ;   true
    ).

print_points(Schema, Card, Steps) :-
    card_lines(Schema, Card, Heading, _),
    findall([Text|Figures],
            ( member(Step, Steps),
              (   Step = points(Conditions, Points)
              ->  conditions_text(Schema, Conditions, Words)
              ;   Step =.. [Words, Points]
              ),
              atom_concat('    ', Words, Text),
              points_vector(Points, Vector),
              maplist(points_text, Vector, Figures)
            ),
            Rows),
    print_columns([[''|Heading]|Rows]).

print_step(Schema-Example, Indent, Step) :-
    (   Step = shared(Test, Ways)
    ->  print_unknown(Schema, Indent, Test, 'every branch counts:'),
        maplist(print_way(Schema-Example, Indent), Ways)
    ;   Step = halt(Test)
    ->  print_unknown(Schema, Indent, Test, 'the cases here decide')
    ;   Step = step(unknown(Test), Weights)
    ->  support_text(Schema, Weights, Support),
        string_concat("it takes the branch for missing values", Support, Consequence),
        print_unknown(Schema, Indent, Test, Consequence)
    ;   Step =.. [Kind, Condition, Weights],
        ( Kind == guess -> Lead = 'supposing ' ; Lead = '' ),
        condition_text(Schema, Condition, Text),
        support_text(Schema, Weights, Support),
        format('~*c~w~w~w~n', [Indent, 0' , Lead, Text, Support]),
        print_witnesses(Schema, Example, Indent, Condition)
    ).

print_unknown(Schema, Indent, Test, Consequence) :-
    condition_parts(Schema, unknown(Test), Name, _),
    format('~*c~w is unknown or unseen, so ~w~n', [Indent, 0' , Name, Consequence]).

print_way(Case, Indent, Share-[First|Steps]) :-
    Percent is 100 * Share,
    format('~*c~t~0f%~6+', [Indent, 0' , Percent]),
    print_step(Case, 1, First),
    Deeper is Indent + 9,
    maplist(print_step(Case, Deeper), Steps).

print_witnesses(Schema, Example, Above, Condition) :-
    (   condition_test(Condition, Test, _),
        test_aggregate(Test, Aggregate),
        witnesses(Schema, Example, Condition, cts(Number), Rows)
    ->  Indent is Above + 4,
        (   Test = exists(_)
        ->  true
        ;   once(aggregate_type(Schema, Aggregate, Type)),
            value_text(Type, cts(Number), Amount),
            format('~*cit is ~w~n', [Indent, 0' , Amount])
        ),
        print_compared(Schema, Example, Indent, Aggregate),
        forall(limit(5, member(Row, Rows)), print_row(Indent, Row)),
        length(Rows, Count),
        (   Count > 5
        ->  More is Count - 5,
            format('~*cand ~D more~n', [Indent, 0' , More])
        ;   true
        )
    ;   true
    ).

% The example's own values, with which its related rows were compared.
print_compared(Schema, Example, Indent, aggregate(_, rows(_, Conditions))) :-
    (   setof(N-Value, ( sub_term(attr(N), Conditions), nth1(N, Example, Value) ), Pairs)
    ->  values_text(Schema, Pairs, Text),
        format('~*cwhere ~w~n', [Indent, 0' , Text])
    ;   true
    ).

print_row(Indent, Row) :-
    findall(Text, ( member(row(Name, Fields, [Pair|Pairs]), Row),
                    label_text(Name, Label),
                    values_text(Fields, [Pair|Pairs], Values),
                    format(string(Text), '~w (~w)', [Label, Values])
                  ),
            Texts),
    (   Texts == []
    ->  true
    ;   atomic_list_concat(Texts, ' with ', Line),
        format('~*c~w~n', [Indent, 0' , Line])
    ).

support_text(_, [], "") :- !.
support_text(schema(_, attribute(_, continuous)), [Mean-Weight], Text) :-
    !,
    Scale is min(1000, abs(Mean) / 10),
    amount_text(Mean, Scale, Number),
    weight_text(Weight, Amount),
    format(string(Text), '  (training: ~w, with a mean of ~w)', [Amount, Number]).
support_text(_, Weights, Text) :-
    findall(Part, ( member(Class-Weight, Weights),
                    label_text(Class, Label),
                    weight_text(Weight, Amount),
                    format(string(Part), '~w ~w', [Label, Amount])
                  ),
            Parts),
    atomic_list_concat(Parts, ', ', List),
    format(string(Text), '  (training: ~w)', [List]).

%!  print_why_not(+Model, +Example:list, +Class) is det.

print_why_not(Model, Given, Class) :-
    model_tree(Model, Schema, _),
    wanted_text(Model, Given, Class, Label),
    answer_noun(Schema, Noun),
    (   obstacles(Model, Given, Class, Conditions)
    ->  (   Conditions == []
        ->  format('The ~w is ~w already.~n', [Noun, Label])
        ;   named_example(Model, Given, Example),
            format('The nearest way to ~w needs~n', [Label]),
            maplist(print_obstacle(Schema, Example), Conditions)
        )
    ;   Noun == class
    ->  format('No row gets the class ~w.~n', [Label])
    ;   format('No row gets ~w.~n', [Label])
    ).

print_obstacle(Schema, Example, Condition) :-
    region_condition_text(Schema, Condition, Needed),
    conditions_attributes([Condition], Ns),
    example_text(Schema-Ns, Example, Actual),
    format('    ~w, but ~w~n', [Needed, Actual]).

%!  print_changes(+Model, +Example:list, +Class, +Alternatives:list) is det.
%
%   Alternatives are the result of smallest_changes/5.

print_changes(Model, Given, Class, Alternatives) :-
    model_tree(Model, Schema, Tree),
    wanted_text(Model, Given, Class, Label),
    (   Alternatives == []
    ->  format('No change that is allowed gives ~w.~n', [Label])
    ;   Alternatives == [[]]
    ->  answer_noun(Schema, Noun),
        format('The ~w is ~w already.~n', [Noun, Label])
    ;   named_example(Model, Given, Example),
        Alternatives = [Best|Others],
        format('To get ~w, change~n', [Label]),
        print_advice(Schema-Tree, Example, Best),
        forall(member(Other, Others), ( format('or~n'), print_advice(Schema-Tree, Example, Other) ))
    ).

print_advice(Schema-Tree, Example, Change) :-
    print_change(Schema, Example, Change),
    (   predicts_numbers(Tree)
    ->  changed(Example, Change, New),
        maplist(prediction_text(Tree), [Example, New], Texts),
        format('which takes the prediction from ~w to ~w~n', Texts)
    ;   true
    ).

print_change(Schema, Example, Change) :-
    forall(( member(N-New, Change), nth1(N, Example, Old) ),
           ( condition_parts(Schema, eq(attr(N), Old), Name, Before),
             condition_parts(Schema, eq(attr(N), New), _, After),
             maplist(string_concat("= "), [From, To], [Before, After]),
             format('    ~w from ~w to ~w~n', [Name, From, To])
           )).

%!  print_verdict(+Model, +Claim, +Options:list, +Outcome:pair) is det.
%
%   Outcome is Verdict-Narrowing, from claim_verdict/5. An example shows the values that Model or
%   Claim reads. Options are spelt for the option interface(Name): `command`, `python` or `prolog`.

print_verdict(model(Schema, _, Body), Claim, Options, Verdict-Narrowing) :-
    body_attributes(Body, Tested),
    findall(N, ( schema_attribute(Schema, N, Name, _),
                 once(( memberchk(N, Tested) ; sub_term(Name, Claim) ))
               ),
            Read),
    (   Verdict == proved
    ->  scope_text(Schema-Body, Options, Scope),
        format('Proved for ~w.~n', [Scope])
    ;   verdict(Verdict, Schema-Read, Options)
    ),
    (   Narrowing == []
    ->  true
    ;   narrowing_text('The claim holds', Narrowing, Options, Text),
        format('~w~n', [Text])
    ),
    (   sub_term(never_changes(_, _), Claim)
    ->  format('This is about direct use alone. Other columns may still stand in for one that \c
                is named.~n')
    ;   true
    ).

verdict(vacuous, _, _) :-
    format('Proved, but only because no example meets the premise.~n').
verdict(undecided, _, Options) :-
    option_text(budget, Options, Budget),
    format('Undecided: the search found neither a proof nor a counter-example. \c
            A larger ~w searches further.~n', [Budget]).
verdict(counter_example(Example, Class), Shown, _) :-
    example_text(Shown, Example, Text),
    (   Shown = schema(_, attribute(_, continuous))-_
    ->  amount_text(Class, 0, Number),
        format('Counter-example, which gets ~w: ~w~n', [Number, Text])
    ;   label_text(Class, Label),
        format('Counter-example, of class ~w: ~w~n', [Label, Text])
    ).
verdict(likely(Class, Example, Probability), Shown, _) :-
    label_text(Class, Label),
    example_text(Shown, Example, Text),
    format('Counter-example, where the probability of ~w is ~10g: ~w~n',
           [Label, Probability, Text]).
verdict(changes(class, Example-Before, Twin-After), Shown, _) :-
    maplist(label_text, [Before, After], Labels),
    format('Counter-example: the class changes from ~w to ~w with~n', Labels),
    print_pair(Shown, Example, Twin).
verdict(changes(probability(Class), First, Second), Shown, _) :-
    print_probabilities(Shown, Class, changes, First, Second).
verdict(changes(prediction, Example-Before, Twin-After), Shown, _) :-
    Change is abs(After - Before),
    findall(Text, ( member(Each, [Before, After]), amount_text(Each, Change, Text) ), Texts),
    format('Counter-example: the prediction goes from ~w to ~w with~n', Texts),
    print_pair(Shown, Example, Twin).
verdict(falls(Class, First, Second), Shown, Options) :-
    (   Shown = schema(_, attribute(_, continuous))-_
    ->  verdict(changes(prediction, First, Second), Shown, Options)
    ;   print_probabilities(Shown, Class, falls, First, Second)
    ).
verdict(turns(Class, Example, Raised, Other), Shown, _) :-
    maplist(label_text, [Class, Other], Labels),
    format('Counter-example: a relabelled leaf turns the class from ~w to ~w with~n', Labels),
    print_pair(Shown, Example, Raised).

% They get as many digits as tell them apart.
print_probabilities(Shown, Class, Verb, Example-Before, Twin-After) :-
    label_text(Class, Label),
    once(( between(4, 17, Digits),
           findall(Text, ( member(Each, [Before, After]),
                           Percent is 100.0 * Each,
                           format(string(Text), '~*g%', [Digits, Percent])
                         ),
                   [From, To]),
           ( From \== To ; Digits =:= 17 )
         )),
    format('Counter-example: the probability of ~w ~w from ~w to ~w with~n',
           [Label, Verb, From, To]),
    print_pair(Shown, Example, Twin).

print_pair(Schema-Read, Example, Twin) :-
    findall(N-Value, ( nth1(N, Twin, Value), \+ nth1(N, Example, Value) ), Change),
    print_change(Schema, Example, Change),
    pairs_keys(Change, Changed),
    (   subtract(Read, Changed, [First|Others])
    ->  example_text(Schema-[First|Others], Example, Text),
        format('where ~w~n', [Text])
    ;   true
    ).

%!  scope_text(+Model:pair, +Options:list, -Text) is det.
%
%   Text names the rows that a search with these Options covers. Model is Schema-Body.

scope_text(Schema-Body, Options, Text) :-
    search_option(complete, Options, Complete),
    search_option(numbers, Options, Numbers),
    once(scope_words(Complete, Numbers, Rows)),
    (   body_exposure(Body, N)
    ->  condition_text(Schema, eq(attr(N), cts(1)), Unit),
        format(atom(Text), '~w, where ~w', [Rows, Unit])
    ;   Text = Rows
    ).

scope_words(false, real, 'every row').
scope_words(false, whole, 'every row with whole numbers where training had them').
scope_words(true, real, 'every row with no missing value and no new category').
scope_words(true, whole, 'every row with no missing value and no new category, \c
                          and whole numbers where training had them').

%!  narrowing_text(+Lead, +Narrowing:list, +Options:list, -Text:atom) is det.
%
%   Text says that what Lead states is true but for the rows that Narrowing leaves out.

narrowing_text(Lead, Narrowing, Options, Text) :-
    findall(Words, ( member(Option, Narrowing), option_text(Option, Options, Words) ), Flags),
    findall(Words, ( member(Option, Narrowing), left_out(Option, Words) ), Kinds),
    atomic_list_concat(Flags, ' and ', Given),
    atomic_list_concat(Kinds, ', and ', LeftOut),
    format(atom(Text), '~w with ~w, leaving out ~w.', [Lead, Given, LeftOut]).

left_out(complete(true), 'rows with a missing value or a new category').
left_out(numbers(whole), 'fractions in columns of whole numbers').

option_text(Option, Options, Text) :-
    option(interface(Interface), Options, prolog),
    spellings(Option, Command, Python, Prolog),
    memberchk(Interface-Text, [command-Command, python-Python, prolog-Prolog]).

spellings(complete(true), '--complete',      'complete=True',   'complete(true)').
spellings(numbers(whole), '--numbers whole', 'numbers="whole"', 'numbers(whole)').
spellings(budget,         '--budget',        'budget=',         'budget(Steps)').

%!  region_text(+Schema, +Bodies:list, +Found:pair, -Texts:list, -Values) is det.
%
%   Found is Conditions-Example. Values has those of Example that one of the Bodies reads.

region_text(Schema, Bodies, Conditions-Example, Texts, Values) :-
    maplist(region_condition_text(Schema), Conditions, Texts),
    findall(N, ( member(Body, Bodies), body_attributes(Body, Ns), member(N, Ns) ), Read),
    example_text(Schema-Read, Example, Values).

region_condition_text(Schema, Condition, Text) :-
    (   Condition = unknown(switch(attr(N), Listed))
    ->  condition_parts(Schema, not(in(attr(N), Listed)), Name, Unlisted),
        (   schema_attribute(Schema, N, _, Type),
            type_values(Type, Seen),
            subset(Seen, Listed)
        ->  format(atom(Text), '~w is missing or new', [Name])
        ;   format(atom(Text), '~w is missing or ~w', [Name, Unlisted])
        )
    ;   conditions_text(Schema, [Condition], Text)
    ).

example_text(Schema-Read, Example, Text) :-
    findall(N-Value, ( nth1(N, Example, Value), memberchk(N, Read) ), Pairs),
    (   Pairs == []
    ->  Text = 'any row'
    ;   values_text(Schema, Pairs, Text)
    ).

values_text(Schema, Pairs, Text) :-
    maplist(pair_text(Schema), Pairs, Parts),
    atomic_list_concat(Parts, ', ', Text).

pair_text(Schema, N-Value, Text) :-
    (   Value == '?'
    ->  condition_text(Schema, missing(attr(N)), Text)
    ;   condition_text(Schema, eq(attr(N), Value), Plain),
        (   schema_attribute(Schema, N, _, Type),
            type_values(Type, [First|Others]),
            \+ memberchk(Value, [First|Others])
        ->  string_concat(Plain, " (a new category)", Text)
        ;   Text = Plain
        )
    ).
