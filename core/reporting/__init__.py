"""Charts, tables and the HTML report."""
