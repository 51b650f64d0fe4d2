"""ReLU: out = z where z is positive, and 0 elsewhere.

At exactly 0 it has a kink and no one slope, so any answer will do there. Once it passes, it trains:

    stepgrad moons --plugin 04_relu.py --set model.activation=my-relu
"""

import numpy as np
from stepgrad.engine.autograd import Op


def forward(z):
    return np.maximum(z, 0)


def gradient_of_z(grad, out, z):
    # z holds many numbers, so `if` will not work. In a product, (z > 3) counts as 1 or 0.
    raise NotImplementedError


relu = Op("my-relu", forward, [gradient_of_z])
