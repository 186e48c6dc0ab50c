"""Removing and merging components."""
