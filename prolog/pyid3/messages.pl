:- module(pyid3_messages,
          [ refuse/1,                   % +Reason
            refuse/2,                   % +Formal, +Reason
            warn/1,                     % +Reason
            message_text/2,             % +Reason, -Text
            mistake_reason/2,           % +Error, -Reason
            require/2,                  % :Goal, +Reason
            inform/1                    % +Reason
          ]).
:- use_module(library(apply), [maplist/2]).
:- autoload(library(isub), [isub/4]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(terms), [mapsubterms/3]).
:- autoload('core/findbest', [findbest/6]).

/** <module> The wording of errors

Code reports a term. Each message says where, what was wrong, and what to try.
*/

:- meta_predicate require(0, +).
:- multifile prolog:error_message//1, prolog:message//1.

%!  refuse(+Reason) is det.
%!  refuse(+Formal, +Reason) is det.
%
%   Report a mistake in the user's data or options. Formal is one of ISO's terms,
%   such as type_error(Type, Culprit), for a mistake that has one.
%
%   @error error(pyid3(Reason), _) or error(Formal, pyid3(Reason))

refuse(Reason) :-
    throw(error(pyid3(Reason), _)).

refuse(Formal, Reason) :-
    throw(error(Formal, pyid3(Reason))).

%!  require(:Goal, +Reason) is det.
%
%   Call Goal once, and refuse for this Reason if it fails.

require(Goal, Reason) :-
    ( Goal -> true ; refuse(Reason) ).

%!  warn(+Reason) is det.
%!  inform(+Reason) is det.

warn(Reason) :-
    print_message(warning, error(pyid3(Reason), _)).

inform(Reason) :-
    print_message(informational, error(pyid3(Reason), _)).

%!  message_text(+Reason, -Text:string) is det.

message_text(Reason, Text) :-
    message_to_string(error(pyid3(Reason), _), Text).

%!  mistake_reason(+Error, -Reason) is semidet.
%
%   Error was thrown by refuse/1 or refuse/2.

mistake_reason(Error, Reason) :-
    member(Form, [error(pyid3(Reason), _), error(_, pyid3(Reason))]),
    subsumes_term(Form, Error),
    !,
    Form = Error.

prolog:error_message(pyid3(Reason)) -->
    worded(Reason).

prolog:message(error(_, Context)) -->
    { subsumes_term(pyid3(_), Context),
      Context = pyid3(Reason)
    },
    worded(Reason).

% An argument brief(Term) stands for the text of Term, cut short if it is long.
worded(Reason, Lines, Rest) :-
    phrase(reason(Reason), Written),
    mapsubterms(brief, Written, Parts),
    append(Parts, Rest, Lines).

brief(brief(Term), Text) :-
    format(string(Text), '~W', [Term, [quoted(true), max_depth(12), spacing(next_argument)]]).

% Where it happened, and limits

reason(at(Place, Reason)) -->
    (   { Place = solutions(Predicate):Nth }
    ->  [ 'solution ~d of ~q: '-[Nth, Predicate] ]
    ;   { Place = solutions(Predicate) }
    ->  [ 'the solutions of ~q: '-[Predicate] ]
    ;   { Place = File:Line }
    ->  [ '~w:~w: '-[File, Line] ]
    ;   [ '~w: '-[Place] ]
    ),
    reason(Reason).
reason(past_limit(What, _, Most)) -->
    { limit(What, Things, Remedy) },
    [ 'pyid3 is limited to ~D ~w, and this needs more; ~w'-[Most, Things, Remedy] ].

% Reading and writing tables

reason(no_table(Source, Bundled)) -->
    [ 'no file or bundled table ~q; '-[Source] ],
    suggestion(Source, Bundled).
reason(no_column(Name, Names)) -->
    [ 'no column ~q; '-[Name] ],
    suggestion(Name, Names).
reason(needs_table(Given)) -->
    [ 'expected a table, found ~w; load_examples/2 makes one from a file, '-[brief(Given)],
      'and examples/3 from a goal' ].
reason(not_an_attribute(Given)) -->
    [ 'each column of a schema, and its target, must be attribute(Name, Type), ',
      'as in attribute(play, discrete([no, yes])); found ~w'-[brief(Given)] ].
reason(bad_columns(Given)) -->
    [ 'the columns must be [Name = Variable, ...], with the class last; found ~w'-[brief(Given)] ].
reason(not_in_goal(Name)) -->
    [ 'the variable for the column ~q does not occur in the goal; check its spelling'-[Name] ].
reason(repeated_column(Name)) -->
    [ 'two columns are named ~q; rename one'-[Name] ].
reason(no_examples) -->
    [ 'there are no examples with a known target to learn from' ].
reason(ragged(Found, Width)) -->
    [ 'this row has ~d values, but there are ~d columns; '-[Found, Width],
      'quote any value that holds a comma, and write ? for an unknown one' ].
reason(bad_quotes) -->
    [ 'a quoted value or a line is not ended properly; put no space before a quote, and ',
      'write a quote inside quotes as "", or ' ],
    how_to_tidy.
reason(bad_type(Name, Type)) -->
    [ '~q cannot have the type ~w; write discrete(Values), binary(Values), '-[Name, brief(Type)],
      'ordered(Values), continuous, date, datetime, time, duration or string' ].
