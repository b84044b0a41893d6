"""Slips that newcomers make. Each gets what was meant, or is told the cause."""


import pandas as pd
import pytest

from pyid3 import TreeClassifier, read_table


@pytest.fixture
def golf():
    frame = pd.DataFrame(read_table("golf").to_dict())
    return TreeClassifier().fit(frame.iloc[:, :-1], frame.iloc[:, -1]), frame
