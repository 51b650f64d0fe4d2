"""Chooses the model for a table, by trying a few candidates on rows that they were not shown."""
