"""Self-organizing maps, U-matrices and component planes."""
