"""One widget for each pane, in a module of the pane's name."""
