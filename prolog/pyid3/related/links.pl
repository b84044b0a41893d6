:- module(pyid3_links,
          [ linked_table/4              % +Module, +Table, +Options, -Data
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [ append/3, flatten/2, is_set/1, last/2, member/2, nextto/3, nth1/3,
                                same_length/2, subset/2, subtract/3, sum_list/2 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [merge_options/3, option/2, option/3]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2, pairs_keys_values/3]).
:- use_module('../data/columns', [ goal_rows/6, must_have_columns/3, option_names/3, rows_table/5,
                                   typed_columns/5 ]).
:- use_module('../data/numbers', [exact_number/2, text_number/3]).
:- use_module('../data/vectors', [heads_and_tails/3, transposed/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, require/2, warn/1]).
:- use_module(joins, [is_bare_date/1]).
:- use_module(paths, [dated_steps/3, links_on/4, multiplies/5, related_steps/6, table_keys/7]).

/** <module> Giving each solution of a goal its related rows

A _table_ is read(Source, Columns, Rows), as goal_rows/6 gives it, and a _place_ is Table:Column.
The _database_ is a dict of the `tables` as Name-Table, the `links` as in `paths.pl`, the number of
`examples`, the place of the `target`, and the places that are `nominal`, `ignored` or `times`.
*/

%!  linked_table(+Module, +Table, +Options:list, -Data) is det.
%
%   Data is as examples/4 describes. Table has the main rows, and Module the predicates.

linked_table(Module, Table, Options, data(schema(Attributes, Class), Examples)) :-
    database(Module, Table, Options, Undated),
    as_of(Table, Options, AsOf, read(Source, Columns, Rows)),
    steps(Undated, AsOf, Options, Steps, Times),
    Database = Undated.put(times, Times),
    Main:Target = Database.target,
    findall(Name, ( is_untested(Database, Main:Name), Name \== Target ), Ignored),
    findall(Name, member(Main:Name, Database.nominal), Nominal),
    merge_options([target(Target), ignore(Ignored), nominal(Nominal)], Options, Own),
    rows_table(Source, Columns, Rows, Own, Data),
    forall(AsOf =.. [_, Name], must_be_in_order(Database, Source, Name, Data)),
    Data = data(schema(Plain, Class), Examples0),
    findall(1, member(_, Rows), Once),
    phrase(followed(Steps, Database, Once-Database.examples, 0, _), Related),
    pairs_keys_values(Related, Nested, Values),
    append(Plain, Nested, Attributes),
    foldl(extended, Examples0, Examples, Values, _).

extended(example(Own, Class), example(Values, Class), Columns, Rests) :-
    heads_and_tails(Columns, Related, Rests),
    append(Own, Related, Values).

/* The tables and the links that the option related/1 lists */

database(Module, Table, Options, Database) :-
    Table = read(solutions(Main/_), Columns, Rows),
    option(related(List), Options),
    must_be(list, List),
    partition(subsumes_term(_ = _), List, Written, Headings),
    maplist(heading_table(Module), Headings, Others),
    Tables = [Main-Table|Others],
    maplist(link(Tables), Written, Links),
    maplist(must_lead_to_one_parent(Tables), Written, Links),
    last(Columns, attribute(Last, _)),
    option(target(Target), Options, Last),
    maplist(option_places(Main, Options), [nominal, ignore], [Nominal, Ignored]),
    length(Rows, Count),
    Database = _{ tables: Tables, links: Links, examples: Count, target: Main:Target,
                  nominal: Nominal, ignored: Ignored }.

option_places(Main, Options, Key, Places) :-
    option_names(Key, Options, Names),
    findall(Place, ( member(Name, Names), ( Name = _:_ -> Place = Name ; Place = Main:Name ) ),
            Places).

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
    ->  maplist(must_have(Tables), [Child, Parent], [Own, Theirs])
    ;   refuse(bad_related(Written))
    ).

must_have(Tables, Name, Wanted) :-
    pairs_keys(Tables, Names),
    require(memberchk(Name-read(Source, Columns, _), Tables), no_heading(Name, Names)),
    must_have_columns(Source, Columns, Wanted).

must_lead_to_one_parent(Tables, Written, link(Child, Own, Parent, Theirs)) :-
    maplist(known_keys(Tables), [Child, Parent], [Own, Theirs], [Named, Keys]),
    forall(nextto(Twice, Twice, Keys), refuse(repeated_key(Written, Twice))),
    sort(Named, Distinct),
    ord_subtract(Distinct, Keys, Lost),
    (   Lost == []
    ->  true
    ;   Lost == Distinct
    ->  refuse(unmatched_link(Written))
    ;   warn(orphans(Written, Lost))
    ).

