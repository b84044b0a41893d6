"""Check that the built reference has all that the running product offers."""

import sys
from pathlib import Path

from bs4 import BeautifulSoup

import pyid3
from pyid3.apps.cli import main


def headings(page: Path, selector: str) -> set[str]:
    found = BeautifulSoup(page.read_text("utf-8"), "html.parser").select(f"article {selector}")
    return {name for each in found for name in each.get_text().rstrip("¶").split(", ")}


def missing(reference: Path) -> list[str]:
    options = pyid3.query("learning_option(Name, _, _, _)")
    exports = pyid3.query("module_property(pyid3, exports(_All)), member(Name/Arity, _All)")
    wanted = {
        ("options", "h2"): {each["Name"] for each in options},
        ("predicates", "h3"): {f"{each['Name']}/{each['Arity']}" for each in exports},
        ("commands", "h3"): set(main.commands),
        ("python", ".sig-name"): set(pyid3.__all__),
    }
    return [
        f"{page}: {name}"
        for (page, selector), names in wanted.items()
        for name in sorted(names - headings(reference / f"{page}.html", selector))
    ]


if __name__ == "__main__":
    if names := missing(Path(sys.argv[1]) / "reference"):
        sys.exit("\n".join(["The reference lacks:", *names]))
