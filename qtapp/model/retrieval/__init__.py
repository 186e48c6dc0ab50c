"""The present query, its results and its live changes."""
