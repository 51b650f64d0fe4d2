"""Many runs at once: grids of settings, and folds."""
