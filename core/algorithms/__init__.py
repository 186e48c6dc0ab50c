"""Functions of arrays, which know nothing of studies, files or media."""
