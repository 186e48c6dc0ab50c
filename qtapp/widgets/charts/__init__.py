"""Charts and maps on the screen."""
