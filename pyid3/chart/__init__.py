"""A tree compiled for NumPy, which classifies without crossing the bridge.

Prolog draws the chart, in `prolog/pyid3/python/chart.pl`, and works out what each leaf says.
This package only sends rows along it. The tests hold it equal to `decide`.
"""
