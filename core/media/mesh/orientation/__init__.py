"""Which way is up, and which way a mesh faces."""
