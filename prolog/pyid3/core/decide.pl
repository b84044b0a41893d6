:- module(pyid3_decide,
          [ decide/4                    % +Tree, +Example, -Class, -Certainty
          ]).
:- use_module('../criteria/test', [outcome/3]).
:- use_module('../models/nodes', [as_asked/3]).
:- use_module(satisfies, [getval/3, satisfies/2]).

/** <module> Alan Dix's first rule: which leaf does an example reach?

    Tree ::= leaf(Class, Certainty)
           | branch(Criterion, Yes, No)
           | switch(attr(N), [Key-Tree, ...])
           | seen(Facts, Tree)

Dix's trees have only the first two. Every node that is learned is wrapped in seen/2, whose Facts
are its training weights and its way for unknown values.

The decide/3 that users call is in `models/classify.pl`. It adds names, variables and the other
kinds of model, and sends a row of plain values here through tree_says/2 of `models/tree.pl`.
*/

%!  decide(+Tree, +Example:list, -Class, -Certainty:number) is semidet.
%
%   Example reaches one leaf of Tree, which gives Class. This fails if a learned test cannot
%   place it, because a value is unknown. `models/probabilities.pl` then takes the node's way for
%   missing values, or else weighs several leaves.

decide(leaf(Class, Certainty), _, Class, Certainty).
decide(branch(Criterion, Yes, No), Example, Class, Certainty) :-
    (   satisfies(Criterion, Example)
    ->  decide(Yes, Example, Class, Certainty)
    ;   decide(No, Example, Class, Certainty)
    ).
% The rest go beyond Dix. A switch has a branch for each value, or for each list of values.
decide(switch(Operand, Branches), Example, Class, Certainty) :-
    getval(Operand, Example, Value),
    branch_for(Branches, Value, Tree),
    decide(Tree, Example, Class, Certainty).
% A learned node does not take an unknown value for a no. So it asks outcome/3, which has that
% third answer, and which leaves the comparison of known values to satisfies/2.
decide(seen(Facts, Node), Example, Class, Certainty) :-
    (   Node = branch(Written, Yes, No)
    ->  as_asked(seen(Facts, Node), Written, Criterion),
        outcome(Criterion, Example, Outcome),
        child(Outcome, Yes, No, Next)
    ;   Next = Node
    ),
    decide(Next, Example, Class, Certainty).

child(1, Yes, _, Yes).
child(2, _, No, No).

branch_for([Key-Child|Branches], Value, Tree) :-
    (   ( Key == Value ; Key = [_|_], memberchk(Value, Key) )
    ->  Tree = Child
    ;   branch_for(Branches, Value, Tree)
    ).
