"""What the panes of the graph view show."""
