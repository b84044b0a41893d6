from pyid3.terms import format_atom, format_term, write_term

__all__ = ["format_atom", "format_term", "write_term"]
