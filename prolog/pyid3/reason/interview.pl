:- module(pyid3_interview,
          [ interview/2,                % +Model, -Class
            next_question/4             % +Model, +Answers, -N, -Reason
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_line_to_string/2]).
:- use_module('../criteria/named', [named_example/3, typed_value/4]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../criteria/wording', [condition_text/3, conditions_text/3, label_text/2]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_exposure/2, must_be_tree/1]).
:- use_module('../models/nodes', [shown_branches/2, tree_node/3, tree_test/2]).
:- use_module('../models/probabilities', [onward/4, way_branch/4]).
:- use_module('../models/tree', [branch_step/5]).
:- use_module(answers, [answer_noun/2, decision_text/3, joined/4, say/2, text/3]).

/** <module> Consultation: classifying by asking only what is needed */

%!  interview(+Model, -Class) is semidet.
%
%   Ask on the current input for the values that the tree needs. The answer
%   `why` explains a question, and `?` or "don't know" leaves its value unknown.
%   Fails if the answer is `quit`.

interview(Model, Class) :-
    setup_call_cleanup(prompt(Old, ''), interview(Model, [], Found), prompt(_, Old)),
    Class = Found.

interview(Model, Answers, Class) :-
    model_tree(Model, Schema, Tree),
    (   next_question(Model, Answers, N, Reason)
    ->  ask(Schema, N, Reason, Value),
        interview(Model, [N = Value|Answers], Class)
    ;   named_example(Schema, Answers, Example),
        decide(Tree, Example, Class),
        say('~w.~n', [decision_text(Model, Example)])
    ).

ask(Schema, N, Reason, Value) :-
    schema_attribute(Schema, N, Name, Type),
    say('~w (~w)? ', [label_text(Name), expected(Type)]),
    flush_output,
    read_line_to_string(current_input, Line),
    (   Line == end_of_file
    ->  nl,
        refuse(no_answer(Name))
    ;   split_string(Line, "", " \t", [Text]),
        understood(Text, Schema, N, Type, Found)
    ->  Value = Found
    ;   \+ command(Line, quit),
        (   command(Line, why)
        ->  writeln(Reason)
        ;   writeln("Please give a value as shown, or say why, don't know or quit.")
        ),
        ask(Schema, N, Reason, Value)
    ).

command(Line, Command) :-
    string_lower(Line, Lower),
    split_string(Lower, "", " \t?.", [Word]),
    memberchk(Word-Command, ["why"-why, "quit"-quit, "halt"-quit, "stop"-quit]).

expected(Type, Choices) :-
    type_values(Type, Values),
    joined(', ', label_text, Values, Choices).
expected(continuous, 'a number').
expected(string, 'any text').
expected(date, 'YYYY-MM-DD').
expected(datetime, 'YYYY-MM-DD HH:MM:SS').
expected(time, 'HH:MM:SS').
expected(duration, 'HH:MM:SS or N days').

% A value of the attribute comes first, even if it is spelt `why`.
understood(Text, Schema, N, Type, Value) :-
    string_lower(Text, Lower),
    split_string(Lower, "", ".", [Bare]),
    (   type_values(Type, Values),
        member(Spelling, [Text, Bare]),
        member(Value, Values),
        atom_string(Value, Own),
        ( Own == Spelling ; Spelling == Bare, string_lower(Own, Bare) )
    ->  true
    ;   memberchk(Bare, ["?", "don't know", "dont know", "unknown"])
    ->  Value = '?'
    ;   \+ type_values(Type, _),
        Bare \== "",
        \+ command(Text, _),
        (   type_kind(Type, numeric),
            atom_concat(Atom, '.', Text)
        ->  true
        ;   atom_string(Atom, Text)
        ),
        catch(typed_value(Schema, N, Atom, Value), error(_, _), fail)
    ).

%!  next_question(+Model, +Answers:list, -N:integer, -Reason:string) is semidet.
%
%   Attribute N is the next that the tree needs, beyond the N = Value Answers.

next_question(Model, Answers, N, Reason) :-
    model_tree(Model, Schema, Tree),
    must_be_tree(Tree),
    named_example(Schema, Answers, Example),
    needed(Tree, Tree, Answers, Example, N, Steps, Node),
    !,
    findall(Condition, ( member(Step, Steps), Step =.. [_, Condition, _] ), Path),
    conditions_text(Schema, Path, SoFar),
    shown_branches(Node, Branches),
    joined('', prospect(Schema), Branches, Lines),
    (   Path == []
    ->  format(string(Reason), 'It is the first test:~w', [Lines])
    ;   ( memberchk(guess(_, _), Steps) -> Lead = 'Supposing' ; Lead = 'Given' ),
        format(string(Reason), '~w that ~w, it is the next test:~w', [Lead, SoFar, Lines])
    ).
next_question(model(_, _, Tree), Answers, N, "The leaf gives a rate, for each unit of this.") :-
    body_exposure(Tree, N),
    \+ memberchk(N = _, Answers).

needed(Tree, Root, Answers, Example, N, Steps, Asking) :-
    tree_test(Tree, Test),
    test_attributes(Test, Ns),
    (   member(N, Ns),
        \+ memberchk(N = _, Answers)
    ->  Steps = [],
        Asking = Tree
    ;   onward(Tree, Root, Example, Way),
        way_branch(Way, Number, _, Child),
        branch_step(Tree, Number, Example, Step, Child),
        Steps = [Step|Later],
        needed(Child, Root, Answers, Example, N, Later, Asking)
    ).

prospect(Schema, Condition-Child, Line) :-
    condition_text(Schema, Condition, Text),
    (   tree_node(Child, _, leaf(Class, _))
    ->  text('~n    if ~w, the ~w is ~w', [Text, answer_noun(Schema), label_text(Class)], Line)
    ;   text('~n    if ~w, there is more to test', [Text], Line)
    ).
