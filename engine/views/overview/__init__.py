"""What the panes of the overview show."""
