"""The hinge loss: out = max(1 − score × y, 0), where y is +1 or −1.

score × y is the margin, which is positive when the answer is right. Once it passes, it trains:

    stepgrad moons --plugin 07_hinge.py --set train.loss=my-hinge
"""

import numpy as np
from stepgrad.engine.autograd import Op


def forward(score, y):
    return np.maximum(1 - score * y, 0)


def gradient_of_score(grad, out, score, y):
    # Chain three steps: the product, the subtraction from 1, and a ReLU.
    raise NotImplementedError


hinge = Op("my-hinge", forward, [gradient_of_score, None])
