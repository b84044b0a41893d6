:- module(unicode, [unicode_nfc/2]).
:- use_module(library(wasm)).

/** <module> What pyid3 needs of library(unicode), which the browser's Prolog lacks */

%!  unicode_nfc(+Text:atom, -Composed:atom) is det.

unicode_nfc(Text, Composed) :-
    atom_string(Text, String),
    Normal := composed(String),
    atom_string(Composed, Normal).
