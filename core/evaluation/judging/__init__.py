"""Blind relevance judging, which settles a verdict without labels."""
