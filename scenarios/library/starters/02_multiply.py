"""Multiplication: out = a × b.

This is how a weight learns: its gradient depends on the value that it was multiplied by.
"""

from stepgrad.engine.autograd import Op


def forward(a, b):
    return a * b


def gradient_of_a(grad, out, a, b):
    # Take a = 2 and b = 5. If a rises by 0.01, by how much does out rise?
    raise NotImplementedError


def gradient_of_b(grad, out, a, b):
    # Remember to multiply by grad.
    raise NotImplementedError


multiply = Op("my-multiply", forward, [gradient_of_a, gradient_of_b])
