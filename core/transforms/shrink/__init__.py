"""Fitting a space into so many bytes an item."""
