"""The label-free estimate of retrieval quality."""
