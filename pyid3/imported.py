"""A fitted tree of scikit-learn as a pyid3 model, with the very same answers."""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import sklearn
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from pyid3.bridge import call
from pyid3.data.meaning import Value, as_value, plain, tidied
from pyid3.data.profile import likely_groups
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Schema, held_number
from pyid3.errors import DataError, listing
from pyid3.estimators import as_estimator
from pyid3.model import Model
from pyid3.terms import UNKNOWN, Term, Written, cts, pair

_TREES = (DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor)
_UNSEEN = object()  # stands for every category that training never saw
_WRAPPED = {
    "best_estimator_": "give its best_estimator_",
    "estimators_": "it is many trees, of which one can be taken from its estimators_",
    "estimator_": "give its estimator_, and set any threshold with edit(cutoff=...)",
}


class _Feature(NamedTuple):
    """One number that the tree is given. It is made from the input `column` with this position.

    If that was encoded, `codes` has the number for each cell that the encoder accepts.
    """

    column: int
    codes: Sequence[tuple[Any, float]] | None = None


def from_sklearn(
    estimator: Any, *, target: str | None = None, columns: Sequence[str] | None = None
) -> Any:
    """A `TreeClassifier` or a `TreeRegressor` that answers as the fitted `estimator` does.

    That is a decision tree of scikit-learn, alone or at the end of a pipeline of one-hot and
    ordinal encoders. The result reads the columns as they were before encoding. scikit-learn does
    not record the name of the `target`, nor those of the `columns` of an array, so give them here.
    """
    steps = _steps(estimator)
    tree = _checked_tree(steps.pop())
    names = _input_names(estimator, columns)
    features = reduce(_transformed, steps, list(map(_Feature, range(len(names)))))
    if len(features) != tree.n_features_in_:
        raise DataError("the steps of this pipeline were not fitted together; fit it again")
    labels = getattr(tree, "classes_", None)
    classes = () if labels is None else tuple(map(as_value, labels))
    name = target or ("class" if classes else "target")
    while name in names and not target:
        name += "_"
    used = sorted({each.column for each in features})
    schema = Schema(
        tuple(_attribute(names[n], [f for f in features if f.column == n]) for n in used),
        Attribute(name, "discrete" if classes else "continuous", classes),
    )
    features = [each._replace(column=used.index(each.column)) for each in features]
    clauses = [
        Term("pyid3_model", 3),
        *(each.term() for each in schema.attributes),
        Term("target", *schema.target.term().args),
        Term("tree", (translator := _Translator(tree, schema, features)).term()),
    ]
    _, body = call("models", "checked_model", clauses, "the imported tree", outputs=2)
    source = f"a {type(tree).__name__} of scikit-learn {sklearn.__version__}"
    origin = Term("imported", source, *filter(None, [translator.class_weights]))
    # scikit-learn takes a column of booleans as 0 and 1, which a CSV file would have as words.
    halves = {features[n].column for n in tree.tree_.feature[tree.tree_.threshold == 0.5]}
    flags = tuple(a.name for n, a in enumerate(schema.attributes) if a.numeric and n in halves)
    numbers = [each.name for each in schema.attributes if each.numeric]
    model = Model(
        schema,
        Written(body),
        {"edited": [origin]},
        Conventions(flags=flags or None),
        input_names=names,
        one_hot=tuple(likely_groups(numbers, flags)),
    )
    return as_estimator(model, labels)


def _steps(step: Any) -> list[Any]:
    if type(step) is Pipeline:
        return [each for _, inner in step.steps for each in _steps(inner)]
    return [step]


def _checked_tree(tree: Any) -> Any:
    kind = type(tree).__name__
    if type(tree) not in _TREES:
        advice = next((f"; {words}" for name, words in _WRAPPED.items() if hasattr(tree, name)), "")
        raise DataError(
            f"only a DecisionTreeClassifier or a DecisionTreeRegressor can be imported, "
            f"and this is a {kind}{advice}"
        )
    if not hasattr(tree, "tree_"):
        raise DataError(f"this {kind} is not fitted yet; call its fit first")
    if tree.n_outputs_ != 1:
        raise DataError(f"this {kind} has {tree.n_outputs_} targets, and a model can have only one")
    return tree


def _input_names(estimator: Any, given: Sequence[str] | None) -> tuple[str, ...]:
    first = next(each for each in _steps(estimator) if not _is_idle(each))
    count = getattr(first, "n_features_in_", 0)
    own = getattr(first, "feature_names_in_", [f"x{index}" for index in range(count)])
    names = tuple(map(str, own if given is None else given))
    if len(set(names)) != count:
        raise DataError(f"columns must have {count} different names, one for each input")
    return names


def _is_idle(step: Any) -> bool:
    is_identity = type(step) is FunctionTransformer and step.func is None
    return step is None or step == "passthrough" or is_identity


