"""The scikit-learn interface."""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from inspect import Parameter, Signature, signature
from numbers import Integral
from typing import Any, Self, TypeGuard

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from pyid3.bridge import parsed
from pyid3.data.conform import SchemaReader, checked_weights, weighted
from pyid3.data.detect import MOST_CLASSES
from pyid3.data.infer import Predicts, infer_table
from pyid3.data.raw import Conventions, RawColumn, RawTable, WarningNote, warn_of
from pyid3.data.read import Missing, as_conventions, as_of_text
from pyid3.data.schema import Array, Attribute, Floats, in_standard_order
from pyid3.data.table import Table
from pyid3.driver import Growth, growing
from pyid3.errors import DataError, listing, suggestion
from pyid3.evaluate.evaluation import assess
from pyid3.evaluate.notes import model_notes
from pyid3.files import PathLike
from pyid3.model import Kind, Model, load_model
from pyid3.options import OPTIONS
from pyid3.plan.export import export
from pyid3.plan.flow import Predictions
from pyid3.reason.editing import Test, edited, with_cutoff
from pyid3.scoring import Labels, Scoring, label_array, raw_rows
from pyid3.settings import background_keys, never_tested
from pyid3.terms import Term

Columns = str | int | Collection[str | int] | None
_READING_PARAMETERS = ("ignore", "nominal", "numeric", "missing", "progress", "class_weight")
_FOR_NUMBERS = ("loss", "exposure")
_FOR_CLASSES = ("score", "costs", "confidence", "raising", "class_weight")
_OPTIONS = {each.name: each.help for each in OPTIONS if each.name != "pruning_set"}
_SCIKIT_LEARN_NAMES = {
    "criterion": "score",
    "min_samples_leaf": "min_cases",
    "n_jobs": "jobs",
    "random_state": "seed",
}


def _accuracy(self: "_Classifier", X: Any, y: Any = None, sample_weight: Any = None) -> float:
    """The share of the rows, or of their weight, that get their own class.

    As in `fit`, a row with no class is left out, and `X` may be a `Table` with no `y`.
    """
    predictions = self._predictions(X)
    if isinstance(X, Table) and y is None:
        y, sample_weight = X.target.cells(), X.weights if sample_weight is None else sample_weight
    count, model = len(predictions.ids), self._model
    if sample_weight is None and model.conventions.weight:
        sample_weight = self._weighted_rows(X, None).weights
    labelled = self._with_targets(RawTable("y", [], count), y)
    actual = model.reader(labelled).column(replace(model.schema.target, name=labelled.names[0]))
    weights = actual.known * checked_weights(1 if sample_weight is None else sample_weight, count)
    if not weights.any():
        raise DataError("no row of y has a class, so there is nothing to score")
    if (actual.data[actual.known] >= len(classes := model.schema.target.values)).all():
        warn_of([WarningNote(f"no label of y is among the model's classes, {listing(classes)}")])
    return float(np.average(actual.data == predictions.classes, weights=weights))


_accuracy.__name__ = "score"  # scikit-learn routes metadata by this name


class _OptionAndMethod:
    """`score` is both a learning option and scikit-learn's method for accuracy.

    Assigning to it sets the option, which `get_params` reports. Reading it gives the method.
    """

    def __get__(self, estimator: object, owner: type) -> Any:
        return _accuracy.__get__(estimator, owner)

    def __set__(self, estimator: object, option: object) -> None:
        vars(estimator)["score"] = option


def _parameters(without: Collection[str]) -> list[str]:
    return [name for name in ("class_weight", *_OPTIONS) if name not in ("algorithm", *without)]


def _initializer(preset: str, without: Collection[str]) -> Any:
    """An `__init__` with the signature in which scikit-learn and `help` find the parameters."""

    def __init__(self: _Estimator, algorithm: str = preset, **options: Any) -> None:
        _Estimator.__init__(self, algorithm, **options)

    own, first, *named, _ = signature(_Estimator.__init__).parameters.values()
    options = (Parameter(n, Parameter.KEYWORD_ONLY, default=None) for n in _parameters(without))
    parameters = [own, first.replace(default=preset), *named, *options]
    vars(__init__)["__signature__"] = Signature(parameters)
    return __init__


def _options_help(without: Collection[str]) -> str:
    return "".join(
        f"\n    {name}: {text}" for name, text in _OPTIONS.items() if name not in without
    )


