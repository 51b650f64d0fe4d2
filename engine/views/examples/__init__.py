"""What the panes of the examples view show."""
