"""Texts through a network or an embedding service."""