class _Estimator(Scoring, BaseEstimator):  # type: ignore[misc]
    _kind: Kind = "tree"
    _predicts: Predicts = None
    _foreign: tuple[str, ...] = ()  # the options of the other kind of target

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        ignore: Columns = None,
        nominal: Columns = None,
        numeric: Columns = None,
        missing: Missing = None,
        progress: bool = True,
        **options: Any,
    ) -> None:
        self.algorithm = algorithm
        for name in (known := _parameters(self._foreign)):
            setattr(self, name, options.pop(name, None))
        for name in options:
            hint = suggestion(_SCIKIT_LEARN_NAMES.get(name, name), known)
            if name in self._foreign:
                hint = f"it is for {'classes' if name in _FOR_CLASSES else 'TreeRegressor'}"
            raise TypeError(f"no option {name!r}; {hint}")
        self.ignore = ignore
        self.nominal = nominal
        self.numeric = numeric
        self.missing = missing
        self.progress = progress

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An estimator that an earlier release pickled lacks the options added since."""
        super().__setstate__(dict.fromkeys(_parameters(self._foreign)) | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __str__(self) -> str:
        return str(self.model_) if self.__sklearn_is_fitted__() else repr(self)

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, pruning_set: Any = None
    ) -> Self:
        """Learn from a data frame or an array, unencoded, and its targets; or from a `Table`.

        Whole weights act as that many copies of their rows. If any has a fraction they are
        relative, and are scaled to average 1. `pruning_set`, a pair (X, y) or a `Table`, is for
        reduced-error pruning.
        """
        with self.growing(X, y, sample_weight, pruning_set):
            pass
        return self

    @contextmanager
    def growing(
        self, X: Any, y: Any = None, sample_weight: Any = None, pruning_set: Any = None
    ) -> Iterator[Growth]:
        """Fit as `fit` does, but decide any nodes yourself within the `with` block."""
        if isinstance(X, Table) and y is None:
            table, names, named = self._retyped(X), X.schema.names, True
        else:
            raw = raw_rows(X)
            table, names, named = self._typed(self._with_targets(raw, y)), raw.names, raw.named
        if sample_weight is not None:
            table = weighted(table, sample_weight)
        options = self._options(table, names)
        if pruning_set is not None:
            options["pruning_set"] = self._pruning_table(pruning_set, table, names)
        warn_of(table.notes)
        with growing(table, options, self._kind, self.progress) as growth:
            yield growth
        model = replace(growth._model, input_names=tuple(names))
        self._adopt(model := self._labelled_as(model, y), names, named)
        warn_of(remarks := model_notes(model, table, for_python=True))
        self.notes_ = [str(note) for note in (*table.notes, *remarks)]

    def _retyped(self, table: Table) -> Table:
        """With its target as this estimator takes it, whatever that was read as."""
        if table.schema.target.numeric == (self._predicts == "number"):
            return table
        raw = self._with_targets(RawTable("the table", [], len(table)), table.target.cells())
        column = replace(raw.columns[0], name=table.schema.target.name)
        alone = RawTable(raw.source, [column], raw.length)
        return replace(table, target=infer_table(alone, predicts=self._predicts).target)

    def _labelled_as(self, model: Model, y: Any) -> Model:
        return model

    def _options(self, table: Table, names: list[str]) -> dict[str, Any]:
        options = {k: v for k, v in self.get_params().items() if k not in _READING_PARAMETERS}
        if isinstance(constraints := options["monotonic"], Mapping):
            columns = _column_names(list(constraints), names)
            options["monotonic"] = dict(zip(columns, constraints.values(), strict=True))
        ignore, fields = _column_names(self.ignore, names), {*table.schema.full_names} - {*names}
        if related := {".".join(each.split(".")[-2:]) for each in fields}.intersection(ignore):
            raise DataError(f"to leave out {listing(sorted(related))}, give ignore= to read_table")
        return options | never_tested(table, ignore)

    def _typed(self, raw: RawTable) -> Table:
        ignore = _column_names(self.ignore, names := raw.names[:-1])
        return infer_table(
            raw,
            predicts=self._predicts,
            ignore=ignore,
            keys=background_keys(self.get_params()["background"], ignore),
            nominal=_column_names(self.nominal, names),
            numeric=_column_names(self.numeric, names),
            conventions=as_conventions(self.missing),
        )

    def _pruning_table(self, given: Any, training: Table, names: list[str]) -> Table:
        features, y = (given, given.target.cells()) if isinstance(given, Table) else given
        raw = raw_rows(features)
        raw = raw if raw.named else self._by_position(raw, names)
        labelled = self._with_targets(raw, y)
        reader = SchemaReader(labelled, Conventions(), training.conventions)
        return reader.table(training.schema, target=labelled.target)

    def _adopt(self, model: Model, names: list[str], named: bool) -> None:
        self.model_ = model
        self._column_names = names
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    @property
    def feature_importances_(self) -> Floats:
        """Each input column's share in the model's decisions. A pair test credits both."""
        importance = self._model.importance
        return np.array([importance.get(name, 0.0) for name in self._column_names])

    def edit(
        self,
        X: Any = None,
        y: Any = None,
        *,
        collapse: int | Iterable[int] = (),
        relabel: Mapping[int, object] | None = None,
        threshold: Mapping[int, object] | None = None,
        digits: int | None = None,
        force: Mapping[int, Test] | None = None,
        cutoff: Mapping[Any, float | str] | str | None = None,
        sample_weight: Any = None,
    ) -> Self:
        """An edited copy of a tree, counted again on `X` and `y` if they are given.

        A node is named by the number of its line in the printed tree, and the root is 0. You may
        `collapse` nodes to leaves, `relabel` them, set the `threshold` on a line, round all the
        thresholds to some significant `digits`, or `force` a test. The last three need the data.

        With `cutoff={"bad": 0.19}`, a model of any kind gives that class just where its probability
        is at least 0.19. {"bad": "10%"} flags that share of `X`, and "none" takes a cut-off away.
        A cut-off alone never counts the tree again.
        """
        nodes = list(collapse) if isinstance(collapse, Iterable) else [collapse]
        result, model = copy.copy(self), self._model
        if cutoff is None or nodes or relabel or threshold or force or digits is not None:
            table = None if X is None else self._labelled(X, y, sample_weight)
            warn_of(table.notes if table else ())
            model = edited(model, table, nodes, relabel, threshold, digits, force)
        if cutoff is not None:
            rows = None if X is None else self._weighted_rows(X, sample_weight)
            model, notes = with_cutoff(model, cutoff, rows)
            warn_of(notes)
            result.notes_ = list(map(str, notes))
        result.model_ = model
        return result

    def with_as_of(self, as_of: object) -> Self:
        """A copy that sees related rows as of this date, or of the times in this column.

        Its predictions, explanations and exports all follow. A `Table` keeps its own as-of times.
        """
        result = copy.copy(self)
        result.model_ = self._model.with_as_of(as_of_text(as_of))
        return result

    def export(
        self,
        to: str,
        *,
        depth: int | None = None,
        dialect: str | None = None,
        gives: str | None = None,
        label: object = None,
        slide: bool = False,
    ) -> Any:
        """The model as "prolog", "sql", "python", "dot" or "svg" text, or as "png" bytes.

        Code `gives` the "class" or "number", the "leaf", or the "probability" of the class `label`.
        Of two classes, that is by default the dearer to miss or else the rarer. SQL needs a
        `dialect`: "sqlite", "duckdb", "postgres", "mysql", or "standard" for a clean, typed table
        in any other database. `depth` limits a picture, and `slide` fits it to one. Otherwise a big
        tree is cut at a readable size.
        """
        content = export(self._model, to, depth, dialect, gives=gives, label=label, slide=slide)
        return content if to == "png" else content.decode()

    def _repr_mimebundle_(self, **arguments: Any) -> Any:
        """What Jupyter shows: a fitted model as a picture, or as text without Graphviz."""
        from pyid3.plan import picture

        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**arguments)
        bundle = {"text/plain": str(self)}
        if self.model_.style.picture and picture.has_graphviz():
            dot = picture.to_dot(self.model_, space=picture.NOTEBOOK)
            bundle["image/svg+xml"] = picture.rendered(dot, "svg").decode()
        return bundle

    @property
    def _repr_html_(self) -> Any:
        if self.__sklearn_is_fitted__():  # or Jupyter would prefer scikit-learn's diagram
            raise AttributeError("_repr_html_")
        return super()._repr_html_

    def save(self, path: PathLike) -> None:
        """Write a model file, for `load`, the command line and Prolog's `load_model/2`.

        It may replace another model, but no other kind of file.
        """
        self._model.save(path)


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """`_labels` follow the model's classes, and `_class_order` sorts them into `classes_`."""

    score = _OptionAndMethod()
    _foreign = _FOR_NUMBERS
    __init__ = _initializer("auto", _FOR_NUMBERS)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), "score": vars(self)["score"]}

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probability of each of `classes_`."""
        return self._predictions(X).probabilities[:, self._class_order]

    @property
    def chosen_options_(self) -> dict[str, Any]:
        """The options that "auto" picked for a stored model, when it still tried several."""
        return self._model.chosen

    def _answers(self, predictions: Predictions) -> Array:
        return self._labels[predictions.classes]

    def _target(self, y: Any) -> RawColumn:
        return Labels(y).column

    def _options(self, table: Table, names: list[str]) -> dict[str, Any]:
        options, target = super()._options(table, names), table.schema.target
        numbers = [each for each in target.values if isinstance(each, int)]
        if len(numbers) > MOST_CLASSES and max(numbers) - min(numbers) > 2 * len(numbers):
            problem = f"{target.name!r} looks continuous, with {len(numbers)} different numbers"
            warn_of([WarningNote(f"{problem}; to predict a number, use TreeRegressor")])
        if self.class_weight is not None:
            if options["costs"] is not None:
                raise DataError("class_weight is another name for costs, so give only one of them")
            options["costs"] = self.class_weight
        if isinstance(options["costs"], Mapping):
            options["costs"] = _present_costs(options["costs"], target)
        return options

    def _labelled_as(self, model: Model, y: Any) -> Model:
        """It gives back labels of the type that `y` has, or else of the model's own."""
        labels = Labels(label_array(model.typed_labels) if y is None else y)
        self._labels = labels.in_order_of(model.schema.target)
        is_mixed = len(set(map(type, self._labels.tolist()))) > 1
        self._class_order = np.argsort(self._labels.astype(str) if is_mixed else self._labels)
        self.classes_ = self._labels[self._class_order]
        return replace(model, label_type=labels.type)


