"""Prolog without Python reads a cell as Python does, or says why it cannot."""

import csv
import io
import random
import warnings

import pytest
from support import one, seeds, swipl

from pyid3 import DataError, DataWarning, Term, TreeClassifier, Var, query, read_table

NUMBERS = [str(n / 4) for n in range(-9, 40)]
DAYS = [f"2024-{month:02}-{day}" for month in (1, 2, 11) for day in range(10, 29)]
READ = [
    NUMBERS,
    [str(n) for n in range(500)],
    [" 1", "2 ", "3.5\t", "1e2", "-inf"],
    ["9007199254740992", "9007199254740993", "5"],
    DAYS,
    [f"{day}{time}" for day in DAYS for time in (" 09:30", "T23:59:59.25Z", "")],
    ["EU", "US", "APAC"],
    ["YES", "NO"],
    ["<30", ">=30"],
    ["caf\u00e9", "cafe\u0301", "Tea", "tea ", "TRUE", "None", "a b", "a\xa0b"],
    ["1", "2", "3", "4", "1OT"],
    ["10-19", "20-29", "30-39", "0-4", "5-9"],
    ["1st", "2nd", "3rd", "Q1", "T2", "<=50K"],
    ["#1", "#2", "#30"],
    ["'=a", "'+ve", "'tis", "''@x"],
]
BEYOND_PROLOG = [
    ["5%", "20%", "7.5%"],
    ["$1,200", "$5", "(300)"],
    ["31/01/2024", "01/02/2024"],
    ["3 May 2024", "June 5th, 2023"],
    ["2024-01", "2024-02", "2023Q4"],
    ["09:30", "17:45", "2 days 04:00:00"],
    ["2024-01-31T09:30:00+02:00", "2024-02-01 10:00"],
    [">100", "5+", "<0.5", "1", "2", "3", "4"],
    [*NUMBERS, "12 kg", "5-9", "2024-01-31"],
    [*DAYS, "2024-02-31", "7"],
]
STRAYS = ["", "?", "NA", "NA", "null", "#N/A", "tbd", "-", "#DIV/0!"]
NAMES = ["a", " b ", "id", "rownames", "storeId", "obs", "user_id", "paid"]


def by_prolog(path, options="[]"):
    return one(f"load_examples(File, Data, {options})", File=str(path))["Data"]


@pytest.mark.parametrize("seed", seeds(250, quick=20))
def test_a_csv_file_gives_the_same_table_or_is_refused(seed, write):
    rng = random.Random(seed)
    pools = rng.choices(READ, k=3)
    pools[0] = rng.choice(BEYOND_PROLOG) if (is_hard := seed % 3 == 0) else pools[0]
    strays = [rng.sample(STRAYS, rng.choice([1, 3, 9])) for _ in pools]
    share, text = rng.choice([0, 0.1, 0.3, 0.6]), io.StringIO()
    writer = csv.writer(text, delimiter=",,,,,;\t|"[seed % 8])
    if writer.dialect.delimiter == ";":
        pools[1] = [each.replace(".", ",") for each in NUMBERS]
    writer.writerow([*rng.sample(NAMES, 3), "y"])
    for row in range(rng.choice([3, 12, 40])):
        columns = zip(pools, strays, strict=True)
        cells = [rng.choice(odd if rng.random() < share else usual) for usual, odd in columns]
        writer.writerow([*cells, ["UP", "NA", "DOWN"][row % 3]])
    path = write("t.csv", text.getvalue())
    try:
        found = by_prolog(path)
    except DataError as refusal:
        assert is_hard
        assert "pyid3 convert" in str(refusal)
    else:
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            assert str(found) == str(read_table(path).term())


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "cells",
    [
        "1,5 2 -0,25",
        "1,500 2,250 3,125",
        "1.500 2.250 3.125",
        "1.5 2.25 3",
        "1.200,5 7 8,5",
        "a,b a;b a|b",
    ],
)
def test_numbers_are_read_alike_between_any_separators_or_refused(cells, separator, write):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(zip(["x", *cells.split()], "ykmk", strict=True))
    path = write("t.csv", text.getvalue())
    try:
        found = by_prolog(path)
    except DataError as refusal:
        assert "pyid3 convert" in str(refusal)
        assert cells[:4] in ("1,50", "1.50", "1.20")
    else:
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            assert str(found) == str(read_table(path).term())


