"""Clean CSV, ARFF and term files."""

import csv
import io
import random

import pytest
from support import AWKWARD_TEXT, one

from pyid3 import DataError, read_table
from pyid3.files import bundled_tables

CELLS = [
    ["1", "-2", "+3", "007", "1.50", ".5", "5.", "1e3", "-1.5E-3", "12345678901234567890"],
    ["1", "2", "-3", "0"],
    ["7", "07", "08", "10", "0", "007"],
    ["08", "09", "10", "11"],
    ["inf", "-Infinity", "1e999", "-1e999", "1e-999", "2.5"],
    ["0x1A", "1r3", "1_000", "inf", "0'a", "1.0Inf", "1e", "-", "7", "007", "-0"],
    AWKWARD_TEXT,
    [f"id{number}" for number in range(3000)],
]


def by_prolog(path, **options):
    goal = "load_examples(File, Data, [target(T), nominal(N)])"
    return one(goal, File=str(path), T=options["target"], N=options["nominal"])["Data"]


@pytest.mark.parametrize("seed", range(90))
def test_prolog_and_python_read_clean_csv_alike(seed, write):
    rng = random.Random(seed)
    pools = [*rng.choices(CELLS, k=rng.randint(1, 4)), rng.choice([CELLS[1], AWKWARD_TEXT])]
    # With semicolons in the header and in every row, either mark could be the separator.
    names = rng.sample([text for text in AWKWARD_TEXT if ";" not in text], len(pools))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerow(names)
    for _ in range(rng.choice([1, 5, 30])):
        row = [rng.choice(["", "?"]) if rng.random() < 0.1 else rng.choice(pool) for pool in pools]
        writer.writerow([*row[:-1], rng.choice(pools[-1])])
    path = write("table.csv", text.getvalue())
    options = {"target": names[-1], "nominal": names[: seed % 2]}
    table = read_table(path, header=True, **options)
    assert str(table.term()) == str(by_prolog(path, **options))


@pytest.mark.parametrize("name", bundled_tables())
def test_prolog_and_python_read_term_files_alike(name):
    assert str(read_table(name).term()) == str(one("load_examples(Name, Data)", Name=name)["Data"])


def test_term_file_types(write):
    path = write(
        "t.pl",
        """attribute(n, continuous). attribute(b, binary). attribute(s, string).
        attribute(d, date). attribute(y, discrete).
        example([1.5, up, ann, cts(1), table]). example([cts(2.0), 0, ?, ?, dynamic]).""",
    )
    table = read_table(path)
    assert [each.kind for each in table.schema.attributes] == [
        "continuous",
        "binary",
        "string",
        "date",
    ]
    assert str(table.term()) == str(one("load_examples(File, Data)", File=str(path))["Data"])


ARFF = """% a comment
@RELATION 'a table'

@attribute 'the size' NUMERIC % another
@Attribute "it's" {plain, 'two words', "a,b", 'don\\'t', '%', NA}
@attribute note string
@attribute when date "dd/MM/yyyy"
@attribute y{z,a}
@data
% and one among the rows
1.5, 'two words', "x", 01/02/2024, z
?,"a,b",y,?,a % trailing
-2\t'don\\'t'\t?\t?\ta
{1 '%', 2 w, 3 ?}
3,NA,?,?,?, {2.5}
"""


def test_arff(write):
    table = read_table(write("t.arff", ARFF))
    columns = table.to_dict()
    assert columns["the size"] == [1.5, None, -2, 0, 3]
    assert columns["it's"] == ["two words", "a,b", "don't", "%", "NA"]
    assert columns["note"] == ["x", "y", None, "w", None]
    assert str(columns["when"][0]) == "2024-02-01"
    assert columns["y"] == ["z", "a", "a", "z", None]
    assert table.target.levels == ("z", "a")
    assert table.weights.tolist() == [1, 1, 1, 1, 2.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5, 'two", "big, 'two", r"t.arff:11: .*declared continuous, but holds 'big'"),
        ('?,"a,b"', "?,other", r"t.arff:12: 'other' is not among the values"),
        ("y,?,a %", "y,a %", r"t.arff:12: this row has 4 values, but 5 columns"),
        ("note string", "note relational", r"t.arff:6: cannot read the type"),
        ('"x"', '"x', r"t.arff:11: a quote is not closed"),
        ("@data", "", r"t.arff:11: expected '@attribute"),
    ],
)
def test_arff_mistakes(write, old, new, message):
    with pytest.raises(DataError, match=message):
        read_table(write("t.arff", ARFF.replace(old, new)))
