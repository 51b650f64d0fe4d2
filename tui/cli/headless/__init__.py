"""A file for each command that has no UI. Each is imported only when it is given."""
