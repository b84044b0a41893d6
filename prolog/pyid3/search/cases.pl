:- module(pyid3_cases,
          [ prepared/3,                 % +Cases0, +Settings, -Cases
            unscored/2,                 % +Cases0, -Cases
            case_statistics/2,          % +Cases, -Statistics
            case_count/2,               % +Cases, -Count
            case_list/2,                % +Cases, -List
            case_targets/2,             % +Cases, -Pairs
            value_weights/3,            % +Cases, +N, -Weights
            split/4,                    % +Cases, +Test, -Parts, -Unknown
            bare_test/2,                % +Test, -Bare
            split_examples/4,           % +Cases, +Test, -Parts, -Unknown
            distribute/4,               % +Cases, +Numbers, +Count, -Parts
            numbered_lots/4,            % +Numbers, +Items, +Count, -Lots
            scaled/3,                   % +Cases, +Share, -Scaled
            merged/2,                   % +Parts, -Cases
            draws/3,                    % +Seed, +Count, -Draws
            plain_table/2,              % +Data, -Table
            table_columns/2,            % +Data, -Columns
            column_domain/3,            % +Attribute, +Values, -Domain
            check_shape/2,              % +Schema, +Height
            exact_weights/3             % +Given, -Unit, -Weights
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3, maplist/5, partition/4]).
:- use_module(library(lists), [ append/2, append/3, max_list/2, member/2, nth1/3, nth1/4, numlist/3,
                                same_length/2, sum_list/2 ]).
