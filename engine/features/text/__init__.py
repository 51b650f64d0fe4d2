"""Templates for text."""
