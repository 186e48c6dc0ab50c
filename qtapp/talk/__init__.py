"""Preparing a talk, and playing it on the stage."""
