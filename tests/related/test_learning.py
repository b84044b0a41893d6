"""Rules that are planted in related tables are found, under every preset and option."""

import json
import math
import pickle
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from shop import LINKS, shop, shop_file
from support import CASES, induced, swipl

from pyid3 import (
    DataError,
    DataWarning,
    Growth,
    RuleListClassifier,
    TreeClassifier,
    load,
    read_table,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*gives the target away")
EAST = "has car (length = short and roof = closed)"


@pytest.fixture(scope="module")
def trains():
    return read_table("trains", related=True)


@pytest.mark.parametrize("algorithm", ["c45", "id3", "dix", "auto", "small"])
def test_a_train_goes_east_if_it_has_a_short_closed_car(trains, algorithm):
    assert str(TreeClassifier(algorithm).fit(trains)).splitlines() == [
        f"{EAST}: east (5.0)",
        "has no car (length = short and roof = closed): west (5.0)",
    ]


def amounts(orders):
    return [order["amount"] for order in orders]


PLANTED = {
    "count of orders (amount > 100) <= 1": lambda c, os: sum(a > 100 for a in amounts(os)) > 1,
    "has orders (channel = web) with products (kind = toy)": lambda c, os: any(
        (o["channel"], o["kind"]) == ("web", "toy") for o in os
    ),
    "sum amount of orders (channel = shop) <= 150": lambda c, os: (
        sum(o["amount"] for o in os if o["channel"] == "shop") > 150
    ),
    "has orders (sent < customers.joined)": lambda c, os: any(o["sent"] < c["joined"] for o in os),
    "has regions (climate = hot)": lambda c, os: c["climate"] == "hot",
}


def without(*names):
    """Leaving out the links that a test does not need keeps it quick."""
    links = [each for each in LINKS if not any(name in each for name in names)]
    return {"table": "customers", "links": links, "as_of": "none"}


@pytest.mark.parametrize("rule", PLANTED)
def test_a_planted_rule_is_found(rule, tmp_path):
    path = shop_file(tmp_path / "a.db", shop(2, 200, gaps=0, rule=PLANTED[rule]), declared=False)
    model = TreeClassifier().fit(read_table(path, ignore="referrer", **without("referrer")))
    assert str(model).startswith(rule + ":")
    assert model.get_n_leaves() == 2


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    draw = random.Random(0)
    rows = shop(3, 80, rule=lambda c, os: (len(os) > 2) ^ (draw.random() < 0.15))
    path = shop_file(tmp_path_factory.mktemp("shop") / "shop.db", rows, declared=False)
    options = {"ignore": ["referrer", "region", "orders.product", "orders.sent", "orders.city"]}
    options |= without("referrer", "region", "product")
    return rows, path, options, read_table(path, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "id3"},
        {"algorithm": "small", "max_leaves": 4},
        {"costs": {"yes": 5}},
        {"prune": "reduced"},
        {"splits": "subsets", "unknown_partitioning": "branch", "unknown_classifying": "branch"},
        {"monotonic": {"credit": "yes"}},
    ],
    ids=str,
)
def test_a_learned_model_is_saved_and_exported(noisy, options, tmp_path):
    _, path, _, table = noisy
    model = TreeClassifier(**options).fit(table)
    model.save(tmp_path / "model.pl")
    expected = model.predict(table).tolist()
    assert " orders" in str(model)
    assert load(tmp_path / "model.pl").predict(path).tolist() == expected
    assert pickle.loads(pickle.dumps(model)).predict(path).tolist() == expected
    with closing(sqlite3.connect(path)) as database:
        found = database.execute(f"SELECT {model.export('sql', dialect='sqlite')} FROM customers")
        assert [label for (label,) in found] == expected


def test_prolog_the_plain_search_and_any_order_give_one_tree(noisy, tmp_path):
    rows, _, options, table = noisy
    tree = TreeClassifier("id3", max_depth=3).fit(table).tree_
    assert induced(table, algorithm="id3", max_depth=3, method="plain") == tree
    frames = {name: random.Random(1).sample(each, len(each)) for name, each in rows.items()}
    assert TreeClassifier("id3", max_depth=3).fit(read_table(frames, **options)).tree_ == tree


