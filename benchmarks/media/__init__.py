"""What is particular to one medium, or to its networks."""
