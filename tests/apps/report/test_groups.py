"""The report's figures for each group, and its claims."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats

from pyid3 import DataError, TreeClassifier, TreeRegressor

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"a": RNG.random(400).round(3), "race": RNG.choice(["x", "<y>", None], 400)})
ROWS["bad"] = np.where(ROWS.a + RNG.normal(0, 0.3, 400) > 0.8, "yes", "no")


def tables(path):
    page = BeautifulSoup(path.read_text(), "html.parser")
    return [
        {(cells := [c.get_text(" ") for c in row("td")])[0]: cells[1:] for row in table.tbody("tr")}
        for table in page.select(".groups")
    ]


def wilson(hits):
    low, high = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.1%} {low:.1%} to {high:.1%}"


def student(numbers, shown="{:.1%}".format):
    low, high = stats.ttest_1samp(numbers, 0).confidence_interval()
    return f"{shown(numbers.mean())} {shown(low)} to {shown(high)}"


def test_each_group_has_the_rates_and_intervals_that_scipy_gives(run, tmp_path, write):
    model = TreeClassifier().fit(ROWS[["a"]], ROWS.bad).edit(cutoff={"yes": 0.25})
    model.save("m.pl")
    ROWS.to_csv("rows.csv", index=False)
    write("claims.txt", "a never changes the class\nprobability of yes <= 1\n")
    run(
        "report",
        "m.pl",
        "rows.csv",
        "--by",
        "race",
        "--by",
        "a",
        "--claims",
        "claims.txt",
        "-o",
        "r.html",
    )
    rates, calibration, quarters, _ = tables(tmp_path / "r.html")
    for label, rows in {
        "All rows": ROWS,
        "<y>": ROWS[ROWS.race == "<y>"],
        "(missing)": ROWS[ROWS.race.isna()],
    }.items():
        chance, bad = model.predict_proba(rows)[:, 1], (rows.bad == "yes").to_numpy()
        flagged = chance >= 0.25
        shares = flagged, flagged[~bad], ~flagged[bad], flagged != bad
        assert rates[label] == [str(len(rows)), *map(wilson, shares)]
        assert calibration[label][1:] == [student(chance), wilson(bad), student(chance - bad)]
    assert [abs(int(each[0]) - 100) <= 2 for each in quarters.values()] == [False, *[True] * 4]
    page = (tmp_path / "r.html").read_text()
    assert "Refuted:</span> a never changes the class" in page
    assert "Proved:</span> probability of yes" in page
    assert "400 of 400 rows would get another answer" in page
    assert "at least 0.25" in page
    assert (
        "race" in run("report", "m.pl", "rows.csv", "--by", "rase", "-o", "r.html", status=2).output
    )


def test_whole_weights_are_copies_and_groups_may_be_given_apart(tmp_path):
    model, times = TreeRegressor().fit(ROWS[["a"]], ROWS.a**2), RNG.integers(3, size=400)
    model.report(tmp_path / "a.html", ROWS[["a"]], ROWS.a, times, by=ROWS.race)
    copies = ROWS.loc[ROWS.index.repeat(times)]
    model.report(tmp_path / "b.html", copies, copies.a, by="race")
    assert tables(tmp_path / "a.html") == tables(tmp_path / "b.html")
    [means] = tables(tmp_path / "a.html")
    assert float(means["x"][2].split()[0]) == pytest.approx(
        copies.a[copies.race == "x"].mean(), 1e-2
    )
    with pytest.raises(DataError, match="each of 400 rows"):
        model.report(tmp_path / "a.html", ROWS, ROWS.a, by=ROWS.race[:5])


def test_a_code_like_na_is_a_group_and_so_is_a_common_maximum(tmp_path):
    X = pd.DataFrame({"region": ["EU", "NA", "APAC", "EU"] * 50, "top": [*range(40), *[100] * 160]})
    y = X.region == "NA"
    TreeClassifier().fit(X, y).report(path := tmp_path / "r.html", X, y, by=["region", "top"])
    regions, *_, tops = (list(each)[1:] for each in tables(path))
    assert (regions, tops) == (["APAC", "EU", "NA"], ["0 to 39", "100"])
