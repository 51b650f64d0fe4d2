"""What the panes of the runs view show."""
