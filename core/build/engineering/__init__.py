"""Trying other settings and other code on the items that a study has."""
