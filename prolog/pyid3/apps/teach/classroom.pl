:- module(pyid3_classroom,
          [ classroom_tree/3            % +Data, -Tree, -Classes
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../data/numbers', [tidy_number/2]).

/** <module> Running `classroom/id3.pl`, which is no module, for `pyid3 compare` */

:- include('../../../classroom/id3').

%!  classroom_tree(+Data, -Tree, -Classes:list) is det.
%
%   Tree is learned from the complete table Data, and gives Classes to its examples.

classroom_tree(data(Schema, Examples), Tree, Classes) :-
    buildtree(Schema, Examples, Learned),
    findall(Class, ( member(example(Values, _), Examples), decide(Learned, Values, Class) ),
            Classes),
    mapsubterms(tidy_constant, Learned, Tree).

tidy_constant(cts(Number), cts(Tidy)) :-
    tidy_number(Number, Tidy).
