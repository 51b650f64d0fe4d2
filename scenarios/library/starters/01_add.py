"""Addition: out = a + b.

Backpropagation asks every op one question. `grad` says how much the loss rises for each unit that
the op's output rises. How much does it rise for each unit that an input does? By the chain rule:

    the input's gradient = grad × (how much out rises for each unit that the input does)

There is one rule for each input. In each, replace `raise NotImplementedError` with `return` and
your answer. The arguments are numpy arrays. Then see whether nudging the input agrees:

    stepgrad check --watch starters/01_add.py
"""

from stepgrad.engine.autograd import Op


def forward(a, b):
    return a + b


def gradient_of_a(grad, out, a, b):
    # If a rises by 0.01, by how much does out rise?
    raise NotImplementedError


def gradient_of_b(grad, out, a, b):
    # And if b does?
    raise NotImplementedError


add = Op("my-add", forward, [gradient_of_a, gradient_of_b])
