"""Searching a space, and scoring what it finds."""