def root_candidates(table, algorithm="c45"):
    with Growth(table, algorithm=algorithm) as growth:
        return growth.candidates(growth.open_nodes()[0])


def test_a_test_pays_for_its_choices(trains):
    """Each condition is one of 7 columns and one of its 2 values, and their order is free."""
    best = root_candidates(trains)[0]
    assert best.gain == pytest.approx(1 - 0.5 * (2 * math.log2(7 * 2) - 1) / 10)
    assert root_candidates(trains, "id3")[0].gain == pytest.approx(1)


def test_a_gap_in_the_main_table_can_be_asked_about(tmp_path):
    rows = shop(4, 40, gaps=0.3, rule=lambda customer, _: customer["city"] is None)
    model = TreeClassifier().fit(read_table(rows, **without("referrer", "region", "product")))
    assert str(model).startswith("city is missing: yes")


def test_rules(trains):
    model = RuleListClassifier().fit(trains)
    assert EAST in str(model)
    assert model.score(trains) == 1


def test_why_names_the_rows(trains, run):
    model = TreeClassifier().fit(trains)
    model.save("trains.pl")
    cars = [{"car": {"id": n, "length": "short", "roof": "closed"}} for n in (16, 17)]
    assert model.why({"id": 1}, data="trains").rows == {EAST: cars}
    assert model.why(trains.take([0])).rows == {EAST: cars}
    assert model.why({"car": [{"length": "long", "roof": "closed"}]}).prediction == "west"
    assert (
        "car (id = 17, length = short" in run("why", "trains.pl", "--data", "trains", "id=1").stdout
    )
    answer = run("why", "trains.pl", "--data", "trains", "id=1", "--json").stdout
    assert json.loads(answer)["rows"] == {EAST: cars}
    assert (
        "0 rows match id = 11"
        in run("why", "trains.pl", "--data", "trains", "id=11", status=2).stderr
    )
    assert "--data" in run("why", "trains.pl", status=2).stderr


def test_nothing_is_proved_of_related_rows(trains):
    model = TreeClassifier().fit(trains)
    example = trains.take([0])
    for question in (
        lambda: model.verify("always east"),
        lambda: model.what_if(example, "west"),
        lambda: model.why_not(example, "west"),
        lambda: model.regions("east"),
        lambda: model.disagreements(model),
    ):
        with pytest.raises(DataError, match="nothing is proved or refuted"):
            question()
    assert model.why(example).reason is None


def test_a_tree_that_reads_no_related_rows_is_reasoned_about(tmp_path):
    rows = shop(5, 40, gaps=0, rule=lambda customer, _: customer["credit"] > 100)
    model = TreeClassifier().fit(read_table(rows, **without("referrer", "region", "product")))
    assert model.verify("if credit > 150 then always yes")
    assert model.verify("always yes").counter_example["orders"] == []


def test_the_commands(noisy, run):
    _, path, options, table = noisy
    flags = ["--table=customers", "--as-of=none", f"--link={options['links'][0]}"]
    flags += [f"--ignore={name}" for name in options["ignore"]]
    tree = run("learn", path, *flags, "-o", "m.pl").stdout
    lines = run("predict", "m.pl", path, "--leaf", "--reasons", 1).stdout.splitlines()
    assert [line.split(",")[7] for line in lines[1:]] == load("m.pl").predict(table).tolist()
    assert "count of orders" in lines[1]
    assert (
        json.loads(run("evaluate", path, *flags, "--folds", 3, "--json").stdout)["accuracy"] > 0.7
    )
    tested = json.loads(run("evaluate", path, "--model", "m.pl", "--json").stdout)
    assert f"{tested['accuracy']:.1%}" in tree
    run("report", "m.pl", path, "-o", "report.html")
    assert "count of orders" in Path("report.html").read_text()
    assert "count of orders" in run("export", "m.pl", "--to", "dot").stdout
    edited = run("edit", "m.pl", "--threshold", "1=100", "--data", path).stdout
    assert "<= 100" in edited
    assert (
        "cannot be shown with related tables"
        in run("learn", path, *flags, "--trace", status=2).stderr
    )


def test_a_candidate_can_be_forced(trains):
    model = TreeClassifier().fit(trains)
    other = next(each for each in root_candidates(trains) if EAST not in each.test)
    assert other.test in str(model.edit(trains, force={0: other}))


