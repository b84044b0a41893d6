:- module(pyid3_wording,
          [ condition_text/3,           % +Schema, +Condition, -Text
            condition_parts/4,          % +Schema, +Condition, -Subject, -Claim
            conditions_text/3,          % +Schema, +Conditions, -Text
            test_text/3,                % +Schema, +Test, -Text
            operand_text/4,             % +Schema, +Type, +Operand, -Text
            value_text/3,               % +Type, +Value, -Text
            label_text/2,               % +Label, -Text
            weight_text/2               % +Weight, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../models/nodes', [key_values/2, test_attributes/2]).

/** <module> Conditions, values and weights as people read them

Schema may be `none`, and attributes are then shown by number.
*/

%!  condition_text(+Schema, +Condition, -Text:string) is det.

condition_text(Schema, Condition, Text) :-
    condition_parts(Schema, Condition, Subject, Claim),
    format(string(Text), '~w ~w', [Subject, Claim]).

%!  conditions_text(+Schema, +Conditions:list, -Text:atom) is det.

conditions_text(Schema, Conditions, Text) :-
    maplist(condition_text(Schema), Conditions, Texts),
    atomic_list_concat(Texts, ' and ', Text).

%!  test_text(+Schema, +Test, -Text:string) is det.

test_text(Schema, Test, Text) :-
    (   Test = switch(Operand, [Key, _]),
        key_values(Key, Values),
        range_claim(Schema, Operand, Values, _)
    ->  condition_text(Schema, in(Operand, Values), Text)
    ;   Test = switch(Operand, _)
    ->  operand_text(Schema, _, Operand, Text)
    ;   condition_text(Schema, Test, Text)
    ).

%!  condition_parts(+Schema, +Condition, -Subject:string, -Claim:string) is det.
%
%   The text in two parts, such as "humidity" and "<= 75".

condition_parts(Schema, unknown(Test), Subject, "= ?") :-
    !,
    test_attributes(Test, Ns),
    findall(Name, (member(N, Ns), operand_text(Schema, _, attr(N), Name)), Names),
    atomic_list_concat(Names, ' or ', Either),
    atom_string(Either, Subject).
condition_parts(Schema, Condition, Subject, Claim) :-
    memberchk(Condition-Claim, [holds(Goal)-"= true", not(holds(Goal))-"= false"]),
    !,
    operand_text(Schema, _, value(Goal), Subject).
condition_parts(Schema, in(Operand, Values), Subject, Claim) :-
    !,
    operand_text(Schema, _, Operand, Subject),
    (   range_claim(Schema, Operand, Values, Range)
    ->  Claim = Range
    ;   maplist(label_text, Values, Labels),
        atomic_list_concat(Labels, ', ', List),
        format(string(Claim), 'in {~w}', [List])
    ).
condition_parts(Schema, Condition, Subject, Claim) :-
    comparison(Condition, Left, Sign, Right),
    (   member(attr(N), [Left, Right]),
        schema_attribute(Schema, N, _, Type)
    ->  true
    ;   Type = continuous
    ),
    operand_text(Schema, Type, Left, Subject),
    operand_text(Schema, Type, Right, Object),
    format(string(Claim), '~w ~w', [Sign, Object]).

% Values are the first few of an ordered attribute, or the last few.
range_claim(Schema, attr(N), Values, Claim) :-
    schema_attribute(Schema, N, _, ordered(All)),
    (   append(Values, _, All)
    ->  last(Values, Edge),
        Sign = "<= "
    ;   append(_, Values, All)
    ->  Values = [Edge|_],
        Sign = ">= "
    ),
    label_text(Edge, Label),
    string_concat(Sign, Label, Claim).

comparison(not(Criterion), Left, Sign, Right) :-
    !,
    signs(Criterion, Left, _, Sign, Right).
comparison(Criterion, Left, Sign, Right) :-
    signs(Criterion, Left, Sign, _, Right).

signs(eq(Left, Right), Left, '=', '!=', Right).
signs(lt(Left, Right), Left, '<', '>=', Right).
signs(le(Left, Right), Left, '<=', '>', Right).

%!  operand_text(+Schema, ?Type, +Operand, -Text:string) is det.
%
%   A constant is shown as a value of Type.

operand_text(Schema, Type, Operand, Text) :-
    (   Operand = attr(N)
    ->  (   schema_attribute(Schema, N, Name, _)
        ->  label_text(Name, Text)
        ;   format(string(Text), 'attr(~w)', [N])
        )
    ;   Operand = value(Goal)
    ->  Goal =.. [Predicate|Arguments],
        maplist(operand_text(Schema, continuous), [Predicate|Arguments], [Head|Texts]),
        atomic_list_concat(Texts, ', ', List),
        format(string(Text), '~w(~w)', [Head, List])
    ;   value_text(Type, Operand, Text)
    ).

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
        \+ ( member(Code, Codes), control(Code) )
    ->  Text = Plain
    ;   format(string(Text), '~q', [Label])
    ).

control(Code) :-
    (   Code < 0x20
    ;   between(0x7f, 0x9f, Code)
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
