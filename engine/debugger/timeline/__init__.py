"""The state at any step: edits, checkpoints, and the metrics along the way."""
