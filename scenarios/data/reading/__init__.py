"""Data files, as people save them, read into tables."""
