"""How well a space retrieves: measures, relevance and cross-validation."""
