"""Cross-entropy: minus the log of the probability that softmax gives to the right class.

scores and y are (rows, classes), and y is 1 for the right class and 0 for the others. out and grad
are (rows, 1). Once it passes, it trains:

    stepgrad moons --plugin 10_cross_entropy.py --set train.loss=my-cross-entropy
"""

import numpy as np
from stepgrad.engine.autograd import Op


def forward(scores, y):
    shifted = scores - scores.max(axis=-1, keepdims=True)
    log_total = np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return (y * (log_total - shifted)).sum(axis=-1, keepdims=True)


def gradient_of_scores(grad, out, scores, y):
    # The loss is log(the sum of exp(scores)) − the right class's score. Differentiate each part.
    raise NotImplementedError


cross_entropy = Op("my-cross-entropy", forward, [gradient_of_scores, None], elementwise=False)
