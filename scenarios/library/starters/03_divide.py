"""Division: out = a / b.

The two rules differ, and one of them has a sign to get right.
"""

from stepgrad.engine.autograd import Op


def forward(a, b):
    return a / b


def gradient_of_a(grad, out, a, b):
    # Dividing by b is multiplying by 1 / b.
    raise NotImplementedError


def gradient_of_b(grad, out, a, b):
    # The derivative of b to the power n is n × b to the power n − 1. Here n is −1.
    raise NotImplementedError


divide = Op("my-divide", forward, [gradient_of_a, gradient_of_b])
