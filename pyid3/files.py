"""Where the project's own files are, and how it writes the user's."""

import csv
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pyid3.errors import DataError

_PACKAGE = Path(__file__).resolve().parent
# A wheel has these folders inside the package, and a checkout has them beside it.
ROOT = _PACKAGE if (_PACKAGE / "prolog").is_dir() else _PACKAGE.parent
PROLOG = ROOT / "prolog"
GRAMMAR = ROOT / "grammar"
PASCAL = ROOT / "pascal"
CLASSROOM = PROLOG / "classroom" / "id3.pl"

PathLike = str | os.PathLike[str]

_PREDICTIONS = r".*,prediction_*(,certainty_*[,\r\n]|(,(low|high|leaf|reason_\d+)_*)*[\r\n])"
# What each kind of file that pyid3 writes is called, and how it starts.
_KINDS = {
    "model": ("a pyid3 model", r"(?ms:.*^ *pyid3_model\()"),
    "predictions": ("a file of predictions", _PREDICTIONS),
    "csv": ("a CSV table as pyid3 writes one", r"([^\r\n\0]*,[^\r\n\0]*|[^\r\n\0;|\t]+)\n"),
    "arff": ("an ARFF table", r"(?i)(%.*\s+)*@relation"),
    "terms": ("a table that pyid3 wrote", r"attribute\(|(:- encoding.*\s+)?% .*\s+:- dynamic\(\("),
    "prolog": ("an exported Prolog model", r"% A decision model exported by pyid3"),
    "python": ("an exported Python model", r'"""A decision model exported by pyid3'),
    "sql": ("an exported SQL model", r"/\* A decision model exported by pyid3"),
    "dot": ("a Graphviz model", r"digraph model "),
    "html": ("a report or a lesson", r"(?s)<!doctype html>.*<title>(Model report|Learning a dec)"),
    "svg": ("an SVG picture", r"(?s)(<[?!][^>]*>\s*)*<svg"),
    "png": ("a PNG picture", r".PNG\r\n"),
    "pdf": ("a PDF plot", r"%PDF"),
}


def bundled_tables(suffix: str = ".terms") -> dict[str, Path]:
    return {path.stem: path for path in sorted((PROLOG / "pyid3" / "tables").glob(f"*{suffix}"))}


def suffix_of(path: PathLike) -> str:
    """In lower case, and before any .gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def check_output(path: PathLike | None, kind: str, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a `path` that is one of the `inputs`, or holds anything but this `kind` of file."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        reason = "it is a folder" if target.is_dir() else f"there is no folder {target.parent}"
        raise DataError(f"cannot write {path}: {reason}")
    check_not_input(path, inputs)
    if target.is_file() and target.stat().st_size and not holds(path, kind):
        raise DataError(
            f"{path} is not {_KINDS[kind][0]}, so it was not replaced; "
            "write to another file, or delete this one first"
        )


def check_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Among the `inputs`, - is stdin, which may be a file too."""
    if any(_is_same_file(path, source) for source in inputs):
        raise DataError(f"{path} is the file being read; write to another")


def _is_same_file(path: PathLike, source: PathLike) -> bool:
    with suppress(OSError, ValueError):
        read = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        return Path(path).is_file() and os.path.samestat(Path(path).stat(), read)
    return False


def holds(path: PathLike, kind: str) -> bool:
    """Whether `path` is a file of this `kind`."""
    if (file := Path(path)).is_file():
        with suppress(OSError, EOFError, zlib.error, csv.Error), file.open("rb") as raw:
            content = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            start = content.read(2**18).decode("utf-8-sig", "replace").lstrip()
            if re.match(_KINDS[kind][1], start):
                return kind != "csv" or _is_even_csv(file.name, start)
    return False


def _is_even_csv(name: str, start: str) -> bool:
    """CSV bears no mark of who wrote it, so it must be named so, and have rows of one width."""
    widths = [len(row) for row in islice(csv.reader(io.StringIO(start, newline="")), 1000)]
    if len(widths) > 2:
        widths.pop()  # which `start` may cut short
    return suffix_of(name) == ".csv" and len(set(widths)) == 1


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write `path` whole or not at all, so that a failure leaves the old file as it was."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".pyid3-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
