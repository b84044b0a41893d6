"""What the terminal shows: plain text laid out, and the progress of a long fit."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest

Listener = Callable[[str, float], None]
DELAY_SECONDS = 1.5


def columns(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )


def numbered(text: str, start: int = 1) -> str:
    lines = text.split("\n")
    width = len(str(len(lines)))
    return "\n".join(f"{n:>{width}}  {line}" for n, line in enumerate(lines, start))


def side_by_side(left: str, right: str, width: int) -> str:
    """Two blocks of text, or one below the other if together they would pass `width`."""
    lefts, rights = left.split("\n"), right.split("\n")
    margin = max(map(len, lefts)) + 4
    if margin + max(map(len, rights)) > width:
        return f"{left}\n\n{right}"
    pairs = zip_longest(lefts, rights, fillvalue="")
    return "\n".join((first.ljust(margin) + second).rstrip() for first, second in pairs)


def option_flags(options: Mapping[str, object]) -> str:
    """Learning options as the command line spells them."""
    named = {name.replace("_", "-"): value for name, value in options.items()}
    return " ".join(
        f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name} {value}"
        for name, value in named.items()
    )


def silence(stage: str, done: float) -> None:
    pass


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Listener]:
    """A listener that shows each stage of the work, if stderr is a terminal."""
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield silence
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1, delay=DELAY_SECONDS, miniters=0, leave=False, bar_format=layout) as bar:

        def show(stage: str, done: float) -> None:
            bar.n = max(bar.n, done) if stage == bar.desc else done
            bar.set_description_str(stage, refresh=False)
            bar.update(0)

        yield show
