"""Which rows deserve a look: those with a suspect label, and groups that the model gets wrong."""
