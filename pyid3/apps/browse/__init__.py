"""Query-by-Browsing: mark rows, and get the SQL that selects them."""
