:- module(pyid3_load,
          [ load_examples/2,            % +Source, -Data
            load_examples/3             % +Source, -Data, +Options
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/schema', [type_kind/2]).
:- use_module('../data/syntax', [read_term_file/2]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1]).
:- use_module('../options', [options_dict/2]).
:- use_module(columns, [rows_table/5]).
:- autoload(csv, [read_csv/3]).

/** <module> Loading a table of examples */

%!  load_examples(+Source, -Data) is det.
%!  load_examples(+Source, -Data, +Options) is det.
%
%   Data is data(Schema, Examples), read from Source: a clean CSV file, a term
%   file (.pl or .terms) or the name of a bundled table. Options:
%
%     - target(+Name)
%       The column that holds the class. Default is the last.
%     - ignore(+Names)
%       Columns to leave out. One that the file of background/1 names is kept for it.
%     - nominal(+Names)
%       Columns whose values are categories, even if they look like numbers.
%
%   Those of induce/3 are passed over, so that one list can serve both.

load_examples(Source, Data) :-
    load_examples(Source, Data, []).

load_examples(Source, Data, Options) :-
    options_dict(Options, _),           % to refuse a misspelt one
    source_file_name(Source, File),
    with_large_stacks(( read_columns(File, Columns, Rows),
                        rows_table(File, Columns, Rows, Options, Table)
                      )),
    Data = Table.

source_file_name(Source, File) :-
    (   exists_file(Source)
    ->  File = Source
    ;   atom_string(Name, Source),
        bundled_table(Name, File)
    ->  true
    ;   findall(Name, bundled_table(Name, _), Names),
        refuse(no_table(Source, Names))
    ).

bundled_table(Name, File) :-
    module_property(pyid3_load, file(Here)),
    absolute_file_name('../tables', Folder, [relative_to(Here), file_type(directory)]),
    directory_files(Folder, Entries),
    msort(Entries, Sorted),
    member(Entry, Sorted),
    file_name_extension(Name, terms, Entry),
    atomic_list_concat([Folder, /, Entry], File).

read_columns(File, Columns, Rows) :-
    file_name_extension(_, Extension0, File),
    downcase_atom(Extension0, Extension),
    (   memberchk(Extension, [pl, terms])
    ->  read_term_file(File, Clauses),
        maplist(check_clause(File), Clauses),
        findall(attribute(Name, Type), member(_-attribute(Name, Type), Clauses), Columns),
        findall(Line-Values, member(Line-example(Values), Clauses), Rows)
    ;   memberchk(Extension, [arff, xlsx, xls, gz, tsv, tab, names, db, sqlite, parquet])
    ->  refuse(at(File, needs_converting))
    ;   read_csv(File, Columns, Rows)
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
