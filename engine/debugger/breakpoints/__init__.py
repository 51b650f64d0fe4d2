"""Conditions, and the search for the update at which one fires."""