reason(cannot_write) -->
    [ 'cannot write this file; check that its folder exists and may be written to' ].
reason(holds_no_model) -->
    [ 'this is not a pyid3 model, so it was not replaced; write to another file, ',
      'or delete this one first' ].
reason(needs_converting) -->
    [ 'Prolog reads clean CSV and term files; ' ],
    how_to_tidy.
reason(variable) -->
    [ 'a name that starts with a capital or _ must be in single quotes' ].
reason(not_a_table_clause(Clause)) -->
    [ 'expected attribute(Name, Type) or example([Value, ...]), found ~w; '-[brief(Clause)],
      'to learn from facts of your own, load them and use examples/3' ].
reason(untidy(Fault)) -->
    untidy(Fault),
    [ '; ' ],
    reason(needs_converting).
reason(unreadable_cell(Cell, Name)) -->
    [ '~w in ~q is not a plain number or an ISO date with no offset, '-[brief(Cell), Name],
      'which are all that Prolog reads; give the option nominal([~q]) for categories, '-[Name],
      'or ignore([~q]) to leave it out, or '-[Name] ],
    how_to_tidy.
reason(doubtful_point(Name)) -->
    [ 'in ~q, a point may mark either decimals or thousands; '-[Name] ],
    how_to_tidy.
reason(strays(Name, Words)) -->
    [ '~q is mostly numbers or dates, so ~w is taken as unknown; '-[Name, brief(Words)],
      'nominal([~q]) keeps all as text'-[Name] ].
reason(numbers_as_categories(Name, Words)) -->
    [ '~q is taken as categories, because it has ~w among its numbers or '-[Name, brief(Words)],
      'dates; write ? for an unknown value, or give nominal([~q]) if that is meant'-[Name] ].
reason(identifier(Name)) -->
    [ '~q looks like an identifier, so its values are not tested'-[Name] ].
reason(spelt_alike(Name, Values)) -->
    [ '~q has values that differ only in letter case or spaces, '-[Name],
      'and are kept apart: ~w'-[brief(Values)] ].
reason(unlabelled(Count)) -->
    [ 'the target is unknown in ~D of the rows, which learning leaves out'-[Count] ].
reason(numeric_target(Name)) -->
    [ 'the target ~q is taken as a number; nominal([~q]) makes it classes'-[Name, Name] ].
reason(text_in_target(Cell, Name)) -->
    [ 'the target ~q holds numbers, but also ~w; write ? for an unknown one, '-[Name, brief(Cell)],
      'or give nominal([~q]) for classes'-[Name] ].
reason(bad_target(Name, Row, Value)) -->
    { number(Value), abs(Value) > 1.0e308 -> Shown = infinite ; Shown = Value },
    [ 'the target ~q is ~w in row ~D; '-[Name, brief(Shown), Row],
      'it must be a number within 1e100, or unknown' ].
reason(negative_count(Name, Row, Value)) -->
    [ 'the target ~q is ~w in row ~D, but a count cannot be negative; '-[Name, Value, Row],
      'correct it, or use the squared loss' ].
reason(bad_exposure(Name)) -->
    [ 'the exposure ~q must be a column of plain numbers'-[Name] ].
reason(bad_exposure(Name, Row, Cell)) -->
    { Cell = cts(Shown) -> true ; Shown = missing },
    [ 'the exposure ~q is ~w in row ~D; it must be above 0, '-[Name, Shown, Row],
      'or be 0 with a count of 0' ].
reason(no_exposure) -->
    [ 'with no exposure the count is 0, whatever else changes; give an exposure above 0' ].
reason(wrong_exposure(Number)) -->
    [ 'an exposure cannot be ~w; it must be a finite number, 0 or more'-[Number] ].
reason(not_binary(Name)) -->
    [ '~q is declared binary but has more than two values; declare it discrete'-[Name] ].
reason(wrong_value(Value, Name, Type)) -->
    { memberchk(Type, [undeclared, discrete]) },
    !,
    [ '~w is no value for ~q, '-[brief(Value), Name],
      'which takes atoms, numbers and ? for an unknown' ].
reason(wrong_value(Value, Name, Type)) -->
    [ '~w is no value of ~q, whose type is ~w'-[brief(Value), Name, brief(Type)] ],
    (   { atom(Value), sample_value(Type, Sample) }
    ->  [ '; write it like ~w'-[Sample] ]
    ;   { Type == date }
    ->  [ '; write 2024-01-31, which in Prolog is date(2024, 1, 31)' ]
    ;   []
    ).
reason(bad_example(Example, Width)) -->
    [ 'expected example(Values, Class) with ~d values, found ~w'-[Width, brief(Example)] ].

% Related tables

reason(bad_related(Given)) -->
    [ 'related/1 lists headings, such as car(train, length, roof), and links, ',
      'such as car:train = train:id; found ~w'-[brief(Given)] ].
reason(no_heading(Name, Names)) -->
    [ 'a link names the table ~q, which is neither the goal nor a heading; '-[Name] ],
    suggestion(Name, Names).
reason(no_link(Main)) -->
    [ 'no link leads from ~q to another table; add one, such as car:train = train:id'-[Main] ].
reason(repeated_key(Link, Key)) -->
    [ 'the link ~w does not lead to one parent, as two have the key ~w; '-[brief(Link), brief(Key)],
      'remove the duplicate, or put the child on the left' ].
