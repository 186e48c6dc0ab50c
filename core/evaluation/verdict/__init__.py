"""Which space is best, how sure that is, and why."""
