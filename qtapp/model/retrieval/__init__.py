"""The present query, its results, its live changes and the bookmarks."""
