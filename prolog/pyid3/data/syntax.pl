:- module(pyid3_syntax,
          [ read_term_file/2,           % +File, -Clauses
            syntax_options/1,           % -Options
            write_clause/1              % +Term
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [member/2]).
:- autoload(library(thread), [concurrent/3]).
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
    (   current_prolog_flag(threads, true)
    ->  % The reader recurses in C, so deep trees need a thread with more than the usual stack.
        % Asked for just one thread, concurrent/3 would use this one.
        concurrent(2, [file_clauses(File, Clauses)], [c_stack(536_870_912)])
    ;   file_clauses(File, Clauses)
    ).

file_clauses(File, Clauses) :-
    setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true)]),
                       read_clauses(In, File, Clauses),
                       close(In)).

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
    ->  write_all(Term, '[', ']', list, Depth)
    ;   Term = Key-Value,
        Value \= _-_
    ->  write_data(Key, Depth),
        write(' - '),
        write_data(Value, Depth)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        write_atom(Name),
        ( memberchk(Name, [branch, switch, rule]) -> Inner is Depth + 1 ; Inner = Depth ),
        write_all(Arguments, '(', ')', Name, Inner)
    ;   ( number(Term) ; Term == '?' )
    ->  write(Term)
    ;   write_atom(Term)
    ).

write_all(Terms, Open, Close, Parent, Depth) :-
    write(Open),
    foldl(write_item(Parent, Depth), Terms, '', _),
    write(Close).

% Indenting stops at 40 levels, or a file would grow with the square of the depth.
write_item(Parent, Depth, Term, Comma, ',') :-
    write(Comma),
    (   Parent \== seen,
        starts_line(Term)
    ->  Margin is 2 * min(40, Depth),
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
    ;   ( Code < 0x20 ; between(0x7f, 0x9f, Code) ; memberchk(Code, [0x2028, 0x2029, 0xfeff]) )
    ->  format('\\x~16r\\', [Code])     % since it is invisible
    ;   put_code(Code)
    ).
