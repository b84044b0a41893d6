:- module(pyid3_folds,
          [ case_groups/5,              % +By, +Schema, +Cases, -Groups, -Together
            fold_numbers/6,             % +Schema, +Cases, +Groups, +Seed, +Count, -Numbers
            later_folds/3,              % +Times, +Count, -Numbers
            held_out/4                  % +Cases, +Settings, -Kept, -HeldOut
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [ exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3,
                                maplist/4, maplist/5, partition/4 ]).
:- use_module(library(lists), [ append/3, clumped/2, last/2, max_list/2, member/2, min_list/2,
                                nextto/3, nth0/3, nth1/3, same_length/2, selectchk/3 ]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../data/schema', [schema_classes/2, type_kind/2]).
:- use_module('../data/vectors', [transposed/2]).
:- use_module('../target/weights', [majority/3]).
:- use_module(cases, [case_list/2, distribute/4, draws/3]).
:- set_prolog_flag(optimise, true).

/** <module> Dealing cases into folds

A tree that has seen a copy of a case, or another case of the same person, need only remember
the answer. So such cases make a _group_, and a group is never parted. Whatever holds cases out
does it here: cross-validation, `auto` and reduced-error pruning.

While groups are being found, each case has a variable, and cases are joined by unifying theirs.
*/

% Fewer parents than this are a list of categories, such as regions, and new cases will have them.
enough_parents(10).

%!  case_groups(+By, +Schema, +Cases:list, -Groups:list(integer), -Together:list) is det.
%
%   Groups has a number from 1 up for each case. By is `none`, `copies`, `kin` for copies and
%   shared parents, or values(Name, Values) with a value for each case. Together says what did
%   join some cases: `copies`, parent(Name) or column(Name).

case_groups(By, Schema, Cases, Groups, Together) :-
    same_length(Cases, Groups),
    joined(By, Schema, Cases, Groups, Together),
    number_groups(Groups).

joined(none, _, _, _, []).
joined(values(Name, Values), _, _, Groups, [column(Name)]) :-
    sets_by(Values, Groups, Sets),
    maplist(join, Sets).
joined(copies, Schema, Cases, Groups, Together) :-
    (   copies(Schema, Cases, Groups, Sets)
    ->  maplist(join, Sets),
        Together = [copies]
    ;   Together = []
    ).
joined(kin, Schema, Cases, Groups, Together) :-
    joined(copies, Schema, Cases, Groups, Copies),
    parents(Schema, Cases, Parents),
    foldl(join_siblings(Groups), Parents, Copies, Together).

join([Group|Groups]) :-
    maplist(=(Group), Groups).

number_groups(Groups) :-
    term_variables(Groups, Distinct),
    foldl(next_number, Distinct, 1, _).

next_number(Number, Number, Next) :-
    Next is Number + 1.

% Sets has the Items of each key that is known, in the order of the keys.
sets_by(Keys, Items, Sets) :-
    pairs_keys_values(Pairs, Keys, Items),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    ( selectchk((?)-_, Grouped, Known) -> true ; Known = Grouped ),
    pairs_values(Known, Sets).

tally(Items, Counts) :-
    msort(Items, Sorted),
    clumped(Sorted, Counts).

% Rows has what a tree could see of each case: no identifier, and no order among related rows.
% A parent with related rows of its own is left as it is, since many cases may share it.
visible_rows(schema(Attributes, _), Cases, Rows) :-
    maplist(arg(1), Cases, Examples),
    (   member(attribute(_, Type), Attributes),
        type_kind(Type, string)
    ->  maplist(maplist(visible, Attributes), Examples, Rows)
    ;   Rows = Examples
    ).

visible(attribute(_, Type), Value, Visible) :-
    (   Type == string
    ->  Visible = '?'
    ;   Type = rows(Link, Fields),
        is_list(Value),
        \+ ( functor(Link, parent, _), memberchk(attribute(_, rows(_, _)), Fields) )
    ->  maplist(maplist(visible, Fields), Value, Rows),
        msort(Rows, Visible)
    ;   Visible = Value
    ).

% In a table of a few categories equal rows are no copies, since new rows will equal them too.
% Crowding is how many of the distinct rows a row would equal if each column were shuffled.
% Equal rows are copies only if far more of them repeat than that explains.
copies(Schema, Cases, Groups, Sets) :-
    visible_rows(Schema, Cases, Visible),
    without_serial_numbers(Cases, Visible, Rows),
    sort(Rows, Distinct),
    maplist(length, [Rows, Distinct], [Height, Count]),
    Count < Height,
    transposed(Distinct, Columns),
    partition(has_numbers, Columns, Numbers, Categories),
    TooMany is max(Count, Height / 10),
    maplist(column_pattern(TooMany), Categories, Patterned),
    not_implied(Patterned, [], Free),
    append(Numbers, Free, Independent),
    foldl(times_agreement(Count), Independent, Count, Crowding),
    sets_by(Rows, Groups, Equal),
    include(could_be_copies(Height, Crowding), Equal, Sets),
    length(Sets, Found),
    ByChance is Count * Crowding / 2,
    Found > 2 * ByChance + 3 * sqrt(ByChance).

% The more often a row occurs, the likelier that it is just a common sort of row.
could_be_copies(Height, Crowding, Set) :-
    length(Set, Size),
    Size > 1,
    Size =< max(10, Height / 20),
    Size * Size * Crowding < 4.

% A code or a whole number that never repeats would tell copies apart. But a number may as well be
% an income, so rows that differ in one are copies only if they mostly have the same target.
without_serial_numbers(Cases, Rows0, Rows) :-
    transposed(Rows0, Columns0),
    partition(is_serial, Columns0, Serials, Columns),
    ( Serials == [] -> Rows = Rows0 ; transposed(Columns, Rows) ),
    (   member([cts(_)|_], Serials)
    ->  maplist(arg(2), Cases, Classes),
        sets_by(Rows, Classes, Sets),
        maplist(agreement, [Sets, [Classes]], [Agreement, ByChance]),
        Agreement >= (1 + ByChance) / 2
    ;   true
    ).

is_serial(Cells) :-
    \+ ( member(Cell, Cells), \+ atomic(Cell), \+ ( Cell = cts(Number), integer(Number) ) ),
    sort(Cells, Distinct),
    same_length(Cells, Distinct).

has_numbers(Cells) :-
    memberchk(cts(_), Cells).

% A column that follows from another, as a country does from a town, makes a row no rarer. But one
% with TooMany values is a name, from which everything follows.
not_implied([], Kept, Free) :-
    pairs_values(Kept, Free).
not_implied([Pattern-Cells|Later], Kept, Free) :-
    (   \+ memberchk(Cells-_, Kept),
        \+ memberchk(Cells-_, Later)
    ->  not_implied(Later, [Pattern-Cells|Kept], Free)
    ;   not_implied(Later, Kept, Free)
    ).

% Pattern has a variable for each value, and so unifies with the columns that follow from Cells.
column_pattern(TooMany, Cells, Pattern-Cells) :-
    maplist(wrapped, Cells, Values),        % here unknown is a value like any other
    sets_by(Values, Variables, Sets),
    maplist(join, Sets),
    length(Sets, Count),
    ( Count < TooMany -> Pattern = Variables ; Pattern = [] ).

wrapped(Cell, [Cell]).

% The chance that two of the Count Cells agree. Numbers have room for values that no cell has.
times_agreement(Count, Cells, Chance0, Chance) :-
    tally(Cells, Counts),
    equal_pairs(Counts, Pairs),
    findall(Half, ( member(cts(Number)-_, Counts), Half is Number / 2.0 ), Halves),
    findall(Gap, ( nextto(Low, High, Halves), Gap is High - Low, Gap > 0 ), Gaps),
    (   min_list(Gaps, Step)
    ->  Halves = [Least|_],
        max_list(Halves, Greatest),
        Filled is min(1, Count * (Step / (Greatest - Least)))
    ;   Filled = 1
    ),
    Chance is Chance0 * (Pairs + Count * Filled) / (Count * Count).

equal_pairs(Counts, Pairs) :-
    aggregate_all(sum(Count * (Count - 1)), member(_-Count, Counts), Pairs).

% Parents has Name-Keys for each table above the cases, with each case's row in it. Not all may
% fit into groups, so those whose children most often agree in class come first.
parents(schema(Attributes, _), Cases, Parents) :-
    maplist(arg(2), Cases, Classes),
    findall(Agreement-(Name-Keys),
            ( parent_path(Attributes, Name, Path),
              maplist(parent_key(Path), Cases, All),
              without_default(All, Keys),
              class_agreement(Keys, Classes, Agreement)
            ),
            Ranked),
    sort(1, @>=, Ranked, Sorted),
    pairs_values(Sorted, Parents).

parent_path(Attributes, Name, [N|Path]) :-
    nth1(N, Attributes, attribute(Own, rows(Link, Fields))),
    functor(Link, parent, _),
    ( Name = Own, Path = [] ; parent_path(Fields, Name, Path) ).

parent_key(Path, case(Example, _, _), Key) :-
    ( foldl(parent_row, Path, Example, Row) -> Key = Row ; Key = '?' ).

parent_row(N, Row, Parent) :-
    nth1(N, Row, [Parent]).

% A parent of most of the cases stands for nobody in particular, as a guest account does.
without_default(Keys0, Keys) :-
    (   commonest_is_most(Keys0, Default)
    ->  findall(Key, ( member(Own, Keys0), ( Own == Default -> Key = '?' ; Key = Own ) ), Keys)
    ;   Keys = Keys0
    ).

commonest_is_most(Items, Commonest) :-
    tally(Items, Counts),
    majority(Counts, Commonest, Count),
    length(Items, Total),
    2 * Count > Total.

% Fails unless there are enough parents, and some have several children.
class_agreement(Keys, Classes, Agreement) :-
    sets_by(Keys, Classes, Sets),
    enough_parents(Enough),
    length(Sets, Count),
    Count >= Enough,
    agreement(Sets, Agreement).

% The share of the pairs within the Sets that are equal. It fails if there are no pairs.
agreement(Sets, Agreement) :-
    aggregate_all(sums(sum(Same), sum(Size * (Size - 1))),
                  ( member(Set, Sets), length(Set, Size), tally(Set, Own), equal_pairs(Own, Same) ),
                  sums(Agreeing, Pairs)),
    Pairs > 0,
    Agreement is Agreeing / float(Pairs).

% Two kinds of parent, such as customers and products, may chain nearly all cases together.
join_siblings(Groups, Name-Keys, Together0, Together) :-
    sets_by(Keys, Groups, Sets),
    (   maplist(join, Sets),
        \+ \+ ( number_groups(Groups),
                max_list(Groups, Count),
                enough_parents(Enough),
                Count >= Enough,
                \+ commonest_is_most(Groups, _)
              )
    ->  Together = [parent(Name)|Together0]
    ;   Together = Together0
    ).

%!  fold_numbers(+Schema, +Cases:list, +Groups:list, +Seed, +Count, -Numbers:list) is det.
%
%   Numbers gives each case a fold from 1 to Count. Every class is spread as evenly as
%   the Groups allow, and the order of the cases changes nothing.

fold_numbers(Schema, Cases, Groups, Seed, Count, Numbers) :-
    shuffled_ranks(Schema, Cases, Groups, Seed, Ranks),
    maplist(fold_of(Count), Ranks, Numbers).

fold_of(Count, Rank, Fold) :-
    Fold is Rank mod Count + 1.

% Ranks number the groups from 0: class by class, the largest first, and else at random.
shuffled_ranks(Schema, Cases, Groups, Seed, Ranks) :-
    visible_rows(Schema, Cases, Rows),
    maplist(member_of_group, Cases, Rows, Ranks, Members),
    sets_by(Groups, Members, Sets),
    maplist(group, Sets, Unordered),
    keysort(Unordered, Ordered),
    length(Ordered, Count),
    draws([Seed], Count, Draws),
    maplist(shuffle_key(Schema), Ordered, Draws, Keyed),
    keysort(Keyed, Shuffled),
    pairs_values(Shuffled, InTurn),
    foldl(next_number, InTurn, 0, _).

member_of_group(case(_, Class, Weight), Row, Rank, key(Class, Row, Float)-Rank) :-
    Float is float(Weight).

group(Members, Sorted-Rank) :-
    pairs_keys_values(Members, Keys, [Rank|Ranks]),
    join([Rank|Ranks]),
    msort(Keys, Sorted).

shuffle_key(Schema, Keys-Rank, Draw, key(Class, Smallness, Draw)-Rank) :-
    (   schema_classes(Schema, _)
    ->  maplist(arg(1), Keys, Classes),
        clumped(Classes, Counts),
        majority(Counts, Class, _)
    ;   Class = any
    ),
    length(Keys, Size),
    Smallness is -Size.

%!  later_folds(+Times:list(number), +Count:integer, -Numbers:list(integer)) is det.
%
%   Numbers has 0 for the earlier half of the Times, and cuts the later half into at most Count
%   folds that follow each other. Equal times are never parted, and the latest is always held out.

later_folds(Times, Count, Numbers) :-
    sets_by(Times, Numbers, Sets),
    length(Times, Total),
    foldl(share_before(Total), Sets, Shares, 0, _),
    last(Shares, Latest),
    Start is min(1r2, Latest),
    maplist(later_fold(Start, Count), Shares, Folds),
    sort([0|Folds], Used),
    maplist(renumbered(Used), Folds, Sets).

share_before(Total, Set, Share, Before, After) :-
    Share is Before rdiv Total,
    length(Set, Size),
    After is Before + Size.

later_fold(Start, Count, Share, Fold) :-
    Fold is max(0, 1 + floor(Count * (Share - Start) rdiv (1 - Start))).

renumbered(Used, Fold, Set) :-
    once(nth0(Number, Used, Fold)),
    join([Number|Set]).

%!  held_out(+Cases, +Settings:dict, -Kept, -HeldOut) is det.
%
%   Of the cases of a job, HeldOut has the share `holdout` of the groups of each class.
%   The first group is always kept.

held_out(Cases, Settings, Kept, HeldOut) :-
    _{schema: Schema, seed: Seed, holdout: Share} :< Settings,
    case_list(Cases, List),
    case_groups(kin, Schema, List, Groups, _),
    shuffled_ranks(Schema, List, Groups, Seed, Ranks),
    maplist(lot(Share), Ranks, Numbers),
    distribute(Cases, Numbers, 2, [Kept, HeldOut]).

lot(Share, Rank, Lot) :-
    Lot is 1 + floor((Rank + 1) * Share + 1.0e-9) - floor(Rank * Share + 1.0e-9).
