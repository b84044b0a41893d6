"""What a second core saves."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.measure import fit, print_table
from benchmarks.speed import frames
from pyid3 import query

ROUNDS = 3
_FOLDS = """
    load_examples(File, _Data), get_time(_Start),
    cross_validate(_Data, Report, [algorithm(c45), jobs(Jobs)]),
    get_time(_End), Seconds is _End - _Start
"""


def _tasks(frame, path):
    """Each takes the number of jobs, and gives its seconds and its result."""

    def prolog_folds(jobs):
        [found] = query(_FOLDS, File=str(path), Jobs=jobs)
        return found["Seconds"], found["Report"]

    def preset(algorithm, jobs):
        start = time.perf_counter()
        model = fit(frame, algorithm=algorithm, jobs=jobs)
        return time.perf_counter() - start, model.model_.body

    return prolog_folds, partial(preset, "small")


def _speed_up(task):
    """The medians over rounds that each time one job and then two."""
    rounds = [(task(1), task(2)) for _ in range(ROUNDS)]
    if any(alone != shared for (_, alone), (_, shared) in rounds):
        raise SystemExit("two jobs gave another result than one")
    times = [(one, two) for (one, _), (two, _) in rounds]
    return median(one for one, _ in times), median(one / two for one, two in times)


def jobs(files):
    def rows():
        ratios = []
        for name, frame in frames(files):
            with tempfile.TemporaryDirectory() as folder:
                frame.to_csv(path := Path(folder, "table.csv"), index=False)
                figures = [_speed_up(task) for task in _tasks(frame, path)]
            ratios.append([ratio for _, ratio in figures])
            yield [name, *(figure for pair in figures for figure in pair)]
        means = map(geometric_mean, zip(*ratios, strict=True))
        yield ["geometric mean", *(cell for mean in means for cell in ("", mean))]

    tasks = "ten folds", "small"
    header = ["table", *(cell for task in tasks for cell in (f"{task}, s", "× faster"))]
    print_table("Two cores, beside one", header, rows())
