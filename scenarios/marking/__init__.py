"""Marks the run files that students hand in, and trusts nothing in them."""
