from pyid3.data.write import write_csv

__all__ = ["write_csv"]
