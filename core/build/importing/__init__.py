"""Adding tables of vectors and metadata."""
