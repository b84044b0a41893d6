"""Cells as people write them: bounds, percentages, codes, short years and accents."""

import csv
import datetime as dt
import io
import sqlite3

import pandas as pd
import pytest
from sklearn.datasets import load_iris
from support import CASES

from pyid3 import DataError, DataWarning, RuleListClassifier, TreeClassifier, load, read_table
from pyid3.data.formats import Layout
from pyid3.data.read import new_rows

COMPOSED, DECOMPOSED = "caf\xe9", "cafe\u0301"


@pytest.fixture
def table(write):
    """Read columns from a CSV file. The class is added, unless one is called y."""

    def table(options=None, **columns):
        frame = pd.DataFrame(columns, dtype=object)
        text = frame.assign(y=frame.get("y", "k")).to_csv(index=False)
        return read_table(write("t.csv", text), **options or {})

    return table


@pytest.fixture
def answers(run, write):
    """The class of a row by every route. Each that refuses gives its message."""

    def answers(model, **row):
        model.save("m.pl")
        exec(load("m.pl").export("python"), exported := {})

        def by_command():
            path = write("new.csv", pd.DataFrame([row]).to_csv(index=False))
            [found] = csv.DictReader(io.StringIO(run("predict", "m.pl", path).stdout))
            return found["prediction"]

        routes = [
            lambda: model.predict(row)[0],
            lambda: model.predict(pd.DataFrame([row, row]))[0],
            lambda: model.why(row).prediction,
            lambda: exported["predict"](row),
        ]
        found = set()
        for route in routes:
            try:
                found.add(route())
            except ValueError as error:
                found.add(str(error).split("' ")[-1].partition(";")[0])
        return found | {by_command()} if found <= {*model.classes_} else found

    return answers


def test_a_bound_keeps_its_place_in_the_order(answers):
    model = TreeClassifier().fit(read_table(CASES / "bounded_numbers.csv"))
    assert str(model) == "psa <= 90: no (90.0)\npsa > 90: yes (29.0)"
    assert answers(model, psa=">100") == answers(model, psa="95+") == {"yes"}
    assert answers(model, psa="<0.5") == {"no"}
    frame = pd.read_csv(CASES / "bounded_numbers.csv")
    assert str(TreeClassifier().fit(frame[["psa"]], frame.cancer)) == str(model)


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["<0.5", 0.5, 7, "> 100", "≥ 1,000.5", "<=-2"], [0.49, 0.5, 7, 100.1, 1000.5, -2]),
        ([0, 1, 2, "3+"], [0, 1, 2, 3]),
        ([1, 2, "2+"], [1, 2, 2.1]),
        (["<1%", "5%", ">50%"], [0.009, 0.05, 0.51]),
        (["<30", ">30"], ["<30", ">30"]),
        (["<18", "18-65", "65+"], ["<18", "18-65", "65+"]),
        ([0, 1, 2, 3, 4, "5-9"], [0, 1, 2, 3, 4, "5-9"]),
        (["never", 1, 2, 3, 4, "5+"], ["never", 1, 2, 3, 4, "5+"]),
        (["20%", "0.7%", "1e1%", 0.3, 0], [0.2, 0.007, 0.1, 0.3, 0]),
        ([1, 2, 3, 4, 5, "#DIV/0!"], [1, 2, 3, 4, 5, None]),
    ],
)
def test_what_a_column_of_numbers_means(table, cells, meant):
    assert table(a=cells).to_dict()["a"] == meant


@pytest.mark.parametrize(("last", "bound"), [(4, "5+"), (5, "5+"), (5, ">5")])
def test_a_count_is_cut_just_below_its_top_code(answers, last, bound):
    cells = [*map(str, range(last + 1)), bound] * 3
    labels = ["many" if cell == bound else "few" for cell in cells]
    model = TreeClassifier().fit({"n": cells}, labels)
    assert answers(model, n=bound) == answers(model, n=9) == {"many"}
    assert answers(model, n=last) == {"few"}


@pytest.mark.parametrize("learner", [TreeClassifier(), RuleListClassifier()])
def test_a_new_bound_must_settle_the_tests(table, answers, learner):
    model = learner.fit(table(a=[10, 150, 200, 300] * 3, y=["low", "low", "high", "high"] * 3))
    assert "150" in str(model)
    refused = {"is a bound that does not settle every test of the model"}
    for bound in ">100", ">=150", "150+", "<151":
        assert answers(model, a=bound) == refused
    assert answers(model, a=">150") == {"high"}
    assert answers(model, a="<=150") == answers(model, a="<150") == {"low"}


def test_a_bound_that_training_had_is_read_as_it_was_there(table, answers, tmp_path):
    rows = table(a=["<5", 2, 8, 9] * 3, b=[">77", 1, 1, 1] * 3, y=["k", "k", "m", "m"] * 3)
    assert answers(TreeClassifier().fit(rows), a="<5") == {"k"}
    assert ">77" not in (tmp_path / "m.pl").read_text()


