"""What the viewer and the cards show of items and queries."""
