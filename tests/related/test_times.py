"""A forecast sees only the related rows that came before it, whichever way it is run."""

import json
import pickle
import random
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from support import CASES, one, seeds, swipl

from pyid3 import DataError, Term, TreeClassifier, load, read_table
from pyid3.data.encoding import encoded_table
from pyid3.data.write import write_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

START, DAY = datetime(2024, 1, 1), timedelta(days=1)
LINKS = ["forecasts.person=people.id", "orders.person=people.id", "items.basket=orders.id"]
READING = {"table": "forecasts", "links": LINKS, "as_of": "due", "times": "people=none"}
COLUMNS = {
    "people": "id INTEGER, born DATE",
    "orders": "id INTEGER, person INTEGER, placed {placed}, amount DOUBLE PRECISION, way CHAR(3)",
    "items": "basket INTEGER, pieces INTEGER",
    "forecasts": "id INTEGER, person INTEGER, due {due}, y VARCHAR(9)",
}
# Whether the orders, and the forecasts, have a time of day.
CLOCKS = [(False, False), (True, True), (False, True), (True, False)]


def moment(draw, has_clock):
    """There are so few that an order often falls just on an as-of time, or on a window's edge."""
    day = START + draw.randrange(45) * DAY
    return day + timedelta(hours=draw.choice([0, 0, 9, 21])) if has_clock else day.date()


def history(seed, count=50):
    draw = random.Random(seed)
    placed, due = CLOCKS[seed % 4]
    people = [{"id": n, "born": date(1950 + 3 * n, 5, 1)} for n in range(12)]
    orders = [
        {
            "id": n,
            "person": draw.randrange(11),
            "placed": moment(draw, placed) if n % 23 else None,
            "amount": draw.randrange(2000) / 10 if n % 11 else None,
            "way": draw.choice(["web", "van"]),
        }
        for n in range(90)
    ]
    items = [{"basket": draw.randrange(90), "pieces": draw.randint(1, 5)} for _ in range(120)]
    forecasts = [
        {"id": n, "person": draw.randrange(12), "due": moment(draw, due), "y": "abc"[n % 3]}
        for n in range(count)
    ]
    return {"people": people, "orders": orders, "items": items, "forecasts": forecasts}


def age(order, forecast):
    """None if the order cannot be seen. One with only a date may have come late on that day."""
    then, now = order["placed"], forecast["due"]
    if then is None:
        return None
    if type(then) is date:
        now = now.date() if type(now) is datetime else now
    elif type(now) is date:
        now = datetime(now.year, now.month, now.day)
    return now - then if now > then else None


def naive_trials(rows, kinds):
    """Tests as terms, each with a function for the outcome of a forecast: True, False or None."""
    placed, due = kinds
    since = Term("since", Term(placed, Term("field", 2, "placed")), Term(due, Term("attr", "due")))
    links, amount = [Term("attr", "people"), Term("field", 1, "orders")], Term("field", 2, "amount")

    def within(days, *further):
        window = Term("le", since, days * 86400) if days else Term("not", Term("missing", since))
        return Term("rows", [*links, *further], [window])

    def seen(forecast, days):
        own = (each for each in rows["orders"] if each["person"] == forecast["person"])
        return [e for e in own if age(e, forecast) and age(e, forecast) <= (days or 999) * DAY]

    def amounts(forecast, days):
        return [each["amount"] for each in seen(forecast, days) if each["amount"] is not None]

    def ages(forecast):
        return [age(each, forecast).total_seconds() for each in seen(forecast, None)]

    def pieces(forecast):
        baskets = {each["id"] for each in seen(forecast, 14)}
        return sum(each["pieces"] for each in rows["items"] if each["basket"] in baskets)

    def up_to(limit, function, query, value):
        test = Term("le", Term("aggregate", function, query), limit)
        return test, lambda f: None if value(f) is None else value(f) <= limit

    items = within(14, Term("field", 2, "items"))
    return [
        (Term("exists", within(3)), lambda f: bool(seen(f, 3))),
        up_to(3, "count", within(None), lambda f: len(seen(f, None))),
        up_to(1, "count", within(7), lambda f: len(seen(f, 7))),
        up_to(150.05, Term("sum", amount), within(14), lambda f: sum(amounts(f, 14))),
        up_to(99, Term("greatest", amount), within(7), lambda f: max(amounts(f, 7), default=None)),
        up_to(3 * 86400, Term("least", since), within(None), lambda f: min(ages(f), default=None)),
        up_to(
            20 * 86400, Term("greatest", since), within(None), lambda f: max(ages(f), default=None)
        ),
        up_to(6, Term("sum", Term("field", 3, "pieces")), items, pieces),
    ]


