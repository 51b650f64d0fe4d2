"""The sigmoid: out = 1 / (1 + exp(−z)), which squeezes any number to between 0 and 1.

Once it passes, train with it, and press s to step through your rule:

    stepgrad xor --plugin 05_sigmoid.py --set model.activation=my-sigmoid
"""

import numpy as np
from stepgrad.engine.autograd import Op


def forward(z):
    return 1 / (1 + np.exp(-z))


def gradient_of_z(grad, out, z):
    # Differentiate, then look for out and 1 − out in the result. It needs no call of exp.
    raise NotImplementedError


sigmoid = Op("my-sigmoid", forward, [gradient_of_z])
