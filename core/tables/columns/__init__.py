"""What a table's columns hold, and the role of each."""
