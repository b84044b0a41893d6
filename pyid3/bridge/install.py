"""How to get the programs that pyid3 runs, and what they need to start."""

import locale
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from pyid3.errors import PrologNotFoundError

_COMMANDS = {
    "apt-get": "sudo apt-get install {}",
    "dnf": "sudo dnf install {}",
    "pacman": "sudo pacman -S {}",
    "brew": "brew install {}",
    "winget": "winget install {}",
    "conda": "conda install -c conda-forge {}",
}
_ELSEWHERE = (
    "To use one that is not on the PATH, set both LIBSWIPL_PATH, to its shared library, and "
    "SWI_HOME_DIR, to its home folder. `swipl --dump-runtime-variables` gives them as "
    "PLLIBSWIPL and PLBASE."
)


def install_command(usual_name: str, **names: str) -> str:
    """The command for this platform. `names` has the package names that differ, by manager."""
    if sys.platform in ("darwin", "win32"):
        manager = "brew" if sys.platform == "darwin" else "winget"
    else:
        manager = next((name for name in _COMMANDS if shutil.which(name)), "apt-get")
    return _COMMANDS[manager].format(names.get(manager.removesuffix("-get"), usual_name))


def missing_prolog() -> PrologNotFoundError:
    command = install_command(
        "swi-prolog", apt="swi-prolog-nox", dnf="pl", winget="SWI-Prolog.SWI-Prolog"
    )
    return PrologNotFoundError(
        "pyid3 needs SWI-Prolog 9 or later, and could not start it. "
        f"Install it with:\n    {command}\n{_ELSEWHERE}"
    )


def check_home() -> None:
    """Prolog aborts the whole process if it is given a folder that is not its own home."""
    if not (home := os.environ.get("SWI_HOME_DIR")):
        return
    if os.environ.get("LIBSWIPL_PATH"):
        fits = any(Path(home).glob("boot*.prc"))
    else:
        probe = ["swipl", "--dump-runtime-variables"]
        fits = not (shutil.which("swipl") and subprocess.run(probe, capture_output=True).returncode)
    if not fits:
        raise PrologNotFoundError(
            f"SWI_HOME_DIR is {home}, and SWI-Prolog cannot start with that; unset it. {_ELSEWHERE}"
        )


@cache  # since starting Prolog changes the locale of this process, but not that of its children
def unicode_locale() -> dict[str, str]:
    """Environment variables for Prolog, which cannot name a file beyond ASCII in the C locale."""
    is_plain = locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX")
    return {"LC_ALL": "C.UTF-8"} if is_plain and sys.platform == "linux" else {}
