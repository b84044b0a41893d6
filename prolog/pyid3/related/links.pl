:- module(pyid3_linked,
          [ linked_table/4              % +Module, +Table, +Options, -Data
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [ append/2, append/3, flatten/2, is_set/1, last/2, member/2, nth1/3,
                                same_length/2, subset/2, sum_list/2 ]).
:- use_module(library(option), [merge_options/3, option/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../data/columns', [goal_rows/6, option_names/3, rows_table/5, typed_columns/5]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(paths, [is_named_like_key/1, multiplies/2, related_steps/5]).

/** <module> Giving each solution of a goal its related rows

The _database_ is a dict of the `tables` and `links` of `links.pl`, the `options`, and the
`target` as Table:Column. A _column_ is Attribute-Values, with a value for each row.
*/

%!  linked_table(+Module, +Table, +Options:list, -Data) is det.
%
%   Data is as examples/4 describes. Table has the main rows, and Module the predicates.

linked_table(Module, Table, Options, data(schema(Attributes, Class), Examples)) :-
    Table = read(Source, Columns, Rows),
    Source = solutions(Main/_),
    option(related(List), Options),
    linked_rows(Module, Main-Table, List, Tables, All),
    ( option(target(Target), Options) -> true ; last(Columns, attribute(Target, _)) ),
    Whole = _{tables: Tables, links: All, options: Options, target: Main:Target},
    findall(Name, ( is_untested(Whole, Main, Name), Name \== Target ), Ignored),
    findall(Name, option_column(Whole, nominal, Main, Name), Nominal),
    merge_options([ignore(Ignored), nominal(Nominal)], Options, Own),
    rows_table(Source, Columns, Rows, Own, data(schema(Plain, Class), Examples0)),
    exclude(has_end(Main:Target), All, Links),      % such a link would give the class away
    findall(table(Name, Names), ( member(Name-Each, Tables), column_names(Each, Names) ), Headings),
    related_steps(Headings, Links, Main, _, Steps),
    (   Steps == []
    ->  refuse(no_link(Main))
    ;   true
    ),
    findall(1, member(_, Rows), Once),
    length(Rows, Count),
    phrase(followed(Steps, Whole, Once-Count, 0, _), Related),
    pairs_keys_values(Related, Nested, Values),
    append(Plain, Nested, Attributes),
    foldl(extended, Examples0, Examples, Values, _).

extended(example(Own, Class), example(Values, Class), Columns, Rests) :-
    next_row(_, Related, Columns, Rests),
    append(Own, Related, Values).

next_row(_, Row, Columns, Rests) :-
    maplist(first_and_rest, Columns, Row, Rests).

first_and_rest([First|Rest], First, Rest).

column_names(read(_, Columns, _), Names) :-
    findall(Name, member(attribute(Name, _), Columns), Names).

has_end(Table:Column, link(Child, Own, Parent, Theirs)) :-
    member(Table-Columns, [Child-Own, Parent-Theirs]),
    member(Column, Columns).

option_column(Database, Key, Table, Column) :-
    _{options: Options, target: Main:_} :< Database,
    option_names(Key, Options, Names),
    member(Name, Names),
    ( Name = _:_ -> Name = Table:Column ; Table-Column = Main-Name ).

is_untested(Database, Table, Column) :-
    (   option_column(Database, ignore, Table, Column)
    ;   get_dict(links, Database, Links),
        member(Link, Links),
        has_end(Table:Column, Link)
    ;   is_likely_key(Database, Table, Column)
    ;   holds_classes(Database, Table, Column)
    ).

% A view or a copy of the main table repeats its class column, which would give the class away.
holds_classes(Database, Name, Column) :-
    get_dict(target, Database, Main:Column),
    (   Name == Main
    ->  true
    ;   \+ option_column(Database, nominal, Name, Column),
        maplist(column_values(Database, Column), [Name, Main], [Own, Classes]),
        subset(Own, [[?]|Classes])
    ).

column_values(Database, Column, Name, Values) :-
    named_table(Database, Name, Table),
    column_names(Table, Columns),
    memberchk(Column, Columns),
    row_keys(Table, [Column], Keys),
    sort(Keys, Values).

is_likely_key(Database, Name, Column) :-
    named_table(Database, Name, Table),
    column_names(Table, Columns),
    member(Column, Columns),
    is_named_like_key(Column),
    \+ option_column(Database, nominal, Name, Column),
    row_keys(Table, [Column], Keys),
    \+ memberchk([?], Keys),
    is_set(Keys).

named_table(Database, Name, Table) :-
    get_dict(tables, Database, Tables),
    memberchk(Name-Table, Tables).

% Times says how often the join so far reaches each row of the table that Steps start from.
% Largest is the size of its largest table, and Total counts all the rows that have been joined.
followed([], _, _, Total, Total) -->
    [].
followed([step(Name, Join, Onward)|Steps], Database, Times-Largest, Total0, Total) -->
    { Join =.. [_, table(From, _), table(To, _), Keys],
      pairs_keys_values(Keys, OwnColumns, TheirColumns),
      maplist(named_table(Database), [From, To], Tables),
      maplist(row_keys, Tables, [OwnColumns, TheirColumns], [Own, Theirs]),
      matches(Theirs, Own, Times, Lists),
      maplist(sum_list, Lists, Reached),
      sum_list(Reached, Joined),
      length(Theirs, Count),
      Most is max(Largest, Count)
    },
    (   { multiplies(Joined, Most) }
    ->  { Total2 = Total0 }
    ;   { Total1 is Total0 + Joined,
          within_limit(related_rows, Total1),
          own_columns(Database, To, Plain),
          phrase(followed(Onward, Database, Reached-Most, Total1, Total2), Deeper),
          append(Plain, Deeper, Columns),
          pairs_keys_values(Columns, Fields, Values),
          foldl(next_row, Theirs, Rows, Values, _),
          matches(Own, Theirs, Rows, Groups)
        },
        [attribute(Name, rows(Join, Fields))-Groups]
    ),
    followed(Steps, Database, Times-Largest, Total2, Total).

% For each of the Wanted keys, Lists has the Items that have that key.
matches(Wanted, Keys, Items, Lists) :-
    pairs_keys_values(Pairs, Keys, Items),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    ord_list_to_assoc(Groups, ByKey),
    maplist(items_with(ByKey), Wanted, Lists).

items_with(ByKey, Key, Items) :-
    (   \+ memberchk(?, Key),
        get_assoc(Key, ByKey, Found)
    ->  Items = Found
    ;   Items = []
    ).

% A row keeps its own key, as a string, so that an explanation can name it.
own_columns(Database, Name, Columns) :-
    named_table(Database, Name, Table),
    Table = read(Source, Declared, Rows),
    findall(Column, option_column(Database, nominal, Name, Column), Nominal),
    typed_columns(Source, Declared, Rows, Nominal, Typed),
    findall(Column, is_untested(Database, Name, Column), Untested),
    column_names(Table, Names),
    forall(( member(Column, Untested), \+ memberchk(Column, Names) ),
           refuse(at(Source, no_column(Column, Names)))),
    exclude(is_left_out(Untested), Typed, Tested),
    findall(attribute(Column, string)-Values,
            ( identity(Database, Name, Column),
              row_keys(Table, [Column], Keys),
              append(Keys, Values)
            ),
            Identity),
    append(Identity, Tested, Columns).

is_left_out(Untested, attribute(Name, Type)-_) :-
    ( Type == string ; memberchk(Name, Untested) ),
    !.

identity(Database, Name, Column) :-
    _{links: Links, target: Target} :< Database,
    (   memberchk(link(_, _, Name, Columns), Links)
    ->  member(Column, Columns)
    ;   once(is_likely_key(Database, Name, Column))
    ),
    Target \== Name:Column.

/* The tables and the links that the option related/1 lists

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