reason(unmatched_link(Link)) -->
    [ 'the link ~w matches no rows; check its columns'-[brief(Link)] ].
reason(orphans(Link, Keys)) -->
    [ 'by the link ~w some rows have no parent; their keys are ~w'-[brief(Link), brief(Keys)] ].
reason(telling_gaps(Names)) -->
    { atomic_list_concat(Names, ', ', Text) },
    [ 'which values are missing in ~w helps to predict the class, but sharing those rows '-[Text],
      'among the branches cannot learn that; a tree of the preset auto can' ].
reason(opposed(Name, mean(Way))) -->
    !,
    [ 'the tree is one leaf, because the data oppose the constraint ~w=~w'-[Name, Way] ].
reason(opposed(Name, Class)) -->
    [ 'the tree is one leaf, because the data oppose the constraint ~w=~w: '-[Name, Class],
      'there a higher ~w makes ~w less likely'-[Name, Class] ].
reason(held_to(Leaves)) -->
    [ 'the tree was held to ~d leaves, though more would fit better; '-[Leaves],
      'raise max_leaves for a closer fit, or lower it for a shorter tree' ].
reason(best_of_all(Leaves, Least)) -->
    [ 'the search covered every tree of up to ~d leaves whose tests each read one column '-[Leaves],
      'and leave at least ~w rows on each side; none makes fewer mistakes on these rows'-[Least] ].
reason(giveaway(Name)) -->
    [ '~w alone all but gives the target away; '-[Name],
      'if it is recorded after that is known, leave it out' ].
reason(needs_rows(Name, Given)) -->
    [ '~q holds related rows, so it needs a list of them, each a list of values; '-[Name],
      'found ~w'-[brief(Given)] ].
reason(open_rows(Name)) -->
    [ 'tests on related rows cannot run backwards, so ~q may have no variables; '-[Name],
      'write ? for an unknown value' ].
reason(needs_as_of(Events, Own)) -->
    [ 'the related tables have dates, in ' ], columns(Events),
    [ ', so a tree could read what happened after the class was known. Say when each row is ',
      'to be predicted: with --as-of COLUMN' ],
    ( { Own = [First|_] } -> [ ', such as ~q,'-[First] ] ; [] ),
    [ ' or --as-of DATE. To let it see every row, give --as-of none. ',
      'In Python and Prolog the option is as_of' ].
reason(several_times([Table:First|Others])) -->
    [ 'the table ~q has several dates, '-[Table] ], columns([Table:First|Others]),
    [ '; say from which of them a row is known, as in --time ~w.~w, '-[Table, First],
      'or give --time ~w=none if it always is. In Python and Prolog the option is times'-[Table] ].
reason(ignored_time(Table:Column)) -->
    [ '~w.~w is ignored, but as the table\'s only date it would decide '-[Table, Column],
      'which rows are seen. If it should, give --time ~w.~w; '-[Table, Column],
      'if they always are, give --time ~w=none. In Python and Prolog the option is times'-[Table] ].
reason(several_dated_parents([Table:First|Others])) -->
    [ 'the table ~q has no date, but its keys '-[Table] ], columns([Table:First|Others]),
    [ ' lead to tables that have; say whose date a row shares, as in --time ~w.~w, '-[Table, First],
      'or give --time ~w=none. In Python and Prolog the option is times'-[Table] ].
reason(not_a_time(Table:Column)) -->
    [ '~w.~w cannot date its rows, unless it and the as-of time both hold dates'-[Table, Column] ].
reason(bad_time(Given)) -->
    [ 'times/1 lists Table:Column or Table=none, as in orders:placed; found ~w'-[brief(Given)] ].
reason(no_order(Name)) -->
    [ 'to put rows in order by ~q, it must hold a date or a number in each, '-[Name],
      'and at least two different ones' ].
reason(order_and_group) -->
    [ 'rows are held out either in order or in groups, so give only one of the two' ].
reason(no_as_of_time) -->
    [ 'an example has no as-of time, so nothing says which related rows it may see; give it one' ].
reason(bare_date(Column, Date)) -->
    [ '~q has no time of day on ~w, so that row may be later than an as-of time '-[Column, Date],
      'on that day; give it one, or 23:59:59 if it is not known' ].
reason(not_on_offer) -->
    [ 'of the tests on related rows, only those that the learner found can be put at a node; ',
      'take one of the candidates there' ].

% Learning options

reason(no_option(Option, Names)) -->
    { functor(Option, Name, _) },
    [ 'no option ~w; '-[brief(Option)] ],
    suggestion(Name, Names).
reason(options_last) -->
    [ 'the options are unbound; they are the last argument, as in induce(Data, Tree, [])' ].
reason(bad_option(Name, Value, Type)) -->
    [ '~w cannot be ~w; it must be '-[Name, brief(Value)] ],
    expected(Type).
reason(table_option(Option)) -->
    { functor(Option, Name, _), memberchk(Name, [related, as_of, times]) },
    !,
    [ '~w/1 must be given when a table is made with its related rows, to examples/4'-[Name] ].
reason(table_option(Option)) -->
    [ '~w must be given when the table is read: to load_examples/3, '-[brief(Option)],
      'or as a flag of pyid3 shell' ].
