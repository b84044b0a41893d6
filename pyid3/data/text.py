from pyid3.data.formats import decoded, read_bytes

__all__ = ["decoded", "read_bytes"]
