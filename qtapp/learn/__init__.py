"""The Learn workspace: a learned distance beside its parent."""
