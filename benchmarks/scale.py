"""How time and memory grow with the table. Each fit has a process of its own."""

from functools import partial

from benchmarks import peers, synthetic
from benchmarks.measure import fit, in_new_process, median_seconds, peak_megabytes, print_table


def _cost(make, size, options):
    fit(synthetic.mixed(100))
    before = peak_megabytes()
    frame = make(size)
    models = []
    time = median_seconds(lambda: models.append(fit(frame, **options)), budget=0)
    return time, peak_megabytes() - before, peak_megabytes(), models[0].get_depth()


def cost(make, size, **options):
    """Seconds, megabytes added by the table and its fit, megabytes in all, and depth."""
    return in_new_process(_cost, make, size, options)


def rows(files):
    def measured():
        costs = {}
        for size in 20_000, 200_000, 1_000_000:
            time, added, total, _ = costs[size] = cost(synthetic.mixed, size)
            yield [f"{size:,}", time, time / peers.j48_seconds(synthetic.mixed(size)), added, total]
        small, large = costs[20_000], costs[200_000]
        yield [
            "200,000 ÷ 20,000",
            large[0] / small[0],
            "",
            large[1] / small[1],
            large[2] / small[2],
        ]

    header = ["rows of 20 mixed columns", "s", "÷ J48", "MB added", "MB in all"]
    print_table("More rows", header, measured())


def shapes(files):
    awkward = [
        ("an identifier column", synthetic.with_identifier, 10_000, "rows", {}),
        ("1,000 rows", partial(synthetic.mixed, 1_000), 1_000, "columns", {}),
        ("500 classes", partial(synthetic.mixed, classes=500), 10_000, "rows", {}),
        ("half the cells unknown", partial(synthetic.mixed, unknown=0.5), 5_000, "rows", {}),
        ("a level for each row", synthetic.staircase, 2_000, "rows", {"algorithm": "id3"}),
    ]

    def measured():
        for name, make, size, unit, options in awkward:
            small, large = cost(make, size, **options), cost(make, 2 * size, **options)
            yield [name, f"{2 * size:,} {unit}", large[0], large[0] / small[0], large[2], large[3]]

    header = ["shape", "size", "s", "÷ half the size", "MB in all", "depth"]
    print_table("Awkward shapes", header, measured())


def _growth_over_fits():
    frame = synthetic.mixed(200)
    marks = []
    for batch in 100, 1_000:
        for _ in range(batch):
            fit(frame).predict(frame)
        marks.append(peak_megabytes())
    return marks


def repeats(files):
    header = ["MB after 100 fits", "MB after 1,000 more"]
    print_table("Many fits in one process", header, [in_new_process(_growth_over_fits)])
