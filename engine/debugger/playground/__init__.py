"""The playground: a few controls, and the one run that starts again whenever they change."""
