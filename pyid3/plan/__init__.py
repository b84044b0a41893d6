"""A tree compiled for NumPy, which classifies without crossing the bridge.

Prolog draws the chart, in `prolog/pyid3/python/chart.pl`, and works out what each leaf says.
This package sends rows along it, and adds up the leaves that a row with an unknown value reaches.
The tests hold it equal to `decide`.
"""
