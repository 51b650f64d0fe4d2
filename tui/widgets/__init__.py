"""Panes, and the pieces that they are drawn with."""