def kinds_of(seed):
    return ["datetime" if each else "date" for each in CLOCKS[seed % 4]]


@pytest.fixture(scope="module", params=seeds(4, quick=3))
def trials(request, tmp_path_factory):
    """Some rows, their table, and models with the class that each should give each forecast."""
    rows, path = history(request.param), str(tmp_path_factory.mktemp("times") / "m.pl")
    table, classes = read_table(rows, **READING), {True: "a", False: "b", None: "c"}
    a, b, c = (Term("leaf", each) for each in "abc")
    facts = [Term("weights", []), Term("if_unknown", "branch"), Term("unknown_branch", c)]
    found = []
    for test, outcome in naive_trials(rows, kinds_of(request.param)):
        tree = Term("seen", facts, Term("branch", test, a, b))
        one("tree_model(T, S, _M), save_model(F, _M)", T=tree, S=table.schema.term(), F=path)
        found.append((load(path), [classes[outcome(each)] for each in rows["forecasts"]]))
    learned = TreeClassifier("id3", max_depth=4).fit(table)
    return rows, table, [*found, (learned, learned.predict(table).tolist())]


def test_predict_and_why_agree_with_a_naive_program(trials):
    rows, table, models = trials
    for model, truth in models:
        assert len(set(truth)) > 1
        assert model.predict(rows).tolist() == truth, str(model)
        assert [model.why(table.take([n])).prediction for n in range(6)] == truth[:6]


def test_sql_in_each_dialect(trials, engines, dialect):
    rows, _, models = trials
    engine, clock = engines(dialect), "DATETIME" if dialect == "mysql" else "TIMESTAMP"
    samples = {"placed": rows["orders"][1]["placed"], "due": rows["forecasts"][0]["due"]}
    types = {name: "DATE" if type(each) is date else clock for name, each in samples.items()}
    for name, columns in COLUMNS.items():
        engine.run(f"DROP TABLE IF EXISTS {name}")
        engine.run(f"CREATE TABLE {name} ({columns.format(**types)})")
        cells = (("NULL" if v is None else f"'{v}'" for v in row.values()) for row in rows[name])
        engine.run(f"INSERT INTO {name} VALUES " + ", ".join(f"({', '.join(r)})" for r in cells))
    for model, truth in models:
        for spelling in [dialect, "standard"][: 1 + (dialect in ("duckdb", "postgres"))]:
            sql = model.export("sql", dialect=spelling)
            found = engine.run(f"SELECT {sql} FROM forecasts ORDER BY id")
            assert [label for (label,) in found] == truth, str(model)


def test_exported_prolog(trials, tmp_path):
    _, table, models = trials
    write_table(table, facts := tmp_path / "facts.pl")
    goals = []
    for n, (model, _) in enumerate(models):
        (path := tmp_path / f"m{n}.pl").write_text(model.export("prolog") + facts.read_text())
        goals.append(f"m{n}:consult('{path}'), forall(m{n}:classified(_, C{n}), writeln(C{n}))")
    assert swipl(", ".join(goals)).split() == [label for _, truth in models for label in truth]


def prolog_facts(rows):
    def written(cell):
        if type(cell) is date:
            return f"date({cell.year}, {cell.month}, {cell.day})"
        return "?" if cell is None else repr(cell if isinstance(cell, int | float) else str(cell))

    return "".join(
        f"{name}({', '.join(map(written, row.values()))}).\n" for name in rows for row in rows[name]
    )


