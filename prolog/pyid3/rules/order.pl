:- module(pyid3_order,
          [ ordered_rules/4             % +ByClass, +Census, -Rules, -Default
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, selectchk/3]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../weights', [tolerance/1]).
:- use_module(covers, [census_rows/2, class_rows/3, weigh/3]).
:- set_prolog_flag(optimise, true).

/** <module> Putting the rules in order, and choosing the default class */

%!  ordered_rules(+ByClass:list(pair), +Census, -Drafts:list, -Default) is det.
%
%   ByClass has Class-Drafts. Default is default(Class, UncoveredRows).

ordered_rules(ByClass, Census, Drafts, default(Class, Uncovered)) :-
    census_rows(Census, All),
    placed(ByClass, Census, All, Placed, Left),
    default_class(Census, Left, Class),
    without_harmful(Placed, Class, Census, Drafts),
    foldl(uncover, Drafts, All, Uncovered).

uncover(draft(_, _, Cover, _), Rows0, Rows) :-
    Rows is Rows0 xor (Rows0 /\ Cover).

% Next comes the class whose rules claim the fewest cases of other classes.
placed([], _, Left, [], Left).
placed([Entry|Entries], Census, Open, Placed, Left) :-
    tolerance(Delta),
    findbest(( member(Each-Rules, [Entry|Entries]),
               false_claims(Each, Rules, Census, Open, Wrong)
             ),
             Each, -Wrong, Class, _, [margin(Delta)]),
    selectchk(Class-Drafts, [Entry|Entries], Others),
    sort(4, @=<, Drafts, ByError),
    append(ByError, Later, Placed),
    foldl(uncover, Drafts, Open, StillOpen),
    placed(Others, Census, StillOpen, Later, Left).

false_claims(Class, Drafts, Census, Open, Wrong) :-
    class_rows(Census, Class, Members),
    Others is Open xor (Open /\ Members),
    foldl(uncover, Drafts, Others, Spared),
    Claimed is Others xor Spared,
    weigh(Census, Claimed, Wrong).

default_class(Census, Left, Class) :-
    findall(rank(Here, Overall)-Each,
            ( class_rows(Census, Each, Members),
              Uncovered is Members /\ Left,
              weigh(Census, Uncovered, Here),
              weigh(Census, Members, Overall)
            ),
            Ranked),
    sort(1, @>=, Ranked, [_-Class|_]).

without_harmful(Drafts0, Default, Census, Drafts) :-
    census_rows(Census, All),
    harm(Drafts0, Default, Census, All, _, Verdicts),
    (   selectchk(harmful-_, Verdicts, Others)
    ->  findall(Draft, member(_-Draft, Others), Fewer),
        without_harmful(Fewer, Default, Census, Drafts)
    ;   Drafts = Drafts0
    ).

% Right has the cases that the list from here on would classify correctly. A
% rule is harmful if those after it would do better on the cases that it takes.
harm([], Default, Census, _, Right, []) :-
    class_rows(Census, Default, Right).
harm([Draft|Drafts], Default, Census, Open, Right, [Verdict-Draft|Verdicts]) :-
    Draft = draft(_, Class, Cover, _),
    uncover(Draft, Open, StillOpen),
    harm(Drafts, Default, Census, StillOpen, RightLater, Verdicts),
    class_rows(Census, Class, Members),
    With is Open /\ Cover /\ Members,
    Without is Open /\ Cover /\ RightLater,
    weigh(Census, With, WithWeight),
    weigh(Census, Without, WithoutWeight),
    (   WithoutWeight > WithWeight
    ->  Verdict = harmful
    ;   Verdict = harmless
    ),
    uncover(Draft, RightLater, Passed),
    Right is Cover /\ Members \/ Passed.
