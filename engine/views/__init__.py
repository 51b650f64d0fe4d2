"""Questions that a pane asks about a run, each answered with a frozen value."""
