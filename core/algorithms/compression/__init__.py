"""Fewer components, and fewer bytes."""
