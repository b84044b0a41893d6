"""Links come from a database, from files, from frames or from Prolog, and bad ones are named."""

import pickle
import sqlite3
from contextlib import closing

import pandas as pd
import polars as pl
import pytest
from shop import LINKS, shop, shop_file
from support import one

from pyid3 import DataError, DataWarning, TreeClassifier, read_table
from pyid3 import errors as limits
from pyid3.data.write import write_table


@pytest.fixture(scope="module")
def rows():
    return shop(7, 25)


def nested(source, **options):
    return read_table(source, **{"table": "customers", "links": LINKS, "as_of": "none"} | options)


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_every_source_gives_the_same_table(rows, tmp_path):
    path = shop_file(tmp_path / "a.db", rows)
    expected = read_table(path, table="Customers", related=True, as_of="none")
    frames = {name: pd.DataFrame(each) for name, each in rows.items()}
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, frame in frames.items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)  # which writes the key 7 as 7.0
            frame.to_excel(book, sheet_name=name, index=False)
    polars = {name: pl.DataFrame(each) for name, each in rows.items()}
    undeclared = shop_file(tmp_path / "b.db", rows, declared=False)
    for source in undeclared, frames, polars, tmp_path, tmp_path / "book.xlsx":
        assert nested(source).to_dict() == expected.to_dict()
    for table in expected, nested(frames):
        assert pickle.loads(pickle.dumps(table)).to_dict() == expected.to_dict()
    assert nested(tmp_path / "customers.csv", table=None).to_dict() == expected.to_dict()


def test_files_that_could_each_be_one_table(write):
    main = write("people.csv", "id,y\n1,a\n2,b\n")
    for year in 2023, 2024:
        write(f"orders.{year}.csv", f"who,year\n1,{year}\n")
    options = {"table": "people", "links": "orders.who=people.id"}
    with pytest.raises(DataError, match=r"orders.2023.csv.*orders.2024.csv.* could each be"):
        read_table(main, **options)
    write("orders.csv", "who,year\n2,1999\n")
    for source in main, main.parent:
        [orders, _] = read_table(source, **options).to_dict().values()
        assert orders == [[], [{"year": 1999}]]


def test_prolog_reads_its_own_predicates_alike(rows, tmp_path):
    undated = {
        n: [{k: v for k, v in row.items() if k not in ("joined", "sent")} for row in each]
        for n, each in rows.items()
    }
    write_table(table := nested(undated), facts := tmp_path / "facts.pl")
    goal = """alike:consult(File),
        examples(alike:customers(_I, _R, _F, _M, _C, _L),
                 [id = _I, region = _R, referrer = _F, credit = _M, city = _C, loyal = _L], Data,
                 [related([ regions(id, climate), products(id, kind, price),
                            orders(id, customer, product, amount, channel, city),
                            customers:region = regions:id, customers:referrer = customers:id,
                            orders:customer = customers:id, orders:product = products:id ])])"""
    assert one(goal, File=str(facts))["Data"] == one("A = B", A=table.term())["B"]


def test_the_bundled_trains_are_the_same_in_both_forms():
    goal = """use_module(library(pyid3/tables/trains)),
        examples(train(_T, _D), [id = _T, direction = _D], Data,
                 [related([car(id, train, position, length, roof, shape, wheels, load_shape, loads),
                           car:train = train:id])])"""
    assert one(goal)["Data"] == one("A = B", A=read_table("trains", related=True).term())["B"]


def test_the_paths_and_their_names(rows):
    steps = [name for name, each in nested(rows).schema.full_names.items() if each.join]
    assert {"orders.products", "referrer.orders.products", "customers by referrer.regions"} < {
        *steps
    }
    assert "orders.customers" not in steps
    assert max(name.count(".") for name in steps) == 2


def test_keys_and_the_class_are_out_of_reach(rows):
    fields = nested(rows).schema.full_names
    own = {name: name.rpartition(".")[2] for name, each in fields.items() if not each.join}
    assert not {"loyal", "customer", "product", "region", "referrer"} & {*own.values()}
    assert {fields[name].kind for name in own if own[name] == "id"} == {"string"}
    assert "id" not in own


def test_a_link_on_the_class_is_not_followed(rows):
    grades = [{"name": "yes", "points": 9}, {"name": "no", "points": 1}]
    table = nested(
        rows | {"grades": grades}, links=[*LINKS, "customers.loyal=grades.name"], target="loyal"
    )
    assert "grades" not in table.schema.names
    assert "which is the class itself" in " ".join(table.notes)


