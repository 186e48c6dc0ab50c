"""Pictures of meshes, drawn without a display."""
