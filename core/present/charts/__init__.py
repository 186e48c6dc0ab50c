"""Charts as data, which both the window and the figures draw."""
