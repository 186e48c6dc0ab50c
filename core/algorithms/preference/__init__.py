"""Models of what a user finds relevant, fitted to a few judgements."""
