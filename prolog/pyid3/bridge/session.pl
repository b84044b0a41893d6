:- module(pyid3_bridge_session,
          [ open_session/2,             % +Id, -Done
            request/3,                  % +Id, +Request, -Reply
            close_session/2             % +Id, -Done
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3, reverse/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module('../core/grow', [best_criteria/5, close_node/1, expand/5, split_nodes/4]).
:- autoload('../core/induce', [job_root/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- autoload('../criteria/wording', [condition_text/3, test_text/3]).
:- use_module('../data/bitset', [pieces_bits/3]).
:- autoload('../data/encoded', [decoded_table/2]).
:- use_module('../learn/derived', [public_form/3]).
:- autoload('../learn/job', [data_job/3, finish_job/3, search_method/2, table_job/4]).
:- autoload('../learn/rules/induce', [finish_rules/3, rules_options/2]).
:- use_module('../learn/remarks', [job_remark/3]).
:- autoload('../learn/scorecard/finish', [finished_card/3]).
:- autoload('../learn/scorecard/terms', [best_term/2, first_card/2, term_criterion/3, with_term/3]).
:- use_module('../learn/settings', [options_settings/3]).
:- autoload('../learn/steer', [node_candidates/3, overrule/5]).
:- use_module('../limits', [enlarge_stacks/0, stack_limit/1]).
:- use_module('../messages', [message_text/2, refuse/1]).
:- use_module('../search/cases', [bare_test/2]).
:- use_module('../search/tuned/table', [encoded_table/2]).
:- use_module('../target/objective', [statistics_weight/2]).
:- use_module('../target/regression', [quantised/4]).
:- use_module('../workers', [listen_to_progress/1]).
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
        engine_create(_, start, Engine, [stack_limit(Limit)])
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
%     - options(Kind, Target, Options), for whether the table is to come as `codes` or `terms`
%     - add(Parts), for columns and rows of a table too large for one request
%     - begin(Table), where Table is as in `data/encoded.pl`, or else codes(Parts, Shape)
%     - best_criteria, at the open nodes that the strategy takes next
%     - split, to split those nodes by them
%     - steer(Request), before the next best_criteria, to look at one open node or decide it
%     - finish(Kind, Changes), for the pruned `tree` or the `rules`, with some options changed,
%       and the remarks on it
%
%   A scorecard grows by the same two requests, which find its best term and add it.
%   A long request may reply busy(Stage, Done) any number of times first.

request(Id, Request, Reply) :-
    session(Id, Engine),
    in_engine(Engine, Request, Reply),
    (   Reply = refused(Reason)
    ->  refuse(Reason)
    ;   true
    ).

start :-
    enlarge_stacks,
    % Room to work in, or a small fit spends its time collecting garbage.
    set_prolog_stack(global, min_free(500_000)),
    set_prolog_stack(trail, min_free(64_000)),
    listen_to_progress(busy),
    repeat,
    serve(idle).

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

handle(options(Kind, Target, Given), idle, receiving(Options, [], []), Form) :-
    ( Kind == rules -> rules_options(Given, Options) ; Options = Given ),
    options_settings(schema([], Target), Options, Settings),
    (   search_method(Settings, tuned),
        \+ get_dict(background, Settings, _),
        \+ get_dict(ignore, Settings, _),
        \+ get_dict(exposure, Settings, _),
        \+ get_dict(loss, Settings, poisson)
    ->  Form = codes
    ;   Form = terms
    ).
handle(add(Parts), Received0, Received, done) :-
    foldl(receive, Parts, Received0, Received).
handle(begin(Table), Received, State, Frontier) :-
    Received = receiving(Options, _, _),
    begun(Table, Received, Job),
    (   memberchk(algorithm(scorecard), Options)
    ->  first_card(Job, Card),
        State = scoring(Job, Card, none),
        Frontier = frontier(1, 1)
    ;   job_root(Job, Grown, Open),
        State = growing(Job, Grown, Open),
        frontier(Open, Frontier)
    ).
handle(best_criteria, scoring(Job, Card, _), scoring(Job, Card, Term), Text) :-
    ( best_term(Card, Term) -> term_criterion(Card, Term, Criterion) ; Term-Criterion = none-leaf ),
    term_written([Criterion], Text).
handle(split, scoring(Job, Card0, Term), scoring(Job, Card, none), frontier(Open, Left)) :-
    ( Term == none -> Card-Open = Card0-0 ; with_term(Term, Card0, Card), Open = 1 ),
    Left is Open * max(0, 1 - Card.steps / Card.settings.max_terms).
handle(finish(_, Changes), scoring(Job, Card, _), scoring(Job, Card, none), [Text]) :-
    Job = job(Settings0, Cases, Pruning),
    put_dict(Changes, Settings0, Settings),
    finished_card(job(Settings, Cases, Pruning), Card, Model),
    term_written(Model, Text).
handle(steer(_), scoring(Job, Card, Term), scoring(Job, Card, Term), refused(not_grown_as_tree)).
handle(best_criteria, growing(Job, Grown, Open), chosen(Job, Grown, Choices, Waiting), Text) :-
    Job = job(Settings, _, _),
    best_criteria(Open, Settings, Grown, Choices, Waiting),
    pairs_keys(Choices, Chosen),
    maplist(bare_test, Chosen, Tests),
    public_form(Settings, Tests, Criteria),
    term_written(Criteria, Text).
handle(split, chosen(Job, Grown, Choices, Waiting), growing(Job, Grown, Open), Frontier) :-
    Job = job(Settings, _, _),
    split_nodes(Choices, Settings, Open, Waiting),
    frontier(Open, Frontier).
handle(finish(Kind, Changes), growing(Job0, Grown, Open), growing(Job0, Grown, []), [Text|Notes]) :-
    maplist(close_node, Open),
    Job0 = job(Settings0, Cases, Pruning),
    put_dict(Changes, Settings0, Settings),
    Job = job(Settings, Cases, Pruning),
    (   Kind == rules
    ->  finish_rules(Job, Grown, Model)
    ;   finish_job(Job, Grown, Model)
    ),
    term_written(Model, Text),
    findall(Note, ( job_remark(Job, Model, Remark), message_text(Remark, Note) ), Notes).
% A mistake here leaves the growth as it was, so that the user can try again.
handle(steer(Request), growing(Job, Grown, Open0), growing(Job, Grown, Open), Reply) :-
    Job = job(Settings, _, _),
    catch(steer(Request, Settings, Open0, Open, Reply),
          error(pyid3(Reason), _),
          ( Open = Open0, Reply = refused(Reason) )).

steer(open_nodes, Settings, Open, Open, Rows) :-
    maplist(node_row(Settings), Open, Rows).
steer(candidates(Path), Settings, Open, Open, Rows) :-
    node_at(Path, Open, _, Node, _),
    node_candidates(Settings, Node, Candidates),
    get_dict(schema, Settings, Schema),
    maplist(candidate_row(Schema), Candidates, Rows).
steer(decide(Path, Decision), Settings, Open0, Open, Rows-Frontier) :-
    node_at(Path, Open0, Before, Node, After),
    decided_by(Decision, Settings, Node, Children),
    append([Before, Children, After], Open),
    maplist(node_row(Settings), Children, Rows),
    frontier(Open, Frontier).

candidate_row(Schema, candidate(Test, Score, Gain, Eligible),
              [Text, Score, Gain, Eligible, Test]) :-
    test_text(Schema, Test, Text).

decided_by(best, Settings, Node, Children) :-
    expand(Settings, Node, _, Children, []).
decided_by(test(Test), Settings, Node, Children) :-
    overrule(Settings, Node, Test, Children, []).
decided_by(leaf, _, Node, []) :-
    close_node(Node).

node_at(Numbers, Open, Before, Node, After) :-
    (   append(Before, [Node|After], Open),
        get_dict(path, Node, Path),
        pairs_values(Path, Reversed),
        reverse(Reversed, Numbers)
    ->  true
    ;   refuse(not_open)
    ).

node_row(Settings, Node, [Numbers, Texts, Weights]) :-
    _{path: Reversed, weights: Statistics} :< Node,
    get_dict(objective, Settings, objective(_, _, Leaves)),
    pyid3:statistics_facts(Leaves, Statistics, [weights(Weights)|_]),
    reverse(Reversed, Path),
    pairs_values(Path, Numbers),
    maplist(step_text(Settings), Path, Texts).

step_text(Settings, Internal-Number, Text) :-
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    ( nth1(Number, Conditions, Condition) -> true ; Condition = unknown(Test) ),
    get_dict(schema, Settings, Schema),
    condition_text(Schema, Condition, Text).

frontier(Open, frontier(Count, Weight)) :-
    length(Open, Count),
    foldl(add_weight, Open, 0, Weight).

add_weight(Node, Weight0, Weight) :-
    get_dict(weights, Node, Weights),
    statistics_weight(Weights, More),
    Weight is Weight0 + More.

% The driver answers with any request, and the work goes on.
busy(Stage, Done) :-
    engine_yield(busy(Stage, Done)),
    engine_fetch(Request),
    (   Request == forget
    ->  throw(abandoned)
    ;   true
    ).

receive(column(Values, Pieces), receiving(Options, Columns, Rows),
        receiving(Options, [column(Values, Cells)|Columns], Rows)) :-
    (   Pieces == unindexed
    ->  Cells = unindexed
    ;   maplist(plane, Pieces, Planes),
        Cells = planes(Planes)
    ).
receive(text(Text), receiving(Options, Columns, []), receiving(Options, Columns, text(Text))).
receive(rows(Lists), receiving(Options, Columns, Chunks),
        receiving(Options, Columns, [Lists|Chunks])).

plane(pieces(Width, Pieces), Plane) :-
    pieces_bits(Pieces, Width, Plane).

begun(encoded(Schema, Parts), receiving(Options, _, _), Job) :-
    decoded_table(encoded(Schema, Parts), Data),
    data_job(Data, Options, Job).
begun(codes(Parts, shape(Given, Targets, Weights, Unlabelled)), Received0, Job) :-
    foldl(receive, Parts, Received0, receiving(Options, Reversed, Received)),
    reverse(Reversed, Columns),
    (   Received = text(_)
    ->  Rows = Received
    ;   reverse(Received, Chunks),
        append(Chunks, Lists),
        Rows = codes(Lists)
    ),
    options_settings(Given, Options, Settings),
    (   Targets = numbers(Numbers)
    ->  findall(Number-1, member(Number, Numbers), Pairs),
        quantised(squared, Pairs, Type, Values),
        Given = schema(Attributes, attribute(Name, _)),
        Schema = schema(Attributes, attribute(Name, Type)),
        Sizes = targets(Values)
    ;   Schema = Given,
        Sizes = Targets
    ),
    encoded_table(encoded(Schema, Columns, Sizes, Weights, Unlabelled, Rows), Table),
    table_job(Schema, Table, Settings, Job).
