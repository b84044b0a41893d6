"""A made-up shop with every kind of link, and what tests on it mean, worked out naively."""

import datetime
import random
import sqlite3
from contextlib import closing
from fractions import Fraction

from pyid3 import Term

TABLES = {
    "regions": "id INTEGER PRIMARY KEY, climate VARCHAR(20)",
    "products": "id INTEGER PRIMARY KEY, kind VARCHAR(20), price DOUBLE PRECISION",
    "customers": "id INTEGER PRIMARY KEY, region INTEGER{regions}, referrer INTEGER{customers}, "
    "credit DOUBLE PRECISION, city VARCHAR(20), joined DATE, loyal VARCHAR(20)",
    "orders": "id INTEGER PRIMARY KEY, customer INTEGER{customers}, product INTEGER{products}, "
    "amount DOUBLE PRECISION, channel VARCHAR(20), city VARCHAR(20), sent DATE",
}
LINKS = [
    "customers.region=regions.id",
    "customers.referrer=customers.id",
    "orders.customer=customers.id",
    "orders.product=products.id",
]
CITIES = ["Ely", "O'Fallon", "Zürich"]


def shop(seed, count=60, gaps=0.1, rule=None):
    """Rows by table. Some customers have no orders. `rule` is given a customer and their orders."""
    draw = random.Random(seed)

    def maybe(value):
        return None if draw.random() < gaps else value

    def day():
        return str(datetime.date(2024, 1, 1) + datetime.timedelta(draw.randrange(60)))

    regions = [{"id": n, "climate": ["hot", "cold", "wet"][n % 3]} for n in range(1, 7)]
    products = [
        {"id": n, "kind": ["toy", "tool", "food"][n % 3], "price": maybe(draw.randrange(40) / 10)}
        for n in range(1, 13)
    ]
    customers = [
        {
            "id": n,
            "region": maybe(draw.randint(1, 6)),
            "referrer": maybe(draw.randint(1, count)),
            "credit": maybe(draw.randrange(2000) / 10),
            "city": maybe(draw.choice(CITIES)),
            "joined": maybe(day()),
        }
        for n in range(1, count + 1)
    ]
    buyers = [n for n in range(1, count + 1) for _ in range(draw.choice([0, 1, 2, 3, 5, 8]))]
    orders = [
        {
            "id": n,
            "customer": buyer,
            "product": maybe(draw.randint(1, 12)),
            "amount": maybe(draw.randrange(2000) / 10),
            "channel": maybe(draw.choice(["web", "shop", "phone"])),
            "city": maybe(draw.choice(CITIES)),
            "sent": maybe(day()),
        }
        for n, buyer in enumerate(draw.sample(buyers, len(buyers)), start=1)
    ]
    for customer in customers:
        own = [
            order | {"kind": order["product"] and products[order["product"] - 1]["kind"]}
            for order in orders
            if order["customer"] == customer["id"]
        ]
        climate = customer["region"] and regions[customer["region"] - 1]["climate"]
        is_loyal = rule(customer | {"climate": climate}, own) if rule else draw.random() < 0.5
        customer["loyal"] = "yes" if is_loyal else "no"
    return {"regions": regions, "products": products, "customers": customers, "orders": orders}


def store(rows, run, placeholder="?", declared=True):
    references = {name: f" REFERENCES {name}" * declared for name in TABLES}
    for name, columns in TABLES.items():
        run(f"DROP TABLE IF EXISTS {name}")
        run(f"CREATE TABLE {name} ({columns.format(**references)})")
        for row in rows[name]:
            marks = ", ".join([placeholder] * len(row))
            run(f"INSERT INTO {name} VALUES ({marks})", list(row.values()))


def shop_file(path, rows, declared=True):
    with closing(sqlite3.connect(path)) as database, database:
        store(rows, database.execute, declared=declared)
    return path


