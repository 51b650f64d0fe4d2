"""What the panes of the features view show."""
