"""The spaces compared by their maps: a few side by side, or all on a wall."""
