"""Features, models and the debugger: all the arithmetic, with no files and no screen."""
