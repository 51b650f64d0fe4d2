"""What templates need from outside the engine."""
