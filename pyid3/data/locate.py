"""Finding a table, and reading it in whichever format it has."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pyid3.data.formats import delimited
from pyid3.data.formats.rows import Layout as Layout
from pyid3.data.raw import Note, RawTable
from pyid3.data.text import decoded, read_bytes
from pyid3.errors import DataError, suggestion
from pyid3.files import PathLike, bundled_databases, bundled_tables

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_raw(source: PathLike, layout: Layout) -> RawTable:
    """The format is told from the content where that is sure, and else from the name."""
    path = None if source == "-" else locate(source)
    if path and is_database(path):
        from pyid3.data.formats.sqlite import read_sqlite

        return read_sqlite(path, layout.table, layout.query)
    if path and (pair := _c45_pair(path)):
        return _read_pair(*pair, layout)
    name = "stdin" if source == "-" else str(source)
    start = _start_of_large_text(path) if path and not layout.encoding else None
    if path and start and (table := delimited.stream_delimited(path, start, name, layout)):
        return table
    data = read_bytes(path)
    if data.startswith(_WORKBOOK_STARTS):
        from pyid3.data.formats.workbook import read_workbook

        return read_workbook(data, name, layout)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        from pyid3.data.formats.parquet import read_parquet

        return read_parquet(data, name, keep_all=layout.keep_all)
    text, notes = decoded(data, name, layout.encoding)
    del data
    table = _read_text(text, name, _unzipped(path or Path()).suffix, layout)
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


def _read_text(text: str, name: str, suffix: str, layout: Layout) -> RawTable:
    if (form := _text_format(text, suffix)) == "arff":
        from pyid3.data.formats.arff import read_arff

        return read_arff(text, name)
    if form == "terms":
        from pyid3.data.formats.terms import read_terms

        return read_terms(text, name)
    return delimited.read_delimited(text, name, layout)


def _read_pair(names: Path, cases: Path, layout: Layout) -> RawTable:
    from pyid3.data.formats.c45 import declares_columns, read_c45

    declarations = decoded(read_bytes(names), str(names), layout.encoding).text
    text, notes = decoded(read_bytes(cases), str(cases), layout.encoding)
    if declares_columns(declarations):
        table = read_c45(declarations, str(names), text, str(cases))
    else:
        plain = replace(layout, header=bool(layout.header))
        table = _read_text(text, str(cases), "", plain)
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
    if plain.suffix.lower() not in (".names", ".data", ".test"):
        return None

    def sibling(suffix: str) -> Path | None:
        endings = suffix, f"{suffix}.gz", suffix.upper()
        beside = (plain.with_name(plain.stem + ending) for ending in endings)
        return next((each for each in beside if each.exists()), None)

    names, cases = sibling(".names"), sibling(".data") if plain.suffix.lower() == ".names" else path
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
