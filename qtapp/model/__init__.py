"""The state that all views share. It lives on the GUI thread, and computes through jobs."""