reason(for_classes(What, Target)) -->
    (   { What = option(Name) }
    ->  [ 'the option ~w'-[Name] ]
    ;   { What =.. [Name, Value] }
    ->  [ '~w ~w'-[Name, Value] ]
    ;   [ '~w'-[What] ]
    ),
    [ ' is for classes, and the target ~q is a number, which a tree of '-[Target],
      'auto or small predicts; to take its values as classes, give --nominal ~w '-[Target],
      'or use TreeClassifier' ].
reason(for_numbers(Option, Target)) -->
    [ 'the option ~w is for a numeric target, and ~q was read as classes; '-[Option, Target],
      'read it with numeric([~q]), or use TreeRegressor'-[Target] ].
reason(for_classes(What)) -->
    [ '~w is for classes, and this model predicts a number'-[What] ].
reason(for_numbers(What)) -->
    [ '~w is for numbers, and this model predicts a class'-[What] ].
reason(no_interval) -->
    [ 'this tree has no measure of its errors, so it can give no interval. That needs several ',
      'rows for each leaf; learn it with fewer leaves, or count it on more rows by edit(X, y), ',
      'which an imported tree always needs' ].
reason(conflict(exposure_needs_poisson)) -->
    [ 'an exposure is for counts, so the loss must be poisson' ].
reason(conflict(no_unknown_branch)) -->
    [ 'classifying unknown values by their own branch needs such branches; ',
      'set the partitioning of unknowns to branch as well' ].
reason(conflict(unused_pruning_set(Prune))) -->
    [ 'only reduced-error pruning uses a pruning set, but prune is ~w'-[Prune] ].
reason(conflict(rules_and_unknowns)) -->
    [ 'in a rule list an unknown value fails every condition, ',
      'so no other way of classifying unknowns can be chosen' ].
reason(conflict(small_and(Option))) -->
    [ 'the preset small tries only its own yes/no tests, so leave out the option ~w'-[Option] ].
reason(conflict(too_large_for_small(Most))) -->
    [ 'the preset small searches for at most ~d leaves; ask for fewer, or use auto'-[Most] ].
reason(conflict(scorecard_and(Option))) -->
    [ 'the option ~w is not for a scorecard, whose size is set by max_terms'-[Option] ].
reason(conflict(needs_scorecard(Option))) -->
    [ 'the option ~w is for a scorecard; choose that as the algorithm'-[Option] ].
reason(conflict(card_and_costs(Class))) -->
    [ 'a scorecard takes one cost for missing each class, but that of ~w '-[brief(Class)],
      'depends on what is predicted; give CLASS=N, or learn a tree' ].
reason(not_grown_as_tree) -->
    [ 'this needs a tree, and a scorecard is not grown as one; choose another algorithm' ].
reason(no_card_clauses) -->
    [ 'a scorecard has too many regions for a clause each; pyid3 export --to prolog adds it up' ].
reason(cannot_list_totals) -->
    [ 'a scorecard gives too many different numbers to list; ask for a range, such as >=(100)' ].
reason(other_scale) -->
    [ 'a scorecard for counts multiplies, and so can be compared only with another such card' ].
reason(no_leaves) -->
    [ 'a scorecard adds up many leaves, so a row has no one leaf; ask for its reasons' ].
reason(conflict(sums_need_small)) -->
    [ 'only the preset small looks for sums; choose it as the algorithm' ].
reason(conflict(rules_and_monotonic)) -->
    [ 'only a tree can be kept monotonic, and this is to be a rule list' ].
reason(conflict(monotonic_and(Strategy))) -->
    [ 'a tree cannot be kept monotonic if it classifies unknown values by ~w; '-[Strategy],
      'choose fractional, branch or common' ].
reason(conflict(filling_and(What))) -->
    [ 'with ~w, unknowns cannot be classified by common or surrogate values'-[What] ].
reason(bad_cost(Given)) -->
    [ 'a cost is CLASS=N or ACTUAL:PREDICTED=N, as in yes=10; found ~w'-[brief(Given)] ].
reason(bad_cost(Key, Cost)) -->
    (   { Key = Actual-Predicted }
    ->  [ 'the cost of predicting ~q for ~q'-[Predicted, Actual] ]
    ;   [ 'the cost of missing ~w'-[brief(Key)] ]
    ),
    (   { Cost == '?' }
    ->  [ ' is missing' ]
    ;   [ ' cannot be ~w'-[brief(Cost)] ]
    ),
    [ '; give a number that is 0, or from 1e-12 to 1e12, as in yes=10' ].
reason(no_mistake(Class)) -->
    [ 'predicting ~q for ~q is no mistake, so it cannot have a cost; '-[Class, Class],
      'add what it would have saved to the cost of missing it' ].
reason(costs_nothing(Class)) -->
    [ 'with these costs it costs nothing to predict ~q for every row; '-[Class],
      'give some of those mistakes a cost above zero' ].
reason(bad_constraint(Given)) -->
    [ 'a monotonic constraint is COLUMN=CLASS, as in income=good; found ~w'-[brief(Given)] ].
reason(bad_direction(Given)) -->
    [ 'for a numeric target, a monotonic constraint is COLUMN=up or COLUMN=down; ',
      'found ~w'-[brief(Given)] ].
reason(unordered(Name)) -->
    [ 'the values of ~q have no order, so it cannot rise or fall; '-[Name],
      'use a column of numbers, dates or ordered categories' ].
