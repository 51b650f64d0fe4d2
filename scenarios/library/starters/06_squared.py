"""The squared loss: out = (score − y)².

A loss is an op of the model's score and the right answer, y. Training cannot change y, so its rule
is None. Once it passes, it trains:

    stepgrad moons --plugin 06_squared.py --set train.loss=my-squared
"""

from stepgrad.engine.autograd import Op


def forward(score, y):
    return (score - y) ** 2


def gradient_of_score(grad, out, score, y):
    # When the score is too high, raising it must raise the loss.
    raise NotImplementedError


squared = Op("my-squared", forward, [gradient_of_score, None])
