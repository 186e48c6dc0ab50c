"""Taking a space to other programs: exports, recipes, and applying a recipe."""
