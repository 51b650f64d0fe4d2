"""How well a run did: as figures, and as HTML for a notebook."""
