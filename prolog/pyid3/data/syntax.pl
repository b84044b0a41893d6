:- module(pyid3_syntax,
          [ read_term_file/2,           % +File, -Clauses
            syntax_options/1,           % -Options
            write_clause/1              % +Term
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../messages', [refuse/1]).

/** <module> Reading and writing the term syntax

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

%!  write_clause(+Term) is det.
%
%   Write Term and a full stop. Each subtree of a tree starts an indented line. Prolog's own
%   writer would leave atoms such as `+` bare, which the grammar does not allow.

write_clause(Term) :-
    write_data(Term, 1),
    format('.~n').

write_data(Term, Depth) :-
    (   is_list(Term)
    ->  write_all(Term, '[', ']', lines, Depth)
    ;   Term = Key-Value,
        Value \= _-_
    ->  write_data(Key, Depth),
        write(' - '),
        write_data(Value, Depth)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        write_atom(Name),
        layout(Name, Depth, Layout, Inner),
        write_all(Arguments, '(', ')', Layout, Inner)
    ;   ( number(Term) ; Term == '?' )
    ->  write(Term)
    ;   write_atom(Term)
    ).

% Indenting stops at 40 levels, or a file would grow with the square of the depth.
layout(Name, Depth, Layout, Inner) :-
    (   Name == seen
    ->  Layout = inline
    ;   Layout = lines
    ),
    (   memberchk(Name, [branch, switch, rule])
    ->  Inner is min(40, Depth + 1)
    ;   Inner = Depth
    ).

write_all(Terms, Open, Close, Layout, Depth) :-
    write(Open),
    foldl(write_item(Layout, Depth), Terms, '', _),
    write(Close).

write_item(Layout, Depth, Term, Comma, ',') :-
    write(Comma),
    (   Layout == lines,
        starts_line(Term)
    ->  Margin is 2 * Depth,
        format('~n~*c', [Margin, 0' ])
    ;   Comma == ''
    ->  true
    ;   write(' ')
    ),
    write_data(Term, Depth).

starts_line(Term) :-
    (   Term = _-Value
    ->  starts_line(Value)
    ;   compound(Term),
        compound_name_arity(Term, Name, _),
        memberchk(Name, [seen, branch, switch, leaf, rule])
    ).

% An operator is quoted, so that any Prolog reads it as a plain atom.
write_atom(Atom) :-
    atom_codes(Atom, Codes),
    (   atom(Atom),
        Codes = [First|_],
        between(0'a, 0'z, First),
        forall(member(Code, Codes), ( Code < 128, code_type(Code, csym) )),
        \+ current_op(_, _, system:Atom)
    ->  write(Atom)
    ;   put_char(''''),
        maplist(write_code, Codes),
        put_char('''')
    ).

write_code(Code) :-
    (   memberchk(Code, `'\\`)
    ->  format('\\~c', [Code])
    ;   invisible(Code)
    ->  format('\\x~16r\\', [Code])
    ;   put_code(Code)
    ).

invisible(Code) :-
    (   Code < 0x20
    ;   between(0x7f, 0x9f, Code)
    ;   memberchk(Code, [0x2028, 0x2029, 0xfeff])
    ).
