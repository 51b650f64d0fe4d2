"""The scenario format: its keys, reading and writing it, and older formats."""
