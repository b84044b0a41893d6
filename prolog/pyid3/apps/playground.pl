:- module(pyid3_playground,
          [ reply/2                     % +Request, -Reply
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../pyid3').
:- use_module('../bridge/models', [outline/4]).
:- use_module('../criteria/named', [example_names/3]).
:- use_module('../data/csv', [csv_names/2]).
:- use_module('../data/numbers', [tidy_constants/2]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/kinds', [body_attributes/2, model_says/2]).
:- use_module('../models/probabilities', [onward/4, way_branch/4]).
:- use_module('../tables/trains', [car/9, train/2]).
:- use_module(shell, [data/1, model/1, show/0, why/1]).

/** <module> What the playground asks of the library

The page is in `docs/playground/`. Its table and model are the current ones of the shell, so its
prompt and its forms work on the same two. Whatever is printed meanwhile is shown on the page.
*/

%!  reply(+Request:dict, -Reply:dict) is det.
%
%   The key `verb` of Request says what to do. All text goes both ways as strings.

reply(Request, Reply) :-
    atom_string(Verb, Request.verb),
    once(reply(Verb, Request, Reply)).

reply(columns, Request, _{names: Strings}) :-
    (   get_dict(file, Request, File),
        \+ file_name_extension(_, terms, File)
    ->  csv_names(File, Names)
    ;   chosen_table(Request, [], data(schema(Attributes, Target), _)),
        findall(Name, member(attribute(Name, _), [Target|Attributes]), [Last|Others]),
        append(Others, [Last], Names)
    ),
    maplist(atom_string, Names, Strings).
reply(learn, Request, _{}) :-
    options(Request, Options),
    chosen_table(Request, Options, Data),
    exclude(is_for_reading, Options, Learning),
    induce(Data, Tree, Learning),
    tree_model(Tree, Data, Model, Learning),
    pyid3_shell:start(Data, Model).
reply(view, _, View) :-
    data(data(schema(Attributes, Target), Examples)),
    model(Model),
    with_output_to(string(Text), show),
    findall(Box, box(Model, Box), Boxes),
    append(Attributes, [Target], All),
    maplist(column, All, Columns),
    length(Examples, Count),
    findall(Row, ( limit(100, member(Example, Examples)), row(All, Example, Row) ), Rows),
    findall([Query, Purpose], suggestion(Model, Query, Purpose), Queries),
    Model = model(_, Options, _),
    option(algorithm(Preset), Options, auto),
    View = _{text: Text, preset: Preset, boxes: Boxes, columns: Columns, rows: Rows, count: Count,
             queries: Queries}.
reply(explain, Request, _{text: Text, paths: Paths}) :-
    model(Model),
    Model = model(schema(Attributes, _), _, Body),
    maplist(given, Attributes, Request.values, Given),
    named_example(Model, Given, Example),
    with_output_to(string(Text), why(Given)),
    findall(Path, ( model_says(Body, kind(tree)), path(Body, Body, Example, Path) ), Paths).
reply(consult, Request, _{}) :-
    consulted(user, Request.file).
reply(classroom, Request, _{text: Text, used: Used, usual: Usual}) :-
    set_module(classroom:base(system)),     % or the library would stand in for what is deleted
    consulted(classroom, Request.file),
    complete_table(Data),
    Data = data(Schema, Examples),
    length(Examples, Used),
    require(in_module(classroom, buildtree(Schema, Examples, Tree)), no_classroom_tree),
    catch(tree_text(Tree, Data, Text), error(_, _), term_string(Tree, Text)),
    induce(Data, Dix, [algorithm(dix)]),
    tree_text(Dix, Data, Usual).

/* Learning */

% What the user typed comes first, and so counts before the menus.
options(Request, Options) :-
    typed_terms(Request.options, Typed),
    findall(Option, ( member(Name, [algorithm, target]),
                      get_dict(Name, Request, Text),
                      atom_string(Value, Text),
                      Option =.. [Name, Value]
                    ),
            Chosen),
    append(Typed, Chosen, Options).

% A name with a capital is meant as the name of a column, and not as a variable.
typed_terms(Text, Terms) :-
    split_string(Text, "", " .", [Bare]),
    format(string(List), '[~w]', [Bare]),
    (   catch(term_string(Terms, List, [variable_names(Names)]), error(syntax_error(_), _), fail),
        \+ ( sub_term(Dotted, Terms), compound(Dotted), compound_name_arity(Dotted, '.', 2) )
    ->  maplist(own_name, Names)
    ;   refuse(unreadable_terms(Text))
    ).

own_name(Name = Name).

is_for_reading(Option) :-
    ( Option = (Name = _) -> true ; functor(Option, Name, 1) ),
    memberchk(Name, [target, ignore, nominal, numeric]).

chosen_table(Request, Options, Data) :-
    (   get_dict(file, Request, File)
    ->  load_examples(File, Data, Options)
    ;   Request.bundled == "trains"
    ->  Car = car(id, train, position, length, roof, shape, wheels, load_shape, loads),
        examples(train(Id, Way), [id = Id, direction = Way], Data,
                 [related([Car, car:train = train:id])|Options])
    ;   load_examples(Request.bundled, Data, Options)
    ).

/* Showing the table and the model */

% A leaf takes the Nth colour, which is its class's. Numbers all have one, and a test has none.
box(model(Schema, _, Tree), _{depth: Depth, edge: Edge, title: Title, colour: Nth}) :-
    model_says(Tree, kind(tree)),
    outline(Schema, Tree, inf, Boxes),
    member(box(Depth, EdgeAtom, TitleAtom, _, Kind), Boxes),
    maplist(atom_string, [EdgeAtom, TitleAtom], [Edge, Title]),
    (   Kind = leaf(Class)
    ->  ( schema_classes(Schema, Classes) -> once(nth1(Nth, Classes, Class)) ; Nth = 1 )
    ;   Nth = 0
    ).

% Path has the numbers of the branches that Example takes. An unknown value may open several.
path(Tree, Root, Example, Path) :-
    (   onward(Tree, Root, Example, Way),
        way_branch(Way, Number, _, Child)
    *-> Path = [Number|Rest],
        path(Child, Root, Example, Rest)
    ;   Path = []
    ).

column(attribute(Name, Type), _{name: Text, kind: Kind, values: Texts}) :-
    functor(Type, Functor, _),
    ( type_values(Type, Values) -> true ; Values = [] ),
    maplist(atom_string, [Name, Functor|Values], [Text, Kind|Texts]).

row(Attributes, Example, Texts) :-
    example_parts(Example, Values, Class, _),
    append(Values, [Class], Cells),
    maplist(cell_text, Attributes, Cells, Texts).

cell_text(Attribute, Cell, Text) :-
    named_cell(Attribute, Cell, _ = Value),
    (   Value == '?'
    ->  Text = ""
    ;   is_list(Value)
    ->  findall(Line, ( member(Row, Value), term_string(Row, Line, [spacing(next_argument)]) ),
                Lines),
        atomic_list_concat(Lines, ',\n', Atom),
        atom_string(Atom, Text)
    ;   atom_string(Value, Text)
    ).

named_cell(attribute(Name, Type), Cell, Name = Value) :-
    (   Cell == '?'
    ->  Value = Cell
    ;   Type = rows(_, Fields)
    ->  maplist(maplist(named_cell, Fields), Cell, Value)
    ;   example_names(schema([attribute(Name, Type)], _), [Cell], [Name = Value])
    ).

given(attribute(Name, Type), Text, Name = Value) :-
    (   Type = rows(_, _)
    ->  typed_terms(Text, Value)
    ;   Text == ""
    ->  Value = '?'
    ;   atom_string(Value, Text)
    ).

suggestion(Model, Query, "run decide backwards") :-
    Model = model(Schema, _, Body),
    \+ has_related_rows(Schema),
    body_attributes(Body, Ns),
    Schema = schema(Attributes, _),
    findall(Name = '$VAR'(Letter), ( nth1(Nth, Ns, N),
                                     nth1(N, Attributes, attribute(Name, _)),
                                     Letter is Nth - 1
                                   ),
            Open),
    ( schema_classes(Schema, [Class|_]) -> true ; Class = '$VAR'('Number') ),
    pyid3_shell:query_text((model('$VAR'('_M')), decide('$VAR'('_M'), Open, Class)), Query).
suggestion(_, Query, Purpose) :-
    pyid3_shell:suggestion(Query, Purpose).
suggestion(_, "findbest((between(0, 10, A), B is 10-A), (A,B), A*B, Best, Value).",
           "the best solution of any goal").

/* The user's own Prolog */

consulted(Module, File) :-
    statistics(errors, Before),
    load_files(Module:File, [encoding(utf8), silent(true)]),
    ( statistics(errors, Before) -> true ; refuse(at(File, code_errors)) ).

% The module has no such predicate until the user's program is loaded.
in_module(Module, Goal) :-
    call(Module:Goal).

tree_text(Tree, Data, Text) :-
    bare_tree(Tree, Bare),
    tidy_constants(Bare, Tidy),
    with_output_to(string(Text), print_tree(Tidy, Data)).

complete_table(data(Schema, Complete)) :-
    data(data(Schema, Examples)),
    findall(example(Values, Class), ( member(Example, Examples),
                                      example_parts(Example, Values, Class, _),
                                      \+ memberchk('?', [Class|Values])
                                    ),
            Complete),
    (   Schema = schema(_, attribute(Target, continuous))
    ->  refuse(for_classes('id3.pl', Target))
    ;   Complete = [_|_],
        \+ has_related_rows(Schema)
    ->  true
    ;   refuse(not_for_classroom)
    ).
