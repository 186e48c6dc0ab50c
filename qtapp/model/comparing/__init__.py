"""What the views of Compare share: the pictures of each space, and which spaces are in view."""
