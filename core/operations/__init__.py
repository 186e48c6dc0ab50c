"""What users do to a study. The commands, the window and the Python API all call these."""
