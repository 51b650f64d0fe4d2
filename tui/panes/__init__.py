"""The classes that draw the panes, grouped by view. `catalog.py` lists them."""
