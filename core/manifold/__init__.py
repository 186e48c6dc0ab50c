"""Sample reduction, embeddings and their RBF extension."""