reason(bad_folds(Count, Rows)) -->
    [ 'cannot make ~q folds of ~D examples with a class; '-[Count, Rows],
      'use from 2 folds up to one for each example' ].
reason(one_group(Name)) -->
    [ 'every example has the same ~q, so no folds can be made; group by another column'-[Name] ].
reason(pruning_set_type(Name, Kind)) -->
    [ 'column ~q must be ~w in the pruning set, as it is in training'-[Name, Kind] ].
reason(untaught(Option)) -->
    [ 'the working cannot be shown with ~w; leave that out'-[Option] ].

% Scores, kinds of test and background knowledge that a user defines

reason(not_defined(Option, Value, Known)) -->
    { atom(Value),
      downcase_atom(Value, Lower),
      atomic_list_concat(Parts, '.', Lower),
      atomic_list_concat(Parts, Meant),
      memberchk(Meant, Known)
    },
    !,
    [ '~w cannot be ~q; did you mean ~q?'-[Option, Value, Meant] ].
reason(not_defined(Option, Value, Known)) -->
    reason(bad_option(Option, Value, oneof(Known))),
    { defining_hook(Option, Hook) },
    [ ', or your own, which a file defines by pyid3:~w; '-[Hook] ],
    how_to_load.
reason(no_impurity(Score)) -->
    [ 'the score ~w must be MODULE:NAME for a predicate NAME/2 of your own; '-[Score] ],
    how_to_load.
reason(bad_score_clause(Name, Impurity, Rule)) -->
    [ 'the score ~q has the impurity ~q and the rule ~q; '-[Name, Impurity, Rule],
      'the first must be MODULE:NAME for a predicate NAME/2 in a module of your own, ',
      'and the second gain, ratio or joint' ].
reason(bad_kind(Test, Fault)) -->
    [ 'the test ~w is not well defined: '-[brief(Test)] ],
    fault(Fault).
reason(bad_score(Predicate, Weights, Result)) -->
    [ 'the score ~q must give a finite number, but for the weights ~q it '-[Predicate, Weights] ],
    (   { Result = gave(Value) }
    ->  [ 'gave ~w'-[brief(Value)] ]
    ;   [ 'failed' ]
    ).
reason(no_kind(Sign/2)) -->
    { memberchk(Sign, [=, \=, <, =<, >, >=]) },
    !,
    [ 'a test with ~w needs names, as in satisfies(humidity > 75, [humidity = 90]); '-[Sign],
      'in a tree, write eq, lt, le, gt or ge, as in gt(attr(humidity), 75)' ].
reason(no_kind(Kind)) -->
    [ 'there is no kind of test ~q; check its spelling, '-[Kind],
      'or that a file defines it by pyid3:criterion_operands/3; ' ],
    how_to_load.
reason(unreadable_code) -->
    [ 'cannot read this Prolog file' ].
reason(code_errors) -->
    [ 'this Prolog file has errors, shown above' ].
reason(background_count) -->
    [ 'a background file needs from 1 to 1,000 declarations, ',
      'such as background_test(weekend(attr(day)))' ].
reason(bad_declaration(Goal)) -->
    [ '~w must have attr(Name) as a whole argument for each column, '-[brief(Goal)],
      'and no variables; put any arithmetic in a predicate of its own' ].
reason(needs_background(Name)) -->
    [ 'the model calls ~q, and the background file that it needs for that is not loaded; '-[Name],
      'name its own file with --background, background= or load_background/1' ].
reason(other_background(Digest)) -->
    [ 'this is not the background knowledge that the model was learned with, so its answers ',
      'could be wrong; name that file, or learn the model again. To use this one all the same, ',
      'add this line to it: background_replaces(\'~w\').'-[Digest] ].
reason(background_threw(Culprit, Error)) -->
    { Error = error(Formal, _) -> true ; Formal = Error },
    [ 'background knowledge: ~w threw ~w'-[brief(Culprit), brief(Formal)] ].
reason(background_endless(Culprit, Limit)) -->
    [ 'background knowledge: ~w did not end within ~D inferences; '-[brief(Culprit), Limit],
      'check its recursion' ].
reason(background_not_number(Call, Result)) -->
    [ 'background knowledge: ~w gave ~w, '-[brief(Call), brief(Result)],
      'where a finite number is needed' ].

% Examples to classify

reason(late_text(String)) -->
    [ 'a category is an atom, and ~q is a string; '-[String],
      'use an atom, or bind it before the call, which converts it' ].
reason(late_spelling(Given, Value)) -->
    [ 'the model reads ~q as ~q; write that, or bind the value before the call'-[Given, Value] ].
reason(unseen_value(Value, Name, Values)) -->
    [ '~q has the value ~q, which training saw just once or never; '-[Name, Value] ],
    suggestion(Value, Values).
reason(numbered_test(Test)) -->
    [ '~w reads attributes by number, so the example must give their values in '-[brief(Test)],
      'order, as in [sunny, cts(85)]; named_example/3 makes that from names' ].
reason(bad_values(Given, Width)) -->
    [ 'expected [Name = Value, ...] or all ~d values, found ~w'-[Width, brief(Given)] ].
reason(given_twice(Name)) -->
    [ '~q is given twice'-[Name] ].
reason(named_values) -->
    [ 'a bare tree does not know the names of its attributes; give one value for each, ',
      'in order, or use the model from tree_model(Tree, Data, Model)' ].
