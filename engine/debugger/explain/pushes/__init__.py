"""Which training rows made a weight (`blame`) or a prediction (`influence`). Start at pushes.py."""
