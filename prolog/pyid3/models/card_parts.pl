:- module(pyid3_card_parts,
          [ card_scale/2,               % +Card, -Scale
            points_vector/2,            % ?Points, ?Vector
            part_line/3,                % +Part, -Facts, -Line
            is_answered/1,              % +Test
            part_points/4,              % +Example, +Part, -Conditions, -Vector
            group_points/4,             % +Example, +Group, -Conditions, -Vector
            part_columns/2,             % +Parts, -Columns
            print_card/2,               % +Schema, +Card
            card_lines/4,               % +Schema, +Card, -Heading, -Groups
            card_rule/3,                % +Schema, +Card, -Sentences
            points_text/2,              % +Number, -Text
            print_columns/1             % +Rows
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [ append/2, append/3, list_to_set/2, member/2, nextto/3, nth1/3,
                                selectchk/4 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [key_condition/3, tightest/2]).
:- use_module('../criteria/test', [outcome/3]).
:- use_module('../criteria/wording').
:- use_module('../data/numbers', [number_text/3, significant/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../data/vectors', [added/3]).
:- use_module(nodes, [asked_test/2, shown_branches/2, subtree/2, tree_node/3, tree_test/2]).
:- use_module(probabilities, [unplaced_way/2]).

/** <module> The parts of a scorecard

    Part ::= Tree | line(attr(N), Slope, Low, Middle, High)

A tree has only branches, each with one way for unknown values, and leaves leaf(Points, 1.0).
A line holds its attribute from Low to High, and gives Slope for each unit above Middle. An unknown
value gets nothing. Either may be wrapped in seen/2, whose fact effect(Size) is the deviation of the
term's points in training.
*/

%!  card_scale(+Card, -Scale) is det.
%
%   Scale is classes(Classes, Bonuses, Doubling, Places) or number(Doubling, Places), where Doubling
%   may be `none`.

card_scale(scorecard(Facts, _, _), Scale) :-
    option(doubling(Doubling), Facts, none),
    option(decimals(Places), Facts, 9),
    (   memberchk(totals(Classes), Facts)
    ->  (   memberchk(cutoff(Class, Least), Facts)
        ->  maplist(cutoff_bonus(Class-Least, Doubling, Places), Classes, Bonuses)
        ;   findall(0, member(_, Classes), Zeros),
            option(bonus(Bonuses), Facts, Zeros)
        ),
        Scale = classes(Classes, Bonuses, Doubling, Places)
    ;   Scale = number(Doubling, Places)
    ).

% It has the slack of class_votes/3, and is rounded as a total is.
cutoff_bonus(Flagged-Least, Doubling, Places, Class, Bonus) :-
    (   Class == Flagged
    ->  Probability is Least - 1.0e-9,
        Scale is 10.0 ** Places,
        Bonus is round(Scale * Doubling * log((1 - Probability) / Probability) / log(2)) / Scale
    ;   Bonus = 0
    ).

%!  points_vector(?Points, ?Vector:list) is det.
%
%   Points are a number, or a list with one for each class.

points_vector(Points, Vector) :-
    (   ( number(Points) ; var(Points), Vector = [_] )
    ->  Vector = [Points]
    ;   Vector = Points
    ).

%!  part_line(+Part, -Facts:list, -Line) is semidet.

part_line(Part, Facts, Line) :-
    Line = line(_, _, _, _, _),
    ( Part = seen(Facts, Line) -> true ; Part = Line, Facts = [] ).

%!  is_answered(+Test) is semidet.
%
%   Test has an answer for every example.

is_answered(missing(_)).
is_answered(exists(_)).
is_answered(Test) :-
    arg(1, Test, aggregate(Function, _)),
    memberchk(Function, [count, sum(_)]).

%!  part_columns(+Parts:list, -Columns:list) is det.
%
%   People see the trees that compare one operand with constants as a group, bands(Operand, Trees).
%   Any other part is a group by itself. Each of the Columns is column(Groups), with all the groups
%   that read only the same operand, or else with just one.

part_columns([], []).
part_columns([Part|Parts], [column(Groups)|Columns]) :-
    (   reads_only(Operand, Part)
    ->  partition(reads_only(Operand), [Part|Parts], Near, Far),
        banded(Near, Operand, Groups)
    ;   Groups = [Part],
        Far = Parts
    ),
    part_columns(Far, Columns).

reads_only(Operand, Part) :-
    (   part_line(Part, _, Line)
    ->  arg(1, Line, Operand)
    ;   findall(Test, ( subtree(Part, Node), tree_test(Node, Test) ), [First|Others]),
        maplist(compares(Operand), [First|Others])
    ).

compares(Operand, Test) :-
    ( Operand = attr(_) ; Operand = aggregate(_, _) ),
    (   memberchk(Test, [le(Operand, cts(_)), lt(Operand, cts(_)), in(Operand, _)])
    ;   Test = missing(Operand)
    ;   Test = eq(Operand, Value),
        atomic(Value)
    ),
    !.

% The bands stand where the first of their trees did.
banded(Parts, Operand, Groups) :-
    (   append(Before, [Tree|Later], Parts),
        is_tree(Tree)
    ->  partition(is_tree, Later, Trees, After),
        append(Before, [bands(Operand, [Tree|Trees])|After], Groups)
    ;   Groups = Parts
    ).

is_tree(Part) :-
    \+ part_line(Part, _, _).

%!  part_points(+Example:list, +Part, -Conditions:list, -Vector:list) is det.
%!  group_points(+Example:list, +GroupOrColumn, -Conditions:list, -Vector:list) is det.
%
%   Example gets these points because it meets the Conditions. Those of a group are for people, and
%   so are rounded.

part_points(Example, Part, Conditions, Vector) :-
    (   part_line(Part, _, line(Operand, Slope, Low, Middle, High))
    ->  getval(Operand, Example, Value),
        (   Value = cts(Number)
        ->  Offset is float(max(Low, min(High, Number))) - Middle,
            Conditions = [eq(Operand, Value)]
        ;   Offset = 0,
            Conditions = [missing(Operand)]
        ),
        points_vector(Slope, Slopes),
        findall(Points, ( member(Each, Slopes), Points is Each * Offset ), Vector)
    ;   asked_test(Part, Asked)
    ->  tree_node(Part, _, branch(Test, Yes, No)),
        outcome(Asked, Example, Outcome),
        (   memberchk(Outcome-Condition-Next, [1-Test-Yes, 2-not(Test)-No])
        ->  true
        ;   unplaced_way(Part, child(_, Next)),
            ( compares(attr(N), Test) -> Condition = missing(attr(N)) ; Condition = unknown(Test) )
        ),
        Conditions = [Condition|Later],
        part_points(Example, Next, Later, Vector)
    ;   tree_node(Part, _, leaf(Points, _)),
        points_vector(Points, Vector),
        Conditions = []
    ).

group_points(Example, Group, Conditions, Vector) :-
    (   Group = column(Groups)
    ->  maplist(group_points(Example), Groups, Lists, [First|Others]),
        % A line names the very value, which says more than any band.
        once(( member(Conditions, Lists), Conditions = [eq(_, _)] ; Lists = [Conditions|_] ))
    ;   ( Group = bands(_, Parts) -> true ; Parts = [Group] ),
        maplist(part_points(Example), Parts, Lists, [First|Others]),
        (   Group = bands(Operand, _),
            getval(Operand, Example, ?)
        ->  Conditions = [missing(Operand)]
        ;   append(Lists, All),
            tightest(All, Conditions)
        )
    ),
    foldl(added, Others, First, Sums),
    maplist(significant(12), Sums, Vector).

/* A scorecard as a person adds it up */

%!  print_card(+Schema, +Card) is det.

print_card(Schema, Card) :-
    card_lines(Schema, Card, Heading, Groups),
    maplist(maplist(line_row), Groups, [[Base]|Others]),
    findall(Row, ( member(Rows, Others), member(Row, [['']|Rows]) ), Spaced),
    print_columns([[''|Heading], Base|Spaced]),
    card_rule(Schema, Card, Sentences),
    nl,
    forall(member(Sentence, Sentences), format('~w~n', [Sentence])).

line_row(line(Depth, Words, Vector), [Text|Figures]) :-
    findall('|   ', between(1, Depth, _), Bars, [Words]),
    atomic_list_concat(Bars, Text),
    maplist(points_text, Vector, Figures).

%!  print_columns(+Rows:list(list)) is det.
%
%   The first cell of each row is set to the left, and any others to the right.

print_columns(Rows) :-
    findall(Nth-Width, ( member([First, Second|Others], Rows),
                         nth1(Nth, [First, Second|Others], Cell),
                         atom_length(Cell, Width)
                       ),
            Pairs),
    sort(0, @>=, Pairs, Widest),
    forall(member([Text|Cells], Rows),
           (   (   Cells == []
               ->  write(Text)
               ;   memberchk(1-Width, Widest),
                   format('~w~t~*|', [Text, Width])
               ),
               forall(( nth1(Nth, [Text|Cells], Cell), Nth > 1, memberchk(Nth-Own, Widest) ),
                      format('  ~|~t~w~*+', [Cell, Own])),
               nl
           )).

%!  points_text(+Number, -Text:string) is det.

points_text(Number, Text) :-
    significant(12, Number, Tidy),
    number_text(continuous, Tidy, Digits),
    ( Tidy > 0 -> string_concat("+", Digits, Text) ; Text = Digits ).

%!  card_lines(+Schema, +Card, -Heading:list, -Groups:list(list)) is det.
%
%   Heading names each column of points. A group has line(Depth, Text, Vector) for each of its
%   lines, and an example gets the points of just one. The first group is the base.

card_lines(Schema, Card, Heading, [[line(0, base, Vector)]|Groups]) :-
    Card = scorecard(_, Base, Parts),
    card_scale(Card, Scale),
    (   Scale = classes(Classes, _, _, _)
    ->  ( Classes = [_, Class] -> Labels = [Class] ; Labels = Classes ),
        maplist(label_text, Labels, Heading)
    ;   Heading = [points]
    ),
    points_vector(Base, Vector),
    part_columns(Parts, Columns),
    findall(Lines, ( member(column(Own), Columns),
                     member(Group, Own),
                     findall(Line, group_line(Schema, 0, Group, Line), Lines)
                   ),
            Groups).

group_line(Schema, Depth, Group, Line) :-
    (   Group = bands(Operand, Trees)
    ->  bands(Schema, Operand, Trees, Bands),
        member(Conditions-Vector, Bands),
        band_text(Schema, Conditions, Text),
        Line = line(Depth, Text, Vector)
    ;   part_line(Group, _, Straight)
    ->  line_text(Schema, Straight, Text, Vector),
        Line = line(Depth, Text, Vector)
    ;   shown_branches(Group, Branches),
        member(Condition-Child, Branches),
        condition_text(Schema, Condition, Text),
        (   ( tree_node(Child, _, leaf(Points, _)) -> points_vector(Points, Vector) ; Vector = [] ),
            Line = line(Depth, Text, Vector)
        ;   Deeper is Depth + 1,
            group_line(Schema, Deeper, Child, Line)
        )
    ).

% A slope is given for so many units as make it at least one point, if the line is so long.
line_text(Schema, line(Operand, Slope, Low, Middle, High), Text, Vector) :-
    points_vector(Slope, Slopes),
    aggregate_all(max(abs(Each)), member(Each, Slopes), Steepest),
    (   Steepest > 0
    ->  Power is min(floor(log10(High - Low)), max(0, -floor(log10(Steepest) + 1.0e-9)))
    ;   Power = 0
    ),
    ( between(-2, 0, Power) -> Exact = 1 ; Exact is 10.0 ** Power ),
    significant(1, Exact, Per),
    findall(Points, ( member(Each, Slopes), Points is Each * Per ), Vector),
    condition_parts(Schema, missing(Operand), Name, _),
    maplist(number_text(continuous), [Per, Middle, Low, High], [A, B, C, D]),
    format(string(Text), '~w: each ~w above ~w, held from ~w to ~w', [Name, A, B, C, D]).

% The trees are run on one value from each band, which stands as their only attribute.
bands(Schema, Operand, Trees, Bands) :-
    mapsubterms(swapped(Operand, attr(1)), bands(Operand, Trees), Group),
    findall(Number, sub_term(cts(Number), Group), Cuts),
    (   sort(Cuts, [Least|Higher])
    ->  findall(Conditions-Vector, ( sample_number([Least|Higher], Number),
                                     group_points([cts(Number)], Group, Unordered, Vector),
                                     sort(1, @>=, Unordered, Conditions)
                                   ),
                Repeated),
        list_to_set(Repeated, Known)
    ;   Operand = attr(N),
        schema_attribute(Schema, N, _, Type),
        category_bands(Group, Type, Known)
    ),
    group_points([?], Group, Missing, Otherwise),
    (   is_answered(le(Operand, cts(0)))
    ->  Own = Known
    ;   selectchk([First|Others]-Otherwise, Known, or_missing([First|Others])-Otherwise, Own)
    ->  true
    ;   append(Known, [Missing-Otherwise], Own)
    ),
    mapsubterms(swapped(attr(1), Operand), Own, Bands).

swapped(Old, New, Old, New).

sample_number(Cuts, Number) :-
    append([-1.7976931348623157e308|Cuts], [1.7976931348623157e308], All),
    nextto(Low, High, All),
    ( Number is Low / 2.0 + High / 2.0 ; Number = High ).

% The values that no test names, new ones too, make the last band.
category_bands(Group, Type, Bands) :-
    findall(Value, ( sub_term(Test, Group),
                     ( Test = eq(_, Value) ; Test = in(_, Values), member(Value, Values) )
                   ),
            Named),
    ( Type =.. [_, Declared] -> true ; Declared = Named ),
    group_points([cts(0)], Group, _, Usual),
    findall(Vector-Value, ( member(Value, Declared),
                            memberchk(Value, Named),
                            group_points([Value], Group, _, Vector),
                            Vector \== Usual
                          ),
            Pairs),
    list_to_set(Pairs, Distinct),
    keysort(Distinct, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_values(Distinct, Listed),
    findall([Among]-Vector, ( member(Vector-Key, Groups), key_condition(attr(1), Key, Among) ),
            Bands, [[not(Any)]-Usual]),
    ( Listed == [] -> Any = missing(attr(1)) ; key_condition(attr(1), Listed, Any) ).

band_text(Schema, Band, Text) :-
    (   Band = or_missing(Conditions)
    ->  band_text(Schema, Conditions, Known),
        format(string(Text), '~w, or missing', [Known])
    ;   Band = [Low, High]
    ->  condition_text(Schema, Low, From),
        condition_parts(Schema, High, _, To),
        format(string(Text), '~w and ~w', [From, To])
    ;   conditions_text(Schema, Band, Text)
    ).

%!  card_rule(+Schema, +Card, -Sentences:list(string)) is det.
%
%   Sentences say how to add the card up, and what the total means.

card_rule(Schema, Card, Sentences) :-
    card_scale(Card, Scale),
    findall(Sentence, ( rule(Schema, Card, Scale, Format-Words),
                        format(string(Sentence), Format, Words)
                      ),
            Sentences).

rule(_, _, _, 'Add the base, and the points of the one line that fits in each group.'-[]).
rule(_, scorecard(_, _, Parts), _,
     'Count "each" in proportion, and negatively below. A missing value gets 0 from it.'-[]) :-
    once(( member(Part, Parts), part_line(Part, _, _) )).
rule(_, scorecard(Facts, _, _), Scale, Says) :-
    Scale = classes([Other, Class], [First, Second], Doubling, _),
    maplist(label_text, [Class, Other], [For, Against]),
    Exact is First - Second,
    (   Says = 'The probability of ~w is 1 / (1 + 2^(-total/~w)).'-[For, Doubling]
    ;   memberchk(cutoff(Flagged, Least), Facts)
    ->  label_text(Flagged, Label),
        Near is round(Exact * 100) / 100,
        maplist(number_text(continuous), [Least, Near], Numbers),
        Says = 'The class is ~w just where its probability is at least ~w. \c
                That turns at a total of about ~w.'-[Label|Numbers]
    ;   significant(12, Exact, Cutoff),
        number_text(continuous, Cutoff, Number),
        Says = 'The class is ~w if the total is above ~w, and otherwise ~w.'-[For, Number, Against]
    ).
rule(_, _, classes(Classes, Bonuses, Doubling, _), Says) :-
    Classes \= [_, _],
    pairs_keys_values(Pairs, Classes, Bonuses),
    findall(Text, ( member(Class-Bonus, Pairs),
                    Bonus =\= 0,
                    label_text(Class, Label),
                    points_text(Bonus, Points),
                    format(string(Text), '~w for ~w', [Points, Label])
                  ),
            Texts),
    atomic_list_concat(Texts, ', ', List),
    (   Says = 'The probabilities are in proportion to 2^(total/~w).'-[Doubling]
    ;   Texts \== [],
        Says = 'To choose the class, first add ~w.'-[List]
    ;   Says = 'The class is the one with the greatest total, or the first of those.'-[]
    ).
rule(Schema, scorecard(Facts, _, _), number(Doubling, _), Says) :-
    (   Doubling == none
    ->  Says = 'The prediction is the total.'-[]
    ;   memberchk(exposure(attr(N)), Facts)
    ->  condition_parts(Schema, missing(attr(N)), Name, _),
        Says = 'The prediction is 2^(total/~w) for each unit of ~w.'-[Doubling, Name]
    ;   Says = 'The prediction is 2^(total/~w).'-[Doubling]
    ).
