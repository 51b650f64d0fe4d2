"""Reads what users type: values, examples, rows to add, and the names of tokens."""
