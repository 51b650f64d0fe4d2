"""Guesses what a scenario leaves out: the task, the features and the training settings."""

from .scenario import Guess, guess, guess_for_chat, guess_task

__all__ = ["Guess", "guess", "guess_for_chat", "guess_task"]
