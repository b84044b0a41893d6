"""The `.names`, `.data` and `.test` files of C4.5."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pyid3.data.formats.rows import Line, check_text_size, declared_table, numbered_lines
from pyid3.data.raw import Conventions, Declared, RawTable
from pyid3.errors import DataError
from pyid3.files import suffix_of

# A period ends a token only before white space or a comment, so 3.5 is one token.
_TOKEN = re.compile(r"((?:\\.|[^,:|.\\]|\.(?![ \t|]|$))*)([,:.]|\|.*|\\?$)")
_COLLECTED = re.compile(r"discrete (\d+)")


def pair_of(path: Path) -> tuple[Path, Path] | None:
    """The `.names` file and the file of cases, if `path` is one of such a pair."""
    if suffix_of(path) not in (".names", ".data", ".test"):
        return None
    stem = path.name[: path.name.lower().rindex(suffix_of(path))]

    def sibling(suffix: str) -> Path | None:
        beside = (path.with_name(stem + end) for end in (suffix, f"{suffix}.gz", suffix.upper()))
        return next(filter(Path.exists, beside), None)

    names, cases = sibling(".names"), sibling(".data") if suffix_of(path) == ".names" else path
    if cases is None:
        raise DataError(f"{path} only declares the columns; {stem}.data must be beside it")
    return (names, cases) if names else None


def declares_columns(names: str) -> bool:
    """Whether a `.names` file starts as C4.5's do. Most of those at UCI are prose."""
    try:
        (_, unnamed, classes), (_, name, _) = islice(_entries(names, ""), 2)
    except ValueError:
        return False
    return unnamed is None and len(classes) > 1 and name is not None


def read_c45(names: str, names_source: str, data: str, source: str) -> RawTable:
    (_, _, classes), *attributes = _entries(names, names_source)
    declarations, most_values = [], {}
    for line, name, words in attributes:
        if name is None:
            raise DataError(f"{names_source}:{line}: expected 'NAME: TYPE.', found {words[0]!r}")
        if len(words) == 1 and (collected := _COLLECTED.fullmatch(words[0])):
            most_values[name] = int(collected[1])
        declarations.append((name, _declared(words, f"{names_source}:{line}")))
    target = "class"
    while target in dict(declarations):
        target += "_"
    declarations.append((target, Declared.of(filter(None, classes))))
    check_text_size(data, ",", len(declarations), source)
    table = declared_table(_rows(data), declarations, source)
    table.conventions = Conventions(decimal=".")
    for name, most in most_values.items():
        column = table.column(name)
        column.declared = Declared.of(filter(None, column.levels or ()))
        if len(column.declared.values or ()) > most:
            raise DataError(f"{source}: {name!r} has more than its declared {most} values")
    return table


def _tokens(line: str) -> Iterator[tuple[str, str]]:
    for text, end in _TOKEN.findall(line):
        mark = end if end in (",", ":") else "."
        if text.strip() or mark != ".":
            yield re.sub(r"\\(.)", r"\1", " ".join(text.split())), mark


def _entries(text: str, source: str) -> Iterator[tuple[int, str | None, list[str]]]:
    """Each list of words, with the name before its colon if it has one."""
    words: list[str] = []
    name, number = None, 0
    for number, line in numbered_lines(text):
        for word, mark in _tokens(line):
            if mark == ":" and (name is not None or words):
                raise DataError(f"{source}:{number}: unexpected colon; write \\: within a value")
            if mark == ":":
                name = word
                continue
            words.append(word)
            if mark == ".":
                yield number, name, words
                name, words = None, []
    if name is not None or words:
        raise DataError(f"{source}:{number}: the file ends in the middle of an entry")


def _declared(words: list[str], where: str) -> Declared:
    if len(words) > 1:
        return Declared.of(filter(None, words))
    if words[0] in ("continuous", "ignore"):
        return Declared("continuous" if words[0] == "continuous" else "ignored")
    if (collected := _COLLECTED.fullmatch(words[0])) and int(collected[1]) >= 2:
        return Declared("discrete")
    raise DataError(
        f"{where}: {words[0]!r} is no type; use continuous, ignore, discrete N with N of 2 or "
        "more, or two or more values"
    )


def _rows(text: str) -> Iterator[Line]:
    for number, line in numbered_lines(text):
        if "\\" in line:
            yield number, [word for word, _ in _tokens(line)]
        elif case := line.partition("|")[0].strip().removesuffix("."):
            yield number, [" ".join(cell.split()) for cell in case.split(",")]
