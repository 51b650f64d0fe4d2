"""Draws the panes of the examples view."""
