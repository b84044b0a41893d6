"""Keys match as they do in the database, and only the tables that are needed are read."""

import itertools
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import CASES, slow, swipl

from pyid3 import DataError, QueryBrowser, TreeClassifier, load, read_table
from pyid3.data.write import write_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


def run_sql(path, script="", query="SELECT 1"):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
        return [first for first, *_ in connection.execute(query)]


def check_every_route(path, main, expected, folder, **options):
    table = read_table(path, table=main, related=True, **options)
    model = TreeClassifier(prune="none").fit(table)
    assert model.predict(path).tolist() == expected
    sql = model.export("sql", dialect="sqlite")
    assert run_sql(path, query=f"SELECT {sql} FROM {main} NOT INDEXED") == expected
    write_table(table, facts := folder / "facts.pl")
    (code := folder / "code.pl").write_text(model.export("prolog"))
    found = swipl("forall(classified(_, C), writeln(C))", code, facts)
    assert found.split() == list(map(str, expected))


def test_keys_that_ignore_letter_case(tmp_path):
    path = CASES / "nocase_keys.db"
    expected = run_sql(path, query="SELECT y FROM customers")
    check_every_route(path, "customers", expected, tmp_path)
    assert "cannot be joined" not in " ".join(read_table(path, related=True).notes)


TYPES = ["INT", "TEXT", "", "REAL", "TEXT COLLATE NOCASE", "COLLATE RTRIM"]
QUICK = [("TEXT", "INT"), ("TEXT", ""), ("TEXT COLLATE NOCASE", "TEXT"), ("", "COLLATE RTRIM")]
SPELLINGS = [
    *[("{}", "{}"), ("'{}'", "{}"), ("{}", "'{}'"), ("'00{}'", "{}"), ("{}", "' {}'")],
    *[("{}", "{}.0"), ("'{}.0'", "{}"), ("'k{}'", "'K{}'"), ("'k{}'", "'k{} '")],
    *[("'é{}'", "'É{}'"), ("x'{}'", "x'{}'"), ("'{}'", "x'{}'")],
]


@pytest.mark.parametrize(
    "types", [each if each in QUICK else slow(each) for each in itertools.product(TYPES, TYPES)]
)
def test_keys_of_any_types_match_as_a_join_or_a_foreign_key_has_them(types, tmp_path):
    script = f"""CREATE TABLE p(k {types[0]} UNIQUE, y);
        CREATE TABLE c(p {types[1]} REFERENCES p(k));
        INSERT INTO p VALUES (1, 'a'), (2, 'a'), (3, 'a'), (4, 'a'), (5, 'a'), (6, 'a');"""
    for n, (key, child) in enumerate(SPELLINGS * 2, start=10):
        script += f"INSERT INTO p VALUES ({key.format(n)}, 'b');"
        script += f"INSERT INTO c VALUES ({child.format(n)});"
    script += """UPDATE p SET y = EXISTS (SELECT 1 FROM c WHERE p.k = c.p) OR (rowid > 6
        AND rowid - 6 NOT IN (SELECT broken.rowid FROM pragma_foreign_key_check('c') AS broken))"""
    matched = run_sql(path := tmp_path / "a.db", script, "SELECT y FROM p ORDER BY rowid")
    children = read_table(path, table="p", related=True).to_dict()["c"]
    assert list(map(len, children)) == matched
    run_sql(path, "CREATE INDEX children ON c(p)")
    check_every_route(path, "p", matched, tmp_path)
    with QueryBrowser(path, table="p", related=True, ignore="y") as browser:
        for row, wanted in enumerate(matched):
            browser.mark(row, bool(wanted))
        assert browser.selected == [row for row, wanted in enumerate(matched) if wanted]
        assert len(run_sql(path, query=browser.sql)) == sum(matched)


def test_a_model_with_the_first_reading_matches_keys_exactly(tmp_path):
    path = CASES / "nocase_keys.db"
    TreeClassifier().fit(read_table(path, related=True)).save(saved := tmp_path / "m.pl")
    saved.write_text(saved.read_text().replace("pyid3_model(3)", "pyid3_model(2)"))
    has_order = "EXISTS (SELECT 1 FROM orders WHERE customer = id COLLATE BINARY)"
    expected = run_sql(path, query=f"SELECT iif({has_order}, y, 'idle') FROM customers")
    assert expected != run_sql(path, query="SELECT y FROM customers")
    assert load(saved).predict(path).tolist() == expected
    sql = load(saved).export("sql", dialect="sqlite")
    assert run_sql(path, query=f"SELECT {sql} FROM customers NOT INDEXED") == expected


def test_na_is_a_key_among_codes_and_null_among_numbers(write, tmp_path):
    for codes, sizes in [("EU", "NA"), [[1], [2]]], [("7", "NA"), [[1], []]]:
        write("zones.csv", "code,size\n{},1\n{},2\n".format(*codes))
        main = write("shops.csv", "zone,y\n{},a\n{},b\n".format(*codes))
        table = read_table(main, links="shops.zone=zones.code")
        assert [[row["size"] for row in rows] for rows in table.to_dict()["zones"]] == sizes
        write_table(table, facts := tmp_path / "facts.pl")
        joined = swipl(r"forall((shops(Z, _), Z \== (?), zones(Z, S)), writeln(S))", facts)
        assert len(joined.split()) == sum(map(len, sizes))


