:- module(pyid3_derived,
          [ derived_column/5,           % +Schema, +Rows, +Declaration, -Type, -Values
            with_columns/4,             % +Declarations, +Data0, -Data, -Derived
            with_derived/5,             % :Extend, +Data0, +Settings0, -Data, -Settings
            with_background_columns/4,  % +Data0, +Settings0, -Data, -Settings
            without_ignored/3,          % +Settings, +Data0, -Data
            public_form/3,              % +Settings, +Internal, -Public
            public_model/3,             % +Settings, +Internal, -Public
            internal_test/3             % +Settings, +Public, -Internal
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, flatten/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/background', [background_version/2, declared/3, in_version/3]).
:- autoload('../criteria/check', [checked_goal/3]).
:- use_module('../criteria/test', [outcome/3]).
:- use_module('../data/schema', [example_parts/4]).
:- use_module('../data/vectors', [heads_and_tails/3]).
:- autoload('../models/own_background', [with_background/3]).
:- autoload('../related/aggregates', [aggregate_values/3]).
:- autoload('../related/queries', [aggregate_type/3]).
:- use_module('../workers', [report_progress/2]).

/** <module> Derived columns

A _declaration_ is a criterion or a numeric operand, such as a goal of the background
knowledge or an aggregate of related rows. It is worked out once for every example, and the
learner weighs that column like any other. Afterwards the declaration takes the column's
place in the tree. The setting `derived` has N-Declaration for each such column N.
*/

:- meta_predicate with_derived(3, +, +, -, -).

%!  derived_column(+Schema, +Rows:list(list), +Declaration, -Type, -Values:list) is det.
%
%   Values has what Declaration gives for each of Rows, as a column of this Type. The
%   join of a query is prepared once for all the rows.

derived_column(Schema, Rows, Declaration, Type, Values) :-
    derived_column(Schema, Rows, _, Declaration, Type, Values).

% Known is an open list of Aggregate-Values, so that rows are not counted again to see if any exist.
derived_column(Schema, Rows, Known, Declaration, Type, Values) :-
    (   Declaration = aggregate(_, _)
    ->  once(aggregate_type(Schema, Declaration, Type)),
        memberchk(Declaration-Values, Known),
        ( var(Values) -> aggregate_values(Declaration, Rows, Values) ; true )
    ;   Declaration = exists(Query)
    ->  Type = discrete([true, false]),
        derived_column(Schema, Rows, Known, aggregate(count, Query), _, Counts),
        maplist(any_rows, Counts, Values)
    ;   is_operand(Declaration)
    ->  once(pyid3:operand_type(Declaration, Schema, Type)),
        maplist(getval(Declaration), Rows, Values)
    ;   Type = discrete([true, false]),
        maplist(outcome(Declaration), Rows, Outcomes),
        maplist(truth, Outcomes, Values)
    ).

% As a declaration, missing/1 is the criterion of that name.
is_operand(Declaration) :-
    pyid3:operand_kind(Declaration, Kind),
    Kind \== missing.

any_rows(?, ?).
any_rows(cts(Count), Truth) :-
    ( Count > 0 -> Truth = true ; Truth = false ).

truth(1, true).
truth(2, false).
truth(unknown, ?).

%!  with_columns(+Declarations:list, +Data0, -Data, -Derived:list(pair)) is det.
%
%   Data has a further column for each of Declarations, and Derived has N-Declaration.

with_columns(Declarations, data(Schema, Examples0), Data, Derived) :-
    Schema = schema(Own, Target),
    maplist(example_values, Examples0, Rows),
    length(Declarations, Count),
    foldl(next_column(Schema, Rows, _Known, Count), Declarations, Types, Columns, 0, _),
    aggregate_all(count, member(attribute(derived(_), _), Own), Earlier),
    findall(attribute(derived(N), Type), ( nth1(I, Types, Type), N is Earlier + I ), Extra),
    append(Own, Extra, Attributes),
    foldl(extended_example, Examples0, Examples, Columns, _),
    Data = data(schema(Attributes, Target), Examples),
    length(Own, Width),
    findall(N-Each, ( nth1(I, Declarations, Each), N is Width + I ), Derived).

example_values(Example, Values) :-
    example_parts(Example, Values, _, _).

next_column(Schema, Rows, Known, Count, Declaration, Type, Values, Done0, Done) :-
    report_progress(deriving, Done0 / Count),
    Done is Done0 + 1,
    derived_column(Schema, Rows, Known, Declaration, Type, Values).

extended_example(Example, example(Values, Class, Weight), Columns, Rests) :-
    example_parts(Example, Own, Class, Weight),
    heads_and_tails(Columns, Extra, Rests),
    append(Own, Extra, Values).

%!  with_derived(:Extend, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data and any pruning set get further columns by call(Extend, Data0, Data, Derived).

with_derived(Extend, Data0, Settings0, Data, Settings) :-
    call(Extend, Data0, Data, Later),
    append(Settings0.get(derived, []), Later, Derived),
    findall(pruning_set(Set), call(Extend, Settings0.get(pruning_set), Set, _), Sets),
    put_dict([derived(Derived)|Sets], Settings0, Settings).

%!  with_background_columns(+Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each declaration in the file of the option `background`.

with_background_columns(Data0, Settings0, Data, Settings) :-
    (   get_dict(background, Settings0, File)
    ->  background_version(File, Version),
        with_derived(background_columns(Version), Data0, Settings0.put(version, Version),
                     Data, Settings)
    ;   Data = Data0,
        Settings = Settings0
    ).

background_columns(Version, Data0, Data, Derived) :-
    Data0 = data(Schema, _),
    findall(Declaration, ( declared(Version, Written, _),
                           Written =.. [Kind, Named],
                           checked_goal(Schema, Named, Goal),
                           Declaration =.. [Kind, Goal]
                         ),
            Declarations),
    in_version(Version, Declarations, Asked),
    with_columns(Asked, Data0, Data, Numbered),
    pairs_keys(Numbered, Ns),
    pairs_keys_values(Derived, Ns, Declarations).

%!  without_ignored(+Settings, +Data0, -Data) is det.
%
%   In Data the columns of the options `ignore` and `exposure` are strings that are never known,
%   so nothing tests them. They stay in place, because background goals may read them.

without_ignored(Settings, data(schema(Attributes0, Target), Examples0),
                data(schema(Attributes, Target), Examples)) :-
    flatten([Settings.get(ignore, []), Settings.get(exposure, [])], Names),
    maplist(blank_attribute(Names), Attributes0, Attributes, Mask),
    (   memberchk(true, Mask)
    ->  maplist(blank_example(Mask), Examples0, Examples)
    ;   Examples = Examples0
    ).

blank_attribute(Names, attribute(Name, _), attribute(Name, string), true) :-
    memberchk(Name, Names),
    !.
blank_attribute(_, Attribute, Attribute, false).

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
%   Public has no derived column left in it. A model also keeps its background.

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

%!  internal_test(+Settings, +Public, -Internal) is det.

internal_test(Settings, Public, Internal) :-
    mapsubterms(column_for(Settings.get(derived, [])), Public, Internal).

column_for(Derived, Declaration, Column) :-
    memberchk(N-Declaration, Derived),
    (   is_operand(Declaration)
    ->  Column = attr(N)
    ;   Column = eq(attr(N), true)
    ).