@pytest.mark.parametrize("cell", ['5" disk', '"\tk\n"', '"a\tb"', '"5"" disk"'])
def test_quotes_between_tabs(cell, write):
    path = write("t.tsv", f"a\ty\n{cell}\tk\nz\tm\n")
    assert str(by_prolog(path)) == str(read_table(path).term())


@pytest.mark.parametrize("end", ["", "\n", "\x1a"])
def test_semicolons_win_over_as_many_commas(end, write):
    path = write("t.csv", f"weight, kg;height, cm;y\n1,5;2,5;k\n3,5;4,5;m{end}")
    assert read_table(path).to_dict()["weight, kg"] == [1.5, 3.5]
    assert str(by_prolog(path)) == str(read_table(path).term())


@pytest.mark.parametrize("end", [b"", b"\r\n"])
def test_a_line_break_in_a_cell_is_kept_as_it_is_written(end, write):
    text = '\ufeffa,y\r\n"é\r\nb",k\r\n"é\nb",m\r\nc,k\r\n"é\r\nb",m'.encode() + end
    path = write("t.csv", text)
    cells = [example.args[0][0] for example in by_prolog(path).args[1]]
    assert cells == read_table(path).to_dict()["a"] == ["é\r\nb", "é\nb", "c", "é\r\nb"]


def test_what_is_read_and_what_is_said(write, capfd):
    ages = [20, 30, "NA", 40, 50, "tbd", 60, 70]
    rows = "".join(f"{n},{age},2024-01-0{n},yes\n" for n, age in enumerate(ages, 1))
    schema, examples = by_prolog(write("t.csv", f",age,day,y\n{rows}")).args
    assert [each.args[1] for each in schema.args[0]] == ["string", "continuous", "date"]
    assert examples[2].args[0] == [3, "?", Term("cts", 19725)]
    assert "age is mostly numbers or dates, so [tbd] is taken as unknown" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"price,y\n$5,a\n$6,b\n", r"t.csv:2: .*\$5.* in price is not a plain number"),
        (b"Sales,,\na,b,y\n1,2,k\n", "t.csv:1: .* is a title"),
        (b"a,y\n1,k\na,y\n2,m\n", "t.csv:3: this line repeats the header"),
        (b"a,b,y\nx,1,k\nTotal,1,\n", "t.csv:3: .* totals"),
        (b"a,b,y\ncm,kg,\n1,2,k\n3,4,m\n", "t.csv:2: .* second line of headings"),
        (b"y,a\n,m2\nk,1\nm,3\n", "t.csv:2: .* second line of headings"),
        (b"a,y\n1,k\n2,m\n\nb,z\n3,4\n", "t.csv:5: .* another table"),
        (b"sunny,85,no\nsunny,80,no\nrain,70,yes\n", "t.csv:1: .* like a row of data"),
        (b"Survey\nage\ty\n31\tk\n40\tm\n", "t.csv:1: .* is a title"),
        (b"a\ty\ndiscrete\tdiscrete\n\tclass\np\tk\nq\tm\n", "t.csv:2: .* as Orange does"),
        (b"a\ty\nd\td\n\tclass\np\tk\nq\tm\n", "t.csv:2: .* as Orange does"),
        (b"cD#y\tC#a\nk\t1\nm\t2\n", "t.csv:1: .* as Orange does"),
        (b"a|y\n---|---\n1|k\n", "t.csv:2: .* underlines"),
        (b'a, b, y\n1, "Rome", k\n2, Rome, m\n', "t.csv:2: .* no space before a quote"),
        (b"a b y\n1 x k\n2 z m\n", "t.csv:1: .* just one column"),
        (b"a,y\nx,k\ncaf\xe9s,k\n", "t.csv:3: .* not UTF-8"),
    ],
)
def test_a_file_that_needs_tidying_is_refused(text, message, write):
    with pytest.raises(DataError, match=f"{message}.*pyid3 convert"):
        by_prolog(write("t.csv", text))


