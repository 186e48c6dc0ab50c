"""One vector from several spaces."""