def _transformed(features: list[_Feature], step: Any) -> list[_Feature]:
    if _is_idle(step):
        return features
    kind = type(step).__name__
    if type(step) not in (ColumnTransformer, OneHotEncoder, OrdinalEncoder):
        raise DataError(
            f"only one-hot and ordinal encoders can stand before an imported tree, and this "
            f"pipeline has a {kind}; import the steps after it, to run on the columns that it makes"
        )
    if getattr(step, "n_features_in_", None) != len(features):
        raise DataError(f"this {kind} was not fitted with the rest; fit the pipeline again")
    if type(step) is not ColumnTransformer:
        if any(each.codes for each in features):
            raise DataError("a column is encoded twice in this pipeline; encode it just once")
        return _encoded(step, features)
    if step.transformer_weights:
        raise DataError("transformer_weights cannot be imported; a tree does not need them")
    made = []
    for _, transformer, selection in step.transformers_:
        own = [features[index] for index in _selected(step, selection)]
        if own and transformer != "drop":
            made += reduce(_transformed, _steps(transformer), own)
    return made


def _selected(step: ColumnTransformer, selection: Any) -> list[int]:
    """The positions of the columns that are given by name, position, slice or mask."""
    places = {name: index for index, name in enumerate(getattr(step, "feature_names_in_", ()))}
    if isinstance(selection, slice):
        stop = places[selection.stop] + 1 if selection.stop in places else selection.stop
        chosen: Any = slice(places.get(selection.start, selection.start), stop, selection.step)
    else:
        given = [selection] if np.isscalar(selection) else list(selection)
        chosen = [places.get(each, each) for each in given]
    return list(np.arange(step.n_features_in_)[chosen].tolist())


def _encoded(encoder: Any, features: list[_Feature]) -> list[_Feature]:
    """The encoder itself is asked, so that all its options count just as they do there."""
    usual = [categories[0] for categories in encoder.categories_]

    def outputs(index: int, cells: list[Any]) -> Any:
        rows = np.array([usual] * len(cells), dtype=object)
        rows[:, index] = cells
        with warnings.catch_warnings(action="ignore"):
            made = encoder.transform(rows)
        return np.asarray(made.toarray() if hasattr(made, "toarray") else made, dtype=np.float32)

    made = [_Feature(features[0].column, ()) for _ in outputs(0, usual[:1])[0]]
    for index, categories in enumerate(encoder.categories_):
        cells = list(categories)  # a float of 32 bits stays so, and is read as it prints
        numbers = outputs(index, cells)
        strange = "\0" if categories.dtype.kind in "OUS" else math.pi * 1e30
        for key, cell in (_UNSEEN, strange), (math.nan, math.nan):
            if key is _UNSEEN or not any(map(_is_blank, cells)):
                with suppress(ValueError, TypeError):  # scikit-learn has no answer to keep to
                    numbers, cells = np.vstack([numbers, outputs(index, [cell])]), [*cells, key]
        is_constant = np.isclose(numbers, numbers[0], rtol=0, equal_nan=True).all(axis=0)
        for place in np.flatnonzero(~is_constant):
            codes = list(zip(cells, numbers[:, place].tolist(), strict=True))
            made[place] = _Feature(features[index].column, codes)
    return made


def _is_blank(cell: Any) -> bool:
    return cell is not _UNSEEN and (plain(cell) is None or cell != cell)


def _read(cell: Any) -> Any:
    """The value that pyid3 takes `cell` for."""
    if cell is _UNSEEN:
        return cell
    return UNKNOWN if _is_blank(cell) or tidied(cell) in ("", UNKNOWN) else as_value(cell)


def _attribute(name: str, features: list[_Feature]) -> Attribute:
    if all(each.codes is None for each in features):
        return Attribute(name, "continuous")
    if any(each.codes is None for each in features):
        raise DataError(f"the tree gets {name!r} both encoded and as a number; give it just one")
    read = dict.fromkeys(_read(cell) for each in features for cell, _ in each.codes or ())
    return Attribute(name, "discrete", tuple(v for v in read if v not in (UNKNOWN, _UNSEEN)))


