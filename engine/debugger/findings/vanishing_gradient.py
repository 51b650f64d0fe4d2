"""A gradient that shrinks at each layer on its way back, until the first layers learn nothing."""

import numpy as np

from ...figures import brief
from ...models.state import State
from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .remedies import fresh_weights
from .underfitting import TWINS, has_twins, penalty_is_heavy

FAINT = 0.003  # of the gradient at the scores


def check(evidence: Evidence) -> Work[Finding | None]:
    """Adam can make up for a faint gradient, so it is a fault only if the model fits badly."""
    if not (evidence.layers and evidence.struggles) or penalty_is_heavy(evidence):
        return None
    if not _share_left(evidence, evidence.state) < FAINT:
        return None
    step = yield from evidence.onset(lambda state: _share_left(evidence, state) < FAINT)
    left = _share_left(evidence, (yield from evidence.state_at(step)))
    first, depth = evidence.layers[0], len(evidence.layers)
    activation = first.block.activation
    if left:
        layers = f"{depth} {activation} layer{'s' * (depth > 1)}"
        how = f"only {brief(left, 1)} of it is left after it has gone back through {layers}"
    elif not first.block.traits.continuous:
        how = f"the {activation} activation is flat on both sides, so none passes back through it"
    else:
        how = "the weights that it has to pass back through are all 0"
    message = (
        f"The gradient vanishes before it reaches {first.name}: {how}. "
        "So that layer does not learn, and the model fits its training rows badly."
    )
    symmetry = f" {TWINS}" if has_twins(evidence) else ""
    return Finding("vanishing-gradient", message + symmetry, step)


def vanishes_from_the_start(evidence: Evidence) -> Work[bool]:
    """If so, no update brought that about."""
    if not (evidence.layers and evidence.struggles):
        return False
    return _share_left(evidence, (yield from evidence.state_at(0))) < FAINT


def _share_left(evidence: Evidence, state: State) -> float:
    """The length of the gradient at the first hidden layer's sums, over that at the scores."""
    tracer, sums = evidence.learner.tracer, evidence.layers[0].block.sums
    assert tracer and sums
    gradients = tracer.trace(state.weights, state.step).gradients
    first, last = (np.linalg.norm(gradients[n].astype(float)) for n in (sums, tracer.scores))
    return float(first / last)


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    model, found = evidence.learner.model, fresh_weights(evidence)
    if model.hidden:
        others = [name for name in ("tanh", "relu") if name != model.activation]
        found += [Remedy({"model.activation": name}) for name in others]
    if len(model.hidden) > 2:
        found.append(Remedy({"model.hidden": model.hidden[:2], "model.activation": "relu"}))
    return found


KIND = Kind(
    "vanishing-gradient",
    check,
    remedies,
    explains=("underfitting", "no-skill", "imbalance", "label-noise"),
    pane="layers",
)
