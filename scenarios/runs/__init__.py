"""Run files, automatic saves, replays and recordings."""
