"""Draws the panes of the features view."""
