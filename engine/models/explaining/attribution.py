"""A network's reasons: the score, in place of the loss, is backpropagated to the features."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...data.inputs import Inputs
from ...layers.dense import Dense
from ...layers.signal import Form
from ..tracer import Tracer
from .differences import is_linear
from .explanation import Explanation, Term

FEW_FEATURES = 16  # so few are all listed, even those that are 0


@np.errstate(all="ignore")
def with_reasons(
    found: Explanation,
    tracer: Tracer,
    weights: Array,
    inputs: Inputs,
    row: int,
    signs: Array | None = None,
) -> Explanation:
    """The terms of the highest score, or else of the scores' sum when each is times its sign."""
    if tracer.x is None:
        return found
    trace, names = tracer.score_trace(weights, inputs, row, signs), tracer.dataset.pipeline.names
    values, highest = trace.values, int(trace.values[tracer.scores].argmax())
    # In ranking each candidate is a row of x, and only the winner's is explained.
    line, unit = (highest, 0) if tracer.dataset.task.ranks else (0, highest)
    if tracer.embedded is None:
        x, slopes = values[tracer.x][line], trace.gradients[tracer.x][line]
        features = np.arange(len(x)) if trace.used is None else trace.used
    else:
        # A word has no value to multiply, so its vector stands in: one term for each token.
        features = inputs.row(row)[0]
        products = values[tracer.embedded] * trace.gradients[tracer.embedded]
        x, slopes = np.ones(len(features)), products[0, : len(features)].sum(axis=-1)
    shown = np.flatnonzero(x) if len(x) > FEW_FEATURES else np.arange(len(x))
    columns = features[shown].tolist(), x[shown].tolist(), slopes[shown].tolist()
    terms = [
        Term(names[feature], value, slope, value * slope, feature)
        for feature, value, slope in zip(*columns, strict=True)
    ]
    first, linear = tracer.blocks[0], is_linear(tracer)
    if linear and first.weights and first.weights.bias:
        biases = values[first.weights.bias.node][0]
        bias = float(biases[unit] if signs is None else biases @ signs)
        terms.append(Term("bias", 1.0, bias, bias))
    return replace(
        found,
        method="value × weight" if linear else "gradient × input",
        terms=sorted(terms, key=lambda term: -abs(term.part)),
        token_parts=[] if tracer.embedded is None else slopes.tolist(),
        hidden=[
            (block.weights.name, values[block.out.node][line])
            for block in tracer.blocks_of(Dense, Form.VECTOR)
            if block.activation and block.weights
        ],
    )