def test_prolog_alone_learns_the_same_tree_and_gives_clauses_over_its_predicates(trials, tmp_path):
    rows, _, models = trials
    (facts := tmp_path / "facts.pl").write_text(prolog_facts(rows))
    goals = [
        """use_module(library(pyid3)),
        examples(forecasts(I, P, D, Y), [id = I, person = P, due = D, y = Y], Data,
                 [ related([ people(id, born), orders(id, person, placed, amount, way),
                             items(basket, pieces), forecasts:person = people:id,
                             orders:person = people:id, items:basket = orders:id ]),
                   as_of(due), times([people = none]) ]),
        induce(Data, Tree, [algorithm(id3), max_depth(4)]), print_tree(Tree, Data)"""
    ]
    for n, (model, _) in enumerate(models):
        model.save(path := tmp_path / f"m{n}.pl")
        goals.append(
            f"load_model('{path}', M{n}), tree_clauses(M{n}, m{n}, Cs{n}), maplist(assertz, Cs{n}),"
            f"forall((forecasts(A, B, C, _), m{n}(A, B, C, K)), writeln(K))"
        )
    lines = swipl(", ".join(goals), facts).splitlines()
    expected = [label for _, truth in models for label in truth]
    assert lines[-len(expected) :] == expected
    assert lines[: -len(expected)] == str(models[-1][0]).splitlines()


def test_the_sweep_gives_what_the_definition_gives(trials):
    goal = """
        use_module(library(pyid3/related/candidates), []),
        pyid3_related_candidates:promising_queries(Data, 0, _Candidates),
        Data = data(_, _Examples), maplist(arg(1), _Examples, _Rows),
        findall(_A, ( member(_-_A, _Candidates), _A = aggregate(_, _) ), _Aggregates),
        length(_Aggregates, Count),
        findall(_A, ( member(_A, _Aggregates),
                      pyid3_aggregates:aggregate_values(_A, _Rows, _Swept),
                      \\+ maplist(getval(_A), _Rows, _Swept)
                    ), Wrong)"""
    found = one(goal, Data=trials[1].term())
    assert found["Count"] > 10
    assert found["Wrong"] == []


def test_rows_from_the_as_of_time_on_change_no_prediction(trials):
    rows, _, models = trials
    model, truth = models[-1]
    assert "orders" in str(model)
    draw, has_clock = random.Random(0), type(rows["orders"][1]["placed"]) is datetime
    for forecast in rows["forecasts"][:12]:
        kept = [each for each in rows["orders"] if age(each, forecast)]
        fresh = {"person": forecast["person"], "amount": 1e6, "way": "web"}
        others = [rows["orders"][0] | fresh | {"id": 100 + n} for n in range(60)]
        others = [each | {"placed": moment(draw, has_clock)} for each in others]
        added = [each for each in others if not age(each, forecast)]
        items = [*rows["items"], *({"basket": each["id"], "pieces": 99} for each in added)]
        later = [each for each in rows["forecasts"] if each["due"] <= forecast["due"]]
        changed = {"orders": [*kept, *added], "items": items, "forecasts": later}
        assert model.predict(rows | changed)[later.index(forecast)] == truth[forecast["id"]]


def test_shifting_every_date_changes_neither_the_tree_nor_its_predictions(trials):
    rows, _, models = trials
    model, truth = models[-1]
    shifted = {
        name: [
            {k: v + 4321 * DAY if isinstance(v, date) else v for k, v in r.items()} for r in each
        ]
        for name, each in rows.items()
    }
    assert model.predict(shifted).tolist() == truth
    assert str(TreeClassifier("id3", max_depth=4).fit(read_table(shifted, **READING))) == str(model)


def test_forecasts_for_one_person_share_that_persons_rows():
    def cells(count):
        rows = history(0, count)
        links = {"links": LINKS[:2]}
        encoded = encoded_table(read_table(rows, **READING | links))
        return one("pyid3_encoded:decoded_table(E, _D), term_size(_D, Size)", E=encoded)["Size"]

    one("use_module(library(pyid3/data/encoded), [])")
    assert (cells(1100) - cells(100)) / 1000 < 50


