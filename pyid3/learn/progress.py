"""The progress bar of a long fit."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, float], None]
DELAY_SECONDS = 1.5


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
