"""Compiling and running the Pascal version."""

import hashlib
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import platformdirs

from pyid3.data.table import Table, examples
from pyid3.engine.install import install_command
from pyid3.errors import Pyid3Error
from pyid3.files import PASCAL
from pyid3.terms import Term, Written
from pyid3.terms.printer import format_term


def program() -> Path:
    """The executable, which is compiled into the user's cache when its source is new."""
    sources = b"".join(path.read_bytes() for path in sorted(PASCAL.glob("*.pas")))
    name = f"id3-{platform.machine()}-{hashlib.sha256(sources).hexdigest()[:16]}.exe"
    path = platformdirs.user_cache_path("pyid3") / name
    if not path.exists():
        try:
            _compile(path)
        except OSError as error:
            raise Pyid3Error(
                f"cannot compile into {path.parent}: {error.strerror}; "
                "set XDG_CACHE_HOME to a folder that you can write"
            ) from None
    return path


def _compile(path: Path) -> None:
    if not shutil.which("fpc"):
        command = install_command("fpc", apt="fp-compiler", winget="FreePascal.FreePascalCompiler")
        raise Pyid3Error(
            f"the Pascal version needs the Free Pascal compiler, fpc. "
            f"Install it with:\n    {command}"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        for source in PASCAL.glob("*.pas"):
            shutil.copy(source, scratch)
        command_line = ["fpc", "-O2", "-oid3.exe", "id3.pas"]
        result = subprocess.run(command_line, cwd=scratch, capture_output=True, text=True)
        if result.returncode:
            raise Pyid3Error(f"fpc could not compile the Pascal version:\n{result.stdout}")
        (Path(scratch) / "id3.exe").replace(path)


def table_text(table: Table) -> str:
    columns = [*table.columns, table.target]
    clauses = [column.attribute.term() for column in columns]
    clauses += [Term("example", list(map(_in_full, row))) for row in examples(columns, len(table))]
    return "".join(f"{format_term(clause)}.\n" for clause in clauses)


def _in_full(value: Any) -> Any:
    """Free Pascal rounds twice as it reads, and only 17 digits are sure to survive that."""
    return Written(f"cts({value.args[0]:.16e})") if isinstance(value, Term) else value


def run(executable: Path, table: str) -> str:
    """The tree, and then `class(Class).` for each example."""
    result = subprocess.run(
        [executable, "--classify", "-"], input=table.encode(), capture_output=True
    )
    if result.returncode:
        raise Pyid3Error(f"the Pascal version failed: {result.stderr.decode(errors='replace')}")
    return result.stdout.decode()