def test_the_future_is_not_learned(run):
    flags = [CASES / "after_cutoff.db", "--table", "members", "--related"]
    refusal = run("learn", *flags, status=2).stderr
    assert all(part in refusal for part in ("visits.day", "such as as_of", "--as-of none"))
    result = json.loads(run("evaluate", *flags, "--as-of", "as_of", "--json").stdout)
    assert 0.4 < result["accuracy"] < 0.6
    assert "in order of 'as_of'" in result["method"]


@pytest.fixture(scope="module")
def recent():
    table = read_table(CASES / "last_30_days.db", table="members", related=True, as_of="as_of")
    return table, TreeClassifier().fit(table)


def test_a_window_is_found(recent, run):
    table, model = recent
    assert (model.get_n_leaves(), model.score(table)) == (2, 1)
    assert " in the last 30 days" in str(model)
    model.save("m.pl")
    path = CASES / "last_30_days.db"
    assert pickle.loads(pickle.dumps(model)).score(table) == 1
    run("report", "m.pl", path, "-o", "r.html")
    assert "100.0%" in Path("r.html").read_text()
    with closing(sqlite3.connect(path)) as database:
        [(member, as_of, count)] = database.execute(
            """SELECT id, as_of, count(*) FROM members JOIN visits ON id = member
               WHERE day < as_of AND day >= date(as_of, '-30 days') GROUP BY id LIMIT 1"""
        )
    days = re.findall(r"day = ([\d-]+)", run("why", "m.pl", "--data", path, f"id={member}").stdout)
    assert len(days) == count
    assert max(days) < as_of


def test_rounding_thresholds_moves_no_window(recent):
    table, model = recent
    assert str(model.edit(table, digits=1)) == str(model)


def test_a_window_of_hours_is_worded_so():
    hours = [2, 30] * 30
    calls = [{"who": n, "at": START - timedelta(hours=ago)} for n, ago in enumerate(hours)]
    people = [{"id": n, "due": START, "y": "ab"[n % 2]} for n in range(60)]
    rows = {"people": people, "calls": calls}
    table = read_table(rows, table="people", links="calls.who=people.id", as_of="due")
    assert re.match("has calls in the last (6 hours|day):", str(TreeClassifier().fit(table)))


def test_one_date_stands_for_every_row(recent, run):
    _, model = recent
    path = CASES / "last_30_days.db"
    with closing(sqlite3.connect(":memory:")) as database:
        with closing(sqlite3.connect(path)) as stored:
            stored.backup(database)
        [(day,)] = database.execute("SELECT max(as_of) FROM members")
        fixed = model.with_as_of(date.fromisoformat(day))
        queries = [
            f"SELECT {e.export('sql', dialect='sqlite')} FROM members" for e in (fixed, model)
        ]
        found = database.execute(queries[0]).fetchall()
        assert found != database.execute(queries[1]).fetchall()
        database.execute("UPDATE members SET as_of = ?", [day])
        assert found == database.execute(queries[1]).fetchall()
    assert fixed.predict(path).tolist() == [label for (label,) in found]
    model.save("m.pl")
    lines = run("predict", "m.pl", path, "--as-of", day).stdout.splitlines()
    assert [line.split(",")[3] for line in lines[1:]] == [label for (label,) in found]


