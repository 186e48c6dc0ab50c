"""Results in the forms that people read. The window, the commands and the report share them."""
