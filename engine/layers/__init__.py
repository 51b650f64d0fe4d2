"""The layers that a network is made of. Start at layer.py; catalog.py lists them all."""
