"""Adding outside queries and their answers."""
