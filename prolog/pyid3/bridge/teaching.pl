:- module(pyid3_bridge_teaching, []).
:- reexport('../apps/teach/classroom', [classroom_tree/3]).
:- reexport('../apps/teach/marking', [as_written/3, first_difference/4]).
:- reexport('../apps/teach/working', [working/4]).
:- reexport('../models/nodes', [without_facts/2]).

/** <module> Lessons, exercises and the comparison with Pascal, as Python asks for them */
