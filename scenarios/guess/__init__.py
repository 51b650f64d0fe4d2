"""Guesses what a scenario leaves out: the split, the features and the training."""

from .defaults import Guess
from .language import guess_for_text
from .scenario import guess, guess_for_chat
from .split import guess_split

__all__ = ["Guess", "guess", "guess_for_chat", "guess_for_text", "guess_split"]
