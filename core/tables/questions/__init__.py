"""Files of questions and their answers."""
