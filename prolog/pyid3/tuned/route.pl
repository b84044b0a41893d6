:- module(pyid3_route,
          [ test_route/3,               % +Test, +Domain, -Route
            single_test/2,              % +Test, -N
            relations/5                 % +Rows, +A, +B, +Table, -Orders
          ]).
:- use_module(library(apply), [maplist/3]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../criteria/test', [key_values/2]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module(records).
:- use_module(rows, [attribute_arg/2]).
:- set_prolog_flag(optimise, true).

/** <module> Tests in terms of codes */

%!  single_test(+Test, -N:integer) is semidet.
%
%   Test compares attribute N with constants alone.

single_test(switch(attr(N), _), N).
single_test(le(attr(N), cts(_)), N).
single_test(lt(attr(N), cts(_)), N).
single_test(eq(attr(N), Value), N) :-
    atomic(Value).

%!  test_route(+Test, +Domain, -Route) is semidet.
%
%   Route tells the branch of a single Test from a code of Domain:
%
%     - up_to(Last): branch 1 up to the code Last, then branch 2
%     - only(Code): branch 1 for that code, which is 0 if there is none, and else branch 2
%     - by_code: the code is the branch
%     - lookup(Branches): argument Code of Branches, 0 standing for unknown

test_route(le(_, cts(Limit)), numeric(Values), up_to(Last)) :-
    count_up_to(Values, Limit, Last).
test_route(lt(_, cts(Limit)), numeric(Values), up_to(Last)) :-
    count_up_to(Values, Limit, Count),
    (   arg(Count, Values, Value),
        Value =:= Limit
    ->  Last is Count - 1
    ;   Last = Count
    ).
test_route(eq(_, Wanted), nominal(Values), only(Code)) :-
    ( arg(Found, Values, Wanted) -> Code = Found ; Code = 0 ).
test_route(switch(_, Keys), nominal(Values), Route) :-
    compound_name_arguments(Values, _, List),
    (   List == Keys
    ->  Route = by_code
    ;   findall(Value-Branch,
                ( nth1(Branch, Keys, Key), key_values(Key, Listed), member(Value, Listed) ),
                Pairs),
        sort(1, @<, Pairs, Sorted),
        ord_list_to_assoc(Sorted, Assoc),
        maplist(branch_of(Assoc), List, Numbers),
        compound_name_arguments(Branches, branches, Numbers),
        Route = lookup(Branches)
    ).

branch_of(Assoc, Value, Branch) :-
    (   get_assoc(Value, Assoc, Found)
    ->  Branch = Found
    ;   Branch = 0
    ).

%!  relations(+Rows:list, +A:integer, +B:integer, +Table, -Orders:list) is det.
%
%   Orders says how attribute A compares with B in each row: `<`, `=`, `>` or
%   `unknown`.

relations(Rows, A, B, Table, Orders) :-
    coded_columns(Table, Columns),
    maplist(arg_and_values(Columns), [A, B], [ArgA-ValuesA, ArgB-ValuesB]),
    relations(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).

arg_and_values(Columns, N, Arg-Values) :-
    attribute_arg(N, Arg),
    arg(N, Columns, column(Domain, _)),
    Domain =.. [_Kind, Values].

relations([], _, _, _, _, []).
relations([Row|Rows], ArgA, ValuesA, ArgB, ValuesB, [Order|Orders]) :-
    arg(ArgA, Row, CodeA),
    arg(ArgB, Row, CodeB),
    (   arg(CodeA, ValuesA, X),
        arg(CodeB, ValuesB, Y)
    ->  compare(Order, X, Y)
    ;   Order = unknown
    ),
    relations(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).
