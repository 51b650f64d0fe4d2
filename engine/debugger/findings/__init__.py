"""What is wrong with a run, in plain words. Each kind has a file, and catalog.py lists them."""