def test_a_model_learned_as_of_one_date_keeps_it(run, write):
    write("people.csv", "id,y\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in range(40)))
    calls = (f"{n},2024-0{2 + 2 * (n % 2)}-20\n" for n in range(40))
    write("calls.csv", "person,day\n" + "".join(calls))
    run("learn", "people.csv", "--link=calls.person=people.id", "--as-of=2024-03-01", "-o", "m.pl")
    result = run("predict", "m.pl", "people.csv")
    assert "as of 2024-03-01" in result.stderr
    assert [line.split(",")[2] for line in result.stdout.split()[1:3]] == ["a", "b"]
    earlier = run("predict", "m.pl", "people.csv", "--as-of", "2024-02-20").stdout
    assert [line.split(",")[2] for line in earlier.split()[1:3]] == ["b", "b"]


def changed(table, column, cell, rows=None):
    rows = rows or {
        name: [{k: str(v) if isinstance(v, date) else v for k, v in row.items()} for row in each]
        for name, each in history(1).items()
    }
    return rows | {table: [*rows[table][:-1], rows[table][-1] | {column: cell}]}


def with_second_date():
    rows = history(0)
    return rows | {"orders": [each | {"paid": each["placed"]} for each in rows["orders"]]}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (changed("forecasts", "due", None), {}, "row 50: there is no as-of time in 'due'"),
        (changed("forecasts", "due", "soon"), {}, "row 50.*'soon'.*cannot be read as a date"),
        (changed("orders", "placed", "soon"), {}, "row 90.*'soon'.*cannot be read as a date"),
        (changed("orders", "placed", "2024-01-05 10:00+02:00"), {}, "zone"),
        (with_second_date(), {}, "several dates, orders.placed, orders.paid; .* --time orders"),
        (history(0), {"as_of": "dew"}, "neither a column nor a date.*'due'"),
        (history(0), {"as_of": "03/04/2024"}, "neither a column nor a date"),
        (history(0), {"as_of": "y", "target": "y"}, "both the target and the as-of time"),
        (history(0), {"times": "orders.amount"}, "orders.amount cannot date its rows"),
        (history(0), {"times": "orders"}, "a time is TABLE.COLUMN or TABLE=none"),
        (history(0), {"as_of": None}, "have dates, in forecasts.due, orders.placed"),
    ],
    ids=range(11),
)
def test_what_cannot_be_put_in_order_is_refused(rows, options, message):
    with pytest.raises(DataError, match=message):
        read_table(rows, **READING | options)


def placed_at(*times, due="2024-03-01 12:00:00"):
    people = [{"id": n, "due": due, "y": n % 2} for n in range(40)]
    orders = [{"person": n, "placed": times[n % len(times)]} for n in range(40)]
    return {"people": people, "orders": orders}


PLACED = {"table": "people", "links": "orders.person=people.id", "as_of": "due"}


@pytest.mark.parametrize(
    "time",
    [45_323, "45323", 2_460_341.5, 202_402, 20_240_201, 20_240_201_114_703, 1.7067e9, 1.7067e12],
)
def test_dates_that_are_stored_as_numbers_do_not_slip_past(time):
    later = [type(time)(int(time) + n) for n in range(6)]
    for times in [time], [*later, type(time)(0)], [*later, type(time)(99_991_231)]:
        with pytest.raises(DataError, match="'placed' cannot be read as a date"):
            read_table(placed_at(*times), **PLACED)
    assert len(read_table(placed_at(time), **PLACED, numeric=["orders.placed"])) == 40


@pytest.mark.parametrize(
    "time",
    [
        "Sat Jul 13 00:00:00 2024",
        "13/Jul/2024:00:00:00 +0000",
        "2024-07-13 00:00:00 Europe/Paris",
        "20AUG2024",
        "Aug-24",
        "2024-W34",
        "20240820T114703Z",
    ],
)
def test_nor_do_dates_in_a_form_that_is_not_read(time):
    with pytest.raises(DataError, match="'placed' cannot be read as a date"):
        read_table(placed_at(time), **PLACED)
    with pytest.raises(DataError, match="--as-of none"):
        read_table(placed_at(time), **PLACED | {"as_of": None})


def test_nor_do_numbered_dates_beside_a_real_one():
    rows = placed_at("2024-02-01")
    more = {"refunded": 20_240_409, "invoice": 20_240_001, "phone": 2_015_550_123, "amount": 45_323}
    rows["orders"] = [each | more for each in rows["orders"]]
    with pytest.raises(DataError, match=r"several dates, orders.placed, orders.refunded;"):
        read_table(rows, **PLACED)
    with pytest.raises(DataError, match="'refunded' cannot be read as a date"):
        read_table(rows, **PLACED, times="orders.placed")


