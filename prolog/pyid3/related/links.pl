:- module(pyid3_links,
          [ linked_table/4              % +Module, +Table, +Options, -Data
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [ append/2, append/3, flatten/2, last/2, member/2, nth1/3,
                                same_length/2, subset/2, subtract/3, sum_list/2 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [merge_options/3, option/2]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../data/columns', [ goal_rows/6, must_have_columns/3, next_row/4, option_names/3,
                                   rows_table/5, typed_columns/5 ]).
:- use_module('../data/numbers', [exact_number/2, text_number/3]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(paths, [links_on/4, multiplies/5, related_steps/6, table_keys/7]).
:- use_module(times, [dated_steps/3]).

/** <module> Giving each solution of a goal its related rows

A _table_ is read(Source, Columns, Rows), as goal_rows/6 gives it. The _database_ is a dict of
the `tables` as Name-Table, the `links` as in `paths.pl`, the `options`, the `target` and the
`times` as Table:Column, and the number of `examples`. A _column_ is Attribute-Values, with a
value for each row.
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
    Database = _{tables: Tables, links: All, options: Options, target: Main:Target},
    as_of(Table, Options, AsOf, read(_, Columns1, Rows1)),
    steps(Database, AsOf, Steps),
    findall(To:Time, ( sub_term(step(_, Join, _), Steps),
                       Join =.. [_, _, table(To, _), _, [_, time(Time)]],
                       holds_dates(Database, To, Time)
                     ; AsOf = column(Time), To = Main
                     ),
            Times),
    length(Rows, Count),
    put_dict(_{times: Times, examples: Count}, Database, Whole),
    findall(Name, ( is_untested(Whole, Main, Name), Name \== Target ), Ignored),
    findall(Name, option_column(Whole, nominal, Main, Name), Nominal),
    merge_options([target(Target), ignore(Ignored), nominal(Nominal)], Options, Own),
    rows_table(Source, Columns1, Rows1, Own, data(schema(Plain, Class), Examples0)),
    forall(( compound(AsOf), arg(1, AsOf, Name) ), must_be_times(Source, Name, Plain, Examples0)),
    forall(bare_date(Whole, AsOf, Plain-Examples0, Column, Date), refuse(bare_date(Column, Date))),
    findall(1, member(_, Rows), Once),
    phrase(followed(Steps, Whole, Once-Count, 0, _), Related),
    pairs_keys_values(Related, Nested, Values),
    append(Plain, Nested, Attributes),
    foldl(extended, Examples0, Examples, Values, _).

% AsOf is as dated_steps/3 takes it. One date for all the rows becomes a further column.
as_of(Table0, Options, AsOf, Table) :-
    Table0 = read(Source, Columns, Rows0),
    column_names(Table0, Names),
    (   \+ option(as_of(_), Options)
    ->  AsOf = unsaid, Table = Table0
    ;   option(as_of(Name), Options),
        ( Name == none -> AsOf = none ; memberchk(Name, Names), AsOf = column(Name) )
    ->  Table = Table0
    ;   option(as_of(Date), Options),
        is_date(Date)
    ->  AsOf = fixed('as-of time'),
        ( Date = date(_, _, _) -> Type = date ; Type = undeclared ),
        findall(Nth-[Date|Cells], member(Nth-Cells, Rows0), Rows),
        Table = read(Source, [attribute('as-of time', Type)|Columns], Rows)
    ;   option(as_of(Name), Options),
        refuse(at(Source, no_column(Name, Names)))
    ).

must_be_times(Source, Name, Attributes, Examples) :-
    (   nth1(N, Attributes, attribute(Name, Type)),
        ( Type == date ; Type == datetime )
    ->  forall(( nth1(Nth, Examples, example(Values, _)), nth1(N, Values, ?) ),
               refuse(at(Source:Nth, no_as_of_time)))
    ;   Source = solutions(Main/_),
        refuse(not_a_time(Main:Name))
    ).

% Among moments a bare Date is read as midnight, so its row would be seen too early on that day.
bare_date(Database, AsOf, Attributes-Examples, Table:Column, Date) :-
    compound(AsOf),
    arg(1, AsOf, Name),
    nth1(N, Attributes, attribute(Name, datetime)),
    findall(Day, ( member(example(Values, _), Examples),
                   nth1(N, Values, cts(Seconds)),
                   Day is floor(Seconds / 86400),
                   Seconds > Day * 86400
                 ),
            Found),
    sort(Found, Days),
    get_dict(times, Database, Times),
    member(Table:Column, Times),
    column_values(Database, Column, Table, Cells),
    once(( member([Moment], Cells), is_date(Moment), \+ bare_day(Moment, _) )),
    member([Date], Cells),
    bare_day(Date, Day),
    ord_memberchk(Day, Days).

bare_day(Cell, Day) :-
    atom(Cell),
    \+ sub_atom(Cell, _, _, _, :),
    text_number(datetime, Cell, Seconds),
    Day is floor(Seconds / 86400).

steps(Database, AsOf, Steps) :-
    _{tables: Tables, links: All, options: Options, target: Main:Target} :< Database,
    links_on(All, Main, Target, OnClass),
    subtract(All, OnClass, Links),
    findall(table(Name, Names), ( member(Name-Each, Tables), column_names(Each, Names) ), Headings),
    ( compound(AsOf) -> Timed = true ; Timed = false ),
    related_steps(Headings, Links, Main, Timed, _, Undated),
    findall(Name:Column, ( member(Name-_, Tables), holds_dates(Database, Name, Column) ), Dates),
    option_names(times, Options, Times),
    forall(member(Time, Times), must_be_time(Tables, Time)),
    dated_steps([as_of(AsOf), times(Times), dates(Dates), links(All), main(Main)], Undated, Steps),
    ( Steps == [] -> refuse(no_link(Main)) ; true ).

must_be_time(Tables, Time) :-
    (   ( Time = Name:Column, Wanted = [Column] ; Time = (Name = none), Wanted = [] )
    ->  must_have(Tables, Name-Wanted)
    ;   refuse(bad_time(Time))
    ).

holds_dates(Database, Name, Column) :-
    column_values(Database, Column, Name, Values),
    \+ option_column(Database, nominal, Name, Column),
    findall(Value, ( member([Value], Values), Value \== '?' ), Known),
    partition(is_date, Known, Dates, Others),
    maplist(length, [Dates, Others], [Many, Few]),
    Many > Few.

is_date(Value) :-
    ( Value = date(_, _, _) -> true ; atom(Value), text_number(datetime, Value, _) ).

extended(example(Own, Class), example(Values, Class), Columns, Rests) :-
    next_row(_, Related, Columns, Rests),
    append(Own, Related, Values).

column_names(read(_, Columns, _), Names) :-
    findall(Name, member(attribute(Name, _), Columns), Names).

option_column(Database, Key, Table, Column) :-
    _{options: Options, target: Main:_} :< Database,
    option_names(Key, Options, Names),
    member(Name, Names),
    ( Name = _:_ -> Name = Table:Column ; Table = Main, Column = Name ).

is_untested(Database, Table, Column) :-
    (   option_column(Database, ignore, Table, Column)
    ;   keys(Database, Table, _, Keys),
        member(Column, Keys)
    ;   holds_classes(Database, Table, Column)
    ),
    get_dict(times, Database, Times),
    \+ memberchk(Table:Column, Times).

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
    member(Column, Columns),
    row_keys(Table, [Column], Keys),
    sort(Keys, Values).

keys(Database, Name, Own, Keys) :-
    get_dict(links, Database, Links),
    findall(Column, is_unique(Database, Name, Column), Unique),
    table_keys(Links, Name, [], Unique, Own, Sure, Likely),
    append(Sure, Likely, Keys).

is_unique(Database, Name, Column) :-
    column_values(Database, Column, Name, Values),
    \+ option_column(Database, nominal, Name, Column),
    \+ memberchk([?], Values),
    named_table(Database, Name, read(_, _, Rows)),
    same_length(Values, Rows).

named_table(Database, Name, Table) :-
    get_dict(tables, Database, Tables),
    memberchk(Name-Table, Tables).

% Times says how often the join so far reaches each row of the table that Steps start from.
% Largest is the size of its largest table, and Total counts the rows that are held so far.
followed([], _, _, Total, Total) -->
    [].
followed([step(Name, Join, Onward)|Steps], Database, Times-Largest, Total0, Total) -->
    { Join =.. [_, table(From, _), table(To, _), Keys|_],
      pairs_keys_values(Keys, OwnColumns, TheirColumns),
      maplist(named_table(Database), [From, To], Tables),
      maplist(row_keys, Tables, [OwnColumns, TheirColumns], [Own, Theirs]),
      matches(Theirs, Own, Times, Lists),
      maplist(sum_list, Lists, Reached),
      sum_list(Reached, Joined),
      length(Theirs, Count),
      Most is max(Largest, Count),
      get_dict(examples, Database, Examples)
    },
    (   { multiplies(Join, Joined, Most, Examples, true) }
    ->  { Total2 = Total0 }
    ;   { aggregate_all(count, ( member(Each, Reached), Each > 0 ), Held),
          Total1 is Total0 + Held,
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
    must_have_columns(Source, Declared, Untested),
    exclude(is_left_out(Untested), Typed, Tested),
    keys(Database, Name, Own, _),
    findall(attribute(Column, string)-Values,
            ( member(Column, Own),
              \+ get_dict(target, Database, Name:Column),
              \+ memberchk(attribute(Column, _)-_, Tested),
              row_keys(Table, [Column], Keys),
              append(Keys, Values)
            ),
            Identity),
    append(Identity, Tested, Columns).

is_left_out(Untested, attribute(Name, Type)-_) :-
    ( Type == string ; memberchk(Name, Untested) ),
    !.

% The tables and the links that the option related/1 lists. A link that is misspelt, or does not
% lead to one parent, is refused.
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
    ->  must_have_columns(Source, Columns, Wanted)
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

% Keys has the plain values of these Columns in each row.
row_keys(read(_, All, Rows), Columns, Keys) :-
    findall(N, ( member(Column, Columns), nth1(N, All, attribute(Column, _)) ), Ns),
    findall(Key, ( member(_-Cells, Rows), maplist(key_value(Cells), Ns, Key) ), Keys).

key_value(Cells, N, Value) :-
    nth1(N, Cells, Cell),
    ( Cell = cts(Number) -> exact_number(Number, Value) ; Value = Cell ).
