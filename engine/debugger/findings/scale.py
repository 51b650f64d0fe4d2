"""Inputs, or a target, whose sizes are far from 1.

A weight's gradient grows with its input. So no one learning rate suits inputs of very different
sizes: it is too high for the weights of the large ones, or too low for the rest.
"""

import numpy as np

from ...arrays import Array
from ...data.inputs import DenseInputs, SparseInputs
from ...data.tasks import Regress
from ...features.measured import Measured
from ...features.origins import origins
from ...features.tabular.pixels import Pixels
from ...features.tabular.sparse import SparseNumbers
from ...figures import brief
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import listed
from .rate import overshoot
from .remedies import usual_rate

ROWS = 500
LARGE, HUGE, TINY = 12, 100, 0.02  # root mean squares; a standardised input has 1
DROWNING = 0.9  # the share of all distance that one feature makes, to drown the others


def check(evidence: Evidence) -> Finding | None:
    if evidence.is_toy or not isinstance(evidence.dataset.inputs, DenseInputs | SparseInputs):
        return None
    if not evidence.descends:
        return _check_distances(evidence)
    if not evidence.timeline.frontier:
        return None
    sizes, leap = _sizes(evidence), overshoot(evidence)
    flat = any(layer.flat.mean() > 0.8 for layer in evidence.layers)
    hurts = evidence.struggles or flat or leap is not None
    step, large = 0 if leap is None else leap.step, _largest_first(sizes, LARGE)
    if len(large) and (hurts or (evidence.finished and sizes.max() > HUGE)):
        names = _names(evidence, large)
        others = f", but some others are about {brief(sizes[sizes > 0].min(), 1)}"
        message = (
            f"The inputs are not scaled: {names[0]} is about {brief(_rounded(sizes.max()))} in size"
            f"{others if sizes[sizes > 0].min() < LARGE else ''}. "
            + (f"Also large: {listed(names[1:])}. " if names[1:] else "")
            + "A weight's gradient grows with its input, so "
            + ("the updates overshoot, and " if leap else "")
            + "a learning rate that is safe for the large ones is too slow for the rest."
        )
        return Finding("scale", message, step, tuple(names))
    if hurts and not evidence.dataset.inputs.sparse and 0 < sizes.max() < TINY:
        names = _names(evidence, _largest_first(sizes, 0))
        message = (
            f"The inputs are not scaled: even the largest, {names[0]}, is only about "
            f"{brief(sizes.max(), 1)} in size. Their weights get almost no gradient, and would "
            "have to become huge to matter."
        )
        return Finding("scale", message, 0, tuple(names))
    if hurts and (size := _target_size(evidence)) > LARGE:
        message = (
            f"The target is not scaled: it is about {brief(_rounded(size))} in size, and the model "
            "starts near 0. The first gradients are huge, and the weights have far to go."
        )
        return Finding("scale", message, step)
    return None


def _check_distances(evidence: Evidence) -> Finding | None:
    """A model with no gradients, such as nearest neighbours, measures distances between rows."""
    if evidence.dataset.inputs.sparse or not evidence.struggles:
        return None
    variances = evidence.dataset.inputs.block(evidence.sample("train", ROWS)).var(axis=0)
    widest = _largest_first(variances, 100 * float(np.median(variances)))
    widest = widest if len(widest) else _largest_first(variances, DROWNING * variances.sum())
    if len(variances) < 2 or not len(widest):
        return None
    names, share = _names(evidence, widest), variances[widest].sum() / variances.sum()
    message = (
        f"The inputs are not scaled: {share:.0%} of the distance between rows comes from "
        f"{listed(names)}, so the other inputs hardly count."
    )
    return Finding("scale", message, None, tuple(names))


def _sizes(evidence: Evidence) -> Array:
    """Each feature's root mean square over some training rows."""
    rows = evidence.sample("train", ROWS)
    x = evidence.dataset.inputs.block(rows)
    if isinstance(x, np.ndarray):
        return np.sqrt(np.square(x).mean(axis=0))
    return np.sqrt(np.bincount(x.indices, np.square(x.data), x.shape[1]) / len(rows))


def _target_size(evidence: Evidence) -> float:
    if not isinstance(evidence.task, Regress):
        return 0.0
    scores = evidence.task.as_score(evidence.dataset.labels[evidence.sample("train", ROWS)])
    return float(np.sqrt(np.square(scores).mean()))


def _largest_first(sizes: Array, above: float) -> Array:
    chosen = np.flatnonzero(sizes > above)
    return chosen[np.argsort(-sizes[chosen], kind="stable")]


def _names(evidence: Evidence, features: Array) -> list[str]:
    """The columns that these features come from, in the same order."""
    every = origins(evidence.dataset.pipeline)
    owner = np.zeros(evidence.dataset.inputs.width, np.intp)
    for number, origin in enumerate(every):
        owner[origin.features] = number
    return [every[number].name for number in dict.fromkeys(owner[features].tolist())]


def _rounded(size: float) -> float:
    return float(f"{size:.2g}")


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    changes, sizes = {}, _sizes(evidence)
    numbers = [n for n, template in enumerate(evidence.run.setup.templates, 1) if template.enabled]
    for number, (template, _, part) in zip(numbers, evidence.dataset.pipeline.parts(), strict=True):
        key, size = f"features.{number}", sizes[part].max(initial=0)
        is_off = size > LARGE or 0 < size < TINY
        if isinstance(template, Measured) and template.scale == "none":
            if is_off or (finding.columns and size > 1):
                changes[f"{key}.scale"] = "standard"
        elif isinstance(template, SparseNumbers) and template.scale == "none" and is_off:
            changes[f"{key}.scale"] = "unit"
        elif isinstance(template, Pixels) and is_off:
            brightest = np.abs(
                evidence.dataset.inputs.block(evidence.sample("train"))[:, part]
            ).max()
            changes[f"{key}.divide"] = float(brightest) * template.divide
        if is_off and not TINY < evidence.settings.get(f"{key}.weight", 1) < LARGE:
            changes[f"{key}.weight"] = 1.0
    if _target_size(evidence) > LARGE:
        changes["data.scale_target"] = True
    if not changes:
        return []
    # The learning rate may have been chosen to get by with the old sizes.
    rate = usual_rate(evidence.train)
    with_rates = [changes | {"train.rate": each} for each in (rate, rate / 10) if evidence.descends]
    return [Remedy(each) for each in (changes, *with_rates)]


KIND = Kind(
    "scale",
    check,
    remedies,
    explains=(
        *("rate", "saturated-units", "dead-units", "vanishing-gradient"),
        *("underfitting", "no-skill", "imbalance", "label-noise"),
    ),
    cause="the scale of the data",
    pane="weights",
)
