"""The Compare workspace: the ranking, and each space's maps side by side."""
