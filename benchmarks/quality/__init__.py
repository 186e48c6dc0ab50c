"""How well the product retrieves, ranks and shrinks."""
