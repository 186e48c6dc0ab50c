"""Setting spaces side by side: by every score, by cost, and head to head."""
