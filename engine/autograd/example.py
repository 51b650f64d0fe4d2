"""Learns XOR with eight hidden units. Run it as `python -m stepgrad.engine.autograd.example`."""

import numpy as np

from . import Array, Graph, Node, losses, ops

INPUTS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
LABELS = np.array([[-1.0], [1.0], [1.0], [-1.0]])  # +1 where exactly one input is 1


def train_xor(steps: int = 500, rate: float = 0.2) -> Array:
    """Gives each row's score. The prediction is positive where that is at least 0."""
    x, y = Node("x"), Node("y")
    w1, b1, w2, b2 = Node("w1"), Node("b1"), Node("w2"), Node("b2")
    hidden = Node("hidden", ops.TANH, x @ w1 + b1)
    score = hidden @ w2 + b2
    loss = losses.logistic(score, y)

    # Units that started equal would get equal gradients, and stay equal. So they start at random.
    random = np.random.default_rng(0)
    weights = {
        w1: random.normal(size=(2, 8)),
        b1: np.zeros(8),
        w2: random.normal(size=(8, 1)),
        b2: np.zeros(1),
    }
    graph = Graph(loss, wrt=weights)

    for step in range(steps):
        values = graph.forward({x: INPUTS, y: LABELS, **weights})
        gradients = graph.backward(values)
        for node, w in weights.items():
            w -= rate * gradients[node]
        if step % 100 == 0:
            print(f"step {step:3}  loss {values[loss].mean():.4f}")
    return Graph(score).forward({x: INPUTS, **weights})[score]


if __name__ == "__main__":
    for inputs, (final,) in zip(INPUTS, train_xor(), strict=True):
        print(f"{inputs[0]:.0f} xor {inputs[1]:.0f} = {int(final >= 0)}  (score {final:+.2f})")
