"""Finding copies, grouping them, and counting each group once."""
