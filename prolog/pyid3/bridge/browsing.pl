:- module(pyid3_bridge_browsing,
          [ model_tree/2                % +Query, -Tree
          ]).
:- reexport('../apps/browse/fitting').
:- use_module('../apps/browse/query', [query_tree/2]).
:- use_module(bridge, [term_written/2]).

/** <module> Query-by-Browsing, as Python asks for it */

%!  model_tree(+Query, -Tree:string) is det.

model_tree(Query, Text) :-
    query_tree(Query, Tree),
    term_written(Tree, Text).
