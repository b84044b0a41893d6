:- module(pyid3_python_session,
          [ open_session/2,             % +Id, -Done
            request/3,                  % +Id, +Request, -Reply
            close_session/2             % +Id, -Done
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [append/2, reverse/2]).
:- use_module('../bitset', [pieces_bits/3]).
:- use_module('../learn/grow', [expand/5, open_node/6]).
:- autoload('../learn/induce', [begin_job/3, finish_job/3, in_public/3]).
:- use_module('../limits', [stack_limit/1, with_large_stacks/1]).
:- use_module('../progress', [listen_to_progress/1]).
:- autoload('../rules/induce', [finish_rules/3]).
:- use_module('../search/cases', [case_count/2, class_weights/2]).
:- use_module('../search/unknowns', [cases_weight/2]).
:- use_module('../tuned/table', [encoded_training/2]).
:- use_module(bridge, [in_engine/3, term_written/2]).

/** <module> One fit, as Python's driver steps through it

The table and the frontier of open nodes stay in an engine of their own, so
nothing is copied between queries, and all is freed when the fit ends.
*/

:- dynamic
    session/2,                          % Id, Engine
    spare/1.                            % Engine

%!  open_session(+Id, -Done) is det.
%!  close_session(+Id, -Done) is det.
%
%   One small engine is kept for the next fit. Getting fresh memory from the
%   system can take as long as a small fit does.

open_session(Id, done) :-
    (   retract(spare(Engine))
    ->  true
    ;   stack_limit(Limit),
        engine_create(_, with_large_stacks(start), Engine, [stack_limit(Limit)])
    ),
    assertz(session(Id, Engine)).

close_session(Id, done) :-
    forall(retract(session(Id, Engine)), retire(Engine)).

retire(Engine) :-
    (   \+ spare(_),
        catch(engine_post(Engine, forget, Bytes), _, fail),
        Bytes < 40_000_000
    ->  assertz(spare(Engine))
    ;   catch(engine_destroy(Engine), _, true)
    ).

%!  request(+Id, +Request, -Reply) is det.
%
%   The requests, in the order in which they come:
%
%     - add(Parts), for columns and rows of a table too large for one request
%     - begin(Parts, Shape, Options), for the first frontier
%     - step, for the best criterion of each open node, and the next frontier
%     - finish(Kind), for the pruned `tree` or the `rules`
%
%   A long request may reply busy(Stage, Done) any number of times first.

request(Id, Request, Reply) :-
    session(Id, Engine),
    in_engine(Engine, Request, Reply).

start :-
    % Room to work in, or a small fit spends its time collecting garbage.
    set_prolog_stack(global, min_free(500_000)),
    set_prolog_stack(trail, min_free(64_000)),
    listen_to_progress(busy),
    repeat,
    serve(receiving([], [])).

% Failing back to start/0 frees everything.
serve(State0) :-
    engine_fetch(Request),
    (   Request == forget
    ->  statistics(stack, Bytes),
        engine_yield(Bytes),
        fail
    ;   handle(Request, State0, State, Reply)
    ->  engine_yield(Reply),
        serve(State)
    ;   domain_error(request, Request)
    ).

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
handle(step, growing(Job, Grown, Open0), growing(Job, Grown, Open), step(Text, Frontier)) :-
    arg(2, Job, Settings),
    expand_some(Open0, Settings, 100_000, Choices, Open),
    in_public(Settings, Choices, Criteria),
    term_written(Criteria, Text),
    frontier(Open, Frontier).
handle(finish(Kind), growing(Job, Grown, Open), finished, Text) :-
    maplist(close_node, Open),
    (   Kind == rules
    ->  finish_rules(Job, Grown, Model)
    ;   finish_job(Job, Grown, Model)
    ),
    term_written(Model, Text).

% The driver answers with any request, and the work goes on.
busy(Stage, Done) :-
    engine_yield(busy(Stage, Done)),
    engine_fetch(Request),
    (   Request == forget
    ->  throw(abandoned)
    ;   true
    ).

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

% A step ends once it has taken Budget cases. Children go before the nodes left
% waiting, so that the frontier of a large tree never holds all its cases.
expand_some(Open0, Settings, Budget, Choices, Open) :-
    (   Budget > 0,
        Open0 = [Node|Nodes]
    ->  Node = open(Cases, _, _),
        case_count(Cases, Count),
        Left is Budget - Count,
        Choices = [Choice|More],
        expand(Settings, Node, Choice, Open, Rest),
        expand_some(Nodes, Settings, Left, More, Rest)
    ;   Choices = [],
        Open = Open0
    ).

frontier(Open, frontier(Count, Weight)) :-
    length(Open, Count),
    foldl(add_weight, Open, 0, Weight).

add_weight(open(Cases, _, _), Weight0, Weight) :-
    cases_weight(Cases, More),
    Weight is Weight0 + More.

% The driver may stop early.
close_node(open(Cases, _, tip(Weights))) :-
    class_weights(Cases, Weights).
