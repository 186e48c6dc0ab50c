"""Changing the open study: edits, undo, drafts and saving."""
