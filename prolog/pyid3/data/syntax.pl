:- module(pyid3_syntax,
          [ read_term_file/2,           % +File, -Clauses
            syntax_options/1            % -Options
          ]).
:- use_module('../messages', [refuse/1]).

/** <module> Reading the term syntax

Files of trees, examples and models are read as data and never consulted. Their
only operators are the `-` of a pair and the signs of comparison, so that a value such
as `dynamic` or `table` needs no quotes, and a user's own operators change nothing.
*/

:- forall(( current_op(_, Type, Name),
            Type-Name \== yfx-(-),
            \+ memberchk(Name, [',', =, \=, ==, \==, <, =<, >, >=, =:=, =\=])
          ),
          op(0, Type, pyid3_no_operators:Name)).
:- set_module(pyid3_no_operators:base(system)).

%!  syntax_options(-Options:list) is det.
%
%   Options make read_term/3 and write_term/3 keep to the term syntax.

syntax_options([module(pyid3_no_operators), double_quotes(string)]).

%!  read_term_file(+File, -Clauses:list(pair)) is det.
%
%   Clauses has Line-Term for each term in File.

read_term_file(File, Clauses) :-
    % The reader recurses in C, and deep trees need more than the usual stack.
    setup_call_cleanup(
        message_queue_create(Queue),
        ( current_prolog_flag(stack_limit, Limit),
          thread_create(send_clauses(File, Queue), Reader,
                        [c_stack(536_870_912), stack_limit(Limit)]),
          thread_join(Reader, Status),
          (   Status = exception(Error)
          ->  throw(Error)
          ;   thread_get_message(Queue, Clauses)
          )
        ),
        message_queue_destroy(Queue)).

send_clauses(File, Queue) :-
    setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true)]),
                       read_clauses(In, File, Clauses),
                       close(In)),
    thread_send_message(Queue, Clauses).

read_clauses(In, File, Clauses) :-
    syntax_options(Options),
    read_term(In, Term, [term_position(Position)|Options]),
    (   Term == end_of_file
    ->  Clauses = []
    ;   stream_position_data(line_count, Position, Line),
        (   ground(Term)
        ->  Clauses = [Line-Term|Rest],
            read_clauses(In, File, Rest)
        ;   refuse(at(File:Line, variable))
        )
    ).
