"""Draws the panes of the graph view."""
