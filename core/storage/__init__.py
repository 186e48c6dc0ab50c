"""The study folder, feature tables and label files."""
