"""Saving and opening study folders."""
