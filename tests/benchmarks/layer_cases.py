"""The encoders that layers.py times, and stepgrad's own time for each.

Run alone, it prints that time in float64, so that an earlier commit can be timed too.
"""

import sys
import time

from stepgrad.scenarios import load
from threadpoolctl import threadpool_limits

CASES = {
    "shapes": ("shapes", {}),
    "digits-cnn": ("digits-cnn", {"train.batch": 32}),  # as in the earlier commit
    "word-order": ("word-order", {}),
    "word-order-rnn": ("word-order", {"model.encoder.2.kind": "rnn"}),
    "sentiment-cnn": ("sentiment-cnn", {}),
    # Larger than the scenarios, to show where matrix products take over.
    "shapes-wide": ("shapes", {"model.encoder.1.filters": 64, "train.batch": 128}),
    "word-order-wide": ("word-order", {"model.encoder.2.size": 128, "train.batch": 64}),
}
REPEATS, UPDATES = 5, 60


def opened(name, more=None):
    scenario, settings = CASES[name]
    return load(scenario, settings=settings | (more or {})).problem.learner


def ours(network):
    """Seconds for an update."""
    with threadpool_limits(1, "blas"):
        state, start = network.start(), time.perf_counter()
        network.advance(state, UPDATES, network.train)
        return (time.perf_counter() - start) / UPDATES


if __name__ == "__main__":
    network = opened(sys.argv[1])
    print(min(ours(network) for _ in range(3)))
