:- module(pyid3_search_table,
          [ plain_table/2,              % +Data, -Table
            table_columns/2,            % +Data, -Columns
            heads_and_tails/3,          % +Lists, -Heads, -Tails
            column_domain/3,            % +Attribute, +Values, -Domain
            check_shape/2,              % +Schema, +Height
            exact_weights/3             % +Given, -Unit, -Weights
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/6, maplist/3, maplist/5, partition/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth0/3, same_length/2, sum_list/2]).
:- use_module(library(ordsets), [ord_del_element/3, ord_subtract/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2, type_kind/2, type_values/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../weights', [weight_share/4, weight_unit/2]).

:- set_prolog_flag(optimise, true).

/** <module> A table of examples, checked and made ready for the search

    Table ::= table(Domains, Unlabelled, Cases)

Domains has an argument for each attribute: nominal(Values), numeric(Values) or
string(Values). Values is a compound of the declared values, or else of those that
occur, in rising order. Rows without a class supply values, but are not among the
Cases. Unlabelled is their weight.
*/

%!  plain_table(+Data, -Table) is det.

plain_table(Data, table(Domains, Unlabelled, plain(Unit, Cases))) :-
    table_columns(Data, columns(DomainList, Unlabelled, Classes, Given, Columns)),
    compound_name_arguments(Domains, domains, DomainList),
    exact_weights(Given, Unit, Weights),
    foldl(next_case, Classes, Weights, Cases, Columns, _).

next_case(Class, Weight, case(Example, Class, Weight), Columns, Rests) :-
    heads_and_tails(Columns, Example, Rests).

%!  table_columns(+Data, -Columns) is det.
%
%   Columns is columns(Domains, Unlabelled, Classes, Weights, CellsOfEachAttribute).
%   Its rows are sorted by class, and leave out those that have none or weigh nothing.
%
%   @error pyid3(_) if an example does not fit the schema.

table_columns(data(Schema, Examples), columns(Domains, Unlabelled, Classes, Weights, Columns)) :-
    Schema = schema(Attributes, Target),
    length(Attributes, Width),
    maplist(example_row(Width, Target), Examples, Rows),
    exclude(weightless, Rows, Weighty),
    keysort(Weighty, Sorted),
    partition(unlabelled, Sorted, Without, With),
    aggregate_all(sum(Weight), member(_-row(_, Weight), Without), Unlabelled),
    length(With, Height),
    check_shape(Schema, Height),
    maplist(row_parts, Sorted, _, ValueLists, _),
    maplist(row_parts, With, Classes, _, Weights),
    foldl(next_column(Without), Attributes, Domains, Columns, ValueLists, _).

% A class is held as its position among the declared ones, or 0 if it is unknown.
example_row(Width, attribute(Name, Type), Example, Class-row(Values, Weight)) :-
    (   example_parts(Example, Values, Label, Weight),
        is_list(Values),
        length(Values, Width),
        number(Weight),
        Weight >= 0
    ->  true
    ;   refuse(bad_example(Example, Width))
    ),
    (   type_values(Type, Labels)
    ->  true
    ;   refuse(bad_type(Name, Type))
    ),
    (   nth0(Class, [?|Labels], Label)
    ->  true
    ;   refuse(wrong_value(Label, Name, Type))
    ).

row_parts(Class-row(Values, Weight), Class, Values, Weight).

weightless(_-row(_, Weight)) :-
    Weight =:= 0.

unlabelled(0-_).

next_column(Unlabelled, Attribute, Domain, Cells, ValueLists, Rests) :-
    heads_and_tails(ValueLists, Written, Rests),
    checked_cells(Attribute, Written, AllCells, Values),
    column_domain(Attribute, Values, Domain),
    same_length(Unlabelled, Skipped),
    append(Skipped, Cells, AllCells).

%!  heads_and_tails(+Lists:list(list), -Heads:list, -Tails:list(list)) is det.

heads_and_tails([], [], []).
heads_and_tails([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :-
    heads_and_tails(Lists, Heads, Tails).

checked_cells(attribute(Name, Type), Written, Cells, Values) :-
    (   type_kind(Type, numeric)
    ->  maplist(tidy_cell(Name, Type), Written, Cells),
        sort(Cells, Distinct),
        findall(Number, member(cts(Number), Distinct), Values)
    ;   type_kind(Type, _)
    ->  Cells = Written,
        sort(Cells, Distinct),
        ord_del_element(Distinct, ?, Values)
    ;   refuse(bad_type(Name, Type))
    ),
    (   type_values(Type, Declared),
        sort(Declared, Allowed),
        ord_subtract(Values, Allowed, [Stray|_])
    ->  refuse(wrong_value(Stray, Name, Type))
    ;   true
    ).

tidy_cell(Name, Type, Written, Cell) :-
    (   Written == '?'
    ->  Cell = '?'
    ;   Written = cts(Number),
        number(Number),
        Number =:= Number               % which NaN is not
    ->  tidy_number(Number, Tidy),
        Cell = cts(Tidy)
    ;   refuse(wrong_value(Written, Name, Type))
    ).

%!  column_domain(+Attribute, +Found:list, -Domain) is det.

column_domain(attribute(_, Type), Found, Domain) :-
    type_kind(Type, Kind),
    (   type_values(Type, Declared)
    ->  compound_name_arguments(Values, values, Declared)
    ;   compound_name_arguments(Values, values, Found)
    ),
    Domain =.. [Kind, Values].

%!  check_shape(+Schema, +Height:integer) is det.

check_shape(Schema, Height) :-
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    within_limit(columns, Width),
    Cells is Width * Height,
    within_limit(cells, Cells),
    (   Height =:= 0
    ->  refuse(no_examples)
    ;   schema_classes(Schema, Classes),
        length(Classes, Count),
        within_limit(classes, Count)
    ).

%!  exact_weights(+Given:list(number), -Unit:float, -Weights:list(number)) is det.
%
%   Weights are the nearest positive multiples of Unit; see `weights.pl`.

exact_weights(Given, Unit, Weights) :-
    max_list(Given, Heaviest),
    within_limit(weight, Heaviest),     % before the sum, which could overflow
    sum_list(Given, Total),
    within_limit(weight, Total),
    length(Given, Height),
    weight_unit(Heaviest * Height, Unit),
    maplist(exact_weight(Unit), Given, Weights).

exact_weight(Unit, Given, Weight) :-
    (   Given =:= 1
    ->  Weight = 1
    ;   weight_share(Given, 1, Unit, Rounded),
        Weight is max(Rounded, Unit)
    ).
