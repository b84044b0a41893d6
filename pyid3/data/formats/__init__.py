"""Finding a table, and reading it in whichever format it has.

A format that needs a large library is imported only when a file has it.
"""

import gzip
import io
import logging
import os
import sys
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyid3.data.formats import arff, c45, delimited
from pyid3.data.formats.databases import database_kind, read_database
from pyid3.data.formats.rows import Layout as Layout
from pyid3.data.raw import Note, RawTable, WarningNote
from pyid3.errors import MAX_UNPACKED_BYTES, DataError, suggestion
from pyid3.files import PathLike, bundled_tables, suffix_of

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_USUAL_ENCODINGS = ("utf-8", "windows-1252")


def read_raw(source: PathLike, layout: Layout) -> RawTable:
    """The format is told from the content where that is sure, and else from the name."""
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__
        raise DataError(f"expected the name of a file, not a {kind}; give one frame to fit itself")
    path = None if source == "-" else find_file(source)
    if path and database_kind(path):
        return read_database(path, layout)
    if path and (pair := c45.pair_of(path)):
        return _read_pair(*pair, layout)
    name = "stdin" if source == "-" else str(source)
    if path and not layout.encoding and (table := _streamed(path, name, layout)):
        return table
    data = read_bytes(path)
    if data.startswith(_WORKBOOK_STARTS):
        from pyid3.data.formats.workbook import read_workbook

        return read_workbook(data, name, layout)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        from pyid3.data.arrow import read_parquet

        return read_parquet(data, name, keep_all=layout.keep_all)
    if data.startswith(b"ARROW1\0"):
        raise DataError(f"{name} is an Arrow or Feather file; save it as Parquet or CSV")
    text, notes = decoded(data, name, layout.encoding)
    del data
    table = _read_text(text, name, suffix_of(path or ""), layout)
    table.notes[:0] = notes
    return table


def _streamed(path: Path, name: str, layout: Layout) -> RawTable | None:
    """None unless it is a large and regular file of delimited text in UTF-8."""
    with suppress(OSError, UnicodeError):
        if path.is_file() and path.stat().st_size > delimited.LARGE_SIZE:
            with path.open("rb") as file:
                start = file.read(2**20).rpartition(b"\n")[0].decode("utf-8-sig")
            if start and "\0" not in start and _text_format(start, suffix_of(path)) == "delimited":
                return delimited.stream_delimited(path, start, name, layout)
    return None


def _text_format(text: str, suffix: str) -> str:
    first = next((line for line in text[:100_000].splitlines() if line.strip()[:1] not in "%"), "")
    if suffix == ".arff" or first.lstrip().lower().startswith("@relation"):
        return "arff"
    if suffix in (".pl", ".terms") or first.startswith(("attribute(", "pyid3_model(")):
        return "terms"
    return "delimited"


def _read_text(text: str, name: str, suffix: str, layout: Layout) -> RawTable:
    if (form := _text_format(text, suffix)) == "arff":
        return arff.read_arff(text, name)
    if form == "terms":
        from pyid3.data.formats.terms import read_terms

        return read_terms(text, name)
    return delimited.read_delimited(text, name, layout)


def _read_pair(names: Path, cases: Path, layout: Layout) -> RawTable:
    declarations = decoded(read_bytes(names), str(names), layout.encoding).text
    text, notes = decoded(read_bytes(cases), str(cases), layout.encoding)
    if c45.declares_columns(declarations):
        table = c45.read_c45(declarations, str(names), text, str(cases))
    else:
        table = _read_text(text, str(cases), "", replace(layout, header=bool(layout.header)))
        cause = f"{names.name} does not declare the columns as C4.5 does"
        advice = "; give --header if it has one" * (layout.header is None)
        notes.append(Note(f"{cause}, so {cases.name} was read as delimited text{advice}"))
    table.notes[:0] = notes
    return table


def find_file(source: PathLike) -> Path:
    path, bundled = Path(source), bundled_tables() | bundled_tables(".db")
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


def read_bytes(path: Path | None) -> bytes:
    """The content of `path`, or of stdin for None, unpacked if it is gzipped."""
    try:
        data = path.read_bytes() if path else sys.stdin.buffer.read()
        if not data.startswith(b"\x1f\x8b"):
            return data
        # Seeking keeps nothing of what it unpacks, so too large a file costs no memory.
        with gzip.open(io.BytesIO(data)) as file:
            if file.seek(MAX_UNPACKED_BYTES + 1) <= MAX_UNPACKED_BYTES:
                return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise DataError(f"cannot read {path or 'stdin'}: {reason}") from None
    raise DataError(
        f"{path or 'stdin'}: pyid3 is limited to gzip files that unpack to "
        f"{MAX_UNPACKED_BYTES >> 30} GB; unpack it yourself, or use a sample of the rows"
    )


class Decoded(NamedTuple):
    text: str
    notes: list[Note]


def decoded(data: bytes, source: str, encoding: str | None = None) -> Decoded:
    """By `encoding`, or else by a byte-order mark, as UTF-8, or as Windows-1252.

    Any other reading that UnicodeDammit settles for would be a guess, and is refused.
    """
    from bs4.dammit import UnicodeDammit

    if not data:  # which some versions of UnicodeDammit read as the text b''
        return Decoded("", [])
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # or it would print its failures
    read = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=_USUAL_ENCODINGS)
    text, used = read.unicode_markup or "", read.original_encoding or ""
    is_wanted = used == encoding.lower() if encoding else used.startswith(("utf-", "windows-1252"))
    is_sound = is_wanted and not (text and read.contains_replacement_characters)
    if not is_sound or "\0" in text[:1000]:
        why = ", since it has NUL characters" * is_sound
        raise DataError(
            f"{source}: this is not text in {encoding or 'Unicode or Windows-1252'}{why}; "
            "if it is text, name its encoding with --encoding"
        )
    guessed = WarningNote(
        f"{source} is not valid UTF-8, so it was read as Windows-1252; if its accents look wrong, "
        "mend the file or name its encoding with --encoding"
    )
    return Decoded(text, [guessed] if used == "windows-1252" and not encoding else [])
