"""The kinds of query, a file each, and how a user's input becomes one."""