def test_predict_keeps_every_row_of_the_main_file(run, write):
    write("orders.csv", "customer,amount\n" + "".join(f"c{n},5\n" for n in range(0, 20, 2)))
    write("customers.csv", "id,age,y\n" + "".join(f"c{n},1,{n % 2}\n" for n in range(20)))
    run("learn", "customers.csv", "--link", "orders.customer=customers.id", "-o", "m.pl")
    write("customers.csv", "id,age,y\nc0,1,\n,,\nc1,8,\ntotal,9,\n")
    assert len(run("predict", "m.pl", "customers.csv").stdout.splitlines()) == 5


def test_the_keys_of_a_view(tmp_path):
    script = """CREATE TABLE t(n); CREATE TABLE c(p TEXT);
        CREATE VIEW p AS SELECT n + 0 AS k, n % 2 AS y FROM t;"""
    script += "".join(f"INSERT INTO t VALUES ({n});" for n in range(20))
    script += "INSERT INTO c SELECT k FROM p WHERE y"
    run_sql(path := tmp_path / "a.db", script)
    check_every_route(path, "p", [0, 1] * 10, tmp_path, links="c.p=p.k")


def test_the_exported_join_uses_an_index(tmp_path):
    (path := tmp_path / "a.db").write_bytes((CASES / "nocase_keys.db").read_bytes())
    sql = TreeClassifier().fit(read_table(path, related=True)).export("sql", dialect="sqlite")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE INDEX children ON orders(customer)")
        plan = str(connection.execute(f"EXPLAIN QUERY PLAN SELECT {sql} FROM customers").fetchall())
    assert "SEARCH r1" in plan
    assert "SCAN r1" not in plan


def test_what_cannot_be_opened_matters_only_if_it_is_read(tmp_path):
    (path := tmp_path / "a.db").write_bytes((CASES / "stale_view.db").read_bytes())
    run_sql(
        path,
        """PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES
        ('table', 'vectors', 'vectors', 0, 'CREATE VIRTUAL TABLE vectors USING absent(x)')""",
    )
    assert read_table(path, table="p", related=True).schema.names == ["c"]
    assert read_table(path, table="c").schema.names == ["pid"]
    with QueryBrowser(path, table="p", related=True) as browser:
        assert browser.related == ["c"]
    with pytest.raises(DataError, match=r"no such table: main\.old"):
        read_table(path, table="v", related=True)
    with pytest.raises(DataError, match="needs an extension"):
        read_table(path, table="p", links="vectors.x=p.id")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT rowid + 0 AS x, word FROM five WHERE five MATCH 'a OR b'",
        "SELECT rowid + 0 AS x, word FROM four WHERE four MATCH 'a OR b'",
        "SELECT low, char(96 + id) FROM boxes WHERE high < 9",
        """SELECT key + 1 AS x, value FROM json_each('["a", "b"]')""",
    ],
)
def test_virtual_tables_can_be_read(query, tmp_path):
    script = """CREATE VIRTUAL TABLE five USING fts5(word);
        CREATE VIRTUAL TABLE four USING fts4(word);
        INSERT INTO five VALUES ('a'), ('b'), ('c'); INSERT INTO four SELECT * FROM five;
        CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
        INSERT INTO boxes VALUES (1, 1, 2), (2, 2, 3), (3, 3, 99)"""
    run_sql(path := tmp_path / "a.db", script)
    assert list(read_table(path, query=query).to_dict().values()) == [[1, 2], ["a", "b"]]
    with QueryBrowser(path, query=query) as browser:
        assert len(browser) == 2


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM t RETURNING x",
        "WITH n AS (SELECT 1) UPDATE t SET x = 2",
        "WITH n AS (SELECT 1) INSERT INTO t VALUES (2) RETURNING x",
        "PRAGMA query_only = OFF",
        "PRAGMA page_size = 512",
    ],
)
def test_a_query_cannot_write(query, tmp_path):
    run_sql(path := tmp_path / "a.db", "CREATE TABLE t(x); INSERT INTO t VALUES (1)")
    before = path.read_bytes()
    with pytest.raises(DataError, match="only a SELECT"):
        read_table(path, query=query)
    assert path.read_bytes() == before


def test_a_file_that_was_not_named_is_not_the_main_table(run, write):
    write("customers.csv", "id,y\n1,a\n2,b\n")
    write("orders.csv", "customer,amount\n1,5\n")
    link = ["--link", "orders.customer=customers.id"]
    run("learn", "customers.csv", "--table", "Customers", *link, "-o", "m.pl")
    for command in ["learn", "orders.csv", *link], ["predict", "m.pl", "orders.csv"]:
        refusal = run(*command, "--table", "customers", status=2).stderr
        assert "orders.csv has no table 'customers'" in refusal
    write("orders.tsv", "customer\tamount\n2\t5\n")
    run("learn", "customers.csv", *link)
    refusal = run("learn", Path.cwd(), "--table", "customers", *link, status=2).stderr
    assert "'orders.csv', 'orders.tsv' could each be" in refusal.replace(" and", ",")
