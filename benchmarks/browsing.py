"""Query-by-Browsing: how many marks find a hidden query, and how fast a mark is answered."""

import random
import sqlite3
import statistics
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.measure import median_seconds, print_table, seconds
from pyid3 import QueryBrowser
from pyid3.apps.browse.database import accounts
from pyid3.apps.browse.server import create_app
from pyid3.apps.browse.store import Browsers

GIVE_UP = 60


@contextmanager
def accounts_database(rows):
    columns = accounts(rows, seed=7)
    columns["opened"] = map(str, columns["opened"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bank.db"
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"CREATE TABLE accounts ({', '.join(columns)})")
            marks = ", ".join("?" * len(columns))
            rows = zip(*columns.values(), strict=True)
            database.executemany(f"INSERT INTO accounts VALUES ({marks})", rows)
            database.commit()
            yield path, database


def conditions(rng, round_numbers):
    """One condition on each column, and last one that compares two."""

    def sign():
        return rng.choice(["<", "<=", ">", ">="])

    def number(low, high, step):
        return rng.randrange(low, high, step if round_numbers else 1)

    return [
        f"branch {rng.choice(['=', '<>'])} '{rng.choice(['Bath', 'Derby', 'Leeds', 'York'])}'",
        f"kind = '{rng.choice(['business', 'current', 'savings'])}'",
        f"opened {sign()} '{rng.randrange(2017, 2024)}-{number(1, 13, 12):02}-01'",
        f"age {sign()} {number(25, 80, 5)}",
        f"balance {sign()} {number(0, 5001, 500)}",
        f"credit_limit {sign()} {number(1000, 4501, 500)}",
        f"rating {rng.choice([f'{sign()} {rng.randint(2, 4)}', 'IS NULL'])}",
        f"balance {rng.choice('<>')} credit_limit",
    ]


def two(rng, first, others):
    return f"{first} {rng.choice(['AND', 'OR'])} {rng.choice(others)}"


KINDS = {
    "one condition": lambda rng, each: rng.choice(each[:-1]),
    "a comparison of columns": lambda rng, each: each[-1],
    "two conditions": lambda rng, each: two(rng, each.pop(rng.randrange(7)), each[:-1]),
    "a comparison and a condition": lambda rng, each: two(rng, each[-1], each[:-1]),
}


def hidden_rows(database, where):
    return {row for (row,) in database.execute(f"SELECT rowid - 1 FROM accounts WHERE {where}")}


def mistakes(browser, hidden, rng):
    """The rows that a user marks: one of each kind, and then any that the query gets wrong."""
    yield rng.choice(sorted(hidden))
    yield rng.choice(sorted(set(range(len(browser))) - hidden))
    while (wrong := hidden ^ set(browser.selected)) and len(browser.marks) < GIVE_UP:
        yield rng.choice(sorted(wrong))


def marks_needed(browser, hidden, rng):
    browser.clear()
    for row in mistakes(browser, hidden, rng):
        browser.mark(row, row in hidden)
    return len(browser.marks)


def browsing(_files):
    print_table(
        "Marks to reach the exact rows of a hidden query, among 1,000",
        ["hidden query", "median", "9 in 10 within", "most", "median if thresholds are not round"],
        _marks_rows(),
    )
    print_table(
        "A mark among 100,000 rows, through the page's server",
        ["hidden query", "median (ms)", "slowest (ms)", "SQLite (ms)", "slowest ÷ allowed"],
        _speed_rows(),
    )


def _marks_rows(trials=50):
    def summary(name, usual, odd):
        ninth = sorted(usual)[len(usual) * 9 // 10 - 1]
        return [name, statistics.median(usual), ninth, max(usual), statistics.median(odd)]

    rng, totals = random.Random(1), ([], [])
    with accounts_database(1_000) as (path, database), QueryBrowser(path) as browser:
        for name, make in KINDS.items():
            counts = [], []
            for found, total, round_numbers in zip(counts, totals, (True, False), strict=True):
                while len(found) < trials:
                    hidden = hidden_rows(database, make(rng, conditions(rng, round_numbers)))
                    if 0 < len(hidden) < len(browser):
                        found.append(marks_needed(browser, hidden, rng))
                total += found
            yield summary(name, *counts)
    yield summary("all", *totals)


def _speed_rows():
    rng = random.Random(1)
    with accounts_database(100_000) as (path, database):
        browsers = Browsers(path, {})
        client, browser = create_app(browsers).test_client(), browsers.browser()
        for name, make in KINDS.items():
            hidden = hidden_rows(database, make(rng, conditions(rng, True)))
            browser.clear()
            times = []
            for row in mistakes(browser, hidden, rng):
                mark = {"row": row, "wanted": row in hidden}
                times.append(seconds(lambda mark=mark: client.post("/api/mark", json=mark)))
            count = f"SELECT count(*) FROM ({browser.sql})"
            alone = median_seconds(lambda count=count: database.execute(count).fetchall(), 0.2)
            figures = statistics.median(times), max(times), alone
            yield [name, *(1000 * each for each in figures), max(times) / (0.1 + 3 * alone)]
