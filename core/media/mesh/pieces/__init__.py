"""Finding a piece of surface in meshes."""
