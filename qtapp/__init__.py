"""The window. It draws what the engine computes on worker threads."""
