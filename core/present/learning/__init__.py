"""What learning did, in pictures and words."""