class _Tree(_Estimator):
    @property
    def tree_(self) -> Any:
        """The tree, or the scorecard, as a `Term`."""
        return parsed(self._model.body)

    def get_n_leaves(self) -> int:
        """The number of leaves in the tree, counting empty ones. Or a scorecard's terms."""
        return self._model.size[0]

    def get_depth(self) -> int:
        """The number of tests on the longest path from the root. A lone leaf has depth 0."""
        return self._model.depth


class TreeClassifier(_Classifier, _Tree):
    """A decision tree, learned by Prolog. `print` shows it.

    `ignore`, `nominal` and `numeric` name or number columns, and `missing` lists words that mean
    unknown. `class_weight` is scikit-learn's name for `costs`, which is a dict such as {"yes": 10}
    or {("yes", "no"): 10}, or "balanced". `monotonic` is such as {"income": "good"}.

    These are the learning options. One that is left as None takes the preset's value.
    """

    __doc__ = f"{__doc__}{_options_help(_FOR_NUMBERS)}"


class TreeRegressor(RegressorMixin, _Tree):  # type: ignore[misc]
    """A decision tree that predicts a number. `print` shows it.

    Columns are named as for `TreeClassifier`. `monotonic` is such as {"area": "up"}. `exposure`
    is a column of `X`: the leaves then hold rates, and `predict` gives each row's count.

    These are the learning options. One that is left as None takes the preset's value.
    """

    __doc__ = f"{__doc__}{_options_help(_FOR_CLASSES)}"
    _predicts = "number"
    _foreign = _FOR_CLASSES
    __init__ = _initializer("auto", _FOR_CLASSES)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """For each row, the low and the high end. About this share of new rows lie between them."""
        return self._model.intervals(*self._scored(X), float(coverage))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R². As in `fit`, a row with no target is left out, and `X` may be a `Table` alone."""
        table = self._labelled(X, y, sample_weight, self._model.needed)
        return float(assess(self._model, None, table).r2)

    def _options(self, table: Table, names: list[str]) -> dict[str, Any]:
        options = super()._options(table, names)
        if not isinstance(options["exposure"], str | Integral | None):
            raise DataError("exposure must be the name or the position of a column of X")
        return options | {"exposure": next(iter(_column_names(options["exposure"], names)), None)}


class RuleListClassifier(_Classifier):
    """An ordered list of rules, simplified from a tree as c4.5rules does. `print` shows it.

    The options are those of `TreeClassifier`, but the default preset is "c45".
    """

    _kind = "rules"
    __init__ = _initializer("c45", _FOR_NUMBERS)

    @property
    def rules_(self) -> Any:
        """The list as a `Term`: `rules([rule(Conditions, Leaf), ...], DefaultLeaf)`."""
        return parsed(self._model.body)

    def get_n_rules(self) -> int:
        """The number of rules, not counting the default that applies when none of them does."""
        return self._model.size[0]


def load(path: PathLike, *, background: PathLike | None = None) -> Any:
    """The fitted estimator that a model file holds. The file is read as data, never run.

    A model that was learned with `background` knowledge needs that file named again.
    """
    return as_estimator(load_model(path, background))


def as_estimator(model: Model, labels: Any = None) -> Any:
    """It gives back classes of the type that `labels` have, or else of the model's own."""
    classes = {"tree": TreeClassifier, "scorecard": TreeClassifier, "rules": RuleListClassifier}
    own = TreeRegressor if model.predicts_numbers else classes.get(model.kind, _Classifier)
    estimator = own()
    known = estimator.get_params()
    estimator.set_params(**{k: v for k, v in _as_parameters(model).items() if k in known})
    names = list(model.input_names or model.schema.names)
    named = names != [f"x{index}" for index in range(len(names))]
    estimator.notes_ = []
    labelled = estimator._labelled_as(model, labels)
    estimator._adopt(model if labels is None else labelled, names, named)
    return estimator


