"""Models: what the debugger asks of one (learner.py), and the kinds that there are."""
