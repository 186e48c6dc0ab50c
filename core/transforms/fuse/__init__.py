"""Searching several spaces as one."""
