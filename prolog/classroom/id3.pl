/*  ID3 on a page: Alan Dix's binary decision trees, in ISO Prolog.

    This is the counterpart of pascal/trees.pas and pascal/learning.pas. It
    loads nothing, and the only built-in that it adds to ISO is length/2.
    Start `swipl id3.pl` or `gprolog --consult-file id3.pl`, and try:

    ?- buildtree(schema([ attribute(debt, continuous),
                          attribute(income, continuous) ],
                        attribute(loan, discrete([no, yes]))),
                 [ example([cts(1), cts(2)], yes),
                   example([cts(3), cts(2)], no),
                   example([cts(3), cts(4)], yes),
                   example([cts(5), cts(4)], no) ],
                 Tree),
       decide(Tree, [cts(70), cts(90)], Class).

    Tree = branch(lt(attr(1), attr(2)), leaf(yes, 1.0), leaf(no, 1.0)),
    Class = yes.
*/

%%% Using a tree

% A tree is leaf(Class, Certainty) or branch(Criterion, Yes, No).
decide(leaf(Class, _), _, Class).
decide(branch(Criterion, Yes, No), Values, Class) :-
    (   satisfies(Criterion, Values)
    ->  decide(Yes, Values, Class)
    ;   decide(No, Values, Class)
    ).

% A criterion compares two operands. A number is wrapped, as in cts(75).
satisfies(eq(A, B), Values) :-
    getval(A, Values, X),
    getval(B, Values, Y),
    ( X = cts(M), Y = cts(N) -> M =:= N ; X = Y ).
satisfies(lt(A, B), Values) :-
    getval(A, Values, cts(X)),
    getval(B, Values, cts(Y)),
    X < Y.

% An operand is attr(N), the Nth value, or a constant that stands for itself.
getval(attr(N), Values, Value) :- !, once(numbered(N, Value, Values)).
getval(Constant, _, Constant).

%%% Learning a tree

% Ask the best question, and do the same on each side. If the examples all
% agree, or no question parts them, answer with the commonest class.
buildtree(Schema, Examples, Tree) :-
    (   entropy(Schema, Examples, Bits),
        Bits > 0,
        choose_criteria(Schema, Examples, Criterion)
    ->  split_examples(Examples, Criterion, Yes, No),
        buildtree(Schema, Yes, YesTree),
        buildtree(Schema, No, NoTree),
        Tree = branch(Criterion, YesTree, NoTree)
    ;   findbest(share(Schema, Examples, C, P), C, P, Class, Certainty),
        Tree = leaf(Class, Certainty)
    ).

% The best question leaves the least entropy. Pairs come last, so lose ties.
choose_criteria(Schema, Examples, Best) :-
    Question = ( single(Schema, Examples, C) ; pair(Schema, C) ),
    findbest(( Question, entropy_after(Schema, Examples, C, Bits) ),
             C, -Bits, Best, _).

% Compare an attribute with each value that it declares, or with a threshold
% between each two of its numbers.
single(schema(Attributes, _), Examples, Criterion) :-
    numbered(A, attribute(_, Type), Attributes),
    (   declares(Type, Value),
        Criterion = eq(attr(A), Value)
    ;   findall(X, number_in(Examples, attr(A), X), Numbers),
        sort(Numbers, Rising),
        neighbours(Low, High, Rising),
        threshold(Type, Low, High, Threshold),
        Criterion = lt(attr(A), cts(Threshold))
    ).

% Compare two attributes of one type. "Not less" is not "greater", so both
% orders are tried.
pair(schema(Attributes, _), Criterion) :-
    numbered(A, attribute(_, TypeA), Attributes),
    numbered(B, attribute(_, TypeB), Attributes),
    A < B,
    functor(TypeA, Kind, _),
    functor(TypeB, Kind, _),
    X = attr(A), Y = attr(B),
    item(Criterion, [eq(X, Y), lt(X, Y), lt(Y, X)]).

% Part the examples that satisfy the criterion from the others.
split_examples(Examples, Criterion, Yes, No) :-
    E = example(Values, _),
    findall(E, ( item(E, Examples), satisfies(Criterion, Values) ), Yes),
    findall(E, ( item(E, Examples), \+ satisfies(Criterion, Values) ), No).

%%% Entropy

% The uncertainty about the class, in bits: the sum of -P log2 P.
entropy(Schema, Examples, Bits) :-
    findall(-P * log(P) / log(2), share(Schema, Examples, _, P), Terms),
    sum(Terms, Bits).

% The entropy left, on average, once the answer is known. A question that
% sends every example one way fails here, or the recursion would never end.
entropy_after(Schema, Examples, Criterion, Bits) :-
    split_examples(Examples, Criterion, Yes, No),
    length(Yes, Y), Y > 0, entropy(Schema, Yes, YesBits),
    length(No, N), N > 0, entropy(Schema, No, NoBits),
    Bits is (Y * YesBits + N * NoBits) / (Y + N).

% Each class that is present, with its share of the examples.
share(schema(_, attribute(_, Type)), Examples, Class, Share) :-
    declares(Type, Class),
    findall(Class, item(example(_, Class), Examples), Alike),
    length(Alike, Count), Count > 0,
    length(Examples, Total),
    Share is Count / float(Total).

%%% The best solution of any goal

% Best is Template in the solution of Goal with the greatest Value. The first
% wins a tie, and the margin keeps rounding from breaking one.
findbest(Goal, Template, Value, Best, BestValue) :-
    findall(Number-Template, ( Goal, Number is Value ), [First|Others]),
    greatest(Others, First, BestValue-Best).

greatest([], Best, Best).
greatest([New-Challenger|Others], Old-Holder, Best) :-
    (   New > Old + 1.0e-9
    ->  greatest(Others, New-Challenger, Best)
    ;   greatest(Others, Old-Holder, Best)
    ).

%%% Small parts

declares(Type, Value) :-
    Type =.. [_, Values],
    item(Value, Values).

% As floats, because ISO sorts every float before every integer.
number_in(Examples, Operand, Float) :-
    item(example(Values, _), Examples),
    getval(Operand, Values, cts(Number)),
    Float is float(Number).

item(Item, [Item|_]).
item(Item, [_|Items]) :- item(Item, Items).

numbered(1, Item, [Item|_]).
numbered(N, Item, [_|Items]) :- numbered(M, Item, Items), N is M + 1.

neighbours(X, Y, [X, Y|_]).
neighbours(X, Y, [_|Items]) :- neighbours(X, Y, Items).

sum([], 0).
sum([Term|Terms], Sum) :- sum(Terms, Rest), Sum is Term + Rest.

% A threshold lies halfway, or at High if there is no room for that. Between
% dates it is a whole day, and it is 7.8 where floats give 7.800000000000001.
threshold(Type, Low, High, Threshold) :-
    Half is Low / 2 + High / 2,
    (   Type == date
    ->  Middle is floor(Half)
    ;   abs(Half) < 1.0e6,
        Middle is round(Half * 1.0e9) / 1.0e9, Low < Middle, Middle < High,
        abs(Middle - Half) < 1.0e-15 * max(abs(Low), abs(High))
    ->  true
    ;   Middle = Half
    ),
    ( Middle > Low -> Threshold = Middle ; Threshold = High ).
