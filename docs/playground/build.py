"""Gathers the playground into one folder, which any web server can serve."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import jinja2
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import DelphiLexer

from pyid3.files import CLASSROOM, PASCAL, PROLOG, ROOT
from pyid3.plan.outline import PALETTE

HERE = Path(__file__).parent
PAGES = ROOT / "pyid3/apps/pages"
PACKAGE = "swipl-wasm@8.0.5"
SHA512 = "IkffjSlJx9SHqpaluuRxku7R11/tqpZQg/iPjyoIC7heZ8Y1lzIhQR8ddDGSyVN15WD3mYw3CxrWoco5zizr0Q=="
TAKEN = ["LICENSE.txt", *(f"dist/swipl/swipl-web.{ending}" for ending in ("js", "wasm", "data"))]
MOST_BYTES = 1_000_000
PRESETS = {
    "auto": "the usual choice",
    "small": "a searched tree",
    "scorecard": "points to add up",
    "c45": "Quinlan's C4.5",
    "id3": "textbook ID3",
    "dix": "Dix's binary ID3",
}
ROUTINES = {"decide": "classify"} | {
    name: name
    for name in ("satisfies", "buildtree", "choose_criteria", "split_examples", "entropy")
}


def fetch_prolog(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            ["npm", "pack", "--loglevel=error", PACKAGE],
            cwd=scratch,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        [archive] = Path(scratch).iterdir()
        if hashlib.sha512(archive.read_bytes()).digest() != base64.b64decode(SHA512):
            sys.exit(f"npm gave another {PACKAGE} than the one that the playground was tested with")
        folder.mkdir(exist_ok=True)
        with tarfile.open(archive) as package:
            for name in TAKEN:
                (folder / Path(name).name).write_bytes(
                    package.extractfile(f"package/{name}").read()
                )


def sources() -> dict[str, str]:
    """The library as it is, and beside it what the browser needs."""
    files = {path.relative_to(PROLOG).as_posix(): path for path in sorted(PROLOG.rglob("*"))}
    files |= {path.name: path for path in HERE.glob("*.pl")}
    return {
        name: path.read_text("utf-8")
        for name, path in files.items()
        if path.suffix in (".pl", ".terms")
    }


def build(site: Path) -> None:
    site.mkdir(parents=True, exist_ok=True)
    fetch_prolog(site / "swipl")
    shared = [PAGES / name for name in ("base.css", "drawing.css", "dom.js", "scrolling.js")]
    for path in *shared, *HERE.glob("*.css"), *HERE.glob("*.js"):
        shutil.copy(path, site)
    formatter = HtmlFormatter(nowrap=True, style="xcode")
    pascal = "\n".join((PASCAL / name).read_text("utf-8") for name in ("trees.pas", "learning.pas"))
    template = jinja2.Template(
        (HERE / "index.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    page = template.render(
        sheets=["base.css", "drawing.css", "code.css", "playground.css"],
        tables=sorted({path.stem for path in (PROLOG / "pyid3/tables").iterdir()}),
        presets=PRESETS,
        routines=ROUTINES,
        palette=PALETTE,
        most_bytes=MOST_BYTES,
        classroom=CLASSROOM.read_text("utf-8"),
        pascal=highlight(pascal, DelphiLexer(), formatter),
    )
    written = {
        "index.html": page,
        "code.css": "\n".join(formatter.get_token_style_defs(".code")),
        "sources.json": json.dumps(sources()),
    }
    for name, text in written.items():
        (site / name).write_text(text, "utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
