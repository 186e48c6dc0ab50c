"""Finding the meshes that hold a piece of surface."""
