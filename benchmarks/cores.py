"""What a second core saves."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.measure import fit, print_table, seconds
from benchmarks.speed import frames
from pyid3 import query, read_table

ROUNDS = 3


def _tasks(frame, path):
    """Each takes the number of jobs, and gives its result."""
    data = read_table(path).term()

    def prolog_folds(jobs):
        return query("cross_validate(Data, Report, [jobs(Jobs)])", Data=data, Jobs=jobs)

    def preset(algorithm, jobs):
        return fit(frame, algorithm=algorithm, jobs=jobs).model_.body

    return prolog_folds, partial(preset, "auto"), partial(preset, "small")


def _speed_up(task):
    """The median over rounds that each time one job and then two."""
    results = []

    def timed(jobs):
        return seconds(lambda: results.append(task(jobs)))

    times = [(timed(1), timed(2)) for _ in range(ROUNDS)]
    if any(each != results[0] for each in results):
        raise SystemExit("two jobs gave another result than one")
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

    tasks = "ten folds", "auto", "small"
    header = ["table", *(cell for task in tasks for cell in (f"{task}, s", "× faster"))]
    print_table("Two cores, beside one", header, rows())
