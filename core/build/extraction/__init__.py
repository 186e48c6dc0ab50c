"""Running extractors over the items, and keeping their vectors."""
