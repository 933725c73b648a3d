"""A test set as a flat table, with one edit a row."""
