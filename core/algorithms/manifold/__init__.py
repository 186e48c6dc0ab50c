"""Sample reduction, embeddings and the RBF projection of Endoh et al."""
