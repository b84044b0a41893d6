:- module(pyid3_reasons,
          [ ranked_reasons/3,           % +Schema, +Moves, -Reasons
            tightest/2                  % +Conditions, -Needed
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2, subset/2, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys_values/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [conditions_attributes/2]).
:- use_module('../criteria/wording', [conditions_text/3]).

/** <module> The conditions that moved a probability most */

%!  ranked_reasons(+Schema, +Moves:list(pair), -Reasons:list(pair)) is det.
%
%   Moves are as for probability_moves/4. Reasons has Text-Change for each attribute, or
%   pair of them, with the greatest change first, whether it is up or down.

ranked_reasons(Schema, Moves, Reasons) :-
    (   Moves = [_-unmeasured|_]
    ->  findall(Text-unmeasured, ( member(Each-_, Moves), conditions_text(Schema, [Each], Text) ),
                Reasons)
    ;   map_list_to_pairs(subject, Moves, Keyed),
        keysort(Keyed, Sorted),
        group_pairs_by_key(Sorted, Groups),
        findall(Size-Reason, ( member(_-Group, Groups), reason(Schema, Group, Size, Reason) ),
                Sized),
        sort(1, @>=, Sized, Ranked),
        pairs_keys_values(Ranked, _, Reasons)
    ).

subject(Condition-_, Ns) :-
    conditions_attributes([Condition], Ns).

reason(Schema, Moves, Size, Text-Change) :-
    pairs_keys_values(Moves, Conditions, Changes),
    sum_list(Changes, Change),
    Size is abs(Change),
    Size > 1.0e-9,
    tightest(Conditions, Needed),
    conditions_text(Schema, Needed, Text).

%!  tightest(+Conditions:list, -Needed:list) is det.
%
%   Needed says the same as Conditions, without those that another one plainly implies.

tightest(Conditions, Needed) :-
    (   append(Before, [Weak|After], Conditions),
        ( member(Strong, After) ; member(Strong, Before) ),
        implies(Strong, Weak)
    ->  append(Before, After, Fewer),
        tightest(Fewer, Needed)
    ;   Needed = Conditions
    ).

implies(Condition, Condition).
implies(Strong, Weak) :-
    maplist(bound, [Strong, Weak], [Side-X, Side-Y]),
    X < Y.
implies(Strong, Weak) :-
    allowed(Strong, Operand, Values),
    (   allowed(Weak, Operand, More)
    ->  subset(Values, More)
    ;   Weak = not(eq(Operand, Other)),
        atomic(Other),
        \+ memberchk(Other, Values)
    ).

% A lower bound is negated, so that the smaller Limit is always the tighter.
bound(Condition, Side-Limit) :-
    comparison_parts(Condition, Sign, Left, Right),
    memberchk(Sign, [<, =<]),
    (   Right = cts(Limit)
    ->  Side = upper(Left)
    ;   Left = cts(Number),
        Limit is -Number,
        Side = lower(Right)
    ).

allowed(in(Operand, Values), Operand, Values).
allowed(eq(Operand, Value), Operand, [Value]) :-
    atomic(Value).