:- use_module(library(ordsets), [ord_del_element/3, ord_subtract/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../criteria/test', [outcome/3, test_width/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2, type_kind/2, type_values/2]).
:- use_module('../data/vectors', [transposed/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../target/objective', [targets_statistics/2]).
:- use_module('../target/weights', [sum_by_key/2, weight_share/4, weight_unit/2]).
:- set_prolog_flag(optimise, true).

/** <module> The cases at a node

Growing and pruning reach their cases only through these predicates. The clauses
here define them for plain(Unit, List), a list of case(Example, Class, Weight), in
which Class is the target as its kind holds it; see `target/objective.pl`. The tuned
search adds clauses for its own way of holding cases.

The cases at the root come from a _table_, table(Domains, Unlabelled, Cases). Domains has an
argument for each attribute: nominal(Values), numeric(Values) or string(Values). Values is a
compound of the declared values, or else of those that occur, in rising order. Rows without
a target supply values, but are not among the Cases. Unlabelled is their weight.
*/

:- multifile prepared/3, unscored/2, case_statistics/2, case_count/2, case_list/2,
             case_targets/2, value_weights/3, split_by/4, distribute/4, scaled/3, merged/2.

%!  prepared(+Cases0, +Settings, -Cases) is det.
%!  unscored(+Cases0, -Cases) is det.
%
%   Cases must be prepared before they can make offers. Unscored cases make no more
%   offers, and may be cheaper to split.

prepared(plain(Unit, List), _, plain(Unit, List)).

unscored(plain(Unit, List), plain(Unit, List)).

%!  case_statistics(+Cases, -Statistics) is det.
%!  case_count(+Cases, -Count:integer) is det.
%!  case_list(+Cases, -List) is det.
%!  case_targets(+Cases, -Pairs:list(pair)) is det.
%
%   Pairs has Class-Weight for each case.

case_statistics(plain(_, List), Statistics) :-
    case_targets(plain(_, List), Pairs),
    targets_statistics(Pairs, Statistics).

case_count(plain(_, List), Count) :-
    length(List, Count).

case_list(plain(_, List), List).

case_targets(plain(_, List), Pairs) :-
    findall(Value-Weight, member(case(_, Value, Weight), List), Pairs).

%!  value_weights(+Cases, +N:integer, -Weights:list(pair)) is det.
%
%   Weights has Value-Weight for the known values of attribute N, in standard order.

value_weights(plain(_, List), N, Weights) :-
    findall(Value-Weight,
            ( member(case(Example, _, Weight), List), nth1(N, Example, Value), Value \== '?' ),
            Pairs),
    sum_by_key(Pairs, Weights).

%!  split(+Cases, +Test, -Parts:list, -Unknown) is det.
%!  split_examples(+Cases, +Test, -Parts:list, -Unknown) is det.
%
%   Parts holds the cases of each branch of Test, and Unknown those that it cannot place.
%   While a tree is learned, unknowns_to(Number, Bare) is a test that sends those down one of
%   its own branches. The second predicate is the definition, for any cases and any bare test.

split(Cases, Test, Parts, Unknown) :-
    (   Test = unknowns_to(Number, Bare)
    ->  split_by(Cases, Bare, Known, Sent),
        nth1(Number, Known, Own, Others),
        merged([Own, Sent], Part),
        nth1(Number, Parts, Part, Others),
        scaled(Sent, 0, Unknown)
    ;   split_by(Cases, Test, Parts, Unknown)
    ).

split_by(plain(Unit, List), Test, Parts, Unknown) :-
    split_examples(plain(Unit, List), Test, Parts, Unknown).

split_examples(Cases, Test, Parts, Unknown) :-
    case_list(Cases, List),
    maplist(lot_number(Test), List, Numbers),
    test_width(Test, Width),
    Count is Width + 1,
    distribute(Cases, Numbers, Count, [Unknown|Parts]).

lot_number(Test, case(Example, _, _), Number) :-
    outcome(Test, Example, Outcome),
    ( Outcome == unknown -> Number = 1 ; Number is Outcome + 1 ).

%!  bare_test(+Test, -Bare) is det.
%
%   Bare is Test without its way for unknown values, as `criteria/` knows it.

bare_test(Test, Bare) :-
    ( Test = unknowns_to(_, Inner) -> Bare = Inner ; Bare = Test ).

%!  distribute(+Cases, +Numbers:list, +Count:integer, -Parts:list) is det.
%
%   Parts are Count lots of Cases. Numbers gives the lot of each case, in the
%   order of case_list/2. A case numbered 0 is in none.

distribute(plain(Unit, List), Numbers, Count, Parts) :-
    numbered_lots(Numbers, List, Count, [_|Lists]),
    maplist(plain(Unit), Lists, Parts).

plain(Unit, List, plain(Unit, List)).

%!  scaled(+Cases, +Share:number, -Scaled) is det.
%
%   Scaled has Share of the weight of each case.

scaled(plain(Unit, List), Share, plain(Unit, Scaled)) :-
    findall(case(Example, Class, Part),
            ( member(case(Example, Class, Weight), List),
              weight_share(Weight, Share, Unit, Part),
              Part > 0
            ),
            Scaled).

%!  merged(+Parts:list, -Cases) is det.
%
%   Cases holds all of Parts, of which there is at least one.

merged([plain(Unit, First)|Others], Cases) :-
    !,
    maplist(case_list, Others, Lists),
    append([First|Lists], List),
    Cases = plain(Unit, List).

%!  numbered_lots(+Numbers:list, +Items:list, +Count:integer, -Lots:list) is det.
%
%   Lots has the Items numbered 0, those numbered 1, and so on up to Count.

numbered_lots(Numbers, Items, Count, Lots) :-
    pairs_keys_values(Numbered, Numbers, Items),
    keysort(Numbered, Sorted),
    numlist(0, Count, All),
    foldl(lot, All, Lots, Sorted, _).

lot(Number, Lot, Numbered, Later) :-
    (   Numbered = [Number-Item|Others]
    ->  Lot = [Item|Rest],
        lot(Number, Rest, Others, Later)
    ;   Lot = [],
        Later = Numbered
    ).

%!  draws(+Seed:list(number), +Count:integer, -Draws:list(float)) is det.
%
%   Draws are Count numbers from 0 up to 1. The generator is the project's own, so that a seed
%   means the same on every build of Prolog and the user's random state is left alone.

draws(Seed, Count, Draws) :-
    foldl(stir, Seed, 1, State),
    length(Draws, Count),
    foldl(draw, Draws, State, _).

stir(Number, State0, State) :-
    Mixed is (State0 + round(Number * 1024) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9,
    State is (Mixed xor (Mixed >> 31)) mod 2147483646 + 1.

% Park and Miller's generator.
draw(Draw, State0, State) :-
    State is State0 * 48271 mod 2147483647,
    Draw is State / 2147483647.0.

%!  plain_table(+Data, -Table) is det.

plain_table(Data, table(Domains, Unlabelled, plain(Unit, Cases))) :-
    table_columns(Data, columns(DomainList, Unlabelled, Classes, Given, Columns)),
    compound_name_arguments(Domains, domains, DomainList),
    exact_weights(Given, Unit, Weights),
    maplist(case, Classes, Weights, Examples, Cases),
    transposed(Columns, Examples).

case(Class, Weight, Example, case(Example, Class, Weight)).

%!  table_columns(+Data, -Columns) is det.
%
%   Columns is columns(Domains, Unlabelled, Classes, Weights, CellsOfEachAttribute).
%   Its rows are sorted by class, and leave out those that have none or weigh nothing.
%
%   @error pyid3(_) if an example does not fit the schema.

table_columns(data(Schema, Examples), columns(Domains, Unlabelled, Classes, Weights, Columns)) :-
    Schema = schema(Attributes, attribute(Name, Type)),
    length(Attributes, Width),
    require(pyid3:target_kind(Type, Kind), bad_type(Name, Type)),
    maplist(example_row(Width, target(Name, Type, Kind)), Examples, Rows),
    exclude(weightless, Rows, Weighty),
    partition(unlabelled, Weighty, Without, Labelled),
    sort(2, @=<, Labelled, With),
    length(With, Height),
    check_shape(Schema, Height),
    maplist(case, Classes, Weights, Kept, With),
    maplist(case, _, Lost, Extra, Without),
    sum_list(Lost, Unlabelled),
    append(Extra, Kept, ValueLists),
    transposed(ValueLists, Written),
    maplist(checked_column(Without), Attributes, Written, Domains, Columns).

example_row(Width, target(Name, Type, Kind), Example, case(Values, Class, Weight)) :-
    (   example_parts(Example, Values, Label, Weight),
        is_list(Values),
        length(Values, Width),
        number(Weight),
        Weight >= 0
    ->  true
    ;   refuse(bad_example(Example, Width))
    ),
    (   Label == '?'
    ->  Class = '?'
    ;   pyid3:target_value(Kind, Label, Class)
    ->  true
    ;   refuse(wrong_value(Label, Name, Type))
    ).

weightless(case(_, _, Weight)) :-
    Weight =:= 0.

unlabelled(case(_, '?', _)).

checked_column(Unlabelled, Attribute, Written, Domain, Cells) :-
    Attribute = attribute(Name, Type),
    (   type_kind(Type, numeric)
    ->  maplist(tidy_cell(Name, Type), Written, AllCells),
        sort(AllCells, Distinct),
        findall(Number, member(cts(Number), Distinct), Values)
    ;   type_kind(Type, _)
    ->  AllCells = Written,
        sort(AllCells, Distinct),
        ord_del_element(Distinct, ?, Values)
    ;   refuse(bad_type(Name, Type))
    ),
    forall(( type_values(Type, Declared),
             sort(Declared, Allowed),
             ord_subtract(Values, Allowed, [Stray|_])
           ),
           refuse(wrong_value(Stray, Name, Type))),
    column_domain(Attribute, Values, Domain),
    same_length(Unlabelled, Skipped),
    append(Skipped, Cells, AllCells).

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
    ( type_values(Type, Declared) -> List = Declared ; List = Found ),
    compound_name_arguments(Values, values, List),
    Domain =.. [Kind, Values].

%!  check_shape(+Schema, +Height:integer) is det.

check_shape(Schema, Height) :-
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    within_limit(columns, Width),
    Cells is Width * Height,
    within_limit(cells, Cells),
    require(Height > 0, no_examples),
    forall(( schema_classes(Schema, Classes), length(Classes, Count) ),
           within_limit(classes, Count)).

%!  exact_weights(+Given:list(number), -Unit:float, -Weights:list(number)) is det.
%
%   Weights are the nearest positive multiples of Unit; see `target/weights.pl`.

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
