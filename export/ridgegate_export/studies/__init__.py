"""Two published comparisons, to rerun on any data."""
