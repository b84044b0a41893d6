:- module(pyid3_bridge_teaching,
          [ classroom_tree/3            % +Data, -Tree, -Classes
          ]).
:- use_module(library(lists), [member/2]).
:- reexport('../apps/teach/marking', [as_written/3, first_difference/4]).
:- reexport('../apps/teach/working', [working/3]).
:- use_module('../data/numbers', [tidy_constants/2]).
:- reexport('../models/nodes', [without_facts/2]).

/** <module> Lessons, exercises and the comparison with Pascal, as Python asks for them */

:- include('../../classroom/id3').

%!  classroom_tree(+Data, -Tree, -Classes:list) is det.
%
%   `classroom/id3.pl` learns Tree from the complete table Data. It gives Classes to its examples.

classroom_tree(data(Schema, Examples), Tree, Classes) :-
    buildtree(Schema, Examples, Learned),
    findall(Class, ( member(example(Values, _), Examples), decide(Learned, Values, Class) ),
            Classes),
    tidy_constants(Learned, Tree).
