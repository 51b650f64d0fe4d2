"""Draws the panes of the weights view."""
