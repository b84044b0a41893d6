:- module(pyid3_load,
          [ load_examples/2,            % +Source, -Data
            load_examples/3,            % +Source, -Data, +Options
            bundled_table/2             % ?Name, ?File
          ]).
:- use_module(library(apply), [exclude/3, foldl/6, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../limits', [with_large_stacks/1, within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../options', [options_dict/2]).
:- autoload(csv, [read_csv/4]).
:- use_module(numbers, [tidy_number/2]).
:- use_module(schema, [type_kind/2, type_values/2]).
:- use_module(syntax, [read_term_file/2]).

/** <module> Loading a table of examples */

%!  load_examples(+Source, -Data) is det.
%!  load_examples(+Source, -Data, +Options) is det.
%
%   Data is data(Schema, Examples), read from Source: a clean CSV file, a term
%   file (`.pl` or `.terms`) or the name of a bundled table. Options:
%
%     - target(+Name)
%       The column that holds the class. Default is the last.
%     - ignore(+Names)
%       Columns to leave out.
%     - nominal(+Names)
%       Columns whose values are categories, even if they look like numbers.
%
%   Those of induce/3 are passed over, so that one list can serve both.

load_examples(Source, Data) :-
    load_examples(Source, Data, []).

load_examples(Source, Data, Options) :-
    options_dict(Options, _),           % to refuse a misspelt one
    source_file_name(Source, File),
    with_large_stacks(load_file(File, Options, Data)).

source_file_name(Source, File) :-
    (   exists_file(Source)
    ->  File = Source
    ;   atom_string(Name, Source),
        bundled_table(Name, File)
    ->  true
    ;   findall(Name, bundled_table(Name, _), Names),
        refuse(no_table(Source, Names))
    ).

%!  bundled_table(?Name, ?File) is nondet.

bundled_table(Name, File) :-
    module_property(pyid3_load, file(Here)),
    absolute_file_name('../tables', Folder, [relative_to(Here), file_type(directory)]),
    directory_files(Folder, Entries),
    msort(Entries, Sorted),
    member(Entry, Sorted),
    file_name_extension(Name, terms, Entry),
    atomic_list_concat([Folder, /, Entry], File).

load_file(File, Options, data(schema(Attributes, Target), Examples)) :-
    option_names(ignore, Options, Ignored),
    option_names(nominal, Options, Nominal0),
    option(target(TargetName), Options, column(last)),
    Nominal = [TargetName|Nominal0],
    read_columns(File, Nominal, Columns0, Rows),
    findall(Name, member(attribute(Name, _), Columns0), Names),
    check_names(File, Names, Ignored, Nominal),
    target_position(TargetName, Names, Position),
    check_size(File, Names, Rows),
    columns_of(Rows, Names, Cells0),
    foldl(settled_column(File, Position, Nominal), Columns0, Cells0, Settled, 1, _),
    nth1(Position, Settled, Target-Classes, Others),
    exclude(left_out(Ignored), Others, Kept),
    pairs_keys_values(Kept, Attributes, Cells),
    examples(Classes, Cells, Examples).

option_names(Key, Options, Names) :-
    Option =.. [Key, Given],
    (   option(Option, Options)
    ->  (   is_list(Given)
        ->  Names = Given
        ;   Names = [Given]
        )
    ;   Names = []
    ).

read_columns(File, Nominal, Columns, Rows) :-
    file_name_extension(_, Extension0, File),
    downcase_atom(Extension0, Extension),
    (   memberchk(Extension, [pl, terms])
    ->  read_term_file(File, Clauses),
        maplist(check_clause(File), Clauses),
        findall(attribute(Name, Type), member(_-attribute(Name, Type), Clauses), Columns),
        findall(Line-Values, member(Line-example(Values), Clauses), Rows)
    ;   memberchk(Extension, [arff, xlsx, xls, gz, tsv, tab, names, db, sqlite, parquet])
    ->  refuse(at(File, needs_converting))
    ;   read_csv(File, Nominal, Columns, Rows)
    ).

check_clause(File, Line-Clause) :-
    (   Clause = attribute(Name, Type),
        atom(Name),
        (   type_kind(Type, _)
        ;   memberchk(Type, [discrete, binary, ignored])
        )
    ->  true
    ;   Clause = example(Values),
        is_list(Values)
    ->  true
    ;   refuse(at(File:Line, not_a_table_clause(Clause)))
    ).

check_names(File, Names, Ignored, Nominal) :-
    msort(Names, Sorted),
    (   append(_, [Twice, Twice|_], Sorted)
    ->  refuse(at(File, repeated_column(Twice)))
    ;   ( member(Name, Ignored) ; member(Name, Nominal) ),
        Name \== column(last),
        \+ memberchk(Name, Names)
    ->  refuse(at(File, no_column(Name, Names)))
    ;   true
    ).

target_position(Name, Names, Position) :-
    (   Name == column(last)
    ->  length(Names, Position)
    ;   once(nth1(Position, Names, Name))
    ).

check_size(File, Names, Rows) :-
    length(Names, Width),
    length(Rows, Height),
    within_limit(columns, Width),
    Cells is Width * Height,
    within_limit(cells, Cells),
    (   Rows == []
    ->  refuse(at(File, no_examples))
    ;   member(Line-Values, Rows),
        length(Values, Found),
        Found =\= Width
    ->  refuse(at(File:Line, ragged(Found, Width)))
    ;   true
    ).

% Each column is a list of Line-Value.
columns_of([], Names, Columns) :-
    maplist(no_cells, Names, Columns).
columns_of([Line-Values|Rows], Names, Columns) :-
    maplist(cell(Line), Values, Columns, Rest),
    columns_of(Rows, Names, Rest).

no_cells(_, []).

cell(Line, Value, [Line-Value|Rest], Rest).

settled_column(File, Target, Nominal, attribute(Name, Declared0), Cells0,
               attribute(Name, Type)-Values, Position, Next) :-
    Next is Position + 1,
    (   ( Position =:= Target ; memberchk(Name, Nominal) ),
        \+ type_kind(Declared0, nominal)
    ->  Declared = discrete,
        maplist(as_category, Cells0, Cells)
    ;   Declared = Declared0,
        Cells = Cells0
    ),
    findall(Value, (member(_-Value, Cells), Value \== '?'), Known),
    settled_type(Declared, Known, Type),
    (   Type = binary([_, _, _|_])
    ->  refuse(at(File, not_binary(Name)))
    ;   maplist(checked_cell(File, Name, Declared), Cells, Values)
    ).

as_category(Line-Value, Line-Category) :-
    (   Value = cts(Number),
        number(Number)
    ->  tidy_number(Number, Tidy),
        (   integer(Tidy)
        ->  Category = Tidy
        ;   format(atom(Category), '~w', [Tidy])
        )
    ;   Category = Value
    ).

settled_type(Declared, Known, Type) :-
    (   memberchk(Declared, [discrete, binary])
    ->  sort(Known, Values),
        Type =.. [Declared, Values]
    ;   Declared == undeclared
    ->  sort(Known, Values),
        (   identifier(Known, Values)
        ->  Type = string
        ;   Type = discrete(Values)
        )
    ;   Type = Declared
    ).

identifier(Known, Distinct) :-
    length(Known, Count),
    length(Distinct, Different),
    Count >= 20,
    Different * 10 > Count * 9.

checked_cell(File, Name, Type, Line-Written, Value) :-
    (   ( Written == '?' ; Type == ignored )
    ->  Value = Written
    ;   typed(Type, Written, Typed)
    ->  Value = Typed
    ;   refuse(at(File:Line, wrong_value(Written, Name, Type)))
    ).

typed(Type, Written, cts(Tidy)) :-
    type_kind(Type, numeric),
    !,
    ( Written = cts(Number) -> true ; Number = Written ),
    number(Number),
    tidy_number(Number, Tidy).
typed(Type, Value, Value) :-
    ( atom(Value) ; integer(Value) ),
    forall(type_values(Type, Declared), memberchk(Value, Declared)).

left_out(Ignored, attribute(Name, Type)-_) :-
    (   Type == ignored
    ->  true
    ;   memberchk(Name, Ignored)
    ).

examples([], _, []).
examples([Class|Classes], Columns, [example(Values, Class)|Examples]) :-
    maplist(first_and_rest, Columns, Values, Rests),
    examples(Classes, Rests, Examples).

first_and_rest([First|Rest], First, Rest).
