"""A made-up table of bank accounts, to try browsing on."""

import random
from datetime import date, timedelta
from typing import Any

_BRANCHES = ["Bath", "Derby", "Leeds", "Perth", "York"]


def accounts(count: int = 200, seed: int = 1) -> dict[str, list[Any]]:
    rng = random.Random(seed)
    rows = [
        {
            "account": f"A{number:05}",
            "branch": rng.choice(_BRANCHES),
            "kind": rng.choice(["business", "current", "current", "savings"]),
            "opened": date(2015, 1, 1) + timedelta(rng.randrange(3650)),
            "age": rng.randint(18, 85),
            "balance": round(rng.gauss(2500, 2000)),
            "credit_limit": 500 * rng.randint(1, 10),
            "rating": None if rng.random() < 0.1 else rng.randint(1, 5),
        }
        for number in range(1, count + 1)
    ]
    return {name: [row[name] for row in rows] for name in rows[0]}
