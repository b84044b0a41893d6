:- module(pyid3_derived,
          [ with_derived_columns/4,     % +Data0, +Settings0, -Data, -Settings
            with_columns/4,             % +Types, +Columns, +Data0, -Data
            without_ignored/3,          % +Settings, +Data0, -Data
            public_form/3,              % +Settings, +Internal, -Public
            public_model/3,             % +Settings, +Internal, -Public
            internal_test/3             % +Settings, +Public, -Internal
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, flatten/2, member/2, nth1/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- autoload('../criteria/background', [background_version/2, declared/3]).
:- autoload('../criteria/check', [checked_goal/3]).
:- use_module('../criteria/goals', [in_version/3]).
:- use_module('../criteria/test', [getval/3, outcome/3]).
:- use_module('../data/schema', [example_parts/4]).
:- autoload('../models/own_background', [with_background/3]).
:- use_module('../search/cases', [heads_and_tails/3]).

/** <module> Background knowledge and related rows as extra columns

Each declaration is worked out once for every example, and the learner weighs
that column like any other. Afterwards the declaration takes the column's place
in the tree. The setting `derived` has N-Declaration for each such column N.
A declaration is either a criterion or a numeric operand.
*/

%!  with_derived_columns(+Data0, +Settings0, -Data, -Settings) is det.

with_derived_columns(Data0, Settings0, Data, Settings) :-
    (   get_dict(background, Settings0, File)
    ->  background_version(File, Version),
        extended(Version, Data0, Data, Derived),
        findall(pruning_set(Set),
                ( get_dict(pruning_set, Settings0, Set0), extended(Version, Set0, Set, _) ),
                Sets),
        put_dict([version(Version), derived(Derived)|Sets], Settings0, Settings)
    ;   Data-Settings = Data0-Settings0
    ).

extended(Version, Data0, Data, Derived) :-
    Data0 = data(Schema, Examples),
    Schema = schema(Own, _),
    length(Own, Width),
    findall(Declaration, numbered_declaration(Version, Schema, Declaration), Declarations),
    findall(N-Each, (nth1(I, Declarations, Each), N is Width + I), Derived),
    maplist(declaration_type, Declarations, Types),
    in_version(Version, Declarations, Asked),
    maplist(column(Examples), Asked, Columns),
    with_columns(Types, Columns, Data0, Data).

numbered_declaration(Version, Schema, Declaration) :-
    declared(Version, Written, _),
    Written =.. [Kind, Goal0],
    checked_goal(Schema, Goal0, Goal),
    Declaration =.. [Kind, Goal].

declaration_type(holds(_), discrete([true, false])).
declaration_type(value(_), continuous).

column(Examples, Declaration, Values) :-
    maplist(example_cell(Declaration), Examples, Values).

example_cell(Declaration, Example, Value) :-
    example_parts(Example, Own, _, _),
    cell(Own, Declaration, Value).

cell(Example, value(Goal), Value) :-
    !,
    getval(value(Goal), Example, Value).
cell(Example, Criterion, Value) :-
    outcome(Criterion, Example, Outcome),
    memberchk(Outcome-Value, [1-true, 2-false, unknown-(?)]).

%!  with_columns(+Types:list, +Columns:list(list), +Data0, -Data) is det.
%
%   Data has these further Columns, each a value for every example.

with_columns(Types, Columns, data(schema(Own, Target), Examples0), Data) :-
    aggregate_all(count, member(attribute(derived(_), _), Own), Earlier),
    findall(attribute(derived(N), Type), ( nth1(I, Types, Type), N is Earlier + I ), Extra),
    append(Own, Extra, Attributes),
    foldl(extended_example, Examples0, Examples, Columns, _),
    Data = data(schema(Attributes, Target), Examples).

extended_example(Example, example(Values, Class, Weight), Columns, Rests) :-
    example_parts(Example, Own, Class, Weight),
    heads_and_tails(Columns, Extra, Rests),
    append(Own, Extra, Values).

%!  without_ignored(+Settings, +Data0, -Data) is det.
%
%   In Data the columns of the option `ignore` are strings that are never known, so
%   nothing tests them. They stay in place, because background goals may read them.

without_ignored(Settings, data(schema(Attributes0, Target), Examples0), Data) :-
    (   get_dict(ignore, Settings, Given),
        flatten([Given], Names),
        findall(Ignored, ( member(attribute(Name, _), Attributes0), among(Names, Name, Ignored) ),
                Mask),
        memberchk(true, Mask)
    ->  maplist(blank_attribute, Mask, Attributes0, Attributes),
        maplist(blank_example(Mask), Examples0, Examples),
        Data = data(schema(Attributes, Target), Examples)
    ;   Data = data(schema(Attributes0, Target), Examples0)
    ).

among(Names, Name, Truth) :-
    (   memberchk(Name, Names)
    ->  Truth = true
    ;   Truth = false
    ).

blank_attribute(false, Attribute, Attribute).
blank_attribute(true, attribute(Name, _), attribute(Name, string)).

% One that does not fit the schema is left for the table's own check to report.
blank_example(Mask, Example0, Example) :-
    (   example_parts(Example0, Values0, Class, Weight),
        maplist(blank_value, Mask, Values0, Values)
    ->  Example = example(Values, Class, Weight)
    ;   Example = Example0
    ).

blank_value(false, Value, Value).
blank_value(true, _, ?).

%!  public_form(+Settings, +Internal, -Public) is det.
%!  public_model(+Settings, +Internal, -Public) is det.
%
%   Public has no extra column left in it. A model also keeps its background.

public_form(Settings, Internal, Public) :-
    (   get_dict(derived, Settings, Derived)
    ->  mapsubterms(replaced(Derived), Internal, Public)
    ;   Public = Internal
    ).

public_model(Settings, Internal, Public) :-
    public_form(Settings, Internal, Body),
    (   get_dict(version, Settings, Version)
    ->  with_background(Version, Body, Public)
    ;   Public = Body
    ).

replaced(Derived, attr(N), Operand) :-
    memberchk(N-Operand, Derived),
    is_operand(Operand).
replaced(Derived, eq(attr(N), Truth), Condition) :-
    derived_criterion(Derived, N, Criterion),
    (   Truth == true
    ->  Condition = Criterion
    ;   Condition = not(Criterion)
    ).
replaced(Derived, switch(attr(N), Branches), Public) :-
    derived_criterion(Derived, N, Criterion),
    (   Branches = [true-Yes0, false-No0]
    ->  mapsubterms(replaced(Derived), Yes0-No0, Yes-No),
        Public = branch(Criterion, Yes, No)
    ;   Public = Criterion
    ).

derived_criterion(Derived, N, Criterion) :-
    memberchk(N-Criterion, Derived),
    \+ is_operand(Criterion).

is_operand(value(_)).
is_operand(aggregate(_, _)).

%!  internal_test(+Settings, +Public, -Internal) is det.

internal_test(Settings, Public, Internal) :-
    (   get_dict(derived, Settings, Derived)
    ->  mapsubterms(column_for(Derived), Public, Internal)
    ;   Internal = Public
    ).

column_for(Derived, Declaration, Column) :-
    memberchk(N-Declaration, Derived),
    (   is_operand(Declaration)
    ->  Column = attr(N)
    ;   Column = eq(attr(N), true)
    ).
