:- module(pyid3_infer,
          [ column_kind/3,              % +Origin, +Known, -Kind
            quantity/4,                 % +Origin, +Type, +Cell, -Number
            may_be_quantity/2,          % +Origin, +Cell
            is_bound/1,                 % +Text
            is_identifier/1,            % +Known
            numbers_rows/3              % +Origin, +Name, +Known
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, include/3, maplist/2, maplist/3]).
:- use_module(library(dcg/basics), [digits//1]).
:- use_module(library(lists), [append/3, member/2, subset/2]).
:- autoload('../related/paths', [is_named_like_key/1]).
:- use_module(cells, [text_category/2]).
:- use_module(numbers, [text_number/3, tidy_number/2]).

/** <module> The type of a column that declares none

The rules are those of `pyid3/data/detect.py`. Prolog reads only plain decimals and ISO dates,
so it must also tell when Python would find numbers or times in other text.

The Origin of cells is `text` for a file, where '12' is a number, and `undeclared` for the
solutions of a goal, where it is an atom. Known are the cells that are not unknown.
*/

%!  column_kind(+Origin, +Known:list, -Kind) is det.
%
%   Kind is one of
%
%     - numeric(Type, Strays), where the few words in Strays are to be unknown
%     - unreadable(Cell), if Prolog cannot read that number or time
%     - mixed(Words), if there are too many of these for the numbers to be kept
%     - categories

column_kind(Origin, Known, Kind) :-
    sort(Known, Distinct),
    (   are_codes(Origin, Distinct)
    ->  Kind = categories
    ;   (   member(Type, [continuous, datetime]),
            exclude(is_quantity(Origin, Type), Distinct, Unread),
            ( Unread == [] ; Unread \== Distinct )
        ->  true
        ;   Type = none,
            Unread = Distinct
        ),
        mostly(Origin, Known, Distinct, Type, Unread, Found)
    ->  Kind = Found
    ;   Kind = categories
    ).

mostly(Origin, Known, Distinct, Type, Unread, Kind) :-
    exclude(may_be_quantity(Origin), Unread, Words),
    (   Words == []
    ->  Strays = 0
    ;   maplist(length, [Distinct, Words], [Kinds, WordKinds]),
        Kinds - WordKinds > 3,          % and not such as 1, 2, 3 and "more"
        \+ ( Type == continuous, Kinds =< 10, member(Word, Words), has_figures(Word) ),  % a scale
        include(is_word(Origin, Type), Known, Each),
        length(Each, Strays)
    ),
    length(Known, Count),
    2 * Strays < max(1, Count),
    (   ( 5 * Strays > Count ; Words = [_, _, _, _, _, _|_] )
    ->  Kind = mixed(Words)
    ;   member(Cell, Unread),
        has_figures(Cell)
    ->  Kind = unreadable(Cell)
    ;   Kind = numeric(Type, Words)
    ).

is_quantity(Origin, Type, Cell) :-
    quantity(Origin, Type, Cell, _).

is_word(Origin, Type, Cell) :-
    \+ is_quantity(Origin, Type, Cell),
    \+ may_be_quantity(Origin, Cell).

%!  quantity(+Origin, +Type, +Cell, -Number) is semidet.

quantity(_, continuous, cts(Number), Number).
quantity(Origin, Type, Cell, Number) :-
    atom(Cell),
    reads_atoms(Type, Origin),
    text_number(Type, Cell, Number).

reads_atoms(continuous, text).
reads_atoms(date, _).
reads_atoms(datetime, _).

% Two digits such as 07 may be a month or an hour, unless there is a 7 as well.
are_codes(text, Cells) :-
    member(Cell, Cells),
    atom_concat('0', Rest, Cell),
    Rest \== '',
    ( \+ atom_length(Rest, 1) ; memberchk(Rest, Cells) ),
    !,
    forall(member(Each, Cells), ( atom_codes(Each, Codes), phrase(digits(_), Codes) )).
are_codes(text, [Cell|Cells]) :-        % bounds alone, as in <30 and >30, name bands
    maplist(is_bound, [Cell|Cells]).
are_codes(Origin, Cells) :-             % with more digits than a float keeps
    maplist(whole_number(Origin), Cells, Numbers),
    member(Number, Numbers),
    tidy_number(Number, Float),
    integer(Float) =\= Number.

whole_number(undeclared, cts(Number), Number) :-
    integer(Number).
whole_number(text, Cell, Number) :-
    text_category(Cell, Number),
    integer(Number).

%!  is_bound(+Text:atom) is semidet.

is_bound(Text) :-
    sub_atom(Text, 0, 1, _, Sign),
    memberchk(Sign, [<, >]).

% Excel's #DIV/0! tells no amount.
has_figures(Cell) :-
    format(codes(Codes), '~w', [Cell]),
    once(( member(Code, Codes), ( Code == 0'# ; class(Code, digit) ) )),
    Code \== 0'#.

%!  may_be_quantity(+Origin, +Cell) is semidet.
%
%   This takes in all that Python reads, such as $1,200, >5, 9:30 and 3 May 2024, and a little more.

may_be_quantity(text, Cell) :-
    string_lower(Cell, Lower),
    string_codes(Lower, Codes),
    phrase(runs(Runs), Codes),
    findall(Digits, member(digit-Digits, Runs), Numbers),
    findall(Word, member(alpha-Word, Runs), Words),
    (   Numbers == []
    ->  text_number(continuous, Cell, _)
    ;   Numbers = [_]
    ->  subset(Words, ["day", "days"])
    ;   \+ is_range(Numbers, Runs),
        maplist(is_time_word, Words)
    ).

is_range([First, _], Runs) :-
    \+ string_length(First, 4),
    append(_, [digit-_, other-Between, digit-_|_], Runs),
    memberchk(Between, ["-", " - ", "/", "..", "..."]).

is_time_word(Word) :-
    (   memberchk(Word, ["e", "q", "t", "z", "utc", "am", "pm", "st", "nd", "rd", "th", "days"])
    ;   string_concat(_, "day", Word)
    ;   sub_atom(Word, 0, 3, _, Month),
        memberchk(Month, [jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec])
    ),
    !.

runs([Class-Text|Runs]) -->
    [Code],
    !,
    { class(Code, Class) },
    run(Class, Codes),
    { string_codes(Text, [Code|Codes]) },
    runs(Runs).
runs([]) -->
    [].

run(Class, [Code|Codes]) --> [Code], { class(Code, Class) }, !, run(Class, Codes).
run(_, []) --> [].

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

%!  numbers_rows(+Origin, +Name:atom, +Known:list) is semidet.
%
%   The column Name only says which row is which. Files are often sorted by class, so
%   a test on it would look good.

numbers_rows(Origin, Name, Known) :-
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
    forall(member(Number, Numbers), Number =:= floor(Number)).
