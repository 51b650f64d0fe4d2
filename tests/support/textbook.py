"""The textbook optimizers, with each row's share of a move kept apart. An oracle for pushes."""

import numpy as np


class Optimizer:
    def __init__(self, name):
        self.name, self.velocities, self.squares = name, 0, 0

    def move(self, g, t):
        """For update t, at a rate of 1. g's first axis has each row's share of the gradient."""
        if self.name in ("sgd", "momentum"):
            self.velocities = (0.9 if self.name == "momentum" else 0) * self.velocities + g
            return self.velocities
        if self.name == "adagrad":
            self.squares += g.sum(axis=0) ** 2
            return g / (np.sqrt(self.squares) + 1e-10)
        self.velocities = 0.9 * self.velocities + 0.1 * g
        self.squares = 0.999 * self.squares + 0.001 * g.sum(axis=0) ** 2
        return self.velocities / (1 - 0.9**t) / (np.sqrt(self.squares / (1 - 0.999**t)) + 1e-8)