reason(short_example(N, Example)) -->
    [ 'attribute ~d is tested, but the example ~w is too short; '-[N, brief(Example)],
      'give a value for each attribute, with ? for an unknown one' ].
reason(not_numeric(N, Value)) -->
    [ 'attribute ~d is tested as a number, so the example needs cts(Number) or ? there'-[N] ],
    (   { number(Value) }
    ->  [ '; write cts(~w)'-[Value] ]
    ;   []
    ).
reason(no_class(Given, Classes)) -->
    [ 'no class ~q; '-[Given] ],
    suggestion(Given, Classes),
    (   { memberchk(Given, [up, down]), maplist(integer, Classes) }
    ->  [ '; if the target is a number, name it with --numeric' ]
    ;   []
    ).
reason(no_number(Given, Target)) -->
    [ 'the target ~q is a number, and ~w is not one'-[Target, brief(Given)] ].
reason(no_value(Given, Name, Values)) -->
    [ '~q has no value ~q; '-[Name, Given] ],
    suggestion(Given, Values).

% Models, their files and their exports

reason(needs_model(Given)) -->
    [ 'expected a model, found ~W; '-[Given, [quoted(true), max_depth(3)]],
      'tree_model(Tree, Data, Model) makes one from a tree and its table' ].
reason(table_for_model) -->
    [ 'expected a tree or a model, found a table; induce(Data, Tree) learns a tree from it' ].
reason(not_a_model(Why)) -->
    [ 'not a whole pyid3 model: ' ],
    damage(Why),
    [ '; save or learn it again' ].
reason(malformed(Part, Term)) -->
    damage(malformed(Part, Term)),
    [ ' for these attributes and classes' ],
    form(Part, Term).
reason(not_a_number(Name)) -->
    [ '~q holds categories, which cannot be compared as numbers; '-[Name],
      'ask whether it equals a value, or is in a set of them' ].
reason(newer_format(Version)) -->
    [ 'this model has format version ~q, which needs a newer pyid3'-[Version] ].
reason(cannot_export(surrogates)) -->
    [ 'this tree fills in unknown values by surrogate trees, which no export can express; ',
      'learn it with another way of classifying unknowns' ].
reason(cannot_export(common_pairs)) -->
    [ 'this tree fills in common values at tests of two attributes, which no export can ',
      'express; learn it without such tests, or with another way of classifying unknowns' ].
reason(cannot_export(background)) -->
    [ 'this model calls background knowledge, which no export can carry along; ',
      'use predict, or learn it without' ].
reason(cannot_export(no_form(Kind))) -->
    [ 'tests of the kind ~q cannot be exported; give it a criterion_form/2'-[Kind] ].

% Steering and editing a tree

reason(not_open) -->
    [ 'that node has been decided already; ask for the open nodes again' ].
reason(no_branch(Step, Branches)) -->
    [ '~w is no branch here; the branches are ~w'-[brief(Step), brief(Branches)] ].
reason(cannot_split(Test)) -->
    [ 'the cases at this node cannot be split by ~w'-[brief(Test)] ].
reason(other_table) -->
    [ 'this is not the table that the model was learned from' ].
reason(bad_edit(Given)) -->
    [ 'an edit is collapse(Node), relabel(Node, Class), threshold(Node, Number), ',
      'round(Digits), force(Node, Test) or cutoff(Class, Least); found ~w'-[brief(Given)] ].
reason(bad_cutoff(Given)) -->
    [ 'a cut-off is a probability from 0.00000001 to 1, such as 0.19; found ~w'-[brief(Given)] ].
reason(card_cutoff) -->
    [ 'a scorecard takes a cut-off only for one of its two classes. Of more, it gives the one ',
      'with the greatest total; to favour a class there, learn the card with a cost for it' ].
reason(uncounted_cutoff) -->
    [ 'a cut-off needs probabilities, and this model has leaves without counts; ',
      'edit it with data first, which counts them' ].
reason(no_node(Node, Count)) -->
    { Last is Count - 1 },
    [ 'there is no node ~q; they are numbered by their lines, from 1 to ~D, '-[Node, Last],
      'and the root is 0' ].
reason(bad_digits(Digits)) -->
    [ 'cannot round to ~q significant digits; give from 1 to 15'-[Digits] ].
reason(no_threshold(Number)) -->
    [ 'cannot put ~q on a line that shows no threshold; '-[Number],
      'give the number of a line such as `age <= 30`' ].
reason(edits_clash(First, Second)) -->
    [ 'the edits ~w and ~w change the same part of the tree; '-[brief(First), brief(Second)],
      'make one, and then the other' ].
reason(edit_needs_data(Edit)) -->
    (   { Edit == recount }
    ->  [ 'this tree has no counts to go by' ]
    ;   [ 'after ~w the counts would be wrong'-[brief(Edit)] ]
    ),
    [ '; give a table to count on, by --data, X and y, or the option data/1' ].

% Reasoning

reason(cannot_reason(no_form(Kind))) -->
    [ 'tests of the kind ~q cannot be run backwards; give it a criterion_form/2'-[Kind] ].
reason(cannot_reason(operand(Kind))) -->
    [ 'this needs to run every test backwards, which an operand of the kind ~q cannot do'-[Kind] ].
