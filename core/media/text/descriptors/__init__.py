"""The descriptors of texts that are fitted to the collection's own words."""
