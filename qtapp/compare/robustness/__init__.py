"""Which changes of an item each space ignores."""
