"""The engine. It never imports Qt."""
