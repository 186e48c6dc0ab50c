"""Learning a distance without labels."""