def test_an_ignored_date_does_not_choose_the_rows_unasked():
    with pytest.raises(DataError, match=r"orders.placed is ignored.*--time orders=none"):
        read_table(placed_at("2024-03-09"), **PLACED, ignore=["orders.placed"])
    for times in "orders=none", "orders.placed":
        assert read_table(placed_at("2024-03-09"), **PLACED, ignore=["orders.placed"], times=times)


def test_rows_that_are_always_seen_and_parents_that_are_not_are_named():
    rows = history(0) | {"reviews": [{"person": 1, "stars": 3}]}
    rows["people"][3]["born"] = date(2024, 1, 20)
    hidden = sum(e["person"] == 3 and e["due"] <= date(2024, 1, 20) for e in rows["forecasts"])
    reading = READING | {"links": [*LINKS, "reviews.person=people.id"], "times": ()}
    notes = "\n".join(read_table(rows, **reading).notes)
    assert re.findall(r"'(\w+)' has no date", notes) == ["items", "reviews"]
    assert hidden and f"their own row of 'people' from {hidden} row" in notes


def test_a_count_that_only_tells_the_date_is_not_tested():
    days = [START.date() + n * DAY for n in range(120)]
    rows = {
        "shops": [{"id": 0}, {"id": 1}],
        "readings": [{"shop": shop, "day": day} for shop in (0, 1) for day in days],
        "sales": [
            {"shop": n % 2, "day": day, "y": "ab"[n > 85]} for n, day in enumerate(days) if n > 30
        ],
    }
    links = ["readings.shop=shops.id", "sales.shop=shops.id"]
    tree = str(TreeClassifier().fit(read_table(rows, table="sales", links=links, as_of="day")))
    assert "readings" not in tree


def test_nor_do_dates_that_are_called_categories():
    reading = PLACED | {"nominal": ["orders.placed"]}
    with pytest.raises(DataError, match="could show the future"):
        read_table(placed_at("2024-03-09"), **reading)
    assert read_table(placed_at("2024-03-09"), **reading, times="orders=none")
    assert read_table(placed_at("2024-03-09"), **reading | {"as_of": "none"})


def test_sql_does_not_see_a_bare_date_on_its_own_day(engines, dialect):
    table = read_table(placed_at("2024-03-01 11:00", "2024-03-01 13:00"), **PLACED)
    engine, sql = engines(dialect), TreeClassifier().fit(table).export("sql", dialect=dialect)
    clock = "DATETIME" if dialect == "mysql" else "TIMESTAMP"
    for name, columns, rows in [
        ("people", f"id INTEGER, due {clock}", "(1, '2024-03-01 12:00'), (2, '2024-03-02 00:00')"),
        ("orders", "person INTEGER, placed DATE", "(1, '2024-03-01'), (2, '2024-03-01')"),
    ]:
        engine.run(f"DROP TABLE IF EXISTS {name}")
        engine.run(f"CREATE TABLE {name} ({columns})")
        engine.run(f"INSERT INTO {name} VALUES {rows}")
    assert [int(y) for (y,) in engine.run(f"SELECT {sql} FROM people ORDER BY id")] == [1, 0]


def test_nor_do_clauses(tmp_path):
    table = read_table(placed_at("2024-03-01 11:00", "2024-03-01 13:00"), **PLACED)
    TreeClassifier().fit(table).save(model := tmp_path / "m.pl")
    (facts := tmp_path / "facts.pl").write_text(
        "orders(1, '2024-03-01'). orders(2, '2024-03-01 00:00:00')."
    )
    goal = f"""use_module(library(pyid3)), load_model('{model}', M),
        tree_clauses(M, m, Clauses), maplist(assertz, Clauses),
        forall((member(Due, ['2024-03-01 12:00:00', '2024-03-02 00:00:00']), between(1, 2, Id),
                m(Id, Due, Y)), write(Y))"""
    assert swipl(goal, facts) == "1000"


