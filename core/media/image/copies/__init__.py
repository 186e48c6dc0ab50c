"""Whether two images are copies."""
