"""The self-organizing maps of a study's spaces, and what they show of its items."""
