"""Learners, and the graph of array ops that networks train and explain with."""
