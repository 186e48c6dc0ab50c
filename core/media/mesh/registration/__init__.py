"""Laying one mesh on another, and measuring where they differ."""
