:- module(pyid3_python_session,
          [ open_session/2,             % +Id, -Done
            request/3,                  % +Id, +Request, -Reply
            close_session/2             % +Id, -Done
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, reverse/2]).
:- use_module('../learn/cases', [class_weights/2]).
:- use_module('../learn/grow', [expand/5, open_node/6]).
:- use_module('../learn/induce', [begin_job/3, finish_job/3]).
:- use_module('../learn/unknowns', [cases_weight/2]).
:- use_module('../limits', [stack_limit/1]).
:- use_module('../tuned/bitset', [pieces_bits/3]).
:- use_module('../tuned/table', [encoded_training/2]).
:- use_module(bridge, [in_engine/3, term_written/2]).

/** <module> One fit, as Python's driver steps through it

The table and the frontier of open nodes stay in an engine of their own, so
nothing is copied between queries, and all is freed when the fit ends.
*/

:- dynamic session/2.                   % Id, Engine

%!  open_session(+Id, -Done) is det.
%!  close_session(+Id, -Done) is det.

open_session(Id, done) :-
    stack_limit(Limit),
    engine_create(_, start, Engine, [stack_limit(Limit)]),
    assertz(session(Id, Engine)).

close_session(Id, done) :-
    forall(retract(session(Id, Engine)), catch(engine_destroy(Engine), _, true)).

%!  request(+Id, +Request, -Reply) is det.
%
%   The requests, in the order in which they come:
%
%     - add(Parts), for columns and rows of a table too large for one request
%     - begin(Parts, Shape, Options), for the first frontier
%     - level, for the best criterion of each open node, and the next frontier
%     - finish, for the pruned tree

request(Id, Request, Reply) :-
    session(Id, Engine),
    in_engine(Engine, Request, Reply).

start :-
    % Room to work in, or a small fit spends its time collecting garbage.
    set_prolog_stack(global, min_free(64_000)),
    set_prolog_stack(trail, min_free(4_000)),
    serve(receiving([], [])).

serve(State0) :-
    engine_fetch(Request),
    once(handle(Request, State0, State, Reply)),
    engine_yield(Reply),
    serve(State).

handle(add(Parts), Received0, Received, done) :-
    foldl(receive, Parts, Received0, Received).
handle(begin(Parts, Shape, Options), Received0, growing(Job, Grown, Open), Frontier) :-
    foldl(receive, Parts, Received0, Received),
    encoded(Received, Shape, Encoded),
    encoded_training(Encoded, Training),
    begin_job(Training, Options, Job),
    Job = job(_, Settings, Cases, _),
    open_node(Settings, 0, Cases, Grown, Open, []),
    frontier(Open, Frontier).
handle(level, growing(Job, Grown, Open0), growing(Job, Grown, Open), level(Text, Frontier)) :-
    arg(2, Job, Settings),
    expand_level(Open0, Settings, Choices, Open),
    term_written(Choices, Text),
    frontier(Open, Frontier).
handle(finish, growing(Job, Grown, Open), finished, tree(Text)) :-
    maplist(close_node, Open),
    finish_job(Job, Grown, Tree),
    term_written(Tree, Text).

receive(column(Values, Pieces), receiving(Columns, Rows),
        receiving([column(Values, Planes)|Columns], Rows)) :-
    (   Pieces == none
    ->  Planes = none
    ;   maplist(plane, Pieces, Planes)
    ).
receive(text(Text), receiving(Columns, []), receiving(Columns, text(Text))).
receive(rows(Lists), receiving(Columns, Chunks), receiving(Columns, [Rows|Chunks])) :-
    maplist(codes, Lists, Rows).

plane(pieces(Width, Pieces), Plane) :-
    pieces_bits(Pieces, Width, Plane).

codes(List, Row) :-
    compound_name_arguments(Row, codes, List).

encoded(receiving(Reversed, Received), shape(Schema, Sizes, Weights, Unlabelled),
        encoded(Schema, Columns, Sizes, Weights, Unlabelled, Rows)) :-
    reverse(Reversed, Columns),
    (   Received = text(_)
    ->  Rows = Received
    ;   reverse(Received, Chunks),
        append(Chunks, All),
        Rows = codes(All)
    ).

expand_level([], _, [], []).
expand_level([Node|Nodes], Settings, [Choice|Choices], Open) :-
    expand(Settings, Node, Choice, Open, Rest),
    expand_level(Nodes, Settings, Choices, Rest).

frontier(Open, frontier(Count, Weight)) :-
    length(Open, Count),
    foldl(add_weight, Open, 0, Weight).

add_weight(open(Cases, _, _), Weight0, Weight) :-
    cases_weight(Cases, More),
    Weight is Weight0 + More.

% The driver may stop early.
close_node(open(Cases, _, tip(Weights))) :-
    class_weights(Cases, Weights).
