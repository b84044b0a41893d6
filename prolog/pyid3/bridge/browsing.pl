:- module(pyid3_bridge_browsing, []).
:- reexport('../apps/browse/fitting').

/** <module> Query-by-Browsing, as Python asks for it */
