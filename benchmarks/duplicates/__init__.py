"""Whether copies are found, and like items left alone."""