def test_a_month_or_a_bare_date_is_not_taken_to_be_over():
    with pytest.raises(DataError, match="not over until its last day"):
        read_table(placed_at("2024-02", "2024-03"), **PLACED)
    with pytest.raises(DataError, match="no time of day on 2024-03-01"):
        read_table(placed_at("2024-03-01", "2024-03-01 13:00"), **PLACED)
    assert read_table(placed_at("2024-02-29", "2024-03-01 00:00", "2024-03-01 13:00"), **PLACED)
    model = TreeClassifier().fit(
        read_table(placed_at("2024-03-01 11:00", "2024-03-01 13:00"), **PLACED)
    )
    for bare in "2024-03-01", date(2024, 3, 1):
        with pytest.raises(DataError, match="no time of day on 2024-03-01"):
            model.predict(placed_at(bare))


def test_one_of_several_dates_is_chosen_and_rows_without_it_are_counted():
    table = read_table(
        with_second_date(), **READING | {"times": {"orders": "paid", "people": None}}
    )
    assert "'orders.paid' is missing in 4 rows, which no forecast can see" in table.notes


def test_a_later_date_of_a_row_that_is_seen_is_still_unknown():
    """The class is whether the one order was paid, which happens only after the as-of time."""
    people = [{"id": n, "due": date(2024, 3, 1), "y": n % 2} for n in range(40)]
    orders = [
        {"person": n, "placed": date(2024, 2, 1), "paid": date(2024, 3, 1) if n % 2 else None}
        for n in range(40)
    ]
    rows, links = {"people": people, "orders": orders}, "orders.person=people.id"
    table = read_table(rows, table="people", links=links, as_of="due", times="orders.placed")
    assert TreeClassifier("id3").fit(table).get_n_leaves() == 1


def test_times_with_different_zones_are_put_in_order():
    people = [{"id": n, "due": "2024-03-01T12:00+00:00", "y": n % 2} for n in range(20)]
    times = ["2024-03-01T08:00-05:00", "2024-03-01T13:00+02:00"]
    rows = {"people": people, "calls": [{"person": n, "at": times[n % 2]} for n in range(20)]}
    table = read_table(rows, table="people", links="calls.person=people.id", as_of="due")
    assert str(TreeClassifier().fit(table)).startswith("has earlier calls: 1 (10.0)")


def test_a_duckdb_file_is_read_as_an_sqlite_one_is(recent, run):
    table, model = recent
    with closing(sqlite3.connect(CASES / "last_30_days.db")) as source:
        script = "\n".join(source.iterdump())
    with duckdb.connect("club.duckdb") as database:
        database.execute(script)
    before = Path("club.duckdb").read_bytes()
    printed = run("learn", "club.duckdb", "--related", "--as-of", "as_of").stdout
    assert printed.startswith(str(model))
    assert model.predict("club.duckdb").tolist() == table.target.cells()
    assert len(read_table("club.duckdb", query="SELECT 1 AS x, outcome FROM members LIMIT 7")) == 7
    for query, message in {
        "COPY members TO 'out.csv'": "only one SELECT",
        "SELECT * FROM read_csv('m.csv')": "only what is stored in this file",
    }.items():
        assert message in run("learn", "club.duckdb", "--query", query, status=2).stderr
    assert "choose one of 'members'" in run("learn", "club.duckdb", status=2).stderr
    assert Path("club.duckdb").read_bytes() == before


def test_plain_prolog_refuses_a_bare_date_among_moments_on_the_day_of_a_forecast(tmp_path):
    def learned(seen):
        (tmp_path / "facts.pl").write_text(
            f"person(1, '{seen} 09:00:00', yes). person(2, '2024-03-09 09:00:00', no).\n"
            "visit(1, '2024-03-05'). visit(2, '2024-03-01 10:30:00').\n"
        )
        goal = (
            "use_module(library(pyid3)), "
            "catch((examples(person(I, S, Y), [id = I, seen = S, y = Y], _, [as_of(seen), "
            "related([visit(person, at), visit:person = person:id])]), write(read)), "
            "error(pyid3(Why), _), print(Why))"
        )
        return swipl(goal, tmp_path / "facts.pl")

    assert learned("2024-03-05").startswith("bare_date(visit:at")
    assert learned("2024-03-06") == "read"
