:- module(pyid3_linked,
          [ linked_table/4              % +Module, +Table, +Options, -Data
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, is_set/1, last/2, member/2, subset/2,
                               sum_list/2]).
:- use_module(library(option), [merge_options/3, option/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(columns, [option_names/3, rows_table/5, typed_columns/5]).
:- use_module(links, [linked_rows/5, row_keys/3]).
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
