:- module(pyid3_bridge_browsing, []).
:- reexport('../apps/browse/fitting').
:- reexport('../apps/browse/query', [query_tree/2]).

/** <module> Query-by-Browsing, as Python asks for it */
