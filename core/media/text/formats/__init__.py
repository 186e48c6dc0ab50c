"""One reader a file format. Each turns bytes into a `Document`, or raises the cause."""