def test_the_class_is_not_mistaken_when_it_is_a_foreign_key(tmp_path):
    script = """CREATE TABLE s(name TEXT PRIMARY KEY); INSERT INTO s VALUES ('a'), ('b');
        CREATE TABLE m(id INTEGER PRIMARY KEY, x TEXT, status TEXT REFERENCES s);
        CREATE TABLE c(m INTEGER REFERENCES m, y);
        INSERT INTO m VALUES (1, 'p', 'a'), (2, 'q', 'b'); INSERT INTO c VALUES (1, 5)"""
    table = read_table(database(tmp_path / "a.db", script), table="m", related=True)
    assert (table.target.attribute.name, table.schema.names) == ("status", ["x", "c"])


def test_composite_keys_and_two_keys_into_one_table(tmp_path):
    script = """CREATE TABLE box(shelf, slot, full, PRIMARY KEY (shelf, slot));
        CREATE TABLE move(a, b, c, d, kg, FOREIGN KEY (a, b) REFERENCES Box,
                          FOREIGN KEY (d, c) REFERENCES box(SLOT, shelf));
        INSERT INTO box VALUES (1, 1, 'y'), (1, 2, 'n'), (2, 1, 'n');
        INSERT INTO move VALUES (1, 2, 2, 1, 7), (1, 2, 1, 1, 8), (1, NULL, 1, 1, 9)"""
    columns = read_table(database(tmp_path / "a.db", script), related=True).to_dict()
    weights = {
        name: [[row["kg"] for row in cell] for cell in columns[name]] for name in list(columns)[:2]
    }
    assert weights == {"move by a, b": [[], [7, 8], []], "move by d, c": [[8, 9], [], [7]]}


def test_orphans_and_empty_tables(rows, tmp_path):
    lost = rows | {"orders": [*rows["orders"], rows["orders"][0] | {"id": 900, "customer": 99}]}
    assert nested(lost).to_dict()["loyal"] == nested(rows).to_dict()["loyal"]
    assert "1 row of 'orders' with no row in 'customers'" in " ".join(nested(lost).notes)
    path = shop_file(tmp_path / "a.db", rows | {"orders": []})
    table = nested(path, links=(), related=True, ignore=["regions", "customers.city"])
    assert table.to_dict()["orders"] == [[]] * 25
    assert "the table 'orders' has no rows" in table.notes
    assert "orders" not in str(TreeClassifier().fit(table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"links": "orders.customer"}, "a link is CHILD.COLUMN=PARENT.COLUMN"),
        ({"links": "order.customer=customers.id"}, "no table 'order'; did you mean 'orders'"),
        ({"links": "orders.custmer=customers.id"}, "'custmer'; did you mean 'customer'"),
        ({"links": "customers.id=orders.customer"}, "turn the link round, as orders.customer="),
        ({"links": "orders.channel=customers.id"}, "matches no rows"),
        ({"links": "orders.id,customer=customers.id"}, "as many columns"),
        ({"links": "customers.id=customers.id"}, "linked to itself"),
        ({"links": "orders.product=products.id"}, "no link leads from 'customers'"),
        ({"table": None}, "say which of"),
        ({"ignore": "orders.amont"}, "did you mean 'amount'"),
        ({"missing": "orders.amont=0"}, "did you mean 'amount'"),
        ({"ignore": "amount"}, "did you mean 'orders.amount'"),
        ({"ignore": ["orders", "regions", "customers"]}, "leave out --related"),
        ({"ignore": "ordrs"}, "did you mean 'orders'"),
    ],
)
def test_a_mistake_gets_one_message(rows, options, message):
    with pytest.raises(DataError, match=message):
        nested(rows, **options)


def test_a_duplicate_key(rows):
    with pytest.raises(DataError, match="products, row 13: the key id = 1 is also that of row 1"):
        nested(rows | {"products": [*rows["products"], rows["products"][0]]})


@pytest.mark.parametrize(
    ("related", "message"),
    [
        ("[kid(parent), kid:parent = main:key]", "no column key"),
        ("[kid(parent), kids:parent = main:id]", "did you mean kid"),
        ("[kid(parent), main:id = kid:parent]", "does not lead to one parent"),
        ("[kid(parent), kid:parent = main:class]", "matches no rows"),
        ("[kid(parent)]", "no link leads from main"),
        ("[kid/1]", "lists headings"),
    ],
)
def test_mistakes_in_prolog(related, message):
    goal = f"""mistaken:( retractall(main(_, _)), retractall(kid(_)),
        maplist(assertz, [main(1, a), main(2, b), kid(1), kid(1)]),
        pyid3:examples(mistaken:main(I, C), [id = I, class = C], _, [related({related})]) )"""
    with pytest.raises(DataError, match=message):
        one(goal)


