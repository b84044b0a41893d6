:- module(pyid3_links,
          [ linked_rows/5,              % +Module, +Main, +List, -Tables, -Links
            row_keys/3                  % +Table, +Columns, -Keys
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, flatten/2, member/2, nth1/3, same_length/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(solutions, [goal_rows/6]).

/** <module> The tables and the links that the option related/1 lists

A table is read(Source, Columns, Rows), as goal_rows/6 gives it.
*/

%!  linked_rows(+Module, +Main:pair, +List:list, -Tables:list(pair), -Links:list) is det.
%
%   Tables has Name-Table, for Main and for each heading in List. Links are as in `paths.pl`.
%
%   @error pyid3(_) if a link is misspelt, or does not lead to one parent.

linked_rows(Module, Main, List, [Main|Tables], Links) :-
    must_be(list, List),
    partition(subsumes_term(_ = _), List, Written, Headings),
    maplist(heading_table(Module), Headings, Tables),
    maplist(link([Main|Tables]), Written, Links),
    maplist(check_link([Main|Tables]), Written, Links).

heading_table(Module, Heading, Name-read(Source, Columns, Rows)) :-
    (   compound(Heading),
        compound_name_arguments(Heading, Name, Names),
        maplist(atom, Names)
    ->  same_length(Names, Template),
        Goal =.. [Name|Template],
        goal_rows(Module:Goal, Names, Template, Source, Columns, Rows)
    ;   refuse(bad_related(Heading))
    ).

link(Tables, Written, link(Child, Own, Parent, Theirs)) :-
    (   Written = (Child:Given = Parent:Key),
        maplist(flatten, [[Given], [Key]], [Own, Theirs]),
        same_length(Own, Theirs),
        Own \== []
    ->  maplist(must_have(Tables), [Child-Own, Parent-Theirs])
    ;   refuse(bad_related(Written))
    ).

must_have(Tables, Name-Wanted) :-
    (   memberchk(Name-read(Source, Columns, _), Tables)
    ->  findall(Column, member(attribute(Column, _), Columns), Names),
        forall(( member(Column, Wanted), \+ memberchk(Column, Names) ),
               refuse(at(Source, no_column(Column, Names))))
    ;   findall(Each, member(Each-_, Tables), Names),
        refuse(no_heading(Name, Names))
    ).

check_link(Tables, Written, link(Child, Own, Parent, Theirs)) :-
    known_keys(Tables, Child, Own, Named),
    known_keys(Tables, Parent, Theirs, Keys),
    (   append(_, [Twice, Twice|_], Keys)
    ->  refuse(repeated_key(Written, Twice))
    ;   true
    ),
    sort(Named, Distinct),
    ord_subtract(Distinct, Keys, Lost),
    (   Lost == []
    ->  true
    ;   Lost == Distinct
    ->  refuse(unmatched_link(Written))
    ;   print_message(warning, error(pyid3(orphans(Written, Lost)), _))
    ).

known_keys(Tables, Name, Columns, Sorted) :-
    memberchk(Name-Table, Tables),
    row_keys(Table, Columns, Keys),
    findall(Key, ( member(Key, Keys), \+ memberchk(?, Key) ), Known),
    msort(Known, Sorted).

%!  row_keys(+Table, +Columns:list, -Keys:list(list)) is det.
%
%   Keys has the plain values of these Columns in each row.

row_keys(read(_, All, Rows), Columns, Keys) :-
    findall(N, ( member(Column, Columns), nth1(N, All, attribute(Column, _)) ), Ns),
    findall(Key, ( member(_-Cells, Rows), maplist(key_value(Cells), Ns, Key) ), Keys).

key_value(Cells, N, Value) :-
    nth1(N, Cells, Cell),
    (   Cell = cts(Number)
    ->  ( integer(Number) -> Value = Number ; tidy_number(Number, Value) )
    ;   Value = Cell
    ).