known_keys(Tables, Name, Columns, Sorted) :-
    row_keys(Tables, Name, Columns, Keys),
    exclude(memberchk(?), Keys, Known),
    msort(Known, Sorted).

% Keys has the plain values of these Columns in each row.
row_keys(Tables, Name, Columns, Keys) :-
    memberchk(Name-read(_, All, Rows), Tables),
    findall(N, ( member(Column, Columns), nth1(N, All, attribute(Column, _)) ), Ns),
    findall(Key, ( member(_-Cells, Rows), maplist(key_value(Cells), Ns, Key) ), Keys).

key_value(Cells, N, Value) :-
    nth1(N, Cells, Cell),
    ( Cell = cts(Number) -> exact_number(Number, Value) ; Value = Cell ).

heading(Name-read(_, Columns, _), table(Name, Names)) :-
    maplist(arg(1), Columns, Names).

% Values has the plain value of each row.
place_values(Database, Name:Column, Values) :-
    member(Name-read(_, Columns, _), Database.tables),
    member(attribute(Column, _), Columns),
    row_keys(Database.tables, Name, [Column], Keys),
    maplist(nth1(1), Keys, Values).

% As place_values/3, for a column that is left to be what it seems.
untyped_values(Database, Place, Values) :-
    place_values(Database, Place, Values),
    \+ memberchk(Place, Database.nominal).

/* Times */

% AsOf is as dated_steps/3 takes it. One date for all the rows becomes a further column.
as_of(Table0, Options, AsOf, Table) :-
    Table0 = read(Source, Columns, Rows0),
    (   option(as_of(Given), Options)
    ->  (   Given == none
        ->  AsOf = none, Table = Table0
        ;   is_date(Given), \+ memberchk(attribute(Given, _), Columns)
        ->  AsOf = fixed('as-of time'),
            ( Given = date(_, _, _) -> Type = date ; Type = undeclared ),
            findall(Nth-[Given|Cells], member(Nth-Cells, Rows0), Rows),
            Table = read(Source, [attribute('as-of time', Type)|Columns], Rows)
        ;   must_have_columns(Source, Columns, [Given]),
            AsOf = column(Given), Table = Table0
        )
    ;   AsOf = unsaid, Table = Table0
    ).

is_date(Value) :-
    ( Value = date(_, _, _) -> true ; atom(Value), text_number(datetime, Value, _) ).

% Times are the places of the dates by which the Steps are seen.
steps(Database, AsOf, Options, Steps, Times) :-
    _{tables: Tables, links: All, target: Main:Target} :< Database,
    links_on(All, Main, Target, OnClass),
    subtract(All, OnClass, Links),
    maplist(heading, Tables, Headings),
    ( compound(AsOf) -> Timed = true ; Timed = false ),
    related_steps(Headings, Links, Main, Timed, _, Undated),
    findall(Place, holds_dates(Database, Place), Dates),
    option_names(times, Options, Chosen),
    maplist(must_be_time(Tables), Chosen),
    dated_steps([ as_of(AsOf), times(Chosen), dates(Dates), ignored(Database.ignored), links(All),
                  main(Main) ],
                Undated, Steps),
    ( Steps == [] -> refuse(no_link(Main)) ; true ),
    findall(To:Time, (   sub_term(step(_, Join, _), Steps),
                         Join =.. [_, _, table(To, _), _, [_, time(Time)]],
                         memberchk(To:Time, Dates)
                     ;   AsOf = column(Time), To = Main
                     ),
            Times).

must_be_time(Tables, Time) :-
    require(( Time = Name:Column, Wanted = [Column] ; Time = (Name = none), Wanted = [] ),
            bad_time(Time)),
    must_have(Tables, Name, Wanted).

holds_dates(Database, Place) :-
    untyped_values(Database, Place, Values),
    setof(Value, ( member(Value, Values), Value \== '?' ), Known),
    partition(is_date, Known, Dates, Others),
    maplist(length, [Dates, Others], [Many, Few]),
    Many > Few.

