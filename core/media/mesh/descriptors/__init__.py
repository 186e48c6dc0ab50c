"""The descriptors of meshes, by family, and their registry."""
