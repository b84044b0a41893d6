:- module(pyid3_load,
          [ load_examples/2,            % +Source, -Data
            load_examples/3,            % +Source, -Data, +Options
            examples/3,                 % :Goal, +Columns, -Data
            examples/4                  % :Goal, +Columns, -Data, +Options
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [free_of_var/2]).
:- use_module(library(option), [option/2]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1, refuse/2, require/2]).
:- use_module('../options', [options_dict/2]).
:- autoload('../related/links', [linked_table/4]).
:- use_module(columns, [goal_rows/6, rows_table/5]).
:- autoload(csv, [read_csv/4]).
:- use_module(schema, [type_kind/2]).
:- use_module(syntax, [read_term_file/2]).

/** <module> A table of examples, from a file or from the solutions of a goal */

:- meta_predicate examples(0, +, -), examples(0, +, -, +).

%!  load_examples(+Source, -Data) is det.
%!  load_examples(+Source, -Data, +Options) is det.
%
%   Data is data(Schema, Examples), read from Source: a clean CSV file, a term
%   file (.pl or .terms) or the name of a bundled table. Options:
%
%     - target(+Name)
%       The column to predict. Default is the last. It is numeric if it has fractions or more
%       than 20 different numbers, or if there is a loss/1 or an exposure/1.
%     - ignore(+Names)
%       Columns to leave out. One that the file of background/1 names is kept for it.
%     - nominal(+Names), numeric(+Names)
%       Columns whose values are categories, or numbers, whatever they look like.
%
%   Those of induce/3 are passed over, so that one list can serve both.

load_examples(Source, Data) :-
    load_examples(Source, Data, []).

load_examples(Source, Data, Options) :-
    options_dict(Options, _),           % to refuse a misspelt one
    source_file_name(Source, File),
    with_large_stacks(( read_columns(File, Options, Columns, Rows),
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

read_columns(File, Options, Columns, Rows) :-
    file_name_extension(_, Extension0, File),
    downcase_atom(Extension0, Extension),
    (   memberchk(Extension, [pl, terms])
    ->  read_term_file(File, Clauses),
        forall(member(Line-Clause, Clauses),
               require(is_table_clause(Clause), at(File:Line, not_a_table_clause(Clause)))),
        findall(attribute(Name, Type), member(_-attribute(Name, Type), Clauses), Columns),
        findall(Line-Values, member(Line-example(Values), Clauses), Rows)
    ;   memberchk(Extension, [arff, xlsx, xls, gz, tab, names, db, sqlite, parquet])
    ->  refuse(at(File, needs_converting))
    ;   read_csv(File, Options, Columns, Rows)
    ).

is_table_clause(attribute(Name, Type)) :-
    atom(Name),
    ( type_kind(Type, _) ; memberchk(Type, [discrete, binary, ignored]) ).
is_table_clause(example(Values)) :-
    is_list(Values).

%!  examples(:Goal, +Columns:list, -Data) is det.
%!  examples(:Goal, +Columns:list, -Data, +Options:list) is det.
%
%   Data is a table with a row for each solution of Goal. Columns has Name = Variable
%   for each column, and the class comes last. A column of numbers is continuous, one of
%   date(Year, Month, Day) holds dates, and any other holds categories. A string is taken
%   as an atom. A value that is `?`, or that a solution leaves unbound, is unknown.
%   Options are those of load_examples/3.
%
%       ?- examples(loan(_, A, I, R), [age = A, income = I, risk = R], Data).
%
%   With the option related(List), each row also gets its related rows, from predicates of
%   your own. List has a heading for each of those, which names its arguments, and links
%   written Child:Column = Parent:Column. A composite key is a list of columns. The main table
%   is named after the first predicate of Goal. ignore/1 and nominal/1 may name Table:Column.
%
%       ?- examples(train(T, D), [id = T, direction = D], Data,
%                   [related([car(train, length, roof), car:train = train:id])]).
%
%   If those have dates, give as_of(Column), as_of(Date) or as_of(none). A row then sees only
%   earlier related rows. times(List) has Table:Column or Table=none where it is not clear
%   which date is a table's own.

examples(Goal, Columns, Data) :-
    examples(Goal, Columns, Data, []).

examples(Goal, Columns, Data, Options) :-
    options_dict(Options, _),           % to refuse a misspelt one
    must_be(list, Columns),
    (   Columns = [_|_],
        maplist(column(Goal), Columns, Names, Template)
    ->  with_large_stacks(goal_table(Goal, Names, Template, Options, Table))
    ;   refuse(type_error(columns, Columns), bad_columns(Columns))
    ),
    Data = Table.

column(Goal, Column, Name, Value) :-
    subsumes_term(_ = _, Column),
    Column = (Name = Value),
    atom(Name),
    forall(( var(Value), free_of_var(Value, Goal) ),
           refuse(instantiation_error, not_in_goal(Name))).

goal_table(Goal, Names, Template, Options, Table) :-
    goal_rows(Goal, Names, Template, Source, Columns, Rows),
    (   option(related(_), Options)
    ->  strip_module(Goal, Module, _),
        linked_table(Module, read(Source, Columns, Rows), Options, Table)
    ;   option(as_of(AsOf), Options),
        AsOf \== none
    ->  refuse(table_option(as_of(AsOf)))
    ;   rows_table(Source, Columns, Rows, Options, Table)
    ).
