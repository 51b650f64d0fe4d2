"""The content of each pane: what it shows of a run, as a frozen value for `tui` to draw."""
