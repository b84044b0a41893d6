"""Where the project's own files are, and how it writes the user's."""

import os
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


def bundled_tables() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PROLOG / "pyid3" / "tables").glob("*.terms"))}


def bundled_databases() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PROLOG / "pyid3" / "tables").glob("*.db"))}


def refuse_to_overwrite(source: PathLike, output: PathLike | None) -> None:
    if output is None or not (Path(output).is_file() and Path(source).is_file()):
        return
    if Path(output).samefile(source):
        raise DataError(f"{output} is the file being read; write to another")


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
