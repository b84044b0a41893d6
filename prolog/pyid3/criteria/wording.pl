:- module(pyid3_wording,
          [ condition_text/3,           % +Schema, +Condition, -Text
            condition_parts/4,          % +Schema, +Condition, -Subject, -Claim
            conditions_text/3,          % +Schema, +Conditions, -Text
            test_text/3,                % +Schema, +Test, -Text
            value_text/3,               % +Type, +Value, -Text
            label_text/2,               % +Label, -Text
            amount_text/3,              % +Number, +Deviation, -Text
            weight_text/2               % +Weight, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/numbers', [number_text/3, significant/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- autoload('../related/queries', [query_words/3]).
:- use_module(operands, [operand_type/3]).
:- use_module(test, [key_values/2, test_aggregate/2, test_attributes/2, test_operands/3]).

/** <module> Conditions, values and weights as people read them

An attribute that Schema lacks is shown by its number.
*/

%!  condition_text(+Schema, +Condition, -Text:string) is det.
%!  conditions_text(+Schema, +Conditions:list, -Text:atom) is det.
%!  test_text(+Schema, +Test, -Text:string) is det.

condition_text(Schema, Condition, Text) :-
    condition_parts(Schema, Condition, Subject, Claim),
    (   Condition = exists(_)
    ->  format(string(Text), 'has ~w', [Subject])
    ;   Condition = not(exists(_))
    ->  format(string(Text), 'has no ~w', [Subject])
    ;   format(string(Text), '~w ~w', [Subject, Claim])
    ).

conditions_text(Schema, Conditions, Text) :-
    maplist(conjunct_text(Schema, Conditions), Conditions, Texts),
    atomic_list_concat(Texts, ' and ', Text).

conjunct_text(Schema, All, Condition, Text) :-
    condition_text(Schema, Condition, Own),
    (   Condition = or_unknown(_),
        All = [_, _|_]
    ->  format(string(Text), '(~w)', [Own])
    ;   Text = Own
    ).

test_text(Schema, Test, Text) :-
    (   Test = switch(attr(N), [Key, _]),
        schema_attribute(Schema, N, _, ordered(_))
    ->  key_values(Key, Values),
        condition_text(Schema, in(attr(N), Values), Text)
    ;   Test = switch(Operand, _)
    ->  word_text(Schema, _, Operand, Text)
    ;   condition_text(Schema, Test, Text)
    ).

%!  condition_parts(+Schema, +Condition, -Subject:string, -Claim:string) is det.
%
%   The text in two parts, such as "humidity" and "<= 75".

condition_parts(Schema, unknown(Test), Subject, "= ?") :-
    !,
    (   test_aggregate(Test, Aggregate)
    ->  Read = [Aggregate]
    ;   test_attributes(Test, Ns),
        findall(attr(N), member(N, Ns), Read)
    ),
    maplist(word_text(Schema, _), Read, Names),
    atomic_list_concat(Names, ' or ', Either),
    atom_string(Either, Subject).
condition_parts(Schema, or_unknown(Condition), Subject, Claim) :-
    !,
    condition_parts(Schema, Condition, Subject, Known),
    string_concat(Known, " or missing", Claim).
condition_parts(Schema, Condition, Subject, Claim) :-
    (   Condition = not(Criterion)
    ->  Words = No
    ;   Criterion = Condition,
        Words = Yes
    ),
    test_operands(Criterion, _, Operands),
    ( member(Read, Operands), operand_type(Schema, Read, Type) -> true ; Type = continuous ),
    once(pyid3:criterion_wording(Criterion, Schema, Operand, Yes, No)),
    maplist(word_text(Schema, Type), [Operand|Words], [Subject|Texts]),
    atomics_to_string(Texts, Claim).

% A constant is shown as a value of Type.
word_text(Schema, Type, Word, Text) :-
    (   Word = attr(N),
        schema_attribute(Schema, N, Name, _)
    ->  label_text(Name, Text)
    ;   Word = met(Joined, Conditions)
    ->  conditions_text(Joined, Conditions, Text)
    ;   Word = listed(Words)
    ->  maplist(word_text(Schema, Type), Words, Texts),
        atomic_list_concat(Texts, ', ', Text)
    ;   operand_words(Schema, Word, Words)
    ->  maplist(word_text(Schema, continuous), Words, Texts),
        atomics_to_string(Texts, Text)
    ;   value_text(Type, Word, Text)
    ).

operand_words(Schema, Operand, Words) :-
    pyid3:operand_words(Operand, Schema, Words).
operand_words(Schema, rows(Links, Conditions), Words) :-
    query_words(Schema, rows(Links, Conditions), Words).

%!  value_text(+Type, +Value, -Text:string) is det.

value_text(Type, Value, Text) :-
    (   Value = cts(Number)
    ->  number_text(Type, Number, Text)
    ;   label_text(Value, Text)
    ).

%!  label_text(+Label, -Text:string) is det.
%
%   A name or a discrete value, quoted only if it is empty or holds control
%   characters, which would break the layout or steer a terminal.

label_text(Label, Text) :-
    format(string(Plain), '~w', [Label]),
    string_codes(Plain, Codes),
    (   Codes \== [],
        \+ ( member(Code, Codes), ( Code < 0x20 ; between(0x7f, 0x9f, Code) ) )
    ->  Text = Plain
    ;   format(string(Text), '~q', [Label])
    ).

%!  amount_text(+Number, +Deviation:number, -Text:string) is det.
%
%   Text has Number as far as the third digit of Deviation, or its own third digit if that is not
%   much further. With no Deviation it is all but exact.

amount_text(Number, Deviation, Text) :-
    (   Deviation > 0
    ->  Least is max(Deviation / 1000.0, min(Deviation, abs(Number))),
        Places is max(0, 2 - floor(log10(Least))),
        format(string(Text), '~*f', [Places, Number])
    ;   significant(15, Number, Rounded),
        number_text(continuous, Rounded, Text)
    ).

%!  weight_text(+Weight:number, -Text:string) is det.
%
%   Weight to two decimals, showing at least one.

weight_text(Weight, Text) :-
    Hundredths is round(Weight * 100 + 1.0e-7),   % a half that was rounded low goes up
    (   Hundredths mod 10 =:= 0
    ->  Tenths is Hundredths // 10,
        format(string(Text), '~1d', [Tenths])
    ;   format(string(Text), '~2d', [Hundredths])
    ).
