"""What a student uses: lessons with no UI, puzzles, starter files and the check of their ops."""
