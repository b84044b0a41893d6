:- module(pyid3_derived,
          [ derived_training/4,         % +Training0, +Settings0, -Training, -Settings
            public_form/3,              % +Derived, +Internal, -Public
            internal_test/3             % +Derived, +Public, -Internal
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/background', [background_version/2, declared/3]).
:- use_module('../criteria/check', [checked_goal/3]).
:- use_module('../criteria/goals', [in_version/3]).
:- use_module('../criteria/test', [getval/3, outcome/3]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2]).
:- use_module('../search/cases', [case_list/2]).
:- use_module('../tuned/encode', [encode/2]).
:- use_module('../tuned/table', [encoded_training/2]).

/** <module> Background knowledge as extra columns

Each declaration is worked out once for every example, and the learner weighs
that column like any other. Afterwards the declaration takes the column's place
in the tree. Derived has N-Declaration for each such column N.
*/

%!  derived_training(+Training0, +Settings0, -Training, -Settings) is det.

derived_training(training(Schema, _, _, Cases), Settings0, Training, Settings) :-
    _{background: File, pruning_set: Set0} :< Settings0,
    background_version(File, Version),
    case_list(Cases, List),
    schema_classes(Schema, Classes),
    findall(example(Values, Class, Weight),
            ( member(case(Values, Position, Weight), List), nth1(Position, Classes, Class) ),
            Examples),
    extended(Version, data(Schema, Examples), Data, Derived),
    encode(Data, Encoded),
    encoded_training(Encoded, Training),
    (   Set0 == none
    ->  Set = none
    ;   extended(Version, Set0, Set, _)
    ),
    put_dict(_{version: Version, derived: Derived, pruning_set: Set}, Settings0, Settings).

extended(Version, data(Schema, Examples0), data(schema(Attributes, Target), Examples), Derived) :-
    Schema = schema(Own, Target),
    length(Own, Width),
    findall(Declaration, numbered_declaration(Version, Schema, Declaration), Declarations),
    findall(N-Each, (nth1(I, Declarations, Each), N is Width + I), Derived),
    findall(attribute(derived(I), Type),
            ( nth1(I, Declarations, Each), declaration_type(Each, Type) ),
            Extra),
    append(Own, Extra, Attributes),
    in_version(Version, Declarations, Asked),
    maplist(extended_example(Asked), Examples0, Examples).

numbered_declaration(Version, Schema, Declaration) :-
    declared(Version, Written, _),
    Written =.. [Kind, Goal0],
    checked_goal(Schema, Goal0, Goal),
    Declaration =.. [Kind, Goal].

declaration_type(holds(_), discrete([true, false])).
declaration_type(value(_), continuous).

extended_example(Declarations, Example, example(Values, Class, Weight)) :-
    example_parts(Example, Own, Class, Weight),
    maplist(cell(Own), Declarations, Extra),
    append(Own, Extra, Values).

cell(Example, value(Goal), Value) :-
    !,
    getval(value(Goal), Example, Value).
cell(Example, Criterion, Value) :-
    outcome(Criterion, Example, Outcome),
    memberchk(Outcome-Value, [1-true, 2-false, unknown-(?)]).

%!  public_form(+Derived, +Internal, -Public) is det.
%
%   Public is a tree, a rule list or a test, with no extra column left in it.

public_form(Derived, Internal, Public) :-
    mapsubterms(replaced(Derived), Internal, Public).

replaced(Derived, attr(N), value(Goal)) :-
    memberchk(N-value(Goal), Derived).
replaced(Derived, eq(attr(N), Truth), Condition) :-
    memberchk(N-holds(Goal), Derived),
    (   Truth == true
    ->  Condition = holds(Goal)
    ;   Condition = not(holds(Goal))
    ).
replaced(Derived, switch(attr(N), Branches), Public) :-
    memberchk(N-holds(Goal), Derived),
    (   Branches = [true-Yes0, false-No0]
    ->  public_form(Derived, Yes0-No0, Yes-No),
        Public = branch(holds(Goal), Yes, No)
    ;   Public = holds(Goal)
    ).

%!  internal_test(+Derived, +Public, -Internal) is det.

internal_test(Derived, Public, Internal) :-
    mapsubterms(column_for(Derived), Public, Internal).

column_for(Derived, value(Goal), attr(N)) :-
    memberchk(N-value(Goal), Derived).
column_for(Derived, holds(Goal), eq(attr(N), true)) :-
    memberchk(N-holds(Goal), Derived).
