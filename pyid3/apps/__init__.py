"""What people use: the command line, browsing, teaching and the report."""
