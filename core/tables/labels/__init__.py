"""Classes from label files, folders and file names."""