def test_a_percentage_is_one_value_in_every_format(answers):
    model = TreeClassifier().fit(read_table(CASES / "percent.xlsx"))
    assert answers(model, ltv="20%") == answers(model, ltv=0.2) == {"approve"}
    assert answers(model, ltv="99 %") == {"refuse"}
    typed = TreeClassifier().fit({"ltv": ["5%", "20%", "80%", "95%"]}, list("aarr"))
    assert str(typed).startswith("ltv <= 0.2: a")


@pytest.mark.parametrize(
    ("cells", "cause", "forced"),
    [
        (["$5", "€5"], "'€5' in column 'a' is in another unit than", [5, 5]),
        (["5%", 7], "'7' in column 'a' is in another unit than '5%'", [0.05, 7]),
        ([*range(10), "10-19"], "'10-19' in column 'a' is not a number", [*range(10), None]),
    ],
)
def test_amounts_that_would_be_lost_are_refused(table, cells, cause, forced):
    with pytest.raises(DataError, match=cause):
        table(a=cells)
    assert table({"numeric": "a"}, a=cells).to_dict()["a"] == forced


@pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
def test_new_rows_may_hold_other_figures_only_if_training_did(table, answers):
    columns = {"a": [1, 2, 3, 8, 9], "y": list("kkkmm")}
    assert answers(TreeClassifier().fit(table(**columns)), a="9 kg") == {"is not a number"}
    columns["a"][0] = "1 kg"
    assert answers(TreeClassifier().fit(table({"numeric": "a"}, **columns)), a="9 kg") == {"k"}


def test_na_among_codes_is_a_code(answers):
    model = TreeClassifier().fit(read_table(CASES / "na_region.csv"))
    assert "region = NA: ship (12.0)" in str(model)
    assert answers(model, region="NA") == {"ship"}
    assert read_table(CASES / "na_region.csv", target="region").target.cells().count("NA") == 12


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"a": ["NA", "EU", "US"], "n": [1.5, 2, "NA"]}, {}),
        ({"a": ["NA", "EU", "US"], "n": ["2024-01-31", "2024-02-01", "NA"]}, {"ignore": "n"}),
        ({"a": ["NA", "EU", "US"]}, {"missing": "a=NA"}),
        ({"a": ["NA", "TRUE", "FALSE"]}, {}),
        ({"a": ["NA", "M", "F"]}, {}),
        ({"a": ["NA", "EU", "Asia"]}, {}),
    ],
)
def test_na_is_otherwise_unknown(table, columns, options):
    assert table(options, **columns).to_dict()["a"][0] is None


def test_the_note_on_dropped_rows_names_the_word(table):
    [note] = table(a=[1, 1, 2], y=["none", "NA", "some"]).notes
    assert note.startswith("left out 1 row with no 'y'; 'NA' meant unknown")
    assert "--missing '?'" in note
    assert table({"missing": "?"}, a=[1, 1, 2], y=["none", "NA", "some"]).notes == ()


def test_two_digit_years_need_a_century(run, answers):
    path = CASES / "two_digit_years.csv"
    refusal = run("learn", path, status=2).stderr
    assert "csv:2: '25/03/45' in column 'born' has a year of two digits" in refusal
    assert "--last-year" in refusal
    learned = run("learn", path, "--last-year", 2025, "-o", "born.pl")
    assert learned.stdout.startswith("born <= 1965-01-01: yes")
    assert "as 1945 to 2000" in learned.stderr
    assert answers(load("born.pl"), born="25/03/27") == {"yes"}
    assert answers(load("born.pl"), born="25 Mar 25") == {"no"}


def test_a_date_in_a_new_row_is_not_guessed_at(answers):
    born = [dt.date(year, 1, 1) for year in (1940, 1950, 1990, 2000)]
    model = TreeClassifier().fit({"born": born}, ["old", "old", "young", "young"])
    assert answers(model, born="25/03/45") == {
        "has a year of two digits, which may be in either century"
    }
    assert answers(model, born="25/03/95") == answers(model, born="25/03/05") == {"young"}
    assert answers(model, born="March 1995") == {"is not a date"}


def test_columns_whose_dates_are_in_different_orders_settle_neither(table):
    rows = table(a=["13/01/2024", "13/03/2024"] * 2, b=["01/13/2024"] * 4, y=list("kmkm"))
    with pytest.raises(DataError, match="has the day or the month first"):
        TreeClassifier().fit(rows).predict({"a": "01/04/2024"})


@pytest.mark.parametrize("missing", ["score=-9", {"score": -9}, {"score": ["-9.0"]}])
def test_a_word_for_unknown_in_one_column(missing):
    frame = pd.read_csv(path := CASES / "code_in_one_column.csv")
    cells = read_table(path, missing=missing).to_dict()
    assert cells["score"] == [None if each == -9 else each for each in frame.score]
    assert cells["degrees"] == frame.degrees.tolist()


def test_a_model_remembers_the_words_of_each_column(answers):
    X = {"a": [1, 2, 7, 8, 9, -9], "b": [-9] * 6, "c": ["x", "NA", "x", "x", "x", "-"]}
    model = TreeClassifier(missing={"a": -9, "c": "-"}).fit(X, list("kkmmmm"))
    assert [each.values for each in model.model_.schema.attributes] == [(), (), ("NA", "x")]
    assert answers(model, a=-9.0) == answers(model, a="NA") == {"m"}
    assert answers(model, a=-8.0) == {"k"}