class _Translator:
    """Turns the arrays of a fitted tree into a term."""

    def __init__(self, estimator: Any, schema: Schema, features: list[_Feature]) -> None:
        self._tree, self._schema, self._features = estimator.tree_, schema, features
        self._criterion = estimator.criterion
        self._counts = _unweighted(self._tree) if schema.target.values else None
        self.class_weights = []
        if self._counts is not None:
            weighted = self._tree.value[0, 0] * self._tree.weighted_n_node_samples[0]
            factors = (weighted / self._counts[0]).tolist()
            self.class_weights = list(map(pair, schema.target.values, factors))

    def term(self) -> Term:
        """A parent is numbered before its children, so no recursion is needed."""
        tree, tests = self._tree, {}
        possible: dict[int, dict[int, set[Value]]] = {0: {}}
        for node in np.flatnonzero(tree.children_left >= 0).tolist():
            tests[node] = self._test(node, possible)
        terms: dict[int, Term] = {}
        for node in reversed(range(tree.node_count)):
            facts, inner = self._leaf(node)
            if node in tests:
                test, yes, no, unknown = tests[node]
                facts = [each for each in facts if each.name != "decided_by"]
                if test.name != "missing":
                    facts.append(Term("if_unknown", Term("child", 1 if unknown == yes else 2)))
                inner = Term("branch", test, terms.pop(yes), terms.pop(no))
            if node == 0 and self.class_weights:
                facts.append(Term("class_weights", self.class_weights))
            terms[node] = Term("seen", facts, inner)
        return terms[0]

    def _leaf(self, node: int) -> tuple[list[Term], Term]:
        tree, classes = self._tree, self._schema.target.values
        weight, values = float(tree.weighted_n_node_samples[node]), tree.value[node, 0]
        if not classes:
            number = held_number(float(values[0]))
            facts = [Term("weights", [pair(number, weight)])]
            if self._criterion in ("squared_error", "friedman_mse"):
                is_noise = tree.impurity[node] < 1e-13 * number**2  # from subtracting squares
                facts.append(Term("deviation", 0 if is_noise else math.sqrt(tree.impurity[node])))
            return facts, Term("leaf", number, 1.0)
        weights, best = (values * weight).tolist(), int(values.argmax())
        facts = [Term("weights", list(map(pair, classes, weights)))]
        if self._counts is not None:
            weights = values.tolist()
            facts = [Term("weights", list(map(pair, classes, self._counts[node].tolist())))]
            facts.append(Term("smoothed", list(map(pair, classes, weights))))
        if sum(weights[best] - each < 1e-5 for each in weights) > 1:
            facts.append(Term("decided_by", "scikit_learn"))  # which has no tolerance for ties
        return facts, Term("leaf", classes[best], min(1.0, float(values[best])))

    def _test(self, node: int, possible: dict[int, Any]) -> tuple[Term, int, int, int]:
        """The test, and the children for yes, no and unknown.

        It adds the categories that are still `possible` at those children.
        """
        tree = self._tree
        left, right = int(tree.children_left[node]), int(tree.children_right[node])
        unknown = left if tree.missing_go_to_left[node] else right
        column, codes = self._features[tree.feature[node]]
        threshold, operand = float(tree.threshold[node]), Term("attr", column + 1)
        here = possible[left] = possible[right] = possible.pop(node)
        if codes is None:
            if threshold == math.inf:
                return Term("missing", operand), right, left, right
            return Term("le", operand, cts(_greatest_below(threshold))), left, right, unknown

        attribute = self._schema.attributes[column]
        ways: dict[Any, int] = {}
        for cell, code in codes:
            way = unknown if math.isnan(code) else left if code <= threshold else right
            if ways.setdefault(value := _read(cell), way) != way:
                alike = [repr(each) for each, _ in codes if _read(each) == value]
                raise DataError(
                    f"the tree tells apart {listing(alike)} in {attribute.name!r}, which are one "
                    "value in pyid3; write them alike, with NaN for a missing value, and fit again"
                )
        values = [each for each in attribute.values if each in here.get(column, attribute.values)]
        sides = {child: [each for each in values if ways[each] == child] for child in (left, right)}
        for child, own in sides.items():
            possible[child] = here | {column: set(own)}
        # A new category fails every test, so the side that takes it must be the no.
        no = ways.get(_UNSEEN, max((right, left), key=lambda child: len(sides[child])))
        yes = left + right - no
        if not (listed := sides[yes]):
            return Term("missing", operand), yes, no, yes
        test = Term("in", operand, listed) if listed[1:] else Term("eq", operand, *listed)
        return test, yes, no, ways.get(UNKNOWN, no)


def _unweighted(tree: Any) -> Any:
    """The rows of each class at each node, if the classes were weighted and that can be undone."""
    sizes = tree.n_node_samples
    if np.array_equal(sizes, tree.weighted_n_node_samples):
        return None
    weighted = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
    factors, _, rank, _ = np.linalg.lstsq(weighted, sizes, rcond=None)
    counts = (weighted * factors).round()
    is_exact = np.allclose(weighted * factors, counts, rtol=0, atol=1e-6) and (factors > 0).all()
    adds_up = (counts.sum(axis=1) == sizes).all()
    return counts if rank == len(factors) and is_exact and adds_up else None


def _greatest_below(threshold: float) -> float:
    """The greatest number that is at most `threshold` once it is rounded to 32 bits."""
    low = np.float32(threshold)
    if float(low) > threshold:
        low = np.nextafter(low, np.float32(-np.inf))
    middle = (float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == low else math.nextafter(middle, -math.inf)
