"""Scenario files, data sources and run files."""
