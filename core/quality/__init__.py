"""Label-free scores of feature spaces, and pruning."""
