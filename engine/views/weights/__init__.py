"""What the panes of the weights view show."""
