"""Draws the panes of the runs view."""
