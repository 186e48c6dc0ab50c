"""The icon, the style sheet and the report template."""
