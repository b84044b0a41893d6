"""Arguments of the form NAME=VALUE, in which the name or the value may hold "=" too."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pyid3.errors import DataError

if TYPE_CHECKING:
    from pyid3.data.schema import Schema


def assignments(
    items: Iterable[str], names: Sequence[str] = (), form: str = "NAME=VALUE"
) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items:
        if "=" not in item:
            raise DataError(f"expected {form}, found {item!r}")
        fitting = [name for name in names if item.startswith(f"{name}=")]
        name = max(fitting, key=len, default=item.partition("=")[0])
        if name in found:
            raise DataError(f"{name!r} is given twice")
        found[name] = item[len(name) + 1 :].strip()
    return found


def number(text: str) -> float | str | None:
    """Text that is no number is passed on, for Prolog's check to name."""
    try:
        return float(text)
    except ValueError:
        return text or None


def typed_costs(items: Sequence[str], schema: "Schema") -> dict[Any, Any] | str:
    if "balanced" in items:
        if len(items) > 1:
            raise DataError("--cost balanced sets all the costs, so give no other")
        return "balanced"
    classes = [str(each) for each in schema.target.values]
    keys = [item.rpartition("=")[0] for item in items]
    given = assignments(items, keys, "a cost such as yes=10 or yes:no=10")
    return {_mistake(key.strip(), classes): number(cost) for key, cost in given.items()}


def _mistake(key: str, classes: list[str]) -> str | tuple[str, str]:
    if key in classes or ":" not in key:
        return key
    actual = next((each for each in classes if key.startswith(f"{each}:")), key.partition(":")[0])
    return actual, key[len(actual) + 1 :]