def test_a_path_that_multiplies_is_left_out():
    table = nested(shop(8, 300), links=LINKS[:1])
    assert "did not follow regions with customers" in " ".join(table.notes)
    assert [name for name, each in table.schema.full_names.items() if each.join] == ["regions"]


def test_too_many_related_rows_are_refused_unread(rows, tmp_path, monkeypatch):
    path = shop_file(tmp_path / "a.db", rows)
    database(path, "UPDATE orders SET city = CAST(x'ff' AS TEXT)")  # which could not be read
    monkeypatch.setattr(limits, "MAX_RELATED_ROWS", 40)
    with pytest.raises(DataError, match=r"limited to 40 related rows.*--ignore orders"):
        read_table(path, table="customers", related=True)


def test_new_rows_need_only_what_the_tree_reads(tmp_path):
    model = TreeClassifier().fit(read_table("trains", related=True))
    cars = {
        "train": [5, 6, 6],
        "length": ["short", "short", "long"],
        "roof": ["closed", "open", "closed"],
    }
    frames = {"train": pd.DataFrame({"id": [5, 6, 7]}), "car": pd.DataFrame(cars)}
    assert model.predict(frames).tolist() == ["east", "west", "west"]
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "train.csv").rename(tmp_path / "new.csv")
    assert model.predict(tmp_path / "new.csv").tolist() == ["east", "west", "west"]
    with pytest.raises(DataError, match="also reads the table 'car'"):
        model.predict(frames["train"])
    with pytest.raises(DataError, match="needs a column 'roof'"):
        model.predict(frames | {"car": frames["car"].drop(columns="roof")})


def test_names_stay_text(tmp_path):
    script = """CREATE TABLE "r1""; --"(id INTEGER PRIMARY KEY, y);
        CREATE TABLE shell(k REFERENCES "r1""; --", "it's");"""
    script += "".join(
        f"""INSERT INTO "r1""; --" VALUES ({n}, '{"ab"[n % 2]}');
            INSERT INTO shell VALUES ({n}, '{["'') OR (1", "x"][n % 2]}');"""
        for n in range(12)
    )
    table = read_table(path := database(tmp_path / "a.db", script), related=True)
    model = TreeClassifier().fit(table)
    with closing(sqlite3.connect(path)) as connection:
        sql = model.export("sql", dialect="sqlite")
        found = connection.execute(f'SELECT {sql} FROM "r1""; --"').fetchall()
    assert [label for (label,) in found] == table.target.cells()
    assert "shell_row(" in model.export("prolog")
    assert "shell(" not in model.export("prolog")


def test_the_links_of_new_rows_are_checked_too():
    model = TreeClassifier().fit(read_table("trains", related=True))
    cars = pd.DataFrame({"train": ["T5"], "length": ["short"], "roof": ["closed"]})
    with pytest.warns(DataWarning, match="car.train=train.id matches no rows"):
        model.predict({"train": pd.DataFrame({"id": [5]}), "car": cars})
    with pytest.warns(DataWarning, match="id = 'T5' is also that of row 1"):
        model.predict({"train": pd.DataFrame({"id": ["T5", "T5"]}), "car": cars})
    with pytest.warns(DataWarning, match="must agree in letter case"):
        model.predict({"train": pd.DataFrame({"id": ["t5"]}), "car": cars})


def test_a_table_may_have_a_dot_in_its_name(rows):
    renamed = {"shop.customers": rows["customers"], "shop.orders": rows["orders"]}
    link = "shop.orders.customer=shop.customers.id"
    table = nested(renamed, table="shop.customers", links=link, ignore="shop.orders.city")
    assert "shop.orders.amount" in table.schema.full_names
    assert "shop.orders.city" not in table.schema.full_names


def test_a_copy_of_the_main_table_does_not_show_the_class(rows):
    copied = rows | {"bosses": rows["customers"][:20]}
    options = {"links": "bosses.referrer=customers.id"}
    assert "bosses.credit" in nested(copied, **options).schema.full_names
    assert "bosses.loyal" not in nested(copied, **options).schema.full_names
    assert "bosses.loyal" in nested(copied, nominal="bosses.loyal", **options).schema.full_names
    goal = """copied:( maplist(assertz, [main(1, a), main(2, b), twin(1, a, p), twin(2, b, q)]),
        pyid3:examples(copied:(main(_I, _C), _I > 0), [id = _I, class = _C], data(schema(A, _), _),
                       [related([twin(main, class, x), twin:main = main:id])]) )"""
    assert [each.args[0] for each in one(goal)["A"][0].args[1].args[1]] == ["x"]


def test_ignoring_the_main_table_drops_only_its_links_to_itself(rows):
    names = nested(rows, ignore="customers").schema.names
    assert "orders" in names
    assert "referrer" not in names
