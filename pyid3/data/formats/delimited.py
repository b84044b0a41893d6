"""CSV and its relatives, with any of the usual separators.

Arrow reads the rows of a large file. The `csv` module finds the layout, and reads a file that is
too small to repay loading Arrow, or too irregular for it. The tests hold the two together.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

from pyid3.data.conform import column_weights
from pyid3.data.formats.grid import LOOKAHEAD, Grid, Top, find_top, grid_of
from pyid3.data.formats.rows import Layout, Line, LineOf, check_text_size, numbered_lines
from pyid3.data.meaning import USUAL_MISSING
from pyid3.data.raw import Conventions, Declared, LearningNote, Note, RawTable
from pyid3.errors import DataError, count_of, listing
from pyid3.files import suffix_of
from pyid3.terms import UNKNOWN

# A ' is written before text that a spreadsheet would run as a formula, and before text that only
# looks so guarded. Reading takes one ' off again, so no two texts are confused.
GUARDED = re.compile(r"'+\s*[-=+@]")

_SEPARATORS = ",;\t|"
_SELDOM_QUOTED = "\t|"  # so a quote may well be part of the text
_EXCEL_HINT = re.compile(r"sep=(.)(?=[\r\n])")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WORD = re.compile(r'"[^"]*"|\S+')
_SAMPLE_SIZE = 1_000_000
LARGE_SIZE = 1_000_000


def read_delimited(text: str, source: str, layout: Layout) -> RawTable:
    text, notes = text.removesuffix("\x1a"), []  # DOS ended a file so
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    elif (separator := _separator(_sample(text), source)) == " ":
        separator, text = "\t", _with_tabs(text, source)
        notes.append(Note("took runs of blanks as the separator"))
    file = _Text(text, separator, source, layout)
    check_text_size(text, separator, len(file.top.cells), source)
    if len(file.top.cells) == 1:
        notes += _uneven_words(_sample(text), source)
    is_for_arrow = len(text) > LARGE_SIZE and ('"' not in text or _well_quoted(text, separator))
    table = (is_for_arrow and file.by_arrow(text.encode())) or file.by_csv()
    table.notes += notes
    return table


def stream_delimited(path: Path, start: str, source: str, layout: Layout) -> RawTable | None:
    """A large file in UTF-8 that has this `start`, without ever holding all of it.

    None if it is in any way irregular.
    """
    if _EXCEL_HINT.match(start) or (separator := _separator(start, source)) == " ":
        return None
    try:
        file = _Text(start, separator, source, layout)
    except DataError:  # perhaps only because the start ends within quotes
        return None
    return file.by_arrow(path)


class _Text:
    """Delimited text, or at least as much of its start as shows the header."""

    def __init__(self, text: str, separator: str, source: str, layout: Layout) -> None:
        self.text, self.separator, self.source, self.layout = text, separator, source, layout
        wide = find_top(self.lines(), source, replace(layout, header=layout.header is not False))
        self.roles = (_three_rows(wide, self.lines()) or _one_row(wide)) if wide.is_header else None
        self.top = self.roles.top if self.roles else find_top(self.lines(), source, layout)

    def tidy(self, cell: str) -> str:
        """Without its guard and its padding, unless a model knows it with them."""
        exact = self.layout.exact
        if "'" in cell and GUARDED.match(cell) and (cell[1:] in exact or cell not in exact):
            cell = cell[1:]
        return cell if cell in exact else cell.strip()

    def lines(self) -> Iterator[Line]:
        for number, row, has_stray_quote in _records(self.text, self.separator):
            if has_stray_quote and self.separator not in _SELDOM_QUOTED:
                raise DataError(
                    f"{self.source}:{number}: a quoted value starts here and is not closed "
                    'properly; write a quote inside quotes as ""'
                )
            yield number, list(map(self.tidy, row))

    def by_csv(self) -> RawTable:
        return self._table(grid_of(self.lines(), self.top, self.layout))

    def by_arrow(self, whole: Path | bytes) -> RawTable | None:
        """Cells may hold line breaks only in bytes, whose quotes have been checked."""
        from pyid3.data.arrow import DelimitedRows

        top, separator = self.top, self.separator
        if len(top.cells) == 1 or any("\n" in cell or "\r" in cell for cell in top.cells):
            return None
        line_breaks = isinstance(whole, bytes) and separator not in _SELDOM_QUOTED
        if not (columns := DelimitedRows(whole, separator, top, self.tidy, line_breaks).columns()):
            return None
        return self._table(Grid(top, self.layout, columns, _line_finder(whole, separator, top)))

    def _table(self, grid: Grid) -> RawTable:
        table = grid.table()
        if self.separator == ";":  # which spreadsheets write where the comma is the decimal mark
            table.conventions = Conventions(decimal=",")
        return self.roles.applied_to(table) if self.roles else table


def _line_finder(whole: Path | bytes, separator: str, top: Top) -> LineOf:
    """Arrow does not count lines, so the file is read again as far as is needed."""

    def first_lines() -> Iterator[int]:
        data = whole.read_bytes() if isinstance(whole, Path) else whole
        records = _records(data.decode("utf-8-sig"), separator)
        yield from (number for number, cells, _ in records if cells and number >= top.first_row)

    def line_of(row: int) -> int:
        numbers.extend(islice(remaining, max(0, row + 1 - len(numbers))))
        return numbers[row]

    numbers: list[int] = []
    remaining = first_lines()
    return line_of


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each with its line, and whether it has a stray quote, which is then an ordinary character."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    record: list[str] = []

    def lines_from(position: int) -> Iterator[str]:
        for line in _LINE.finditer(text, position):
            record.append(line[0])
            yield line[0]

    parsed = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    number, position, rows = 1, 0, parsed(lines_from(0))
    while (row := next(rows, None)) is not None:
        if is_stray := '"' in record[0] and _swallows(record, row, separator):
            del record[1:]
            row = record[0].rstrip("\r\n").split(separator)
            rows = parsed(lines_from(position + len(record[0])))
        elif row == [""]:  # quotes are how a table of one column tells a blank cell from no row
            row = [UNKNOWN] if '"' in record[0] else []
        yield number, row, is_stray
        number, position = number + len(record), position + sum(map(len, record))
        record.clear()


def _swallows(record: list[str], row: list[str], separator: str) -> bool:
    """Whether a quote has taken in other rows or cells, up to the next quote or the end."""
    if len(record) == 1:
        is_open = record[0].count('"') % 2 == 1
        return is_open and separator in row[-1] and not _well_quoted(record[0], separator)
    if not _well_quoted("".join(record), separator):
        return True
    first, last = (line.count(separator) for line in (record[0], record[-1]))
    return separator in _SELDOM_QUOTED and first == last > 0 and separator in "".join(row)


def _well_quoted(records: str, separator: str) -> bool:
    mark = re.escape(separator)
    field = rf'(?> *"(?:[^"]++|"")*+" *|[^"{mark}\r\n][^{mark}\r\n]*+|)'
    return re.fullmatch(rf"{field}(?:[{mark}\r\n]{field})*+", records) is not None


def _sample(text: str) -> str:
    """The first whole lines."""
    start = text[:_SAMPLE_SIZE]
    return text if text == start else start.rpartition("\n")[0] or start


def _separator(sample: str, source: str) -> str:
    """The one on which the first rows agree best. A space stands for runs of blanks."""
    widths = {each: _widths(sample, each) for each in _SEPARATORS}
    best = max(widths, key=lambda each: _fit(widths[each]))
    if best == "," and max(widths[";"], default=0) > 1 and _fit(widths[";"]) == _fit(widths[","]):
        best = ";"  # the commas are decimal marks, and part of names such as "weight, kg"
    agreeing = _fit(widths[best])[1]
    if agreeing and best != "\t":
        return best
    lines = [line for line in sample.splitlines()[:LOOKAHEAD] if line.strip()]
    words = {len(_WORD.findall(line)) for line in lines}
    if len(words) != 1 or words == {1}:
        return best
    if agreeing:  # some old files line their columns up with both tabs and spaces
        return " " if agreeing < len(widths[best]) or re.search(r"\d  +[-.\d]", sample) else best
    # A CSV file of one column may well hold names such as New York.
    is_csv = suffix_of(source) == ".csv"
    return best if is_csv and not re.search(r"\d +[-.\d]", sample) else " "


def _uneven_words(sample: str, source: str) -> Iterator[Note]:
    """Name the line that kept blanks from being the separator, in a file read as one column."""
    lines = islice(numbered_lines(sample), LOOKAHEAD)
    widths = {number: len(words) for number, line in lines if (words := _WORD.findall(line))}
    for usual, count in Counter(widths.values()).most_common(1):
        if usual > 1 and count < len(widths) < 2 * count:
            odd = next(number for number, width in widths.items() if width != usual)
            yield LearningNote(
                f"{source}:{odd}: this line has {count_of(widths[odd], 'word')} and most have "
                f"{usual}, so the file was read as one column; if blanks part the columns, remove "
                "any title, quote a value that holds a blank, and write ? for an unknown one"
            )


def _widths(text: str, separator: str) -> list[int]:
    return [len(row) for _, row, _ in islice(_records(text, separator), LOOKAHEAD) if any(row)]


def _fit(widths: list[int]) -> tuple[int, int, bool, int]:
    """How many more of the first rows fit below the widest usual one than do not.

    Then how many have the usual width above 1, whether the top one has, and that width.
    """
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return -LOOKAHEAD, 0, False, 0
    usual, count = counts.most_common(1)[0]
    header, *rows = dropwhile(lambda width: width < usual, widths)
    fitting = sum(1 if 1 < width <= header else -1 for width in rows)
    return fitting, count, widths[0] == usual, usual


def _with_tabs(text: str, source: str) -> str:
    """Blanks cannot show which cell a row lacks, so it must have them all."""
    width = len(_WORD.findall(_sample(text).strip().splitlines()[0]))
    check_text_size(text, " ", width, source)
    lines = []
    for number, line in numbered_lines(text):
        if len(words := _WORD.findall(line)) not in (0, width):
            raise DataError(
                f"{source}:{number}: this row has {count_of(len(words), 'value')}, but the first "
                f"has {width}; quote any value that holds a blank, and write ? for an unknown one"
            )
        lines.append("\t".join(words))
    return "\n".join(lines)


# The header of Orange's tables, which gives each column a type and a role. It is either three rows,
# of names, types and roles, or one row of names such as `cD#iris`.

# Times are left to be recognised, since Orange has one type for all kinds of them.
_TYPES = {
    **dict.fromkeys(["continuous", "numeric", "c", "n"], Declared("continuous")),
    **dict.fromkeys(["discrete", "categorical", "d"], Declared("discrete")),
    **dict.fromkeys(["string", "text", "s"], Declared("string")),
    **dict.fromkeys(["time", "t"]),
}
_ROLES = ("class", "meta", "ignore", "weight")
_ROLE_LETTERS = {role[0]: role for role in _ROLES}
_PREFIXED = re.compile(
    r"(?=\w)(?P<role>[cmiw]?)(?P<type>[CDST]?)(?P<late_role>[cmiw]?)#(?P<name>.+)"
)


@dataclass(frozen=True)
class _OrangeHeader:
    """`top` has the plain names, and the last line of the header. The others are by name."""

    top: Top
    types: dict[str, Declared | None]
    roles: dict[str, str]

    def applied_to(self, table: RawTable) -> RawTable:
        by_role = {role: [n for n in table.names if self.roles.get(n) == role] for role in _ROLES}
        aside = [*by_role["meta"], *by_role["ignore"], *by_role["weight"]]
        types = self.types | dict.fromkeys(aside, Declared("ignored"))
        for column in table.columns:
            column.declared = types.get(column.name)
        if aside:
            table.notes.append(Note(f"left out {listing(aside)}, as the header asks"))
        last = next((name for name in reversed(table.names) if name not in aside), table.names[-1])
        *others, target = by_role["class"] or [last]
        if others:
            text = f"the header marks {listing(others)} as a class too; see --target"
            table.notes.append(Note(text))
        table = replace(table, target=target, blanks=(*USUAL_MISSING, "~"))
        for name in by_role["weight"]:
            table.weights = column_weights(table, name, Conventions())
        return table


def _three_rows(top: Top, lines: Iterable[Line]) -> _OrangeHeader | None:
    """Letters alone could be two rows of data, so they need a role in full or a `.tab` file."""
    filled = (line for line in lines if line[0] > top.line and any(line[1]))
    if len(below := list(islice(filled, 2))) < 2:
        return None
    (types_line, types), (last_line, flags) = below
    is_tab = suffix_of(top.source) == ".tab"
    spelt_out = "continuous" in types or "discrete" in types or ("" in flags and _are_roles(flags))
    if not (spelt_out or is_tab) or _TYPES.keys().isdisjoint(types):
        return None
    if last_line > types_line + 1 and not _are_roles(flags):  # the row of roles is empty
        last_line, flags = types_line + 1, []
    try:
        declared = dict(zip(top.cells, map(_declared, types), strict=False))
        roles = dict(zip(top.cells, map(_role, flags), strict=False))
    except KeyError as word:
        if not (is_tab and set(flags) & set(_ROLES) and "" in flags):
            return None
        raise DataError(
            f"{top.source}:{types_line}: {word} is not one of Orange's types or roles; use "
            "continuous, discrete, string or time, and below them class, meta, ignore or weight"
        ) from None
    return _OrangeHeader(replace(top, line=last_line), declared, roles)


def _are_roles(cells: Sequence[str]) -> bool:
    """Whether a row holds nothing but roles, and spells one of them out."""
    return set(cells) <= {"", *_ROLES, *_ROLE_LETTERS} and not set(cells).isdisjoint(_ROLES)


def _declared(word: str) -> Declared | None:
    """A list of values, parted by spaces, declares a discrete column."""
    if len(values := re.split(r"(?<!\\) +", word)) > 1:
        return Declared.of(value.replace("\\ ", " ") for value in values)
    return _TYPES[word] if word else None


def _role(words: str) -> str:
    flags = [word for word in re.split(r"(?<!\\) +", words) if word and "=" not in word]
    return next((flag if flag in _ROLES else _ROLE_LETTERS[flag] for flag in flags), "")


def _one_row(top: Top) -> _OrangeHeader | None:
    found = [each for each in map(_PREFIXED.fullmatch, top.cells) if each]
    types = {each["name"]: _declared(each["type"].lower()) for each in found}
    roles = {each["name"]: _role(each["role"] or each["late_role"]) for each in found}
    if not any(each["type"] and roles[each["name"]] for each in found):
        return None
    names = {each[0]: each["name"] for each in found}
    return _OrangeHeader(
        replace(top, cells=[names.get(cell, cell) for cell in top.cells]), types, roles
    )