@pytest.mark.parametrize(
    "learner", [TreeClassifier, RuleListClassifier, lambda: TreeClassifier("scorecard")]
)
def test_a_column_that_gives_the_class_away_is_named(learner, tmp_path):
    rows = shop(6, 60, gaps=0)
    rows["letters"] = [{"customer": c["id"], "sent": c["loyal"] + "!"} for c in rows["customers"]]
    links = ["letters.customer=customers.id"]
    with pytest.warns(DataWarning, match="'letters.sent' alone all but gives the target away"):
        model = learner().fit(read_table(rows, table="customers", links=links))
    assert str(model).count("has letters") <= 2
    model.save(tmp_path / "model.pl")
    assert str(load(tmp_path / "model.pl")) == str(model)


def test_a_key_that_gives_the_class_away_is_named_in_place_of_its_parent():
    parcels = [{"id": n, "van": n % 5 if n % 2 else None, "sent": n % 2} for n in range(60)]
    rows = {"parcels": parcels, "vans": [{"id": n, "age": 7} for n in range(5)]}
    with pytest.warns(DataWarning, match="'parcels.van' alone all but gives the target away"):
        TreeClassifier().fit(read_table(rows, table="parcels", links="parcels.van=vans.id"))


def test_columns_of_unlike_units_are_not_compared():
    table = read_table(CASES / "unlike_units.db", related=True)
    assert "sales" in (text := str(TreeClassifier("id3", max_depth=3).fit(table)))
    assert not re.search(r"discount \S+ parts\.", text)


@pytest.mark.parametrize("preset", ["auto", "scorecard"])
def test_prolog_names_it_too(preset):
    goal = f"""forall(( between(1, 40, N), C is N mod 2, nth0(C, [a, b], K) ),
                     ( assertz(main(N, K)), assertz(kid(N, K)) )),
        use_module(library(pyid3)),
        examples(main(I, Y), [id = I, y = Y], Data, [related([kid(m, x), kid:m = main:id])]),
        induce(Data, _, [algorithm({preset})])"""
    with pytest.raises(AssertionError, match=r"kid\.x alone all but gives the target away"):
        swipl(goal)


def flights(count=120):
    draw = random.Random(2)
    rows = [
        {"id": n, "line": n % 12, "km": draw.randrange(9000), "kg": draw.randrange(9000)}
        for n in range(count)
    ]
    return {
        "flight": [row | {"late": row["km"] > 4000 and row["kg"] > 4000} for row in rows],
        "line": [{"id": n} for n in range(12)],
    }


def test_a_row_is_not_joined_back_to_itself():
    table = read_table(flights(), table="flight", links="flight.line=line.id")
    text = str(TreeClassifier("id3", max_depth=3).fit(table))
    compared = re.findall(r"(\w+) (\S+) this row's (\w+)", text)
    assert [(a, sign, b) for a, sign, b in compared if a != b or "=" in sign] == []


def test_a_table_that_is_reached_twice_is_named_clearly():
    rows = flights()
    longest = {
        line: max(e["km"] for e in rows["flight"] if e["line"] == line) for line in range(12)
    }
    rows["flight"] = [
        each | {"late": each["km"] == longest[each["line"]]} for each in rows["flight"]
    ]
    model = TreeClassifier().fit(read_table(rows, table="flight", links="flight.line=line.id"))
    assert str(model).startswith("has line's flight (km > this row's km): false")


def test_why_gives_the_value_that_related_rows_were_compared_with(run):
    rows = shop(3, 150, gaps=0, rule=lambda c, orders: any(o["city"] == c["city"] for o in orders))
    model = TreeClassifier().fit(read_table(rows, **without("referrer", "region", "product")))
    assert f"where city = {rows['customers'][0]['city']}" in str(model.why({"id": 1}, data=rows))


def test_a_constraint_on_a_related_column_is_refused(trains):
    with pytest.raises(DataError, match=r"no column 'car\.wheels'"):
        TreeClassifier(monotonic={"car.wheels": "east"}).fit(trains)


def test_a_dict_of_frames_must_be_read_first():
    with pytest.raises(DataError, match="read_table"):
        TreeClassifier().fit({name: pd.DataFrame(each) for name, each in flights().items()})
