"""Distances, search, fusion, feedback and evaluation."""
