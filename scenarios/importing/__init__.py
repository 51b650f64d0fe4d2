"""Brings a model that was fitted elsewhere into the debugger. It imports neither library."""
