:- module(pyid3_relations, []).
:- reexport(named, [satisfies/2]).
