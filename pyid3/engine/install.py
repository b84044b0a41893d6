"""How to get the programs that pyid3 runs, and what they need to start."""

import locale
import shutil
import sys

from pyid3.errors import PrologNotFoundError

_COMMANDS = {
    "apt-get": "sudo apt-get install {}",
    "dnf": "sudo dnf install {}",
    "pacman": "sudo pacman -S {}",
    "brew": "brew install {}",
    "winget": "winget install {}",
    "conda": "conda install -c conda-forge {}",
}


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
        f"pyid3 needs SWI-Prolog 9 and could not start it. Install it with:\n    {command}"
    )


def unicode_locale() -> dict[str, str]:
    """Environment variables for Prolog, which cannot name a file beyond ASCII in the C locale."""
    is_plain = locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX")
    return {"LC_ALL": "C.UTF-8"} if is_plain and sys.platform == "linux" else {}
