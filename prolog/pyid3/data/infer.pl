:- module(pyid3_infer,
          [ inferred_type/3,            % +Role, +Column, -Type
            target_type/2,              % +Column, -Type
            forced_numeric/1,           % +Column
            quantity/4,                 % +Origin, +Type, +Cell, -Number
            may_be_quantity/2,          % +Origin, +Cell
            is_bound/1,                 % +Text
            is_identifier/1             % +Known
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, include/3, maplist/2, maplist/3]).
:- use_module(library(dcg/basics), [digits//1]).
:- use_module(library(lists), [append/3, max_list/2, member/2, subset/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3]).
:- use_module('../messages', [refuse/1, warn/1]).
:- autoload('../related/paths', [is_named_like_key/1]).
:- use_module(cells, [text_category/2]).
:- use_module(numbers, [text_number/3, tidy_number/2]).

/** <module> The type of a column that declares none

The rules are those of `pyid3/data/detect.py`. Prolog reads only plain decimals and ISO dates,
so it must also tell when Python would find numbers or times in other text.

A Column is column(Source, Name, Origin, Cells, Known). The Origin is text(DecimalMark) for a
file, where '12' is a number, and `undeclared` for the solutions of a goal, where it is an atom.
Cells has Line-Cell, and Known has the cells that are not unknown.
*/

%!  inferred_type(+Role, +Column, -Type) is det.
%
%   A column whose Role is `feature` is a string if it only says which row is which.
%
%   @error pyid3(_) if it holds a number or a time that Prolog cannot read.

inferred_type(Role, Column, Type) :-
    Column = column(Source, Name, Origin, _, Known),
    ( numeric_type(Column, Found) -> true ; Found = discrete ),
    (   Role == feature,
        identifies_rows(Found, Column)
    ->  Type = string,
        tell_of(at(Source, identifier(Name)))
    ;   Found == datetime,
        convlist(quantity(Origin, date), Known, Days),
        maplist(integer, Days)
    ->  Type = date
    ;   Type = Found
    ).

tell_of(Remark) :-
    print_message(informational, error(pyid3(Remark), _)).

% A few stray words do not spoil a column of numbers or dates.
numeric_type(Column, Type) :-
    Column = column(Source, Name, Origin, _, Known),
    sort(Known, Distinct),
    \+ are_codes(Origin, Distinct),
    (   ( Known == [] ; member(Each, Distinct), is_quantity(Origin, continuous, Each) )
    ->  Type = continuous
    ;   Type = datetime
    ),
    exclude(is_quantity(Origin, Type), Distinct, Unread),
    exclude(may_be_quantity(Origin), Unread, Words),
    (   Words == []
    ->  Strays = []
    ;   maplist(length, [Distinct, Words], [Kinds, WordKinds]),
        Kinds - WordKinds > 3,          % and not such as 1, 2, 3 and "more"
        \+ ( Type == continuous, Kinds =< 10, member(Word, Words), has_figures(Word) ),  % a scale
        include(is_word(Origin, Type), Known, Strays)
    ),
    maplist(length, [Known, Strays], [Count, Lost]),
    2 * Lost < max(1, Count),
    (   ( 5 * Lost > Count ; Words = [_, _, _, _, _, _|_] )
    ->  warn(at(Source, numbers_as_categories(Name, Words))),
        fail
    ;   as_unknown(Column, Unread)
    ).

as_unknown(column(Source, Name, _, Cells, _), Unread) :-
    (   member(Cell, Unread),
        has_figures(Cell)
    ->  memberchk(Line-Cell, Cells),
        refuse(at(Source:Line, unreadable_cell(Cell, Name)))
    ;   forall(Unread = [_|_], warn(at(Source, strays(Name, Unread))))
    ).

is_quantity(Origin, Type, Cell) :-
    quantity(Origin, Type, Cell, _).

is_word(Origin, Type, Cell) :-
    \+ is_quantity(Origin, Type, Cell),
    \+ may_be_quantity(Origin, Cell).

%!  target_type(+Column, -Type) is det.
%
%   Type is `continuous` if the target has fractions or many different numbers, and else `discrete`.
%
%   @error pyid3(_) if such numbers have anything else among them.

target_type(Column, Type) :-
    Column = column(Source, Name, Origin, Cells, Known),
    convlist(quantity(Origin, continuous), Known, Numbers),
    sort(Known, Distinct),
    maplist(length, [Cells, Known, Numbers], [Rows, Labelled, Count]),
    (   2 * Count > Labelled,
        \+ are_codes(Origin, Distinct),
        are_amounts(Numbers)
    ->  forall(( member(Line-Cell, Cells), Cell \== '?', \+ is_quantity(Origin, continuous, Cell) ),
               refuse(at(Source:Line, text_in_target(Cell, Name)))),
        Type = continuous,
        tell_of(at(Source, numeric_target(Name)))
    ;   \+ are_codes(Origin, Distinct),
        include(is_dressed_number(Origin), Distinct, Dressed),
        length(Dressed, Kinds),
        Kinds > 20
    ->  as_unknown(Column, Dressed)
    ;   Type = discrete
    ),
    Unlabelled is Rows - Labelled,
    forall(Unlabelled > 0, tell_of(at(Source, unlabelled(Unlabelled)))).

% Such as $1,200, which Python would read.
is_dressed_number(Origin, Cell) :-
    may_be_quantity(Origin, Cell),
    \+ ( member(Type, [continuous, datetime]), is_quantity(Origin, Type, Cell) ).

% A small table may have few numbers and yet seldom repeat one. But classes are often numbered.
are_amounts(Numbers) :-
    sort(Numbers, Distinct),
    maplist(length, [Numbers, Distinct], [Rows, Count]),
    (   ( Count > 20 ; \+ are_whole(Distinct) )
    ->  true
    ;   Count >= 4,
        2 * Count > Rows,
        Distinct = [Least|_],
        max_list(Distinct, Greatest),
        Greatest - Least >= Count
    ).

%!  forced_numeric(+Column) is det.
%
%   Warn of the words in Column, which will be unknown.

forced_numeric(Column) :-
    Column = column(_, _, Origin, _, Known),
    sort(Known, Distinct),
    exclude(is_quantity(Origin, continuous), Distinct, Unread),
    as_unknown(Column, Unread).

are_whole(Numbers) :-
    forall(member(Number, Numbers), Number =:= floor(Number)).

%!  quantity(+Origin, +Type, +Cell, -Number) is semidet.

quantity(_, continuous, cts(Number), Number).
quantity(Origin, Type, Cell, Number) :-
    atom(Cell),
    (   Origin-Type == text(comma)-continuous
    ->  atomic_list_concat(Parts, ',', Cell),
        atomic_list_concat(Parts, '.', Text)
    ;   ( Origin = text(_) -> true ; Type \== continuous ),
        Text = Cell
    ),
    text_number(Type, Text, Number).

% Two digits such as 07 may be a month or an hour, unless there is a 7 as well.
are_codes(text(_), Cells) :-
    member(Cell, Cells),
    atom_concat('0', Rest, Cell),
    Rest \== '',
    ( \+ atom_length(Rest, 1) ; memberchk(Rest, Cells) ),
    !,
    forall(member(Each, Cells), ( atom_codes(Each, Codes), phrase(digits(_), Codes) )).
are_codes(text(_), [Cell|Cells]) :-        % bounds alone, as in <30 and >30, name bands
    maplist(is_bound, [Cell|Cells]).
are_codes(Origin, Cells) :-             % with more digits than a float keeps
    maplist(whole_number(Origin), Cells, Numbers),
    member(Number, Numbers),
    tidy_number(Number, Float),
    integer(Float) =\= Number.

whole_number(undeclared, cts(Number), Number) :-
    integer(Number).
whole_number(text(_), Cell, Number) :-
    text_category(Cell, Number),
    integer(Number).

%!  is_bound(+Text:atom) is semidet.

is_bound(Text) :-
    sub_atom(Text, 0, 1, _, Sign),
    memberchk(Sign, [<, >]).

% Excel's #DIV/0! tells no amount.
has_figures(Cell) :-
    format(codes(Codes), '~w', [Cell]),
    Codes \= [0'#|_],
    once(( member(Code, Codes), class(Code, digit) )).

%!  may_be_quantity(+Origin, +Cell) is semidet.
%
%   This takes in all that Python reads, such as $1,200, >5, 9:30 and 3 May 2024, and a little more.

may_be_quantity(text(_), Cell) :-
    string_lower(Cell, Lower),
    string_codes(Lower, Codes),
    map_list_to_pairs(class, Codes, Pairs),
    group_pairs_by_key(Pairs, Runs),
    findall(Digits, member(digit-Digits, Runs), Numbers),
    findall(Word, member(alpha-Word, Runs), Words),
    (   ( Numbers == [] ; Codes = [0'#|_] )
    ->  text_number(continuous, Cell, _)
    ;   Numbers = [_]
    ->  subset(Words, [`day`, `days`])
    ;   \+ is_range(Numbers, Runs),
        maplist(is_time_word, Words)
    ).

is_range([First, _], Runs) :-
    \+ length(First, 4),
    append(_, [digit-_, other-Between, digit-_|_], Runs),
    memberchk(Between, [`-`, ` - `, `/`, `..`, `...`]).

is_time_word(Codes) :-
    atom_codes(Word, Codes),
    (   memberchk(Word, [e, q, t, z, utc, am, pm, st, nd, rd, th, days])
    ;   atom_concat(_, day, Word)
    ;   sub_atom(Word, 0, 3, _, Month),
        memberchk(Month, [jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec])
    ),
    !.

class(Code, Class) :-
    (   ( code_type(Code, digit) ; between(0xFF10, 0xFF19, Code) )  % the wide digits of East Asia
    ->  Class = digit
    ;   code_type(Code, csymf)
    ->  Class = alpha
    ;   Class = other
    ).

%!  is_identifier(+Known:list) is semidet.

is_identifier(Known) :-
    length(Known, Count),
    Count >= 20,
    seldom_repeat(Known).

seldom_repeat(Known) :-
    sort(Known, Distinct),
    maplist(length, [Known, Distinct], [Count, Different]),
    Different * 10 > Count * 9.

% Files are often sorted by class, so a test on the number of a row would look good.
identifies_rows(discrete, column(_, _, _, _, Known)) :-
    is_identifier(Known).
identifies_rows(continuous, column(_, Name, Origin, _, Known)) :-
    downcase_atom(Name, Lower),
    (   memberchk(Lower, [ id, index, rownames, 'row.names', row_names, 'row names', rowid, row_id,
                           'row.id', 'row id', 'unnamed: 0', '...1', level_0, '__index_level_0__',
                           column_1 ])
    ->  Check = (\==([]))
    ;   ( memberchk(Lower, [row, obs, no, 'no.', nr, 'nr.', #]) -> true ; is_named_like_key(Name) ),
        Check = seldom_repeat
    ),
    convlist(quantity(Origin, continuous), Known, Numbers),
    call(Check, Numbers),
    are_whole(Numbers).