% Each example needs an as-of time in the column Name. And among moments a bare date is read as
% midnight, so its row would be seen too early by a forecast that is made during that day.
must_be_in_order(Database, Source, Name, data(schema(Attributes, _), Examples)) :-
    Source = solutions(Main/_),
    require(( nth1(N, Attributes, attribute(Name, Type)), memberchk(Type, [date, datetime]) ),
            not_a_time(Main:Name)),
    findall(Time, ( member(example(Values, _), Examples), nth1(N, Values, Time) ), Times),
    forall(nth1(Nth, Times, ?), refuse(at(Source:Nth, no_as_of_time))),
    forall(( Type == datetime,
             setof(Day, day_of_forecast(Times, Day), Days),
             bare_date(Database, Place, Date, Day),
             ord_memberchk(Day, Days)
           ),
           refuse(bare_date(Place, Date))).

day_of_forecast(Times, Day) :-
    member(cts(Seconds), Times),
    Day is floor(Seconds / 86400),
    Seconds > Day * 86400.

bare_date(Database, Place, Date, Day) :-
    member(Place, Database.times),
    place_values(Database, Place, Values),
    sort(Values, Cells),
    once(( member(Moment, Cells), is_date(Moment), \+ is_bare_date(Moment) )),
    member(Date, Cells),
    is_bare_date(Date),
    text_number(datetime, Date, Seconds),
    Day is floor(Seconds / 86400).

/* The columns that are never tested */

is_untested(Database, Place) :-
    (   member(Place, Database.ignored)
    ;   Place = Name:Column,
        keys(Database, Name, _, Keys),
        member(Column, Keys)
    ;   holds_classes(Database, Place)
    ),
    \+ memberchk(Place, Database.times).

% A view or a copy of the main table repeats its class column, which would give the class away.
holds_classes(Database, Name:Column) :-
    Main:Column = Database.target,
    (   Name == Main
    ->  true
    ;   untyped_values(Database, Name:Column, Values),
        place_values(Database, Main:Column, Classes),
        maplist(sort, [Values, [?|Classes]], [Own, Allowed]),
        subset(Own, Allowed)
    ).

keys(Database, Name, Own, Keys) :-
    findall(Column, ( untyped_values(Database, Name:Column, Values), is_set([?|Values]) ), Unique),
    table_keys(Database.links, Name, [], Unique, Own, Sure, Likely),
    append(Sure, Likely, Keys).

/* Following the steps. Each gives Attribute-Values, with a value for each row before it. */

% Times says how often the join so far reaches each row of the table that Steps start from.
% Largest is the size of its largest table, and Total counts the rows that are held so far.
followed([], _, _, Total, Total) -->
    [].
followed([step(Name, Join, Onward)|Steps], Database, Times-Largest, Total0, Total) -->
    { Join =.. [_, table(From, _), table(To, _), Keys|_],
      pairs_keys_values(Keys, OwnColumns, TheirColumns),
      maplist(row_keys(Database.tables), [From, To], [OwnColumns, TheirColumns], [Own, Theirs]),
      matches(Theirs, Own, Times, Lists),
      maplist(sum_list, Lists, Reached),
      sum_list(Reached, Joined),
      length(Theirs, Count),
      Most is max(Largest, Count)
    },
    (   { multiplies(Join, Joined, Most, Database.examples, true) }
    ->  { Total2 = Total0 }
    ;   { aggregate_all(count, ( member(Each, Reached), Each > 0 ), Held),
          Total1 is Total0 + Held,
          within_limit(related_rows, Total1),
          own_columns(Database, To, Columns, Deeper),
          phrase(followed(Onward, Database, Reached-Most, Total1, Total2), Deeper),
          pairs_keys_values(Columns, Fields, Values),
          same_length(Theirs, Rows),
          transposed(Values, Rows),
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
    ( \+ memberchk(?, Key), get_assoc(Key, ByKey, Found) -> Items = Found ; Items = [] ).

% A row keeps its own key, as a string, so that an explanation can name it.
own_columns(Database, Name, Columns, Rest) :-
    memberchk(Name-read(Source, Declared, Rows), Database.tables),
    findall(Column, member(Name:Column, Database.nominal), Nominal),
    typed_columns(Source, Declared, Rows, Nominal, Typed),
    findall(Column, is_untested(Database, Name:Column), Untested),
    must_have_columns(Source, Declared, Untested),
    exclude(is_left_out(Untested), Typed, Tested),
    keys(Database, Name, Own, _),
    findall(attribute(Column, string)-Values,
            ( member(Column, Own),
              Name:Column \== Database.target,
              \+ memberchk(attribute(Column, _)-_, Tested),
              place_values(Database, Name:Column, Values)
            ),
            Columns, Later),
    append(Tested, Rest, Later).

is_left_out(Untested, attribute(Name, Type)-_) :-
    once(( Type == string ; memberchk(Name, Untested) )).
