"""Guesses what a scenario leaves out: the split, the features and the training."""

from .scenario import Guess, guess, guess_for_chat
from .split import guess_split

__all__ = ["Guess", "guess", "guess_for_chat", "guess_split"]
