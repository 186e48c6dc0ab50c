"""Files and tables in, a study out."""
