"""From a `[data]` table to labelled rows, split for training and testing."""
