"""The engine's own process: commands go in, and snapshots come out when the UI asks."""
