:- module(pyid3_bridge_session,
          [ open_session/5,             % +Id, +Kind, +Target, +Options, -Form
            request/3,                  % +Id, +Request, -Reply
            close_session/2             % +Id, -Done
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3, reverse/2, sum_list/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../core/grow', [best_criteria/5, close_node/1, expand/5, split_nodes/4]).
:- autoload('../core/induce', [job_root/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- autoload('../criteria/wording', [condition_text/3, test_text/3]).
:- use_module('../data/bitset', [pieces_bits/3]).
:- autoload('../data/encoded', [decoded_table/2]).
:- use_module('../learn/derived', [public_form/3]).
:- autoload('../learn/edit', [node_candidates/3, node_numbers/2, overrule/5]).
:- use_module('../learn/finish', [finish_job/3, job_remark/3]).
:- autoload('../learn/job', [data_job/3, is_tuned/1, table_job/4]).
:- autoload('../learn/rules', [finish_rules/3, rules_options/2]).
:- autoload('../learn/scorecard/terms', [best_term/3, finished_card/3, first_card/2, with_term/3]).
:- use_module('../learn/settings', [options_settings/3]).
:- use_module('../limits', [enlarge_stacks/0, stack_limit/1]).
:- use_module('../messages', [message_text/2, refuse/1, require/2]).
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

%!  open_session(+Id, +Kind, +Target, +Options:list, -Form) is det.
%!  close_session(+Id, -Done) is det.
%
%   The fit is of a `tree` or of `rules`. Its table is to come in the Form of `codes` or `terms`.
%   One small engine is kept for the next fit, since fresh memory would add a tenth to its time.

open_session(Id, Kind, Target, Given, Form) :-
    ( Kind == rules -> rules_options(Given, Options) ; Options = Given ),
    options_settings(schema([], Target), Options, Settings),
    (   is_tuned(Settings),
        \+ get_dict(background, Settings, _),
        \+ get_dict(ignore, Settings, _),
        \+ get_dict(loss, Settings, poisson)
    ->  Form = codes
    ;   Form = terms
    ),
    (   retract(spare(Engine))
    ->  true
    ;   stack_limit(Limit),
        engine_create(_, start, Engine, [stack_limit(Limit)])
    ),
    assertz(session(Id, Engine)),
    request(Id, options(Options), _).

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
%     - options(Options), which open_session/5 sends
%     - add(Parts), for each batch of the columns and rows of codes
%     - begin(Table), where Table is as in `data/encoded.pl`, or else the shape of the codes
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
    forall(Reply = refused(Reason), refuse(Reason)).

start :-
    enlarge_stacks,
    % Room to work in, or a small fit spends its time collecting garbage.
    set_prolog_stack(global, min_free(500_000)),
    set_prolog_stack(trail, min_free(64_000)),
    listen_to_progress(busy),
    repeat,
    serve(idle).

% The driver answers with any request, and the work goes on.
busy(Stage, Done) :-
    engine_yield(busy(Stage, Done)),
    engine_fetch(Request),
    forall(Request == forget, throw(abandoned)).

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

handle(options(Options), idle, receiving(Options, []), done).
handle(add(Sent), receiving(Options, Earlier), receiving(Options, Parts), done) :-
    maplist(unpacked, Sent, Later),
    append(Earlier, Later, Parts).
handle(begin(Table), receiving(Options, Parts), State, Frontier) :-
    received_job(Table, Parts, Options, Job),
    (   memberchk(algorithm(scorecard), Options)
    ->  first_card(Job, Card),
        State = scoring(Card, _),
        Frontier = frontier(1, 1)
    ;   job_root(Job, Grown, Open),
        State = growing(Job, Grown, Open),
        frontier(Open, Frontier)
    ).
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
    Job0 = job(Settings, Cases, Pruning),
    Job = job(Settings.put(Changes), Cases, Pruning),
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
handle(best_criteria, scoring(Card, _), scoring(Card, Term), Text) :-
    ( best_term(Card, Term, Criterion) -> true ; Criterion = leaf ),
    term_written([Criterion], Text).
handle(split, scoring(Card0, Term), scoring(Card, _), frontier(Open, Left)) :-
    ( var(Term) -> Card = Card0, Open = 0 ; with_term(Term, Card0, Card), Open = 1 ),
    Left is Open * max(0, 1 - Card.steps / Card.settings.max_terms).
handle(finish(_, Changes), scoring(Card, Term), scoring(Card, Term), [Text]) :-
    finished_card(Changes, Card, Model),
    term_written(Model, Text).
handle(steer(_), scoring(Card, Term), scoring(Card, Term), refused(not_grown_as_tree)).

steer(open_nodes, Settings, Open, Open, Rows) :-
    maplist(node_row(Settings), Open, Rows).
steer(candidates(Path), Settings, Open, Open, Rows) :-
    node_at(Path, Open, _, Node, _),
    node_candidates(Settings, Node, Candidates),
    maplist(candidate_row(Settings.schema), Candidates, Rows).
steer(decide(Path, Decision), Settings, Open0, Open, Rows-Count) :-
    node_at(Path, Open0, Before, Node, After),
    decided_by(Decision, Settings, Node, Children),
    append([Before, Children, After], Open),
    maplist(node_row(Settings), Children, Rows),
    length(Open, Count).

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
    require(( append(Before, [Node|After], Open), node_numbers(Node, Numbers) ), not_open).

node_row(Settings, Node, [Numbers, Texts, Weights]) :-
    node_numbers(Node, Numbers),
    reverse(Node.path, Path),
    maplist(step_text(Settings), Path, Texts),
    Settings.objective = objective(_, _, Leaves),
    pyid3:statistics_facts(Leaves, Node.weights, [weights(Weights)|_]).

step_text(Settings, Internal-Number, Text) :-
    public_form(Settings, Internal, Test),
    test_conditions(Test, Conditions),
    ( nth1(Number, Conditions, Condition) -> true ; Condition = unknown(Test) ),
    condition_text(Settings.schema, Condition, Text).

frontier(Open, frontier(Count, Weight)) :-
    length(Open, Count),
    maplist(get_dict(weights), Open, Statistics),
    maplist(statistics_weight, Statistics, Weights),
    sum_list(Weights, Weight).

unpacked(Sent, Part) :-
    (   Sent = column(Values, Pieces),
        maplist(plane, Pieces, Planes)
    ->  Part = column(Values, planes(Planes))
    ;   Part = Sent
    ).

plane(pieces(Width, Pieces), Plane) :-
    pieces_bits(Pieces, Width, Plane).

received_job(encoded(Schema, Parts), _, Options, Job) :-
    decoded_table(encoded(Schema, Parts), Data),
    data_job(Data, Options, Job).
received_job(shape(Given, Targets, Weights, Unlabelled), Parts, Options, Job) :-
    partition(subsumes_term(column(_, _)), Parts, Columns, Others),
    (   Others = [text(Text)]
    ->  Rows = text(Text)
    ;   maplist(arg(1), Others, Chunks),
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
