"""Items and queries as cards."""
