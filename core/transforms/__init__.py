"""Spaces that are made from other spaces."""
