:- module(pyid3_reply,
          [ reply_json/2                % +Term, -JSON
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(error), [must_be/2]).
:- set_prolog_flag(optimise, true).

/** <module> A term as one flat JSON array

Arguments come first, then ["name", Arity] for a compound or [null, Length] for
a list. An atom is a JSON string, and what JSON lacks is a tagged object. A dict
is the list of its pairs, and then a tag.
library(http/json) would take longer to load than a small table takes to learn.
*/

%!  reply_json(+Term, -JSON:string) is det.

reply_json(Term, JSON) :-
    must_be(acyclic, Term),
    copy_term_nat(Term, Copy),
    phrase(tokens(Copy), Pieces, [']']),
    Pieces = [_Comma|Rest],
    atomics_to_string(['['|Rest], JSON).

tokens(Term) -->
    (   { atom(Term) }
    ->  [','], quoted(Term)
    ;   { plain_number(Term) }
    ->  [',', Term]
    ;   { is_list(Term) }
    ->  list(Term)
    ;   { is_dict(Term) }
    ->  { dict_pairs(Term, _, Pairs) },
        list(Pairs),
        [',', '{"dict":null}']
    ;   { compound(Term) }
    ->  { compound_name_arguments(Term, Name, Arguments),
          length(Arguments, Arity)
        },
        foldl(tokens, Arguments),
        [',', '['], quoted(Name), [',', Arity, ']']
    ;   [',', '{'], tagged(Term), ['}']
    ).

list(List) -->
    (   { List = [_|_],
          maplist(plain_number, List)
        }
    ->  { format(string(Text), '~w', [List]) },
        [',', '{"numbers":', Text, '}']
    ;   { length(List, Length) },
        foldl(tokens, List),
        [',', '[null,', Length, ']']
    ).

plain_number(Term) :-
    (   integer(Term)
    ->  true
    ;   float(Term),
        abs(Term) < inf
    ).

tagged(Term) -->
    (   { string(Term) }
    ->  ['"string":'], quoted(Term)
    ;   { float(Term) }
    ->  { special_float(Term, Name) },
        ['"float":'], quoted(Name)
    ;   { rational(Term, Numerator, Denominator) }
    ->  ['"fraction":[', Numerator, ',', Denominator, ']']
    ;   { format(string(Text), '~w', [Term]) },
        (   { var(Term) }
        ->  ['"variable":']
        ;   ['"string":']               % a stream or some other handle
        ),
        quoted(Text)
    ).

special_float(Float, Name) :-
    (   Float > 0
    ->  Name = inf
    ;   Float < 0
    ->  Name = '-inf'
    ;   Name = nan
    ).

% Python's reader lets the other control characters stand.
quoted(Text) -->
    { escaped(Text, "\\", "\\\\", Text1),
      escaped(Text1, "\"", "\\\"", Text2),
      escaped(Text2, "\0\", "\\u0000", Text3)
    },
    ['"', Text3, '"'].

escaped(Text, Raw, Escape, Escaped) :-
    (   sub_string(Text, _, _, _, Raw)
    ->  findall(At, sub_string(Text, At, _, _, Raw), Places),
        between_places(Places, 0, Text, Escape, Pieces),
        atomics_to_string(Pieces, Escaped)
    ;   Escaped = Text
    ).

between_places([], Start, Text, _, [Rest]) :-
    sub_string(Text, Start, _, 0, Rest).
between_places([At|Places], Start, Text, Escape, [Piece, Escape|Pieces]) :-
    Length is At - Start,
    sub_string(Text, Start, Length, _, Piece),
    Next is At + 1,
    between_places(Places, Next, Text, Escape, Pieces).
