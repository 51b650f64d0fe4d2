"""The playground view: its controls with the network, and the map of points."""
