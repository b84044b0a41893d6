"""Tables that are linked by keys. Each row of the main one is given its related rows."""
