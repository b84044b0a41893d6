"""Finding a table, and reading it in whichever format it has."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pyid3.data.formats import delimited
from pyid3.data.raw import Note, RawTable
from pyid3.data.text import decoded, read_bytes
from pyid3.errors import DataError, suggestion
from pyid3.files import PathLike, bundled_databases, bundled_tables

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Layout:
    """Where in a file the table is, and how its bytes are to be read.

    With `header` None there is one, except in a `.data` file that has a `.names` file beside it.
    The `exact` texts are read as they are, although they are padded or guarded against a
    spreadsheet.
    """

    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    table: str | None = None
    query: str | None = None
    exact: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    keep_all: bool = False

    def __post_init__(self) -> None:
        if self.table is not None and self.query is not None:
            raise DataError("give --table or --query, not both")


def read_raw(source: PathLike, layout: Layout, *, keep_empty_rows: bool = False) -> RawTable:
    """The format is told from the content where that is sure, and else from the name.

    A row of empty cells is nothing to learn from, but someone who predicts may `keep_empty_rows`.
    """
    keep_empty_rows |= layout.keep_all
    path = None if source == "-" else locate(source)
    if path and is_database(path):
        from pyid3.data.formats.sqlite import read_sqlite

        return read_sqlite(path, layout.table, layout.query)
    if path and (pair := _c45_pair(path)):
        return _read_pair(*pair, layout, keep_empty_rows)
    name, header = "stdin" if source == "-" else str(source), layout.header is not False
    if path and not layout.encoding and (start := _start_of_large_text(path)):
        table = delimited.stream_delimited(
            path, start, name, layout.exact, header=header, keep_empty_rows=keep_empty_rows
        )
        if table:
            return table
    data = read_bytes(path)
    if data.startswith(_WORKBOOK_STARTS):
        from pyid3.data.formats.workbook import read_workbook

        return read_workbook(
            data, name, layout.sheet, header=header, keep_empty_rows=keep_empty_rows
        )
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        from pyid3.data.formats.parquet import read_parquet

        return read_parquet(data, name)
    text, notes = decoded(data, name, layout.encoding)
    del data
    table = _read_text(text, name, _unzipped(path or Path()).suffix, layout, keep_empty_rows)
    table.notes[:0] = notes
    return table


def _start_of_large_text(path: Path) -> str | None:
    """Its first lines, if it is a large file of delimited text that starts in UTF-8."""
    with suppress(OSError, UnicodeError):
        if path.is_file() and path.stat().st_size > delimited.LARGE_SIZE:
            with path.open("rb") as file:
                start = file.read(2**20).rpartition(b"\n")[0].decode("utf-8-sig")
            if "\0" not in start and _text_format(start, path.suffix) == "delimited":
                return start
    return None


def _text_format(text: str, suffix: str) -> str:
    first = next((line for line in text[:100_000].splitlines() if line.strip()[:1] not in "%"), "")
    if suffix.lower() == ".arff" or first.lstrip().lower().startswith("@relation"):
        return "arff"
    if suffix.lower() in (".pl", ".terms") or first.startswith(("attribute(", "pyid3_model(")):
        return "terms"
    return "delimited"


def _read_text(
    text: str, name: str, suffix: str, layout: Layout, keep_empty_rows: bool
) -> RawTable:
    if (form := _text_format(text, suffix)) == "arff":
        from pyid3.data.formats.arff import read_arff

        return read_arff(text, name)
    if form == "terms":
        from pyid3.data.formats.terms import read_terms

        return read_terms(text, name)
    header = layout.header is not False
    return delimited.read_delimited(
        text, name, layout.exact, header=header, keep_empty_rows=keep_empty_rows
    )


def _read_pair(names: Path, cases: Path, layout: Layout, keep_empty_rows: bool) -> RawTable:
    from pyid3.data.formats.c45 import declares_columns, read_c45

    declarations = decoded(read_bytes(names), str(names), layout.encoding).text
    text, notes = decoded(read_bytes(cases), str(cases), layout.encoding)
    if declares_columns(declarations):
        table = read_c45(declarations, str(names), text, str(cases))
    else:
        plain = replace(layout, header=bool(layout.header))
        table = _read_text(text, str(cases), "", plain, keep_empty_rows)
        notes.append(
            Note(
                f"{names.name} does not declare the columns as C4.5 does, so {cases.name} was read "
                "as delimited text" + ("; give --header if it has one" * (layout.header is None))
            )
        )
    table.notes[:0] = notes
    return table


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def is_database(path: Path) -> bool:
    if not path.is_file():  # to peek into a pipe would use up its start
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _c45_pair(path: Path) -> tuple[Path, Path] | None:
    """The `.names` file and the file of cases, if `path` is one of such a pair."""
    plain = _unzipped(path)
    if plain.suffix not in (".names", ".data", ".test"):
        return None

    def sibling(suffix: str) -> Path | None:
        beside = plain.with_name(plain.stem + suffix), plain.with_name(f"{plain.stem}{suffix}.gz")
        return next((each for each in beside if each.exists()), None)

    names, cases = sibling(".names"), sibling(".data") if plain.suffix == ".names" else path
    if cases is None:
        raise DataError(f"{path} only declares the columns; {plain.stem}.data must be beside it")
    return (names, cases) if names else None


def locate(source: PathLike) -> Path:
    path, bundled = Path(source), bundled_tables() | bundled_databases()
    if path.exists() and not (path.is_dir() and str(source) in bundled):
        return path
    if str(source) in bundled:
        return bundled[str(source)]
    if (names := Path(f"{source}.names")).exists():  # the stem of a C4.5 data set
        return names
    nearby = [str(each) for each in path.parent.glob("*") if each.is_file()]
    hint = suggestion(str(source), [*nearby, *bundled])
    if hint.startswith("choose"):
        hint = f"the bundled tables are {', '.join(bundled)}"
    raise DataError(f"no file or bundled table {str(source)!r}; {hint}")
