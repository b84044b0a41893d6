:- module(pyid3_remarks,
          [ job_remark/3,               % +Job, +Model, -Remark
            remark/2                    % +Settings, +Remark
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../core/grow', [root_node/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, schema_classes/2]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../search/cases', [bare_test/2, unscored/2]).
:- use_module('../search/missing', [has_gaps/3, missing_offer/4]).
:- use_module('../search/plain', [offer_test/3, offers/4]).
:- use_module('../target/impurity', [entropy/2]).
:- use_module(strategy, [admissible/4]).

/** <module> What the learner found out that its tree does not show

A remark is a reason as in `messages.pl`.
*/

%!  remark(+Settings, +Remark) is det.
%
%   A strategy notes Remark while the tree is grown.

remark(Settings, Remark) :-
    get_dict(remarks, Settings, Log),
    arg(1, Log, Earlier),
    nb_setarg(1, Log, [Remark|Earlier]).

%!  job_remark(+Job, +Model, -Remark) is nondet.

job_remark(job(Settings, _, _), Model, Remark) :-
    model_says(Model, kind(tree)),
    get_dict(remarks, Settings, remarks(Remarks)),
    member(Remark, Remarks).
job_remark(job(Settings, _, _), _, rates(Name)) :-
    get_dict(exposure, Settings, Name).
job_remark(job(Settings, _, _), Model, held_to(Most)) :-
    _{loss: _, prune: likelihood, max_leaves: Most, given: Given} :< Settings,
    \+ get_dict(max_leaves, Given, _),
    model_says(Model, size(Most, _)).
job_remark(job(Settings, Cases, _), _, telling_gaps(Names)) :-
    _{unknown_partitioning: fractional, schema: Schema} :< Settings,
    schema_classes(Schema, _),
    \+ get_dict(charges, Settings, _),
    unscored(Cases, Unscored),
    findall(Name, ( has_gaps(Schema, Cases, N),
                    has_telling_gaps(Unscored, Settings, N),
                    schema_attribute(Schema, N, Name, _)
                  ),
            Names),
    Names \== [].
job_remark(job(Settings, Cases, _), Model, opposed(Name, Class)) :-
    _{constraints: [First|Others], schema: Schema} :< Settings,
    model_says(Model, size(1, _)),
    root_node(Cases, _, Root),
    offers(Cases, Settings, Offers, _),
    admissible(Root, Offers, Settings, Admitted),
    findbest(( member(Offer, Offers),
               \+ memberchk(Offer, Admitted),
               arg(2, Offer, Gain),
               offer_test(Offer, Settings, Test),
               bare_test(Test, Bare),
               test_attributes(Bare, Ns),
               member(N-Each, [First|Others]),
               memberchk(N, Ns)
             ),
             N-Each, Gain, Opposed-Class, _),
    schema_attribute(Schema, Opposed, Name, _).

% Whether a value is missing explains a twentieth of the entropy, and far more than chance would.
has_telling_gaps(Cases, Settings, N) :-
    _{statistics: Weights, size: Size, objective: objective(_, Rule, Leaves)} :< Settings,
    put_dict(objective, Settings, objective(entropy, Rule, Leaves), ByEntropy),
    missing_offer(Cases, ByEntropy, N, offer(_, Gain, _)),
    entropy(Weights, Bits),
    length(Weights, Classes),
    Gain > max(Bits / 20, (8 + 2 * Classes) / Size).
