"""Applies a run's edits to its rows, and says what came of them."""
