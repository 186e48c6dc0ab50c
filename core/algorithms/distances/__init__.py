"""Distances, their scaling, nearest neighbours, and codes of few bytes."""
