"""Finding a table, and reading it in whichever format it has."""

import gzip
import sys
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pyid3.data.infer import infer_table
from pyid3.data.raw import Conventions, RawTable
from pyid3.data.table import Table
from pyid3.errors import DataError, suggestion
from pyid3.files import PathLike, bundled_tables


def read_table(
    source: PathLike,
    *,
    target: str | None = None,
    ignore: str | Collection[str] = (),
    nominal: str | Collection[str] = (),
    missing: str | Collection[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a file or a bundled table, as `pyid3 learn` does. See `docs/data.md`."""
    return infer_table(
        read_raw(source, encoding=encoding),
        target=target,
        ignore=as_names(ignore),
        nominal=as_names(nominal),
        conventions=Conventions(
            None if missing is None else as_names(missing), decimal, date_order
        ),
    )


def as_names(names: str | Collection[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(() if names is None else names)


def read_raw(source: PathLike, *, encoding: str | None = None) -> RawTable:
    name = "stdin" if source == "-" else str(source)
    path = None if source == "-" else locate(source)
    text = decoded(read_bytes(path), name, encoding)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ""
    first = next((line for line in text[:100_000].splitlines() if line.strip()[:1] not in "%"), "")
    if suffix == ".arff" or first.lstrip().lower().startswith("@relation"):
        from pyid3.data.formats.arff import read_arff

        return read_arff(text, name)
    if suffix in (".pl", ".terms") or first.startswith(("attribute(", "pyid3_model(")):
        from pyid3.data.formats.terms import read_terms

        return read_terms(text, name)
    from pyid3.data.formats.delimited import read_delimited

    return read_delimited(text, name)


def locate(source: PathLike) -> Path:
    path, bundled = Path(source), bundled_tables()
    if path.exists() and not (path.is_dir() and str(source) in bundled):
        return path
    if str(source) in bundled:
        return bundled[str(source)]
    nearby = [str(each) for each in path.parent.glob("*") if each.is_file()]
    hint = suggestion(str(source), [*nearby, *bundled])
    if hint.startswith("choose"):
        hint = f"the bundled tables are {', '.join(bundled)}"
    raise DataError(f"no file or bundled table {str(source)!r}; {hint}")


def read_bytes(path: Path | None) -> bytes:
    """The content of `path`, or of stdin for None, unpacked if it is gzipped."""
    try:
        data = path.read_bytes() if path else sys.stdin.buffer.read()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise DataError(f"cannot read {path or 'stdin'}: {reason}") from None


def decoded(data: bytes, source: str, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    candidates = [encoding] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
    text = from_bytes(
        data, cp_isolation=candidates, threshold=100, preemptive_behaviour=False
    ).best()
    if text is None or "\0" in str(text)[:1000]:
        raise DataError(
            f"{source}: this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
            "if it is text, name its encoding with --encoding"
        )
    return str(text)