@pytest.mark.parametrize("option", ["ignore", "nominal"])
def test_a_column_that_need_not_be_numbers_is_not_refused(option, write):
    assert by_prolog(write("t.csv", "price,x,y\n$5,1,a\n$6,2,b\n"), f"[{option}([price])]")


def test_fractions_are_no_classes_unless_the_user_insists(write):
    path = write("t.csv", "x,y\n" + "".join(f"{n},{n}.5\n" for n in range(50)))
    made = one("examples((between(1, 50, X), Y is X / 7.0), [x = X, y = Y], Data)")["Data"]
    for data in by_prolog(path), made:
        assert data.args[0].args[1] == Term("attribute", "y", "continuous")
    assert len(by_prolog(path, "[nominal([y])]").args[1]) == 50


CELLS = ["TRUE", " true", "False", 1, 0, 1.0, "1.0", "2", "NA", "null", "", " ? ", "-9", -9, -9.0]
CELLS += ["none", "suny", "cafe\u0301", " 7 "]


@pytest.mark.parametrize("missing", [None, ["-9", "none"], ["x=-9"]], ids=str)
@pytest.mark.parametrize(
    "values", ["true false", "yes no", "Y N", "1 2 7", "caf\u00e9 NA none", "1.5 7.5 20.5"]
)
def test_decide_gives_the_class_that_predict_does(values, missing, write):
    rows = [f"{value},c{n}\n" * (n + 3) for n, value in enumerate(values.split())]
    path = write("t.csv", "".join(["x,y\n", *rows]))
    nominal = [] if "." in values else ["x"]
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        tree = TreeClassifier("c45").fit(read_table(path, missing=missing, nominal=nominal))
        tree.save(saved := path.with_name("m.pl"))
        model = one("load_model(File, Model)", File=str(saved))["Model"]
        for cell in CELLS:
            goal = Term("decide", model, [Term("=", "x", cell)], Var("Class"), Var("Certainty"))
            try:
                answer = one(goal)
            except DataError:
                assert not nominal
                assert cell in ("TRUE", " true", "False", "NA", "null", "none", "suny", CELLS[-2])
            else:
                row = [{"x": cell}]
                assert answer["Class"] == tree.predict(row)[0], cell
                assert answer["Certainty"] == pytest.approx(tree.predict_proba(row).max()), cell


GOLF = "load_examples(golf, _D), induce(_D, _T), tree_model(_T, _D, _M)"


def test_an_unseen_value_earns_one_warning():
    hook = "user:message_hook(E, warning, _) :- message_to_string(E, S), writeln(S)"
    asked = "forall(between(1, 2, _), decide(_M, [outlook = suny], _))"
    told = swipl(f"use_module(library(pyid3)), assertz(({hook})), {GOLF}, {asked}")
    assert told == (
        "outlook has the value suny, which training saw just once or never; did you mean sunny?\n"
    )


def test_a_value_that_is_bound_too_late_to_be_respelt_is_refused():
    with pytest.raises(DataError, match="the model reads 'TRUE' as true"):
        query(f"{GOLF}, decide(_M, [outlook = rain, windy = W], _), W = 'TRUE'")


def test_a_formatted_numeric_target_is_not_taken_for_classes(tmp_path):
    (path := tmp_path / "fees.csv").write_text("x,fee\n1,$12\n2,$12\n3,$13.50\n4,$20\n")
    with pytest.raises(DataError, match="not a plain number"):
        one("load_examples(File, _)", File=str(path))


def test_a_date_is_not_compared_with_a_moment_as_if_both_were_days():
    goal = "catch((such_that(_T > 1704106800), _T = date(2030, 1, 1)), error(E, _), true)"
    assert one(goal)["E"].name == "type_error"
