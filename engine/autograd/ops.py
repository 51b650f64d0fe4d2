"""The building blocks of every model, each beside its derivative.

A batch is an array of (rows, units), with a row for each example. Each op is written as
Op(name, forward, [a rule for each input], its formula, [the formula of each derivative]).

The numbers inside these functions are plain Python ones, so that float32 inputs stay float32.
"""

import numpy as np

from .op import Array, Op

# fmt: off

# Arithmetic

ADD = Op("+", np.add, [lambda grad, out, a, b: grad, lambda grad, out, a, b: grad],
         "{0} + {1}", ["1", "1"])
SUBTRACT = Op("−", np.subtract, [lambda grad, out, a, b: grad, lambda grad, out, a, b: -grad],
              "{0} − {1}", ["1", "−1"])
MULTIPLY = Op("×", np.multiply,
              [lambda grad, out, a, b: grad * b, lambda grad, out, a, b: grad * a],
              "{0} × {1}", ["{1}", "{0}"])
DIVIDE = Op("/", np.divide,
            [lambda grad, out, a, b: grad / b, lambda grad, out, a, b: -grad * out / b],
            "{0} / {1}", ["1 / {1}", "−{0} / {1}²"])
POWER = Op("^", np.power,
           [lambda grad, out, a, b: grad * b * a ** (b - 1),
            lambda grad, out, a, b: grad * out * np.log(a)],
           "{0}^{1}", ["{1} × {0}^({1} − 1)", "{out} × log({0})"])
MAX = Op("max", np.maximum,
         [lambda grad, out, a, b: grad * (a > b), lambda grad, out, a, b: grad * (a <= b)],
         "max({0}, {1})", ["[{0} > {1}]", "[{0} ≤ {1}]"])
SQUARE = Op("square", np.square, [lambda grad, out, a: grad * 2.0 * a], "{0}²", ["2 × {0}"])
ABS = Op("abs", np.abs, [lambda grad, out, a: grad * np.sign(a)], "|{0}|", ["sign({0})"])
EXP = Op("exp", np.exp, [lambda grad, out, a: grad * out], "exp({0})", ["{out}"])
LOG = Op("log", np.log, [lambda grad, out, a: grad / a], "log({0})", ["1 / {0}"])

# The matrix product. x is (rows, inputs) and w is (inputs, units), so out is (rows, units). Each
# rule must give its input's shape, and there is only one way to arrange a product that does.
MATMUL = Op("·", lambda x, w: x.dot(w),
            [lambda grad, out, x, w: grad.dot(w.T), lambda grad, out, x, w: x.T.dot(grad)],
            "{0} · {1}", ["{1}", "{0}"], elementwise=False)

# Activations


def sigmoid(z: Array) -> Array:
    # Far below 0, exp overflows to infinity, and the result is rightly 0.
    return 1.0 / (1.0 + np.exp(-z))


# GELU is z × gate, where the gate is (1 + tanh(a z + b z³)) / 2: close to the probability that a
# normal draw is below z. Each line changes an array in place, since a transformer's are large.
GELU_A, GELU_B = 0.7978845608028654, 0.7978845608028654 * 0.044715


def gelu_gate(z: Array) -> Array:
    inner = z * z
    inner *= GELU_B
    inner += GELU_A
    inner *= z
    gate = np.tanh(inner)
    gate += 1
    gate *= 0.5
    return gate


def gelu(z: Array) -> Array:
    out = gelu_gate(z)
    out *= z
    return out


def gelu_backward(grad: Array, out: Array, z: Array) -> Array:
    """The derivative is gate + out × (1 − gate) × 2 (a + 3 b z²)."""
    gate, slope = gelu_gate(z), z * z
    slope *= 6 * GELU_B
    slope += 2 * GELU_A
    slope *= out
    slope *= 1 - gate
    slope += gate
    slope *= grad
    return slope


SIGMOID = Op("sigmoid", sigmoid, [lambda grad, out, z: grad * out * (1.0 - out)],
             "sigmoid({0})", ["{out} × (1 − {out})"])
TANH = Op("tanh", np.tanh, [lambda grad, out, z: grad * (1.0 - out * out)],
          "tanh({0})", ["1 − {out}²"])
# On a large array, clip is four times as quick as np.maximum(z, 0).
RELU = Op("relu", lambda z: z.clip(0.0, np.inf), [lambda grad, out, z: grad * (z > 0.0)],
          "max({0}, 0)", ["[{0} > 0]"])
LEAKY_RELU = Op("leaky-relu", lambda z: np.maximum(z, 0.01 * z),
                [lambda grad, out, z: np.where(z > 0, grad, 0.01 * grad)],
                "max({0}, 0.01 × {0})", ["1 if {0} > 0, else 0.01"])
GELU = Op("gelu", gelu, [gelu_backward], "gelu({0})", ["gelu'({0})"])
STEP = Op("step", lambda z: (z >= 0).astype(z.dtype), [lambda grad, out, z: grad * 0],
          "[{0} ≥ 0]", ["0"])
LINEAR = Op("linear", np.copy, [lambda grad, out, z: grad], "{0}", ["1"])

ACTIVATIONS = {op.name: op for op in (SIGMOID, TANH, RELU, LEAKY_RELU, GELU, STEP, LINEAR)}


def softmax(scores: Array) -> Array:
    """exp(score) / Σ exp(scores). Taking off the largest score changes nothing but the overflow."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


# Raising one score raises its own probability and lowers all the others, hence the sum.
SOFTMAX = Op("softmax", softmax,
             [lambda grad, out, z: out * (grad - (grad * out).sum(axis=-1, keepdims=True))],
             "softmax({0})", ["{out}[i] × ([i = j] − {out}[j])"], elementwise=False)
