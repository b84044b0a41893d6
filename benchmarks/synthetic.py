"""Seeded tables for the benchmarks. The class is the last column."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd


def mixed(rows, columns=20, *, classes=2, unknown=0.0, seed=0):
    """Half numbers and half categories. Six columns decide the class, and 5% of it is noise."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(columns // 2, rows)).round(4)
    numbers[1::2] = (numbers[1::2] * 10).round()  # like ages and counts, with few distinct values
    sizes = np.resize([2, 3, 5, 8, 4], columns - len(numbers))
    codes = rng.integers(0, sizes[:, None], size=(len(sizes), rows))
    signal = numbers[0] + numbers[1] / 10 * (codes[0] * 2 - 1) + np.abs(numbers[2])
    signal += 1.0 * (codes[1] == 1) - (codes[2] > 2)
    labels = pd.qcut(signal, classes, labels=False, duplicates="drop")
    labels = np.where(rng.random(rows) < 0.05, rng.integers(0, classes, rows), labels)
    frame = pd.DataFrame(
        {f"n{index}": column for index, column in enumerate(numbers)}
        | {f"c{index}": _words("v", column) for index, column in enumerate(codes)}
    )
    if unknown:
        frame = frame.mask(rng.random(frame.shape) < unknown)
    return frame.assign(label=_words("k", labels))


def with_identifier(rows):
    """Declared as a category, so that it really is a candidate at every node."""
    frame = mixed(rows)
    frame.insert(0, "id", pd.Categorical(_words("id", np.arange(rows))))
    return frame


def with_postcodes(rows, count, classes, telling):
    """Mixed columns, and one of `count` levels that, if `telling`, gives a third their class."""
    frame, rng = mixed(rows, 6, classes=classes), np.random.default_rng(1)
    codes = rng.permutation(np.arange(rows) % count)
    frame.insert(0, "postcode", _words("p", codes))
    local = _words("k", rng.integers(classes, size=count)[codes])
    return frame.assign(label=frame.label.mask(telling & (rng.random(rows) < 1 / 3), local))


def staircase(rows):
    """Alternating classes along one number: an unpruned tree needs a level for each row."""
    return pd.DataFrame({"x": np.arange(rows) * 2, "label": _words("k", np.arange(rows) % 2)})


def _words(prefix, codes):
    return pd.Series([f"{prefix}{code}" for code in range(codes.max() + 1)]).take(codes).array


def shop(path, count, seed=0):
    """An SQLite file of customers, who are loyal if they have more than 3 orders over 100."""
    random = np.random.default_rng(seed)
    orders = pd.DataFrame(
        {
            "customer": random.integers(count, size=10 * count),
            "amount": random.lognormal(4.3, 0.8, 10 * count).round(2),
            "items": random.integers(1, 9, 10 * count),
            "channel": random.choice(["web", "shop", "phone"], 10 * count),
        }
    )
    large = np.bincount(orders.customer, orders.amount > 100, count)
    customers = pd.DataFrame(
        {
            "age": random.integers(18, 90, count),
            "region": random.choice(["north", "south", "east", "west"], count),
            "loyal": np.where((large > 3) ^ (random.random(count) < 0.05), "yes", "no"),
        }
    )
    with closing(sqlite3.connect(path)) as database:
        for name, frame in {"customers": customers, "orders": orders}.items():
            types = {"id": "INTEGER PRIMARY KEY", "customer": "INTEGER REFERENCES customers"}
            frame.reset_index(names="id").to_sql(name, database, index=False, dtype=types)
