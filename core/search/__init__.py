"""Queries, and the engine that answers them."""
