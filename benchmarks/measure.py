"""Timing pyid3, and laying out the results."""

import multiprocessing
import resource
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from pyid3 import TreeClassifier, read_table

IDENTIFIERS = {"splice": ["Instance_name"]}


def arff_files(folder):
    return {path.name.split(".arff")[0]: path for path in sorted(Path(folder).glob("*.arff*"))}


def read(name, path):
    return read_table(path, ignore=IDENTIFIERS.get(name, []))


def as_frame(table):
    """Plain text and float columns, as `pandas.read_csv` would give them."""
    cells = table.to_dict()
    kinds = {each.name: each.numeric for each in (*table.schema.attributes, table.schema.target)}
    return pd.DataFrame(
        {name: pd.Series(cells[name], dtype=float if kinds[name] else "str") for name in cells}
    )


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, budget=2.0):
    """After one run to warm up, unless that run alone is long."""
    if (first := seconds(work)) > 10:
        return first
    times = []
    while len(times) < 3 or sum(times) < budget:
        times.append(seconds(work))
    return statistics.median(times)


def fit(frame, algorithm="c45", **options):
    return TreeClassifier(algorithm, **options).fit(frame.iloc[:, :-1], frame.iloc[:, -1])


def command_seconds(*command):
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes():
    """Of this process. Linux's getrusage would also count the parent's, from before the exec."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def print_table(title, header, rows):
    """As Markdown, a row at a time. Gives the rows back."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    printed = []
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
        printed.append(row)
    return printed


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    return "failed" if value is None else str(value)
