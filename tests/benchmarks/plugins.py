"""What it costs to train with a plugin's copy of tanh, in place of the built-in one.

python tests/benchmarks/plugins.py
"""

import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from stepgrad.engine.autograd import Op
from stepgrad.scenarios import load

MINE = Op("my-tanh", lambda z: np.tanh(z), [lambda grad, out, z: grad * (1 - out * out)])
CASES = {
    "spiral": ("model.activation", 3000),
    "digits-cnn": ("model.encoder.1.activation", 100),
    "names": ("model.encoder.3.activation", 30),
}


def seconds(source, activation):
    key, updates = CASES[source]
    trainer = load(source, ops=[MINE], settings={key: activation})
    start = time.process_time()
    trainer.do(f"next {updates}")
    return (time.process_time() - start) / updates


if __name__ == "__main__":
    for source in CASES:
        turns = [(seconds(source, "tanh"), seconds(source, "my-tanh")) for _ in range(5)]
        built_in, mine = np.min(turns, axis=0) * 1e6
        print(f"{source}: {built_in:,.0f} µs an update, and {mine:,.0f} µs with the plugin")
