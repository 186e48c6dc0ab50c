"""The Retrieve workspace: queries, feedback and retrieval quality."""
