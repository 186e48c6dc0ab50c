"""Self-organizing maps, and what is read from them."""