reason(no_tree(Kind)) -->
    (   { memberchk(Kind-Noun, [rules-'rule list', scorecard-scorecard]) }
    ->  [ 'this works on a tree, and the model is a ~w'-[Noun] ]
    ;   [ 'this works on a tree, and the model is of the kind ~q'-[Kind] ]
    ).
reason(cannot_reason(background)) -->
    [ 'this needs to run every test backwards, which background knowledge cannot do; ',
      'learn a tree without it' ].
reason(cannot_reason(related)) -->
    [ 'this needs to run every test backwards, and tests on related rows cannot be, ',
      'so nothing is proved or refuted; ask why for one row, or learn without related tables' ].
reason(undecided) -->
    [ 'undecided: the search could not settle this within its budget; leave out rows with ',
      'missing values by complete(true), or allow more steps by budget(Steps)' ].
reason(read_apart(Name, Words)) -->
    [ 'undecided: the models agree on every value, but only one of them takes ',
      '~q in the column ~q for unknown'-[Words, Name] ].
reason(claim_on_code(Name)) -->
    [ 'the model reads that value of ~q as missing, so say "~w is missing"'-[Name, Name] ].
reason(undecided_change) -->
    [ 'with these values unknown, the search for the smallest change ran out of steps; ',
      'give more of them, or fix more columns' ].
reason(claim_on_exposure) -->
    [ 'a claim is about one unit of exposure, so it cannot name the exposure itself' ].
reason(holds_with(Options)) -->
    [ 'the claim does hold with the options ~q'-[Options] ].
reason(bad_claim(Claim)) -->
    [ 'expected always(Class), never(Class), probability(Class) =< 0.2, monotonic(Name = Class), ',
      'never_changes(Names, class) or if(Premise, Claim), ',
      'or for a numeric target such as price >= 100; found ~w'-[brief(Claim)] ].
reason(bad_probability(Given)) -->
    [ 'a probability is a number from 0 to 1; found ~w'-[brief(Given)] ].
reason(negative_rate(Rate)) -->
    [ 'this tree predicts counts, so a leaf cannot give ~w'-[Rate] ].
reason(tiny_target) -->
    [ 'the numbers to predict all lie within 1e-100 of each other; give them in a smaller unit' ].
reason(conflict(exposure_is_no_input(Name))) -->
    [ '~q is the exposure, which is never tested; a count always rises with it'-[Name] ].
reason(rates(Name)) -->
    [ 'each leaf gives a rate, which a prediction multiplies by the row\'s own ~w'-[Name] ].
reason(ends_reversed(Low, High)) -->
    [ 'a range must start at its lower end, and ~w is above ~w'-[Low, High] ].
reason(no_range(Given)) -->
    [ 'name a range of the target, such as >= 200 or 100..200, which in Prolog are ',
      '>=(200) and between(100, 200); found ~w'-[brief(Given)] ].
reason(spelt_apart(Name, Value, Other)) -->
    [ 'one model has ~q where the other has ~q, in the column ~q; '-[Value, Other, Name],
      'to compare them, learn both from tables that spell it alike' ].
reason(types_differ(Name, Type1, Type2)) -->
    { functor(Type1, First, _), functor(Type2, Second, _) },
    [ 'the two models give ~q different types, ~w and ~w, '-[Name, First, Second],
      'so they cannot be compared; learn one again with that column as the other has it' ].
reason(answers_differ) -->
    [ 'the two models cannot be compared, since they do not both give a class, ',
      'a number, or a rate for the same exposure' ].
reason(bad_bound(Given)) -->
    [ 'a bound must be such as income =< 50000 or age >= 18, ',
      'with a value that the column can have; found ~w'-[brief(Given)] ].
reason(bad_effort(Given)) -->
    [ 'an effort is COLUMN=N, with a number above zero; found ~w'-[brief(Given)] ].
reason(bad_group(Given)) -->
    [ 'a one-hot group is two or more columns that hold 0 and 1, or false and true; ',
      'found ~w'-[brief(Given)] ].
reason(unsure_group(Names)) -->
    [ 'an imported tree cannot tell whether ~w encode one category, '-[brief(Names)],
      'and so must change together. Count it on its data with edit(X, y), ',
      'or name the groups with one_hot or --one-hot, which may be [] or none' ].
reason(not_a_switch(Name)) -->
    [ '~q has values other than 0 and 1, so it cannot be one of a one-hot group'-[Name] ].
reason(crossed_bounds(Name)) -->
    [ 'no value lies within the bounds of ~q; give the least first'-[Name] ].

% The prompt

reason(no_topic(Topic, Names)) -->
    [ 'pyid3 has no predicate ~q; '-[Topic] ],
    suggestion(Topic, Names).
reason(no_answer(Name)) -->
    [ 'the input ended before ~q was answered'-[Name] ].
reason(no_current_model) -->
    [ 'there is no model yet; learn one first' ].
reason(no_current_table) -->
    [ 'this needs the training table; start the shell with DATA in place of a model' ].
reason(unreadable_terms(Text)) -->
    [ 'cannot read ~q; check its brackets, put commas between its parts, '-[Text],
      'and put single quotes round a name that has spaces or dots' ].
reason(not_for_classroom) -->
    [ 'id3.pl learns classes from rows that have no unknown values and no related rows, ',
      'and this table has none such; choose another, or ignore some columns' ].
