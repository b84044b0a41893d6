from pyid3.data.formats import Layout, find_file, is_database, read_raw

locate = find_file
__all__ = ["Layout", "is_database", "locate", "read_raw"]
