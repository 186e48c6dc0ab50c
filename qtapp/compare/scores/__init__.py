"""Every score of every space, as a table and as charts."""
