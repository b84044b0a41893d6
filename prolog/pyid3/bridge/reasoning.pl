:- module(pyid3_bridge_reasoning,
          [ explanation/3,              % +Model, +Example, -Answer
            obstruction/4,              % +Model, +Example, +Class, -Answer
            change/5,                   % +Model, +Example, +Class, +Options, -Answer
            verdict/4,                  % +Model, +Claim, +Options, -Answer
            counted_claim/3,            % +Model, +Claim, -Answer
            regions/5,                  % +Model, +Class, +Known, +Options, -Answer
            disagreements/4,            % +Model1, +Model2, +Options, -Answer
            edited/5                    % +Model, +Edits, +Tables, -Text, -Record
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/wording', [conditions_text/3]).
:- autoload('../data/encoded', [decoded_table/2]).
:- use_module('../data/schema', [has_related_rows/1]).
:- autoload('../learn/edit', [edit_model/4]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_attributes/2, model_says/2]).
:- use_module('../reason/answers').
:- use_module('../reason/backwards', [aligned_models/3, class_region/5, disagreeing_region/3]).
:- reexport('../reason/backwards', [must_read_alike/2]).
:- use_module('../reason/explore', [search_option/3, unless_undecided/2]).
:- use_module('../reason/verify', [assumed//2, claim_parts/3, scoped_verdict/3]).
:- use_module('../reason/why', [witnesses/5]).
:- use_module(bridge, [term_written/2]).

/** <module> Reasoning for Python

`pyid3/reason/reasoner.py` makes a record of each Answer. Words are atoms, values come by the number
of their attribute, and Text is the whole answer in words.
*/

%!  explanation(+Model, +Example, -Answer:dict) is det.

explanation(Model, Example,
            _{class: Class, conditions: Texts, reason: Reason, rows: Rows, text: Text}) :-
    Model = model(Schema, _, Tree),
    decide(Tree, Example, Class),
    model_says(Tree, steps(Example, Steps)),
    findall(Words, ( member(Step, Steps),
                     step_conditions(Step, Met),
                     conditions_text(Schema, Met, Words)
                   ),
            Texts),
    findall(Found, related_rows(Schema, Example, Steps, Found), Rows),
    with_output_to(atom(Text), print_why(Model, Example, Reason)).

step_conditions(step(Condition, _), [Condition]).
step_conditions(points(Conditions, _), Conditions).

related_rows(Schema, Example, Steps, [Words, Rows]) :-
    has_related_rows(Schema),
    sub_term(Step, Steps),
    step_conditions(Step, Met),
    member(Condition, Met),
    witnesses(Schema, Example, Condition, _, Found),
    conditions_text(Schema, [Condition], Words),
    maplist(maplist(row_cells), Found, Rows).

row_cells(row(Name, schema(Fields, _), Pairs), [Name, Fields, Pairs]).

%!  obstruction(+Model, +Example, +Class, -Answer:list) is det.
%!  change(+Model, +Example, +Class, +Options:list, -Answer:list) is det.
%!  verdict(+Model, +Claim, +Options:list, -Answer:dict) is det.

obstruction(Model, Example, Class, [Conditions, Text]) :-
    with_output_to(atom(Text), print_why_not(Model, Example, Class, Conditions)).

change(Model, Example, Class, Options, [Changes, Text]) :-
    with_output_to(atom(Text), print_changes(Model, Example, Class, Options, Changes)).

verdict(Model, Claim, Options, Answer) :-
    with_output_to(atom(Text), print_verdict(Model, Claim, Options, Verdict-Narrowing)),
    verdict_fields(Verdict, Fields),
    Model = model(Schema, _, Body),
    scope_text(Schema-Body, Options, Scope),
    put_dict(_{text: Text, holds_with: Narrowing, scope: Scope}, Fields, Answer).

verdict_fields(proved, _{verdict: proved}).
verdict_fields(vacuous, _{verdict: proved}).
verdict_fields(undecided, _{verdict: undecided}).
verdict_fields(counter_example(Row, Class),
               _{verdict: refuted, counter_example: Row, prediction: Class}).
verdict_fields(likely(Class, Row, _), Fields) :-
    verdict_fields(counter_example(Row, Class), Fields).
verdict_fields(changes(What, Row-Answer, Twin-_),
               _{verdict: refuted, counter_example: Row, prediction: Class, twin: Twin}) :-
    ( What = probability(Class) -> true ; Class = Answer ).
verdict_fields(falls(Class, Row-_, Raised-_), Fields) :-
    verdict_fields(turns(Class, Row, Raised, _), Fields).
verdict_fields(turns(Class, Row, Raised, _),
               _{verdict: refuted, counter_example: Row, prediction: Class, raised: Raised}).

%!  counted_claim(+Model, +Claim, -Answer) is det.
%
%   If Claim is that the attributes `varied` never change the answers `watched`, Answer has those,
%   and its premise as a `test` of the plan that `reads` some attributes. Otherwise it is `none`.

counted_claim(model(Schema, _, _), Claim, Answer) :-
    claim_parts(Claim, Schema, claim(Premise, Ns, Breaches)),
    findall(What, member(changes(What), Breaches), Watched),
    (   Watched == []
    ->  Answer = none
    ;   findall(Conditions, phrase(assumed(noted, Premise), Conditions), Cases),
        findall(N, sub_term(attr(N), Premise), Reads),
        Answer = _{varied: Ns, watched: Watched, test: first(Cases), reads: Reads}
    ).

noted(Condition) -->
    [Condition].

%!  regions(+Model, +Class, +Known, +Options:list, -Answer:dict) is det.
%!  disagreements(+Model1, +Model2, +Options:list, -Answer:dict) is det.
%
%   The `regions` are as many as the option limit/1 allows. They end with `undecided` if there may
%   be more than were found. The `remark` says under which options there would be none.

regions(Model, Class, Known, Options, Answer) :-
    Model = model(Schema, _, Body),
    text('No row gets this ~w', [answer_noun(Schema)], None),
    listed(class_region(Model, Class, Known), Schema-[Body], None, Options, Answer).

disagreements(Model1, Model2, Options, Answer) :-
    aligned_models(Model1, Model2, Aligned),
    listed(disagreeing_region(Aligned), Aligned, 'The models agree',
           [unknown_in([Model1, Model2])|Options], Answer).

listed(Find, Models, None, Options, _{regions: Regions, scope: Scope, remark: Remark}) :-
    ( option(limit(_), Options) -> search_option(limit, Options, Most) ; Most = inf ),
    findall(Each,
            limit(Most, unless_undecided(worded(Find, Models, Options, Each), Each = undecided)),
            Regions),
    Models = Schema-[Body|_],
    scope_text(Schema-Body, Options, Scope),
    (   Regions \== [],
        scoped_verdict(Find, Options, _-[First|Others])
    ->  text('~w ~w.', [None, narrowing_text([First|Others], Options)], Remark)
    ;   Remark = ''
    ).

worded(Find, Schema-Bodies, Options,
       _{classes: Classes, conditions: Texts, example: Example, '_values': Values}) :-
    call(Find, Options, found(Classes, Conditions, Example)),
    maplist(constraint_text(Schema), Conditions, Texts),
    findall(N, ( member(Body, Bodies), body_attributes(Body, Ns), member(N, Ns) ), Read),
    example_text(Schema-Read, Example, Values).

%!  edited(+Model, +Edits:list, +Tables:list, -Text:string, -Record:list) is det.

edited(Model, Edits, Tables, Text, Record) :-
    findall(data(Data), ( member(Encoded, Tables), decoded_table(Encoded, Data) ), Options),
    edit_model(Model, Edits, model(_, Noted, Tree), Options),
    memberchk(edited(Record), Noted),
    term_written(Tree, Text).
