"""Charts as files for a paper."""
