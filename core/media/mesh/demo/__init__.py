"""The demo's synthetic meshes."""
