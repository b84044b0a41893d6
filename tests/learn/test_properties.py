"""What must hold for every table, tried on seeded random ones."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support import grown, induced, one, random_table, seeds, shuffled, table_of

from pyid3 import Term, TreeClassifier, query
from pyid3.data.table import examples

CHOICES = {
    "score": ["gain", "gain_ratio", "gini", "joint_entropy"],
    "splits": ["multiway", "subsets", "binary", "group"],
    "pairs": [True, True, False],
    "min_cases": [1, 2, 3],
    "max_depth": [1, 3],
    "prune": ["none", "error", "error", "pessimistic", "reduced"],
    "confidence": [0.05, 0.5],
    "raising": [False],
    "unknown_scoring": ["ignore", "common", "surrogate"],
    "unknown_partitioning": ["ignore", "common", "random", "all", "branch", "surrogate", "best"],
    "unknown_classifying": ["common", "surrogate", "halt", "branch"],
}


def random_options(seed):
    rng = random.Random(-seed)
    options = {name: rng.choice(values) for name, values in CHOICES.items() if rng.random() < 0.25}
    if options.get("unknown_classifying") == "branch":
        options["unknown_partitioning"] = "branch"
    return {"algorithm": rng.choice(["c45", "c45", "id3", "dix", "auto"]), **options}


@pytest.mark.parametrize("seed", seeds(100, quick=30))
def test_driver_and_induce_agree_in_any_row_order(seed):
    table, options = random_table(seed), random_options(seed)
    assert grown(table, **options) == induced(shuffled(table, seed), **options)


@pytest.mark.parametrize("seed", seeds(140, quick=30))
def test_tuned_learner_agrees_with_the_plain_definition(seed):
    table, options = random_table(1000 + seed), random_options(seed)
    if seed % 5 == 0:
        weights = random.Random(seed).choices([0.3, 1, 1, 2, 2.5], k=len(table))
        table = replace(table, weights=np.array(weights))
    assert grown(table, **options) == grown(table, method="plain", **options)


@pytest.mark.parametrize("seed", seeds(8, quick=3))
def test_tuned_and_plain_agree_on_larger_tables(seed):
    table = random_table(seed, rows=330, classes=[2, 25][seed % 2], unknown=[0, 0.15][seed // 4])
    options = {"algorithm": "c45", "pairs": seed % 3 == 0, "confidence": 0.5}
    assert grown(table, **options) == grown(table, method="plain", **options)


def test_a_slope_too_gentle_for_the_margin_is_climbed_step_by_step():
    # The light rows each add less gain than the margin, so the last of them does not win.
    for seed in range(30):
        rng = random.Random(seed)
        table = table_of({"x": range(26), "y": list("a" * 20 + "b" * 6)})
        weights = [5] * 6 + [rng.uniform(1e-6, 1e-5) for _ in range(14)] + [5] * 6
        table = replace(table, weights=np.array(weights))
        options = {"algorithm": "c45", "prune": "none"}
        assert grown(table, **options) == grown(table, method="plain", **options)


@pytest.mark.parametrize("seed", range(80))
def test_bulk_prediction_agrees_with_decide(seed):
    table = random_table(seed, unknown=0.25)
    model = TreeClassifier(**random_options(seed)).fit(table)
    rows = examples(table.columns, len(table))
    expected = query(
        "member(_E, Es), decide(T, _E, Class), class_probabilities(T, _E, Ps)",
        Es=rows,
        T=model.tree_,
    )
    assert model.predict(table).tolist() == [each["Class"] for each in expected]
    for found, each in zip(model.predict_proba(table), expected, strict=True):
        given = dict(pair.args for pair in each["Ps"])
        assert found == pytest.approx([given.get(label, 0) for label in model.classes_])
        assert found.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(25))
def test_an_integer_weight_is_a_repeated_row(seed):
    table = random_table(seed, rows=30)
    counts = random.Random(seed).choices(range(4), k=30)
    weighted = TreeClassifier().fit(table, sample_weight=counts)
    repeated = TreeClassifier().fit(table.take(np.repeat(range(30), counts)))
    assert str(weighted) == str(repeated)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("algorithm", ["dix", "id3"])
def test_unpruned_trees_fit_consistent_data(seed, algorithm):
    table = random_table(seed, unknown=0)
    rows = examples(table.columns, len(table))
    first = {Term("row", *row): index for index, row in enumerate(rows)}
    table = table.take(sorted(first.values()))
    solution = one(
        "Data = data(_, _Es), "
        "aggregate_all(count, (member(example(_E, _C), _Es), decide(T, _E, _C)), N)",
        Data=table.term(),
        T=grown(table, algorithm=algorithm),
    )
    assert solution["N"] == len(table)
