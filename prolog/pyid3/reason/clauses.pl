:- module(pyid3_clauses, []).
:- reexport(backwards, [tree_clauses/3]).