reason(no_classroom_tree) -->
    [ 'buildtree/3 failed; try its parts at the prompt, as classroom:Goal' ].

% Parts of messages

how_to_tidy -->
    (   { current_prolog_flag(emscripten, true) }
    ->  [ 'tidy the table in a spreadsheet, and paste its cells here' ]
    ;   [ 'have `pyid3 convert` make a term file' ]
    ).

how_to_load -->
    [ 'load that file with --load, load_prolog or use_module/1' ].

fault(lacks(Hook)) -->
    [ 'no clause of pyid3:~q matches it'-[Hook] ].
fault(operands(Takes, Operands)) -->
    [ 'it takes ~q and reads ~q; it must take numeric or any, '-[Takes, Operands],
      'and read attr(N), cts(Number) or, under any, categories' ].
fault(form(Parts)) -->
    [ 'its form ~q must list only eq, lt, le, gt, ge, in and not, '-[Parts],
      'on operands with no arithmetic; leave the form out if that cannot be done' ].
fault(disagrees(Example)) -->
    [ 'criterion_holds/2 and criterion_form/2 disagree on ~w'-[brief(Example)] ].

limit(cells, 'cells in a table', 'learn from a sample of the rows').
limit(columns, 'columns', 'leave some out').
limit(classes, 'classes', 'check that the target is the right column').
limit(pairs, 'pairs of attributes', 'turn pairs off, or ignore some columns').
limit(weight, 'cases by weight', 'divide all the weights by one number').
limit(related_rows, 'related rows', 'leave out a table, or use a sample').
limit(depth, 'levels in a tree', 'set a maximum depth').

sample_value(continuous, '1234.5').
sample_value(datetime, '2024-01-31 09:30:00').
sample_value(time, '09:30:00').

damage(missing(Name)) -->
    [ 'it needs exactly one ~w(...)'-[Name] ].
damage(malformed(Part, Term)) -->
    [ '~w is not a valid ~w'-[brief(Term), Part] ].

form(Part, Term) -->
    (   { Part == tree }
    ->  [ '; a tree is leaf(Class), leaf(Class, Certainty), branch(Test, Yes, No) ',
          'or switch(attr(Name), [Value-Tree, ...])' ]
    ;   { Part \== test }
    ->  []
    ;   { sub_term(Operand, Term), subsumes_term(sum(_), Operand) }
    ->  [ '; a sum is as in le(sum([1-attr(debt), -0.4-attr(income)]), 120)' ]
    ;   { Term = switch(attr(_), _) }
    ->  [ '; a switch is on a column of categories, and lists each value only once' ]
    ;   [ '; a test names a column as attr(Name), and compares it with a value of its type' ]
    ).

expected(oneof([])) --> !, [ 'one that pyid3 has' ].
expected(oneof(Values)) -->
    { atomic_list_concat(Values, ', ', Text) },
    [ 'one of ~w'-[Text] ].
expected(name) --> [ 'a name' ].
expected(column) --> [ 'the name of a column' ].
expected(names) --> [ 'a list of names' ].
expected(file) --> [ 'the name of a file' ].
expected(boolean) --> [ 'true or false' ].
expected(nonneg) --> [ 'a whole number, 0 or more' ].
expected(positive_integer) --> [ 'a whole number, 1 or more' ].
expected(cores) --> [ 'a number of cores, or -1 for all of them' ].
expected(pairs(cost)) --> [ '`balanced`, or costs such as [yes = 10], or {"yes": 10} in Python' ].
expected(pairs(constraint)) --> [ 'such as [income = good], or {"income": "good"} in Python' ].
expected(above(Low)) --> [ 'a number above ~w'-[Low] ].
expected(above(Low, High)) --> [ 'above ~w and at most ~w'-[Low, High] ].
expected(table) --> [ 'a table, as load_examples/2 gives' ].

suggestion(Wrong, Names) -->
    (   { atomic(Wrong),
          findbest(( member(Name, Names), isub(Wrong, Name, Likeness, [normalize(true)]) ),
                   Name, Likeness, Closest, _, [floor(0.6)])
        }
    ->  [ 'did you mean ~q?'-[Closest] ]
    ;   [ 'there is ~W'-[Names, [quoted(true), max_depth(40), spacing(next_argument)]] ]
    ).

untidy(no_heading) --> [ 'a column has no heading, or this line is a title' ].
untidy(repeated_header) --> [ 'this line repeats the header' ].
untidy(data) -->
    [ 'this line looks like a row of data; if it does name the columns, give the target' ].
untidy(blanks) --> [ 'there is just one column, so blanks may be meant to separate its cells' ].
untidy(orange) --> [ 'this line gives types or roles as Orange does' ].
untidy(rule) --> [ 'this line only underlines the headings' ].
untidy(encoding) --> [ 'this line is not UTF-8' ].
untidy(units) --> [ 'this line looks like a second line of headings' ].
untidy(below) --> [ 'this line looks like notes or another table' ].
untidy(totals) --> [ 'this line looks like a row of totals' ].

defining_hook(score, score/3).
defining_hook(tests, proposed_test/4).
defining_hook(algorithm, preset/2).

columns(Places) -->
    { findall(Name,
              ( member(Table:Column, Places), atomic_list_concat([Table, Column], '.', Name) ),
              Names),
      atomic_list_concat(Names, ', ', Text)
    },
    [ '~w'-[Text] ].