def test_words_given_with_new_rows_are_added_to_those_of_the_model(run, write):
    write("t.csv", "a,y\n1,k\n2,k\n7,m\n8,m\n9,m\n-9,m\n")
    run("learn", "t.csv", "--missing", "-9", "-o", "m.pl")
    for word in "a=<5", "<5":
        rows = run("predict", "m.pl", write("new.csv", "a\n-9\n<5\n"), "--missing", word).stdout
        assert [line.split(",")[1] for line in rows.split()[1:]] == ["m", "m"]


def test_a_word_that_occurs_nowhere_is_named(table):
    columns = {"a": ["-9.0", 1], "b": ["none", "x"]}
    assert table({"missing": ["-9", "b=none"]}, **columns).notes == ()
    assert table({"missing": ["-99", "b=-9"]}, **columns).notes == (
        "--missing '-99' matches no cell",
        "--missing 'b=-9' matches no cell",
    )
    with pytest.raises(DataError, match="no column 'c'"):
        table({"missing": "c=-9"}, **columns)


def test_related_tables_have_their_own_words_and_no_row_numbers(tmp_path):
    with sqlite3.connect(path := tmp_path / "shop.db") as database:
        database.executescript(
            'CREATE TABLE people (name TEXT PRIMARY KEY, "index" INT, y TEXT);'
            "CREATE TABLE orders (name TEXT REFERENCES people, amount REAL);"
            "INSERT INTO people VALUES ('ann', 1, 'k'), ('bob', 2, 'm');"
            "INSERT INTO orders VALUES ('ann', -9), ('bob', 5);"
        )
    rows = read_table(path, table="people", related=True, missing=["orders.amount=-9", "x"])
    assert [orders[0]["amount"] for orders in rows.to_dict()["orders"]] == [None, 5]
    assert [note for note in rows.notes if "--missing" in note] == ["--missing 'x' matches no cell"]
    assert rows.schema.full_names["index"].kind == "string"
    with pytest.warns(DataWarning, match="matches no cell"):
        model = TreeClassifier().fit(rows).model_
    reader = model.reader(new_rows(path, Layout(), model.schema))
    assert reader.table(model.schema).to_dict()["orders"] == rows.to_dict()["orders"]


def test_two_unicode_spellings_are_one_word(table, answers):
    words = [COMPOSED, DECOMPOSED, "tea", "tea"]
    ordered = pd.Categorical(words, [COMPOSED, DECOMPOSED, "tea"])
    for model in (
        TreeClassifier().fit(table(a=words, y=words)),
        TreeClassifier().fit({"a": words}, words),
        TreeClassifier().fit({"a": ordered}, ordered),
    ):
        assert str(model) == f"a = {COMPOSED}: {COMPOSED} (2.0)\na = tea: tea (2.0)"
        assert answers(model, a=DECOMPOSED) == {COMPOSED}
        assert model.score({"a": words}, words) == 1


def test_a_no_break_space_is_a_space(answers):
    X = {"a": ["new\xa0roof", "new roof", "old", "old", "old"]}
    model = TreeClassifier().fit(X, list("kkmmm"))
    assert str(model) == "a = new roof: k (2.0)\na = old: m (3.0)"
    assert answers(model, a="new\xa0roof") == {"k"}


def test_labels_come_back_in_the_spelling_that_they_had():
    X, y = {DECOMPOSED: [1, 2, 8, 9]}, [DECOMPOSED, DECOMPOSED, "tea", "tea"]
    model = TreeClassifier().fit(X, y)
    assert model.predict({COMPOSED: X[DECOMPOSED]}).tolist() == y
    assert model.evaluate(X, y, label=DECOMPOSED)


@pytest.mark.parametrize("name", ["rownames", "id", "Index", "Unnamed: 0", "", "PlantId"])
def test_a_column_of_row_numbers_is_not_tested(run, write, name):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X.insert(0, name, range(1, 151))
    write("iris.csv", X.assign(y=y).to_csv(index=False))
    expected = str(TreeClassifier().fit(X.iloc[:, 1:], y))
    assert str(TreeClassifier().fit(X, y)) == expected
    assert run("learn", "iris.csv").stdout.startswith(expected)
    assert str(TreeClassifier(numeric=name).fit(X, y)).count(f"{name} <= 100") == 1


def test_other_whole_numbers_are_amounts(table, write):
    rows = table(index=[0.5, 1, 2], store_id=[1, 1, 2], paid=[1, 2, 3])
    assert {each.kind for each in rows.schema.attributes} == {"continuous"}
    headless = read_table(write("t.csv", "1,k\n2,m\n"), header=False)
    assert headless.schema.attributes[0].kind == "continuous"


def test_an_export_refuses_a_row_that_lacks_a_column():
    exec(TreeClassifier().fit({"age": [1, 2, 8, 9]}, list("kkmm")).export("python"), module := {})
    with pytest.raises(KeyError, match="age"):
        module["predict"]({"Age": 9})