# Each path has, for each step, its name, its table, and the columns that match.
ORDERS = ("orders", "orders", "id", "customer")
PATHS = [
    [ORDERS],
    [ORDERS, ("products", "products", "product", "id")],
    [("regions", "regions", "region", "id")],
    [("referrer", "customers", "referrer", "id"), ORDERS],
    [("customers by referrer", "customers", "id", "referrer"), ORDERS],
]
_FIELDS = {
    "orders": ["amount", "channel", "city", "sent"],
    "products": ["kind", "price"],
    "regions": ["climate"],
    "customers": ["credit", "city", "joined"],
}
_OWN = {"amount": "credit", "city": "city", "sent": "joined"}
_SIGNS = {"eq": "__eq__", "lt": "__lt__", "le": "__le__"}
_ORDERED = ("amount", "price", "credit", "sent", "joined")


def random_test(rows, seed):
    """A test as a term, and a function that gives a customer's outcome: True, False or None."""
    draw = random.Random(seed)
    path = PATHS[seed % len(PATHS)]
    fields = [(n, name) for n, step in enumerate(path, 1) for name in _FIELDS[step[1]]]
    conditions = [_condition(rows, path, *draw.choice(fields), draw) for _ in range(seed % 3)]
    links = [
        Term("field", n, step[0]) if n else Term("attr", step[0]) for n, step in enumerate(path)
    ]
    query = Term("rows", links, [term for term, _ in conditions])

    def joined(customer):
        found = [[customer]]
        for _, table, own, theirs in path:
            found = [
                [*way, row]
                for way in found
                for row in rows[table]
                if row[theirs] is not None and row[theirs] == way[-1][own]
            ]
        return [way for way in found if all(holds(way) for _, holds in conditions)]

    function = ["exists", "count", "sum", "mean", "least", "greatest", "sum"][seed % 7]
    allowed = _ORDERED[:3] if function in ("sum", "mean") else _ORDERED
    measured = [field for field in fields if field[1] in allowed]
    if function == "exists" or not measured:
        return Term("exists", query), lambda customer: bool(joined(customer))
    step, name = draw.choice(measured)

    def value(customer):
        cells = [way[step][name] for way in joined(customer) if way[step][name] is not None]
        if function in ("least", "greatest"):
            return (min if function == "least" else max)(cells, default=None)
        if function == "count":
            return len(joined(customer))
        total = sum(Fraction(str(cell)) for cell in cells)
        return total if function == "sum" else total / len(cells) if cells else None

    # A threshold that some customer has exactly is where the routes could differ.
    values = [each for each in map(value, rows["customers"]) if each is not None]
    limit, sign = draw.choice(values or ["2024-01-01"]), draw.choice(["lt", "le"])
    if isinstance(limit, Fraction):
        limit = Fraction(str(round(float(limit), 3)))
    summary = function if function == "count" else Term(function, Term("field", step, name))
    test = Term(
        sign,
        Term("aggregate", summary, query),
        float(limit) if isinstance(limit, Fraction) else limit,
    )
    return (
        test,
        lambda c: None if (v := value(c)) is None else v < limit or (sign == "le" and v == limit),
    )


def _condition(rows, path, step, name, draw):
    field, negated = Term("field", step, name), draw.random() < 0.4

    def signed(term):
        return Term("not", term) if negated else term

    if draw.random() < 0.15:
        return signed(Term("missing", field)), lambda way: (way[step][name] is None) != negated
    sign = draw.choice(["lt", "le"]) if name in _ORDERED else "eq"
    own = _OWN.get(name) if draw.random() < 0.4 else None
    constant = draw.choice([row[name] for row in rows[path[step - 1][1]] if row[name] is not None])

    def holds(way):
        left, right = way[step][name], way[0][own] if own else constant
        return None not in (left, right) and getattr(left, _SIGNS[sign])(right) != negated

    return signed(Term(sign, field, Term("attr", own) if own else constant)), holds
