"""What the user says of items: labels, tags, and which way is up."""