def _column_names(columns: Any, names: list[str]) -> list[str]:
    """`columns` is one column or several, each given by its name or its position in `names`."""
    given = [columns] if isinstance(columns, str | Integral) else [] if columns is None else columns
    return [
        names[int(each)]
        if isinstance(each, Integral) and -len(names) <= int(each) < len(names)
        else str(each)
        for each in given
    ]


def _present_costs(costs: Mapping[Any, Any], target: Attribute) -> dict[Any, Any]:
    """Without those of classes that `target` lacks, as the rows of one fold may.

    If a class has no cost, a name that is like it is a slip, and stays for Prolog to refuse.
    """
    named = {key: list(map(target.own, key if isinstance(key, tuple) else [key])) for key in costs}
    given = {label for labels in named.values() for label in labels}
    unpriced = [str(label).lower() for label in target.values if label not in given]
    absent = [
        label
        for label in in_standard_order(given - set(target.values))
        if not get_close_matches(str(label).lower(), unpriced)
    ]
    if absent and unpriced:
        warn_of([WarningNote(f"no row has the class {listing(absent)}, so its cost was not used")])
    return {key: cost for key, cost in costs.items() if not set(absent) & set(named[key])}


def _as_parameters(model: Model) -> dict[str, Any]:
    """The options of a loaded model, with its pairs as an estimator takes them."""

    def label(term: Any) -> Any:
        if isinstance(term, Term):
            return tuple(map(label, term.args))
        return model.typed_label(term) if term in model.schema.target.values else term

    usual = "auto" if model.predicts_numbers else "c45"  # which was the default if none is named
    options = {"algorithm": usual, **model.options, **_reading_parameters(model)}
    if _is_pairs(costs := options.get("costs")):
        options["costs"] = {label(each.args[0]): each.args[1] for each in costs}
    if _is_pairs(constraints := options.get("monotonic")):
        options["monotonic"] = {each.args[0]: label(each.args[1]) for each in constraints}
    return options


def _reading_parameters(model: Model) -> dict[str, Any]:
    """Those with which another fit reads the model's input columns as it did."""
    found, inputs = model.conventions, model.input_names or model.schema.names
    lists = {"ignore": found.ignored, "nominal": found.nominal, "numeric": found.forced}
    given: dict[str, Any] = {k: [n for n in v or () if n in inputs] for k, v in lists.items()}
    given["ignore"] += model.options.get("ignore", ())
    words = [f"{name}={word}" for name in inputs for word in found.own_words(name)]
    missing = (words or None) if found.missing is None else [*found.missing, *words]
    return {name: names or None for name, names in given.items()} | {"missing": missing}


def _is_pairs(value: Any) -> TypeGuard[list[Term]]:
    return isinstance(value, list) and all(isinstance(e, Term) and len(e.args) == 2 for e in value)
