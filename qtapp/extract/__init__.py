"""The workspace for varying a descriptor, and for writing one."""
