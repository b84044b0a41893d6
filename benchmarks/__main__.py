import os
import platform
from pathlib import Path

import click

from benchmarks import (
    accuracy,
    browsing,
    cores,
    decisions,
    regression,
    related,
    scale,
    scorecards,
    small,
    speed,
    waits,
)
from benchmarks.measure import arff_files
from pyid3 import query

SECTIONS = {
    "fits": speed.fits,
    "commands": speed.commands,
    "reading": waits.reading,
    "predicting": waits.predicting,
    "levels": waits.levels,
    "jobs": cores.jobs,
    "features": speed.features,
    "rows": scale.rows,
    "shapes": scale.shapes,
    "repeats": scale.repeats,
    "default": accuracy.default,
    "default-unseen": accuracy.default_unseen,
    "rules": accuracy.rules,
    "small": small.small,
    "unseen": small.unseen,
    "numbers": regression.numbers,
    "numbers-time": regression.numbers_time,
    "cards": scorecards.cards,
    "cards-unseen": scorecards.cards_unseen,
    "decisions": decisions.decisions,
    "related": related.related,
    "related-unseen": related.related_unseen,
    "timed": related.timed,
    "related-rows": related.related_rows,
    "browsing": browsing.browsing,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="PYID3_CORPUS",
    help="A folder of ARFF files, or one with data/ and folds/. Default: $PYID3_CORPUS.",
)
def main(sections, data):
    """Run the SECTIONS named, or all, and print Markdown. Without data, tables are synthetic."""
    files = (arff_files(data / "data") or arff_files(data)) if data else {}
    [prolog] = query("current_prolog_flag(version_data, swi(A, B, C, _))")
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        "SWI-Prolog {A}.{B}.{C}".format(**prolog)
    )
    for name in sections or SECTIONS:
        SECTIONS[name](files)


if __name__ == "__main__":
    main()
