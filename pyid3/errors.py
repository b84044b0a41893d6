"""The exceptions that pyid3 raises on purpose, its limits on size, and words for its messages."""

import math
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

# They are checked while reading, so that a refusal is quick. Prolog has the same.
MAX_CELLS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CLASSES = 1_000
MAX_RELATED_ROWS = 5_000_000
MAX_DEPTH = 5_000
MAX_UNPACKED_BYTES = 2**30
_INSTALLERS = {
    "apt-get": "sudo apt-get install {}",
    "dnf": "sudo dnf install {}",
    "pacman": "sudo pacman -S {}",
    "brew": "brew install {}",
    "winget": "winget install {}",
    "conda": "conda install -c conda-forge {}",
}


class Pyid3Error(Exception):
    """Base of every error that pyid3 raises on purpose."""


class DataError(Pyid3Error, ValueError):
    """A table, a model or an option cannot be used as given."""


class TermSyntaxError(DataError):
    """Text is not in the term syntax. The message points at `line` and `column`."""

    line: int
    column: int


class UndecidedError(Pyid3Error):
    """A search found nothing, but could not prove that there is nothing to find."""


class PrologError(Pyid3Error):
    """A goal raised an exception, which is in `term`."""

    term: object


class PrologNotFoundError(Pyid3Error):
    """SWI-Prolog is not installed."""


class DataWarning(UserWarning):
    """Something in a table was read in a way that the user may not intend."""


@contextmanager
def explained(place: str = "", advice: str = "") -> Iterator[None]:
    """Put a `place` before the message of any refusal, and lines of `advice` below it."""
    try:
        yield
    except DataError as error:
        error.args = (f"{place}: " * bool(place) + str(error) + f"\n{advice}" * bool(advice),)
        raise


def check_shape(rows: int, columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source}: pyid3 is limited to {MAX_COLUMNS:,} columns, and this table has "
            f"{columns:,}; leave some out"
        )
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{source}: pyid3 is limited to {MAX_CELLS:,} cells in a table, and this one has "
            "more; use a sample of the rows"
        )


def check_related_rows(rows: int, table: str) -> None:
    if rows > MAX_RELATED_ROWS:
        raise DataError(
            f"pyid3 is limited to {MAX_RELATED_ROWS:,} related rows, and with those of {table!r} "
            f"there are {rows:,}; leave it out with --ignore {table}, or use a sample"
        )


def foreign_model(given: object) -> DataError:
    is_sklearn = hasattr(given, "get_params")
    advice = "; pyid3.from_sklearn makes one of a scikit-learn tree" * is_sklearn
    return DataError(f"expected a pyid3 model, but found a {type(given).__name__}{advice}")


def for_classes(what: str, target: str) -> DataError:
    return DataError(
        f"{what} is for classes, and the target {target!r} is a number; to take its values as "
        f"classes, give --nominal {target}"
    )


def listing(items: Iterable[object], most: int = 5) -> str:
    """Name the first few of `items`, and count the rest."""
    shown = [repr(item) for item in items]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def suggestion(wrong: str, known: Sequence[str]) -> str:
    """What to try in place of a name that is not among `known`."""
    if "," in wrong and all(part.strip() in known for part in wrong.split(",")):
        return "give each name by itself, repeating the option"
    by_lower = {name.lower(): name for name in known}
    if close := get_close_matches(wrong.lower(), by_lower, n=1):
        return f"did you mean {by_lower[close[0]]!r}?"
    return f"choose from {listing(known, 12)}"


def amount(number: float) -> str:
    """A count, or a weight to two decimals."""
    return f"{round(number, 2):,.15g}"


def figure(number: float, scale: float) -> str:
    """`number` as far as the third digit of `scale`."""
    places = max(0, 2 - math.floor(math.log10(scale))) if scale > 0 else 0
    return f"{number:z,.{places}f}"


def percent(share: float) -> str:
    """A whole percentage, with a decimal near the ends so that rare is not shown as never."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.095 else f"{share:.0%}"


def count_of(number: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(round(number, 1))} {noun if number == 1 else plural or noun + 's'}"


def printable(label: object) -> str:
    """`label` as text, quoted if it holds characters that would disturb a terminal."""
    return str(label) if str(label).isprintable() else repr(label)


def install_command(usual_name: str, **names: str) -> str:
    """The command for this platform. `names` has the package names that differ, by manager."""
    if sys.platform in ("darwin", "win32"):
        manager = "brew" if sys.platform == "darwin" else "winget"
    else:
        manager = next((name for name in _INSTALLERS if shutil.which(name)), "apt-get")
    return _INSTALLERS[manager].format(names.get(manager.removesuffix("-get"), usual_name))
