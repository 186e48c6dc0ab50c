"""Which files or rows are the items, and following them from one build to the next."""
