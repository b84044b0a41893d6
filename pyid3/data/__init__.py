"""Tables: reading them from files and data frames, and typing their columns."""
