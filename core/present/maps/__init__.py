"""Pictures of self-organizing maps, alone and side by side."""
