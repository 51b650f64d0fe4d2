"""Draws the panes of the overview."""
