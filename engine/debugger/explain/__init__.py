"""How one update was worked out, and which examples made a weight."""
