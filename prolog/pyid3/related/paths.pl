:- module(pyid3_paths,
          [ related_steps/6,            % +Tables, +Links, +Main, +Timed, -Depth, -Steps
            join_link/2,                % ?Join, ?Link
            multiplies/5,               % +Join, +Joined, +Largest, +Examples, -Truth
            table_keys/7,               % +Links, +Table, +Primary, +Unique, -Own, -Sure, -Likely
            links_on/4,                 % +Links, +Table, +Column, -On
            is_named_like_key/1,        % +Column
            dated_steps/3               % +Dating, +Steps0, -Steps
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/5, include/3]).
:- use_module(library(lists), [append/3, last/2, member/2, selectchk/3, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../messages', [refuse/1, require/2]).

/** <module> The rules for links: which are followed, their names, and what is a key

    Table ::= table(Name, Columns)
    Link  ::= link(Child, ChildColumns, Parent, ParentColumns)
    Step  ::= step(Name, Join, [Step, ...])
    Join  ::= children(From, To, Keys) | parent(From, To, Keys)

Prolog's reader and Python's both go by the rules here.
*/

most_steps(60).

%!  related_steps(+Tables:list, +Links:list, +Main:atom, +Timed:boolean, -Depth, -Steps) is det.
%
%   A path takes two steps either way, and a third to a parent, which crosses a link table.
%   It never climbs the link that it has just come down. If that would make too many paths,
%   they all stop sooner, at Depth. A Timed row is often a forecast about its parent, so a path
%   down from there is counted as if that were the main table.

related_steps(Tables, Links, Main, Timed, Depth, Steps) :-
    member(Depth-Free, [3-Timed, 3-false, 2-false, 1-false]),
    steps(database(Tables, Links, Depth, Free), [], table(Main, _), Steps),
    aggregate_all(count, sub_term(step(_, _, _), Steps), Count),
    most_steps(Most),
    ( Count =< Most ; Depth =:= 1 ),
    !.

% The Path so far has Way-Link for each step, the last first.
steps(Database, Path, Here, Steps) :-
    Database = database(Tables, Links, Depth, Free),
    (   Free == true,
        append(Counted, [parent-_], Path),
        last(Counted, children-_)
    ->  length(Counted, Taken)
    ;   length(Path, Taken)
    ),
    memberchk(Here, Tables),
    findall(Join-Link, ( Taken < Depth,
                         member(Link, Links),
                         join_link(Join, Link),
                         Join =.. [Way, Here, There, _],
                         memberchk(There, Tables),
                         ( Way == parent -> Path \= [children-Link|_] ; Taken < 2 )
                       ),
            Ways),
    Here = table(_, Columns),
    foldl(step(Database, Path), Ways, Steps, Columns, _).

step(Database, Path, Join-Link, step(Name, Join, Steps), Taken, [Name|Taken]) :-
    Join =.. [Way, _, table(There, _), Keys],
    arg(2, Database, Links),
    plain_name(Links, Way, Link, There, Plain),
    unused_name(Plain, Taken, Keys, Name),
    steps(Database, [Way-Link|Path], table(There, _), Steps).

%!  join_link(?Join, ?Link) is nondet.
%
%   Join goes along Link, one way or the other.

join_link(parent(table(Child, _), table(Parent, _), Keys), link(Child, Own, Parent, Theirs)) :-
    pairs_keys_values(Keys, Own, Theirs).
join_link(children(table(Parent, _), table(Child, _), Keys), link(Child, Theirs, Parent, Own)) :-
    pairs_keys_values(Keys, Own, Theirs).

% A step is called after the table that it reaches. If two links join those tables, or the table
% is linked to itself, that would be ambiguous, so the key goes into the name.
plain_name(Links, Way, Link, There, Name) :-
    Link = link(Child, Columns, Parent, _),
    atomic_list_concat(Columns, ', ', Key),
    (   \+ memberchk(link(Parent, _, Child, _), Links),
        forall(member(link(Child, Own, Parent, Theirs), Links), Link = link(_, Own, _, Theirs))
    ->  Name = There
    ;   Way == parent
    ->  Name = Key
    ;   format(atom(Name), '~w by ~w', [There, Key])
    ).

% The step's own key is never an attribute, so that name is free.
unused_name(Plain, Taken, Keys, Name) :-
    (   ( memberchk(Plain-_, Keys) -> selectchk(Plain, Taken, Others) ; Others = Taken ),
        memberchk(Plain, Others)
    ->  atom_concat(Plain, '_', Longer),
        unused_name(Longer, Taken, Keys, Name)
    ;   Name = Plain
    ).

%!  multiplies(+Join, +Joined:integer, +Largest:integer, +Examples:integer, -Truth) is det.
%
%   A path is not followed if its last Join gives far more rows than its Largest table has. An
%   example is the path from each customer to a region, and on to all the customers there. Dated
%   rows are another matter, since each forecast sees a different part of a long history.

multiplies(Join, Joined, Largest, Examples, Truth) :-
    (   functor(Join, children, _),
        Joined > 20 * Largest,
        \+ ( arg(4, Join, Roles), memberchk(time(_), Roles), Joined =< 20_000 * Examples )
    ->  Truth = true
    ;   Truth = false
    ).

%!  links_on(+Links:list, +Table:atom, +Column:atom, -On:list) is det.
%
%   On are the Links that have this Column at one end. If it is the class, they would
%   give it away, and are not followed.

links_on(Links, Table, Column, On) :-
    include(has_end(Table, Column), Links, On).

has_end(Table, Column, link(Child, Own, Parent, Theirs)) :-
    member(Table-Columns, [Child-Own, Parent-Theirs]),
    member(Column, Columns).

%!  table_keys(+Links:list, +Table:atom, +Primary:list, +Unique:list,
%!             -Own:list, -Sure:list, -Likely:list) is det.
%
%   Keys are never tested. The Sure ones are declared as Primary, or are the ends of Links. The
%   Likely ones are among the Unique columns, which never repeat a value, and are named like keys.
%   Own is the key by which an explanation names a row.

table_keys(Links, Table, Primary, Unique, Own, Sure, Likely) :-
    findall(Column, ( member(Link, Links), has_end(Table, Column, Link) ), Ends),
    append(Primary, Ends, Sure),
    include(is_named_like_key, Unique, Named),
    subtract(Named, Sure, Likely),
    (   Primary = [_|_]
    ->  Own = Primary
    ;   memberchk(link(_, _, Table, Key), Links)
    ->  Own = Key
    ;   Named = [First|_]
    ->  Own = [First]
    ;   Own = []
    ).

%!  is_named_like_key(+Column:atom) is semidet.
%
%   The last word of Column is "id" or "key", or it ends as `orderId` does.

is_named_like_key(Column) :-
    downcase_atom(Column, Lower),
    split_string(Lower, "_ .", "", Words),
    last(Words, Last),
    memberchk(Last, ["id", "key"]),
    !.
is_named_like_key(Column) :-
    atom_chars(Column, Letters),
    append(_, [Letter, 'I', D], Letters),
    memberchk(D, [d, 'D']),
    char_type(Letter, lower(_)),
    !.

/* The times by which the rows of each step are seen */

%!  dated_steps(+Dating:list, +Steps0:list, -Steps:list) is det.
%
%   Steps are those of related_steps/6, with their times. Dating has
%
%     - as_of(AsOf), which is column(Name), fixed(Name) for a column made from one date,
%       `none`, or `unsaid`
%     - times(List), with Table:Column or Table=none where the user has chosen
%     - dates(List), with Table:Column for every column of dates, and ignored(List) likewise
%     - links(List), including those that are not followed, and main(Table)
%
%   @error pyid3(_) if there are dates, and it is not clear what a forecast may see.

dated_steps(Options, Steps0, Steps) :-
    dict_create(Dating, dating, Options),
    (   compound(Dating.as_of)
    ->  convlist(dated_step(Dating, unneeded), Steps0, Steps)
    ;   Dating.as_of == unsaid,
        findall(Date, event_date(Dating, Steps0, Date), Events),
        Events \== []
    ->  findall(Column, member(Dating.main:Column, Dating.dates), Own),
        refuse(needs_as_of(Events, Own))
    ;   Steps = Steps0
    ).

event_date(Dating, Steps, Table:Column) :-
    member(Table:Column, Dating.dates),
    \+ memberchk(Table=none, Dating.times),
    once(( sub_term(step(_, Join, _), Steps), arg(2, Join, table(Table, _)) )).

% Needed is the link by which the rows above are dated. A step is left out if its own rows are
% dated by a parent that is not followed, since nothing could then tell which of them are seen.
dated_step(Dating, Needed, step(Name, Join0, Onward0), step(Name, Join, Onward)) :-
    join_link(Join0, Link),
    Join0 =.. [Way, From, To, Keys],
    To = table(Table, _),
    (   own_time(Dating, Table, Own)
    ->  Time = Own
    ;   ( Way == children ; Link == Needed )
    ->  shared_time(Dating, [], Table, Time)
    ;   Time = none                     % a row that is seen has its parent already
    ),
    (   Time = parent(Above),
        \+ ( Way == children, Above == Link )
    ->  convlist(dated_step(Dating, Above), Onward0, Onward),
        join_link(parent(Child, Parent, Pairs), Above),
        memberchk(step(Field, parent(Child, Parent, Pairs, _), _), Onward),
        Roles = [time(Field)]
    ;   convlist(dated_step(Dating, unneeded), Onward0, Onward),
        findall(time(Column), Time = column(Column), Roles)
    ),
    arg(1, Dating.as_of, Attribute),
    Join =.. [Way, From, To, Keys, [as_of(Attribute)|Roles]].

% Time is column(Name), parent(Link) or `none`. This fails for a table with no date of its own.
own_time(Dating, Table, Time) :-
    _{as_of: AsOf, times: Chosen, dates: Dates, links: Links, main: Main} :< Dating,
    (   memberchk(Table=none, Chosen)
    ->  Time = none
    ;   memberchk(Table:Column, Chosen)
    ->  (   memberchk(Table:Column, Dates)
        ->  Time = column(Column)
        ;   Link = link(Table, [Column|_], _, _),
            memberchk(Link, Links)
        ->  Time = parent(Link)
        ;   refuse(not_a_time(Table:Column))
        )
    ;   Table == Main,
        AsOf = column(_)
    ->  Time = AsOf
    ;   findall(Table:Column, member(Table:Column, Dates), [_:First|Others]),
        require(Others == [], several_times([Table:First|Others])),
        require(\+ memberchk(Table:First, Dating.ignored), ignored_time(Table:First)),
        Time = column(First)
    ).

shared_time(Dating, Below, Table, Time) :-
    findall(Link, ( member(Link, Dating.links),
                    Link = link(Table, _, Parent, _),
                    \+ memberchk(Parent, [Table|Below]),
                    (   own_time(Dating, Parent, Own)
                    ->  Own \== none
                    ;   shared_time(Dating, [Table|Below], Parent, parent(_))
                    )
                  ),
            Dated),
    (   Dated == []
    ->  Time = none
    ;   Dated = [Link]
    ->  Time = parent(Link)
    ;   findall(Table:Column, member(link(_, [Column|_], _, _), Dated), Keys),
        refuse(several_dated_parents(Keys))
    ).
