:- module(pyid3_table,
          [ encoded_training/2,         % +Encoded, -Training
            column_domain/3             % +Attribute, +Values, -Domain
          ]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [max_list/2, member/2, nth1/3, reverse/2, sum_list/2]).
:- use_module('../data/schema', [type_kind/2, type_values/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../weights', [total_weight/2, weight_share/4, weight_unit/2]).
:- use_module(node, [rows_cases/3, sets_cases/3, tuned_weights/2]).
:- use_module(rows, [all_rows/3, reweighted/3]).
:- set_prolog_flag(optimise, true).

/** <module> The table as the tuned learner holds it

It arrives as encoded(Schema, Columns, Sizes, Weights, Unlabelled, Rows).

  - Each value is a _code_: its position among the declared values, or its rank
    among the distinct ones. Unknown is 0.
  - Rows are sorted by class, and Sizes counts those of each declared class.
    They are codes([codes(Code, ...), ...]), or text(String) with a character
    for each cell. Weights is `none`, or has a weight for each row.
  - Columns has column(Values, Planes). Values are the distinct values if none
    are declared. Plane B is the set of rows whose code has bit B; a column with
    too many values to be counted by sets has `none`.
  - Unlabelled is the weight of the rows left out for want of a class.

It becomes table(Columns, Store, Unit), with column(Domain, Index) for each
attribute. An Index is `none` or index(Unknown, Masks). A _mask_ has one set of
rows for each class, so that counting a class touches only its own rows. Masks
has one for each code: the rows with that value or, for numbers, up to it.
*/

%!  encoded_training(+Encoded, -Training) is det.
%
%   Training is training(Schema, Domains, Size, Cases). Size is the weight of
%   all rows, with or without a class.

encoded_training(encoded(Schema, Encodings, Sizes, Weights, Unlabelled, Rows),
                 training(Schema, Domains, Size, Cases)) :-
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    sum_list(Sizes, Height),
    check_shape(Width, Height, Sizes),
    foldl(stratum, Sizes, Strata, 0, _),
    include(<(0), Sizes, Occupied),
    length(Occupied, ClassCount),
    Most is min(min(4096, Height // 2 + 64) // ClassCount, (1 << 31) // (Height * max(1, Width))),
    maplist(column(Strata, Height, Most), Attributes, Encodings, ColumnList),
    compound_name_arguments(Columns, columns, ColumnList),
    maplist(arg(1), ColumnList, DomainList),
    compound_name_arguments(Domains, domains, DomainList),
    maplist(arg(1), Strata, OffsetList),
    compound_name_arguments(Offsets, offsets, OffsetList),
    store(Rows, Sizes, Width, ColumnList, Weights, Stored),
    unit(Weights, Height, Unit),
    root_cases(Weights, Strata, Stored, table(Columns, store(Offsets, Stored), Unit), Cases),
    tuned_weights(Cases, ClassWeights),
    total_weight(ClassWeights, Labelled),
    Size is Labelled + Unlabelled.

check_shape(Width, Height, Sizes) :-
    within_limit(columns, Width),
    length(Sizes, Classes),
    within_limit(classes, Classes),
    (   Height =:= 0
    ->  refuse(no_examples)
    ;   true
    ).

stratum(Size, Offset-Ones, Offset, Next) :-
    Ones is (1 << Size) - 1,
    Next is Offset + Size.

%!  column_domain(+Attribute, +Values:list, -Domain) is det.
%
%   Domain is nominal(V), numeric(V) or string(V), with the value of code C as
%   argument C of V.

column_domain(attribute(_, Type), Found, Domain) :-
    type_kind(Type, Kind),
    (   type_values(Type, Declared)
    ->  compound_name_arguments(Values, values, Declared)
    ;   compound_name_arguments(Values, values, Found)
    ),
    Domain =.. [Kind, Values].

% Masks for more than Most values would cost more time or memory than they save.
column(Strata, Height, Most, Attribute, column(Found, Planes), column(Domain, Index)) :-
    column_domain(Attribute, Found, Domain),
    Domain =.. [Kind, Values],
    compound_name_arity(Values, _, Count),
    (   Planes \== none,
        Kind \== string,
        Count =< Most
    ->  reverse(Planes, Highest),
        All is (1 << Height) - 1,
        phrase(code_sets(Highest, All, 0, Count), [Unknown|Equal]),
        (   Kind == numeric
        ->  foldl(accumulate, Equal, Sets, 0, _)
        ;   Sets = Equal
        ),
        maplist(mask(Strata), Sets, MaskList),
        compound_name_arguments(Masks, masks, MaskList),
        (   Unknown =:= 0
        ->  Index = index(none, Masks)
        ;   mask(Strata, Unknown, UnknownMask),
            Index = index(UnknownMask, Masks)
        )
    ;   Index = none
    ).

% The sets of rows for each code from Code to Last, among the Rows that agree
% with Code in the bits above those of Planes.
code_sets([], Rows, _, _) -->
    [Rows].
code_sets([Plane|Planes], Rows, Code, Last) -->
    { Ones is Rows /\ Plane,
      Zeros is Rows xor Ones,
      length(Planes, Bit),
      Upper is Code + (1 << Bit)
    },
    code_sets(Planes, Zeros, Code, Last),
    (   { Upper =< Last }
    ->  code_sets(Planes, Ones, Upper, Last)
    ;   []
    ).

accumulate(Set, Union, Union0, Union) :-
    Union is Union0 \/ Set.

mask(Strata, Set, Mask) :-
    slices(Strata, Set, Slices),
    compound_name_arguments(Mask, mask, Slices).

slices([], _, []).
slices([Offset-Ones|Strata], Set, [Slice|Slices]) :-
    Slice is Set >> Offset /\ Ones,
    slices(Strata, Set, Slices).

% Text stays packed if the masks can do most of the work.
store(Rows, Sizes, Width, Columns, Weights, Stored) :-
    (   Rows = text(Text),
        Weights == none,
        \+ ( member(column(Domain, none), Columns), Domain \= string(_) )
    ->  Stored = packed(Text, Width)
    ;   all_rows(Rows-Width, Sizes, List),
        compound_name_arguments(Stored, listed, List)
    ).

unit(Weights, Height, Unit) :-
    (   Weights == none
    ->  Bound = Height
    ;   max_list(Weights, Heaviest),
        within_limit(weight, Heaviest),     % before the sum, which could overflow
        sum_list(Weights, Total),
        within_limit(weight, Total),
        Bound is Heaviest * Height
    ),
    weight_unit(Bound, Unit).

root_cases(none, Strata, _, Table, Cases) :-
    !,
    findall(class(Class, Size, Ones, []),
            ( nth1(Class, Strata, _-Ones),
              Ones > 0,
              Size is popcount(Ones)
            ),
            Sets),
    sets_cases(Table, Sets, Cases).
root_cases(Weights, _, Listed, Table, Cases) :-
    compound_name_arguments(Listed, _, Rows0),
    arg(3, Table, Unit),
    maplist(weighted_row(Unit), Rows0, Weights, Rows),
    rows_cases(Table, Rows, Cases).

weighted_row(Unit, Row0, Given, Row) :-
    weight_share(Given, 1, Unit, Rounded),
    Weight is max(Rounded, Unit),
    reweighted(Row0, Weight, Row).
